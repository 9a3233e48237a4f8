//! Grid results as tables.

use std::path::Path;

use gridloom::core::units::{
    format_count, format_duration, format_fixed_percent, format_number, format_seconds, or_dash,
    percent_of,
};
use gridloom::experiment::grid::{Masters, Results};
use gridloom::grid::Summary;

use crate::flags::display_name;
use crate::ui::{Table, facts, paragraphs};

/// More hosts than this are listed only on request.
const FEW_HOSTS: usize = 12;

fn percent(share: Option<f64>) -> String {
    or_dash(share, |share| format_fixed_percent(share, 2))
}

fn mflop(work: f64) -> String {
    format!("{} MFlop", format_number(work, 4))
}

fn tasks(run: &Results) -> String {
    let completed = format!("{} completed", format_count(run.summary.completed));
    match run.skipped {
        0 => completed,
        skipped => format!("{completed}, {} skipped", format_count(skipped)),
    }
}

pub(super) fn one_run(run: &Results, details: bool) -> String {
    let summary = &run.summary;
    let time = summary.simulated_time_s;
    let in_words = if time < 60.0 {
        String::new()
    } else {
        format!(" ({})", format_duration(time))
    };
    let mut lines = vec![
        ("policy", run.policy.clone()),
        ("network", run.network.to_string()),
        ("tasks", tasks(run)),
        ("simulated time", format_seconds(time, 6) + &in_words),
        ("processors idle", percent(summary.processor_idle_pct)),
        ("network idle", percent(summary.network_idle_pct)),
        ("efficiency", percent(summary.efficiency_pct)),
        ("satisfaction", percent(summary.satisfaction_pct)),
    ];
    let counts = [
        ("replicas", summary.replicas),
        ("tasks given back", summary.returned),
        ("preemptions", summary.preempted),
        ("host failures", summary.failures),
        ("tasks lost and resubmitted", summary.lost),
    ];
    lines.extend(
        counts
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(name, count)| (name, format_count(count))),
    );
    if summary.wasted_work_mflop > 0.0 {
        let (work, share) = (
            mflop(summary.wasted_work_mflop),
            percent(summary.wasted_work_pct),
        );
        lines.push(("wasted work", format!("{work} ({share} of all done)")));
    }
    let mut parts = vec![facts(lines), durations(summary)];
    if details || summary.hosts.len() <= FEW_HOSTS {
        parts.push(hosts(summary));
    }
    if details {
        parts.extend([links(summary), users(summary)]);
    }
    paragraphs(&parts)
}

pub(super) fn comparison(runs: &[Results], details: bool) -> String {
    let mut table = Table::new([
        "policy",
        "mean turnaround",
        "p95",
        "simulated time",
        "processors idle",
        "network idle",
        "wasted",
    ]);
    for Results {
        policy, summary, ..
    } in runs
    {
        table.row([
            policy.clone(),
            or_dash(summary.turnaround_s, |turnaround| {
                format_duration(turnaround.mean)
            }),
            or_dash(summary.turnaround_s, |turnaround| {
                format_duration(turnaround.p95)
            }),
            format_duration(summary.simulated_time_s),
            percent(summary.processor_idle_pct),
            percent(summary.network_idle_pct),
            percent(summary.wasted_work_pct),
        ]);
    }
    let shared = runs
        .first()
        .map(|run| facts([("network", run.network.to_string()), ("tasks", tasks(run))]));
    let mut parts = vec![shared.unwrap_or_default(), table.to_string()];
    parts.extend(
        runs.iter()
            .filter(|_| details)
            .map(|run| one_run(run, true)),
    );
    paragraphs(&parts)
}

pub(super) fn replay_note(trace: &Path, masters: &Masters) -> String {
    format!(
        "to replay {} with the same split, add --submit-to {masters}",
        trace.display()
    )
}

/// What a report was made from.
pub(super) fn subtitle(trace: Option<&Path>, run: &Results) -> String {
    let load = trace.map_or_else(|| "The load from the model".to_owned(), display_name);
    format!("{load}, {} network, seed {}", run.network, run.seed)
}

fn durations(summary: &Summary) -> String {
    let mut table = Table::new(["per task", "mean", "median", "p95", "p99", "max"]);
    for (name, figures) in [
        ("turnaround", summary.turnaround_s),
        ("wait at masters", summary.master_wait_s),
        ("communication wait", summary.communication_wait_s),
        ("communication time", summary.communication_time_s),
        ("processing wait", summary.processing_wait_s),
        ("processing time", summary.processing_time_s),
    ] {
        let cells = figures.map(|it| [it.mean, it.p50, it.p95, it.p99, it.max]);
        let cell = |column: usize| or_dash(cells, |cells| format_duration(cells[column]));
        table.row([name.to_owned()].into_iter().chain((0..5).map(cell)));
    }
    table.to_string()
}

fn hosts(summary: &Summary) -> String {
    let columns = if summary.failures > 0 { 5 } else { 4 };
    let mut table = Table::new(&["host", "tasks", "share of work", "busy", "down"][..columns]);
    for host in &summary.hosts {
        let share = percent_of(host.work_mflop, summary.work_mflop);
        let cells = [
            host.name.to_string(),
            format_count(host.tasks),
            percent(share),
            percent(host.utilisation_pct),
            format_duration(host.down_s),
        ];
        table.row(&cells[..columns]);
    }
    table.to_string()
}

fn links(summary: &Summary) -> String {
    let mut table = Table::new(["link", "transfers", "Mbit", "busy"]);
    for link in &summary.links {
        table.row([
            link.name.to_string(),
            format_count(link.transfers),
            format_number(link.data_mbit, 4),
            percent(link.utilisation_pct),
        ]);
    }
    table.to_string()
}

fn users(summary: &Summary) -> String {
    let mut table = Table::new(["user", "tasks", "work", "mean turnaround", "satisfaction"]);
    for user in summary.users.iter().filter(|user| user.tasks > 0) {
        let turnaround = or_dash(user.mean_turnaround_s, format_duration);
        table.row([
            user.name.to_string(),
            format_count(user.tasks),
            mflop(user.work_mflop),
            turnaround,
            percent(user.satisfaction_pct),
        ]);
    }
    table.to_string()
}
