//! Fastest processor to largest task first, with polling and recall.

use super::{Decisions, Policy, Release, Report, Request, View};

/// Sends each task at once to the slave with the least estimated backlog plus processing time,
/// the largest of simultaneous arrivals first. Slaves are polled every 60 s, and each result
/// recalls the tasks that were last seen waiting.
///
/// As in iSPD, an estimate never ages and never returns to zero, the network is ignored, and a
/// recalled task that has already started is subtracted twice.
#[derive(Debug, Clone, Default)]
pub struct DynamicFpltf {
    arrivals: Vec<Request>,
    /// Seconds of work for each slave.
    backlog: Vec<f64>,
    /// Each slave's latest waiting list.
    seen_waiting: Vec<Vec<Request>>,
    any_seen_waiting: bool,
}

impl DynamicFpltf {
    const POLL_PERIOD: f64 = 60.0;

    /// Starts with every backlog at zero.
    pub fn new() -> Self {
        Self::default()
    }
}

fn subtract(backlog: &mut f64, seconds: f64) {
    if *backlog - seconds > 0.0 {
        *backlog -= seconds;
    }
}

impl Policy for DynamicFpltf {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        let slaves = view.slaves();
        *self = Self {
            backlog: (slaves
                .iter()
                .map(|slave| slave.time_for(slave.outstanding_work)))
            .collect(),
            seen_waiting: vec![Vec::new(); slaves.len()],
            ..Self::default()
        };
    }

    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        self.arrivals.push(*task);
        decisions.settle();
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        // Taken from the back, a stable sort gives the newest first among equals.
        self.arrivals.sort_by(|a, b| a.work.total_cmp(&b.work));
        let slaves = view.slaves();
        while let Some(task) = self.arrivals.pop() {
            let best =
                view.best_index(|slave| self.backlog[slave] + slaves[slave].time_for(task.work));
            self.backlog[best] += slaves[best].time_for(task.work);
            decisions.send(task.id, best);
        }
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        why: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        let slaves = view.slaves();
        // A returned task was subtracted when it was recalled.
        if why != Release::Returned {
            subtract(&mut self.backlog[slave], slaves[slave].time_for(task.work));
        }
        if why == Release::Finished && std::mem::take(&mut self.any_seen_waiting) {
            for (slave, waiting) in self.seen_waiting.iter_mut().enumerate() {
                for task in waiting.drain(..) {
                    subtract(&mut self.backlog[slave], slaves[slave].time_for(task.work));
                    decisions.recall(task.id, slave);
                }
            }
        }
    }

    fn on_report(&mut self, report: &Report, view: &View, _: &mut Decisions) {
        if !view.slaves()[report.slave].is_master {
            report
                .waiting
                .clone_into(&mut self.seen_waiting[report.slave]);
            self.any_seen_waiting |= !report.waiting.is_empty();
        }
    }

    fn poll_period(&self) -> Option<f64> {
        Some(Self::POLL_PERIOD)
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
