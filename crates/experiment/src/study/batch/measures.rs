//! What a study keeps of a batch run.

use gridloom_batch::Group;
use gridloom_core::{Label, PoolUnit};
use gridloom_text::units::format_number;

use crate::batch;
use crate::fidelity::{Fidelity, Verdict};
use crate::study::Measures;
use crate::study::kind::MetricTable;

/// Measured for the whole and for each class.
const GROUP_METRICS: MetricTable<Group> = MetricTable(&[
    ("mean_wait_s", |group| Some(group.wait_s?.mean)),
    ("p95_wait_s", |group| Some(group.wait_s?.p95)),
    ("mean_bounded_slowdown", |group| {
        Some(group.bounded_slowdown?.mean)
    }),
    ("utilisation_pct", |group| group.utilisation_pct),
    ("max_wait_s", |group| Some(group.wait_s?.max)),
    ("mean_response_s", |group| Some(group.response_s?.mean)),
    ("p95_response_s", |group| Some(group.response_s?.p95)),
    ("mean_queue_length", |group| Some(group.queue_length?.mean)),
    ("p95_queue_length", |group| {
        Some(group.queue_length?.p95 as f64)
    }),
    ("waited_pct", |group| group.waited_pct),
    ("jobs", |group| Some(group.jobs as f64)),
]);
const OFFERED_LOAD: &str = "offered_load_nodes";
const RUN_METRICS: MetricTable<batch::Results> = MetricTable(&[
    (OFFERED_LOAD, |run| run.offered_load_nodes),
    ("makespan_s", |run| run.summary.makespan_s),
    ("read", |run| Some(run.summary.read as f64)),
    ("completed", |run| Some(run.summary.completed as f64)),
    ("killed", |run| Some(run.summary.killed as f64)),
    ("rejected", |run| Some(run.summary.rejected as f64)),
    ("skipped", |run| Some(run.summary.skipped as f64)),
]);

pub(in crate::study) fn names() -> impl Iterator<Item = &'static str> {
    GROUP_METRICS.names().chain(RUN_METRICS.names())
}

/// A sweep over pool sizes is expected to pass through some that are too small.
pub(super) fn overloaded(
    workload: &str,
    offered_load: f64,
    nodes: u32,
    unit: PoolUnit,
) -> Measures {
    let absent = GROUP_METRICS
        .names()
        .fold(Measures::new(), |all, name| all.with(name, None));
    let load = format_number(offered_load, 4);
    absent.with(OFFERED_LOAD, offered_load).with_note(format!(
        "{workload}: {nodes} {unit} are overloaded by an offered load of {load}, so they have no \
         steady state and no waits are given"
    ))
}

pub(in crate::study) fn of(run: &batch::Results) -> Measures {
    let whole = GROUP_METRICS.read(&run.overall, None, Measures::new());
    let mut measures = RUN_METRICS.read(run, None, whole);
    for group in &run.classes {
        let class = group
            .class
            .as_ref()
            .map_or("(none)".to_owned(), Label::to_string);
        measures = GROUP_METRICS.read(group, Some(&class), measures);
    }
    measures
}

/// The verdict on a replay, if it is a reason to doubt the study.
pub(in crate::study) fn doubt(fidelity: &Fidelity) -> Option<String> {
    matches!(fidelity.verdict, Verdict::Rough | Verdict::Poor).then(|| fidelity.describe())
}

/// A drawn workload's notes hold no counts, so that all its replications say the same.
pub(super) fn notes(run: &batch::Results, is_trace: bool) -> Vec<String> {
    let summary = &run.summary;
    let (nodes, unit) = (summary.nodes, summary.unit);
    let mut notes = Vec::new();
    if unit != PoolUnit::Nodes {
        notes.push(format!("pool sizes count {unit}"));
    }
    if is_trace {
        notes.extend(run.warnings.iter().cloned());
    } else if summary.rejected > 0 {
        notes.push(format!(
            "jobs wider than a pool of {nodes} were rejected, and are not in the waits"
        ));
    }
    let load = run.offered_load_nodes.unwrap_or(0.0) / f64::from(nodes);
    if load >= 1.0 {
        notes.push(format!("some runs offer more work than a pool of {nodes} can do, so their waits would keep growing if the workload went on"));
    } else if load > 0.9 && run.horizon.is_some_and(|horizon| horizon.is_long_run()) {
        notes.push(format!("some runs load a pool of {nodes} to over 90%, so their waits may not have settled; try a longer horizon"));
    }
    notes
}
