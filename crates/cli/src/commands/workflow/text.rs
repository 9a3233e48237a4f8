//! Workflows and their results as tables.

use gridloom::core::units::{
    format_count, format_counted, format_fixed_percent, format_number, format_seconds, or_dash,
    percent_of,
};
use gridloom::experiment::workflow::{Description, Input, Results};

use crate::ui::{Table, facts, known_facts, paragraphs};

/// More steps of the critical chain than this are listed only on request.
const FEW_STEPS: usize = 10;

fn seconds(time: f64) -> String {
    format_seconds(time, 5)
}

fn mbit(size: f64) -> String {
    format!("{} Mbit", format_number(size, 4))
}

fn percent(share: Option<f64>) -> String {
    or_dash(share, |share| format_fixed_percent(share, 1))
}

fn speed_up(run: &Results) -> String {
    or_dash(run.summary.speed_up, |factor| format_number(factor, 3))
}

fn above_bound(run: &Results) -> String {
    let bound = run.summary.lower_bound_s;
    percent(percent_of(run.summary.makespan_s - bound, bound))
}

pub(super) fn graph(inputs: &[Input], graph: &Description) -> String {
    let count = |count: usize| format_count(count as u64);
    let names = inputs.iter().map(|input| {
        (
            "workflow",
            format!(
                "{} ({})",
                input.workflow.name(),
                input.format.as_deref().unwrap_or("built")
            ),
        )
    });
    let implied = match graph.implied_dependencies {
        0 => String::new(),
        more => format!(", and {} that its files imply", count(more)),
    };
    facts(names.chain([
        (
            "tasks",
            format!(
                "{} in {}, at most {} wide",
                format_count(super::task_count(inputs)),
                format_counted(graph.levels as u64, "level"),
                count(graph.width)
            ),
        ),
        ("dependencies", count(graph.dependencies) + &implied),
        (
            "files",
            format!("{}, of {}", count(graph.files), mbit(graph.data_mbit)),
        ),
        (
            "run time in all",
            format!(
                "{} at {} MFlop/s",
                seconds(graph.run_time_sum_s),
                format_number(graph.reference_speed_mflops, 6)
            ),
        ),
        (
            "critical path",
            format!("{} at that speed", seconds(graph.critical_path_s)),
        ),
    ]))
}

pub(super) fn one_run(inputs: &[Input], run: &Results, details: bool) -> String {
    paragraphs(&[graph(inputs, &run.description), results(run, details)])
}

fn results(run: &Results, details: bool) -> String {
    let summary = &run.summary;
    let planned = run
        .planned_makespan_s()
        .map(seconds)
        .filter(|planned| *planned != seconds(summary.makespan_s));
    let several = format!(
        "{}, with a mean makespan of {}",
        format_count(summary.workflows),
        or_dash(summary.mean_makespan_s, seconds)
    );
    let [running, moving, waiting] = run.chain_parts();
    let waits = if waiting > 0.0 {
        format!(", {} waiting for hosts", seconds(waiting))
    } else {
        String::new()
    };
    let figures = known_facts([
        ("policy", Some(run.policy.clone())),
        ("network", Some(run.network.to_string())),
        (
            "run times",
            run.run_time_factor
                .as_ref()
                .map(|law| format!("estimates times {law}, seed {}", run.seed)),
        ),
        ("workflows", (summary.workflows > 1).then_some(several)),
        (
            "makespan",
            Some(format!(
                "{} ({} above the lower bound)",
                seconds(summary.makespan_s),
                above_bound(run)
            )),
        ),
        ("planned makespan", planned),
        ("lower bound", Some(seconds(summary.lower_bound_s))),
        ("speed-up", Some(speed_up(run))),
        ("cores busy", Some(percent(summary.utilisation_pct))),
        (
            "data moved",
            Some(format!(
                "{} in {}",
                mbit(summary.data_moved_mbit),
                format_counted(summary.transfers, "transfer")
            )),
        ),
        (
            "lost to failures",
            (summary.lost_tasks > 0).then(|| format_counted(summary.lost_tasks, "task")),
        ),
        (
            "wasted",
            (summary.wasted_core_s > 0.0)
                .then(|| format!("{} core-seconds", format_number(summary.wasted_core_s, 4))),
        ),
        (
            "critical chain",
            Some(format!(
                "{} in tasks, {} in transfers{waits}",
                seconds(running),
                seconds(moving)
            )),
        ),
    ]);
    let mut parts = vec![
        figures,
        chain(run, if details { usize::MAX } else { FEW_STEPS }),
    ];
    if details {
        parts.extend([arrivals(run), hosts(run)]);
    }
    paragraphs(&parts)
}

pub(super) fn comparison(inputs: &[Input], runs: &[Results], details: bool) -> String {
    let mut table = Table::new([
        "policy",
        "makespan",
        "above bound",
        "speed-up",
        "data moved",
        "cores busy",
    ]);
    for run in runs {
        let summary = &run.summary;
        table.row([
            run.policy.clone(),
            seconds(summary.makespan_s),
            above_bound(run),
            speed_up(run),
            mbit(summary.data_moved_mbit),
            percent(summary.utilisation_pct),
        ]);
    }
    let shared = facts([
        ("network", runs[0].network.to_string()),
        ("lower bound", seconds(runs[0].summary.lower_bound_s)),
    ]);
    let mut parts = vec![
        graph(inputs, &runs[0].description),
        shared,
        table.to_string(),
    ];
    parts.extend(
        runs.iter()
            .filter(|_| details)
            .map(|run| results(run, true)),
    );
    paragraphs(&parts)
}

fn chain(run: &Results, most: usize) -> String {
    let mut table = Table::new(["step of the critical chain", "where", "start", "length"]);
    for it in run.longest_steps(most) {
        table.row([
            it.describe(),
            it.place.clone(),
            seconds(it.step.start_s),
            seconds(it.duration()),
        ]);
    }
    let table = table.to_string();
    match run.critical_chain.len() {
        all if all > most => format!(
            "{}\nThese are the {most} longest of its {} steps; --details lists all.\n",
            table.trim_end(),
            format_count(all as u64)
        ),
        _ => table,
    }
}

fn arrivals(run: &Results) -> String {
    let mut table = Table::new([
        "workflow",
        "submitted",
        "makespan",
        "lower bound",
        "planned",
    ]);
    for it in &run.arrivals {
        table.row([
            it.name.clone(),
            seconds(it.submit_s),
            seconds(it.makespan_s),
            seconds(it.lower_bound_s),
            or_dash(it.planned_makespan_s, seconds),
        ]);
    }
    table.to_string()
}

fn hosts(run: &Results) -> String {
    let mut table = Table::new(["host", "cores", "tasks", "cores busy"]);
    for host in &run.summary.hosts {
        let busy = percent_of(
            host.busy_core_s,
            f64::from(host.cores) * run.summary.makespan_s,
        );
        table.row([
            host.name.to_string(),
            host.cores.to_string(),
            format_count(host.tasks),
            percent(busy),
        ]);
    }
    table.to_string()
}
