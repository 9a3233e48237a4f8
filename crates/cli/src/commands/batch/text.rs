//! A batch run, for people.

use gridloom::batch::{Comparison, Group};
use gridloom::core::units::{
    format_count, format_counted, format_duration, format_number, format_percent, or_dash,
};
use gridloom::experiment::batch::Results;
use gridloom::experiment::site;
use gridloom::report;
use gridloom::stats::Snapshot;

use crate::ui::{Table, class_name, facts, known_facts, paragraphs, verdict};

fn number(value: f64) -> String {
    format_number(value, 3)
}

fn percent(value: f64) -> String {
    format_percent(value, 3)
}

pub(super) fn describe(run: &Results) -> String {
    let (nodes, unit) = (format_count(run.summary.nodes.into()), run.summary.unit);
    let size = format!("{nodes} {unit}");
    paragraphs(&parts(run, ("pool", size)))
}

pub(super) fn describe_on_site(run: &site::Results) -> String {
    let site = &run.site;
    let sizes = [
        (site.nodes, "node"),
        (site.cores, "core"),
        (site.gpus, "GPU"),
    ];
    let size = sizes.map(|(count, what)| format_counted(count, what));
    let mut parts = parts(&run.pool, ("site", size.join(", ")));
    let energy = run.energy.iter().flat_map(report::site::energy);
    let tables = [report::site::causes(run)]
        .into_iter()
        .chain(report::site::breakdowns(run))
        .chain(energy);
    parts.extend(
        tables
            .filter(|table| run.site.overall.jobs > 0 && !table.is_empty())
            .map(|table| Table::from(&table).to_string()),
    );
    paragraphs(&parts)
}

fn parts(run: &Results, machine: (&'static str, String)) -> Vec<String> {
    let on_site = machine.0 == "site";
    let mut parts = vec![totals(run, machine)];
    parts.extend(run.fidelity.iter().map(|fit| verdict(fit, on_site)));
    if run.overall.jobs > 0 {
        parts.push(distributions(&run.overall, run.comparison.as_ref()).to_string());
    }
    if !run.classes.is_empty() {
        parts.push(classes(&run.classes).to_string());
    }
    parts.extend(run.comparison.as_ref().map(differences));
    parts
}

fn totals(run: &Results, machine: (&'static str, String)) -> String {
    let summary = &run.summary;
    let estimates = (summary.estimate_fallbacks > 0).then(|| {
        let count = format_count(summary.estimate_fallbacks);
        format!("{count} taken from the run time, for want of a requested time")
    });
    let load = |load| format!("{} {}", number(load), summary.unit);
    known_facts([
        (machine.0, Some(machine.1)),
        ("policy", Some(run.policy.clone())),
        ("horizon", run.horizon.map(|horizon| horizon.describe())),
        ("jobs", Some(run.describe_jobs())),
        ("estimates", estimates),
        (
            "makespan",
            Some(or_dash(summary.makespan_s, format_duration)),
        ),
        ("offered load", Some(or_dash(run.offered_load_nodes, load))),
        ("pool used", Some(or_dash(summary.utilisation_pct, percent))),
    ])
}

fn distributions(overall: &Group, comparison: Option<&Comparison>) -> Table {
    let mut table = Table::new(["", "mean", "median", "p90", "p95", "p99", "max"]);
    let all = |it: Snapshot| [it.mean, it.p50, it.p90, it.p95, it.p99, it.max];
    let mut row = |name: &str, figures: Option<[f64; 6]>, format: fn(f64) -> String| {
        if let Some(figures) = figures {
            table.row(std::iter::once(name.to_owned()).chain(figures.map(format)));
        }
    };
    let recorded = comparison.map(|comparison| comparison.measured_wait_s);
    row("wait", overall.wait_s.map(all), format_duration);
    row("recorded wait", recorded.map(all), format_duration);
    row("response", overall.response_s.map(all), format_duration);
    row(
        "bounded slowdown",
        overall.bounded_slowdown.map(all),
        number,
    );
    let queue = overall.queue_length.map(|it| {
        let [p50, p90, p95, p99, max] = [it.p50, it.p90, it.p95, it.p99, it.max].map(|n| n as f64);
        [it.mean, p50, p90, p95, p99, max]
    });
    row("queue length", queue, number);
    table
}

fn classes(groups: &[Group]) -> Table {
    let mut table = Table::new([
        "class",
        "jobs",
        "mean wait",
        "p95 wait",
        "mean response",
        "mean slowdown",
        "mean queue",
        "pool used",
    ]);
    for group in groups {
        table.row([
            class_name(&group.class, "(none)"),
            format_count(group.jobs),
            or_dash(group.wait_s, |wait| format_duration(wait.mean)),
            or_dash(group.wait_s, |wait| format_duration(wait.p95)),
            or_dash(group.response_s, |response| format_duration(response.mean)),
            or_dash(group.bounded_slowdown, |slowdown| number(slowdown.mean)),
            or_dash(group.queue_length, |queue| number(queue.mean)),
            or_dash(group.utilisation_pct, percent),
        ]);
    }
    table
}

fn differences(comparison: &Comparison) -> String {
    let differ = |by: String, correlation: Option<f64>| match correlation {
        Some(correlation) => format!("differ by {by}, correlation {correlation:.2}"),
        None => format!("differ by {by}"),
    };
    let jobs = format_count(comparison.measured_wait_s.count);
    let waits = format_duration(comparison.mean_absolute_error_s) + " a job";
    let running = or_dash(comparison.running_error_pct, percent);
    facts([
        ("against the log", jobs + " jobs with a recorded wait"),
        ("waits", differ(waits, comparison.wait_correlation)),
        (
            "running jobs",
            differ(running, comparison.running_correlation),
        ),
    ])
}
