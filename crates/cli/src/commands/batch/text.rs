//! A batch run, for people.

use gridloom::batch::{Comparison, Group};
use gridloom::core::units::{
    format_count, format_counted, format_duration, format_number, format_percent, or_dash,
};
use gridloom::experiment::batch::Results;
use gridloom::experiment::site;
use gridloom::report;
use gridloom::stats::Snapshot;

use crate::ui::{Table, facts, paragraphs, verdict};

fn number(value: f64) -> String {
    format_number(value, 3)
}

fn percent(value: f64) -> String {
    format_percent(value, 3)
}

pub(super) fn describe(run: &Results) -> String {
    let size = format!(
        "{} {}",
        format_count(run.summary.nodes.into()),
        run.summary.unit
    );
    paragraphs(&parts(run, ("pool", size), false))
}

pub(super) fn describe_on_site(run: &site::Results) -> String {
    let [nodes, cores, gpus] = [
        (run.site.nodes, "node"),
        (run.site.cores, "core"),
        (run.site.gpus, "GPU"),
    ]
    .map(|(count, what)| format_counted(count, what));
    let mut parts = parts(
        &run.pool,
        ("site", format!("{nodes}, {cores}, {gpus}")),
        true,
    );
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

fn parts(run: &Results, machine: (&'static str, String), is_site: bool) -> Vec<String> {
    let mut parts = vec![totals(run, machine)];
    parts.extend(
        run.fidelity
            .as_ref()
            .map(|fidelity| verdict(fidelity, is_site)),
    );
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
    let mut lines = vec![machine, ("policy", run.policy.clone())];
    lines.extend(run.horizon.map(|horizon| ("horizon", horizon.describe())));
    lines.push(("jobs", run.describe_jobs()));
    if summary.estimate_fallbacks > 0 {
        lines.push((
            "estimates",
            format!(
                "{} taken from the run time, for want of a requested time",
                format_count(summary.estimate_fallbacks)
            ),
        ));
    }
    lines.extend([
        ("makespan", or_dash(summary.makespan_s, format_duration)),
        (
            "offered load",
            or_dash(run.offered_load_nodes, |load| {
                format!("{} {}", number(load), summary.unit)
            }),
        ),
        ("pool used", or_dash(summary.utilisation_pct, percent)),
    ]);
    facts(lines)
}

fn distributions(overall: &Group, comparison: Option<&Comparison>) -> Table {
    let mut table = Table::new(["", "mean", "median", "p90", "p95", "p99", "max"]);
    let all = |figures: Snapshot| {
        [
            figures.mean,
            figures.p50,
            figures.p90,
            figures.p95,
            figures.p99,
            figures.max,
        ]
    };
    let mut row = |name: &str, figures: Option<[f64; 6]>, format: fn(f64) -> String| {
        if let Some(figures) = figures {
            table.row(std::iter::once(name.to_owned()).chain(figures.map(format)));
        }
    };
    row("wait", overall.wait_s.map(all), format_duration);
    row(
        "recorded wait",
        comparison.map(|comparison| all(comparison.measured_wait_s)),
        format_duration,
    );
    row("response", overall.response_s.map(all), format_duration);
    row(
        "bounded slowdown",
        overall.bounded_slowdown.map(all),
        number,
    );
    let queue = overall.queue_length.map(|queue| {
        [
            queue.mean,
            queue.p50 as f64,
            queue.p90 as f64,
            queue.p95 as f64,
            queue.p99 as f64,
            queue.max as f64,
        ]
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
            group
                .class
                .as_ref()
                .map_or_else(|| "(none)".to_owned(), ToString::to_string),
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
    let correlation = |value: Option<f64>| {
        value
            .map(|value| format!(", correlation {value:.2}"))
            .unwrap_or_default()
    };
    facts([
        (
            "against the log",
            format!(
                "{} jobs with a recorded wait",
                format_count(comparison.measured_wait_s.count)
            ),
        ),
        (
            "waits",
            format!(
                "differ by {} a job{}",
                format_duration(comparison.mean_absolute_error_s),
                correlation(comparison.wait_correlation)
            ),
        ),
        (
            "running jobs",
            format!(
                "differ by {}{}",
                or_dash(comparison.running_error_pct, percent),
                correlation(comparison.running_correlation)
            ),
        ),
    ])
}
