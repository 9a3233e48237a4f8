//! Fastest processor to largest task first, with polling and recall.

use super::speed_tree::SpeedTree;
use super::{Decisions, Policy, Release, Report, ReportsNeeded, Request, View};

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
    backlog: SpeedTree,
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

fn subtract(backlog: &mut SpeedTree, slave: usize, work: f64) {
    let left = backlog.ready(slave) - work / backlog.speed(slave);
    if left > 0.0 {
        backlog.set_ready(slave, left);
    }
}

impl Policy for DynamicFpltf {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        let slaves = view.slaves();
        let speeds: Vec<_> = slaves.iter().map(|slave| slave.speed).collect();
        let mut backlog = SpeedTree::new(&speeds, 0.0);
        for (index, slave) in slaves.iter().enumerate() {
            backlog.set_ready(index, slave.time_for(slave.outstanding_work));
        }
        *self = Self {
            backlog,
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
        while let Some(task) = self.arrivals.pop() {
            let end = |backlog, speed| backlog + task.work / speed;
            let best = self.backlog.best_slave(view, end);
            self.backlog.set_ready(
                best,
                end(self.backlog.ready(best), self.backlog.speed(best)),
            );
            decisions.send(task.id, best);
        }
    }

    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        why: Release,
        _: &View,
        decisions: &mut Decisions,
    ) {
        // A returned task was subtracted when it was recalled.
        if why != Release::Returned {
            subtract(&mut self.backlog, slave, task.work);
        }
        if why == Release::Finished && std::mem::take(&mut self.any_seen_waiting) {
            for (slave, waiting) in self.seen_waiting.iter_mut().enumerate() {
                for task in waiting.drain(..) {
                    subtract(&mut self.backlog, slave, task.work);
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

    fn reports_needed(&self) -> ReportsNeeded {
        ReportsNeeded::LatestTasks
    }

    fn poll_period(&self) -> Option<f64> {
        Some(Self::POLL_PERIOD)
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
