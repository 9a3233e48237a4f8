//! Policies that place each task for good, where it should finish first.

use super::calendar::Calendar;
use super::{Decisions, Policy, Release, Request, View};

/// Minimum completion time: sends each task at once to the first slave that should finish it
/// soonest, given the tasks sent before. It counts processing only, and never polls.
#[derive(Debug, Clone, Default)]
pub struct MinimumCompletionTime {
    calendar: Calendar,
}

impl MinimumCompletionTime {
    /// Starts with every core free.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for MinimumCompletionTime {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        self.calendar = Calendar::new(view);
        self.calendar.book_placements(view, |_, _| {});
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let end = |ready: f64, speed| ready.max(view.now()) + task.work / speed;
        let slave = self.calendar.slaves.best_slave(view, end);
        self.calendar.book(slave, view.now(), task.work);
        decisions.send(task.id, slave);
    }

    fn on_release(
        &mut self,
        _: &Request,
        slave: usize,
        _: Release,
        view: &View,
        _: &mut Decisions,
    ) {
        // Otherwise a slave that lost its tasks would seem busy with them.
        if view.slaves()[slave].outstanding == 0 {
            self.calendar.clear(slave);
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}

/// Static FPLTF (fastest processor to largest task first): [`MinimumCompletionTime`] with the
/// tasks of one instant taken largest first, the oldest first among equals.
#[derive(Debug, Clone, Default)]
pub struct StaticFpltf {
    arrivals: Vec<Request>,
    placer: MinimumCompletionTime,
}

impl StaticFpltf {
    /// Starts with every core free.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for StaticFpltf {
    fn on_start(&mut self, view: &View, decisions: &mut Decisions) {
        self.arrivals.clear();
        self.placer.on_start(view, decisions);
    }

    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        self.arrivals.push(*task);
        decisions.settle();
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        self.arrivals.sort_by(|a, b| b.work.total_cmp(&a.work));
        for task in self.arrivals.drain(..) {
            self.placer.on_arrival(&task, view, decisions);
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
        self.placer.on_release(task, slave, why, view, decisions);
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
