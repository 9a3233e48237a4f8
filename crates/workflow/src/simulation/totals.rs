//! The sums over the workflows that have ended.

use gridloom_core::units::percent_of;

use crate::plan::Bounds;
use crate::{Summary, WorkflowOutcome};

#[derive(Debug, Clone, Default)]
pub(super) struct Totals {
    pub(super) lost_tasks: u64,
    pub(super) wasted_core_s: f64,
    workflows: u64,
    tasks: u64,
    first_submit: Option<f64>,
    last_end: f64,
    /// The latest of the times at which each workflow could have ended alone.
    least_end: f64,
    area: f64,
    serial: f64,
    makespans: f64,
}

impl Totals {
    pub(super) fn record(
        &mut self,
        outcome: &WorkflowOutcome,
        tasks: usize,
        bounds: Bounds,
        now: f64,
    ) {
        self.workflows += 1;
        self.tasks += tasks as u64;
        self.first_submit = Some(
            self.first_submit
                .map_or(outcome.submit_s, |first| first.min(outcome.submit_s)),
        );
        self.last_end = now;
        self.least_end = self.least_end.max(outcome.submit_s + outcome.lower_bound_s);
        self.area += bounds.area;
        self.serial += bounds.serial;
        self.makespans += outcome.makespan_s;
    }

    /// The time over which hosts and links have been in use: the makespan, or the time until `now`
    /// if a workflow has been open since `open_since`.
    pub(super) fn span(&self, open_since: Option<f64>, now: f64) -> f64 {
        match open_since {
            Some(since) => now - self.first_submit.map_or(since, |first| first.min(since)),
            None => self.last_end - self.first_submit.unwrap_or(0.0),
        }
    }

    /// Fills in all but the figures of the network.
    pub(super) fn summary(&self, hosts: Vec<crate::HostUse>, span: f64) -> Summary {
        let first = self.first_submit.unwrap_or(0.0);
        let makespan_s = self.last_end - first;
        let (busy, cores) = hosts.iter().fold((0.0, 0.0), |(busy, cores), host| {
            (busy + host.busy_core_s, cores + f64::from(host.cores))
        });
        Summary {
            workflows: self.workflows,
            tasks: self.tasks,
            makespan_s,
            lower_bound_s: super::instance::without_rounding(
                self.area.max(self.least_end - first),
                makespan_s,
            ),
            speed_up: (makespan_s > 0.0).then(|| self.serial / makespan_s),
            mean_makespan_s: (self.workflows > 0).then(|| self.makespans / self.workflows as f64),
            utilisation_pct: percent_of(busy, cores * span),
            lost_tasks: self.lost_tasks,
            wasted_core_s: self.wasted_core_s,
            hosts,
            ..Summary::default()
        }
    }
}
