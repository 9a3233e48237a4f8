//! What a study keeps of a grid run.

use crate::grid::Results;
use crate::study::Measures;
use crate::study::kind::MetricTable;

pub(super) const METRICS: MetricTable<Results> = MetricTable(&[
    ("makespan_s", |run| run.summary.makespan_s),
    ("mean_turnaround_s", |run| {
        Some(run.summary.turnaround_s?.mean)
    }),
    ("processor_idle_pct", |run| run.summary.processor_idle_pct),
    ("network_idle_pct", |run| run.summary.network_idle_pct),
    ("p95_turnaround_s", |run| {
        Some(run.summary.turnaround_s?.p95)
    }),
    ("simulated_time_s", |run| Some(run.summary.simulated_time_s)),
    ("efficiency_pct", |run| run.summary.efficiency_pct),
    ("satisfaction_pct", |run| run.summary.satisfaction_pct),
    ("mean_master_wait_s", |run| {
        Some(run.summary.master_wait_s?.mean)
    }),
    ("mean_communication_wait_s", |run| {
        Some(run.summary.communication_wait_s?.mean)
    }),
    ("mean_processing_wait_s", |run| {
        Some(run.summary.processing_wait_s?.mean)
    }),
    ("wasted_work_mflop", |run| {
        Some(run.summary.wasted_work_mflop)
    }),
    ("lost", |run| Some(run.summary.lost as f64)),
    ("read", |run| Some(run.read as f64)),
    ("completed", |run| Some(run.summary.completed as f64)),
    ("skipped", |run| Some(run.skipped as f64)),
]);

/// Users are its classes, if there are several.
pub(super) fn of(run: &Results) -> Measures {
    let mut measures = METRICS.read(run, None, Measures::new());
    let users: Vec<_> = run
        .summary
        .users
        .iter()
        .filter(|user| user.tasks > 0)
        .collect();
    for user in users.iter().filter(|_| users.len() > 1) {
        measures = measures
            .with_class(&user.name, "mean_turnaround_s", user.mean_turnaround_s)
            .with_class(&user.name, "satisfaction_pct", user.satisfaction_pct)
            .with_class(&user.name, "completed", user.tasks as f64);
    }
    measures
}
