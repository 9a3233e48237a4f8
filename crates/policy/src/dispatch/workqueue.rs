//! One task at a time for each slave.

use std::collections::VecDeque;

use super::{Decisions, Policy, Release, Request, Slave, TaskId, View};

/// Keeps tasks in arrival order and gives each slave one at a time. A slave is free once its
/// result has arrived. The most recently freed slave is chosen, or else the first never used.
#[derive(Debug, Clone, Default)]
pub struct Workqueue {
    per_core: bool,
    waiting: VecDeque<TaskId>,
    /// Slaves with a count of free places, the next to be used last.
    free: Vec<(usize, usize)>,
    /// The free places of each failed slave.
    withheld: Vec<usize>,
}

impl Workqueue {
    /// One task per slave, even if the slave is a whole cluster, as in iSPD.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a slave is given one task for each of its cores.
    #[must_use]
    pub fn with_task_per_core(mut self, per_core: bool) -> Self {
        self.per_core = per_core;
        self
    }

    #[inline]
    fn places(&self, slave: &Slave) -> usize {
        if self.per_core { slave.cores.max(1) } else { 1 }
    }

    /// Takes the next free place on a slave that is up.
    #[inline]
    fn take_place(&mut self, view: &View) -> Option<usize> {
        loop {
            let (slave, places) = self.free.pop()?;
            if view.slaves()[slave].up {
                if places > 1 {
                    self.free.push((slave, places - 1));
                }
                return Some(slave);
            }
            self.withheld[slave] += places;
        }
    }

    fn fill(&mut self, view: &View, decisions: &mut Decisions) {
        while let Some(&task) = self.waiting.front()
            && let Some(slave) = self.take_place(view)
        {
            self.waiting.pop_front();
            decisions.send(task, slave);
        }
    }
}

impl Policy for Workqueue {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::new().with_task_per_core(self.per_core);
        self.withheld = vec![0; view.slaves().len()];
        for (index, slave) in view.slaves().iter().enumerate().rev() {
            let places = self.places(slave).saturating_sub(slave.outstanding);
            self.free.extend((places > 0).then_some((index, places)));
        }
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        // Whenever tasks wait, no place is free.
        match self.take_place(view) {
            Some(slave) => decisions.send(task.id, slave),
            None => self.waiting.push_back(task.id),
        }
    }

    fn on_release(
        &mut self,
        _: &Request,
        slave: usize,
        _: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
        let holder = &view.slaves()[slave];
        // An earlier policy may have given the slave more tasks than it has places.
        if holder.outstanding >= self.places(holder) {
            return;
        }
        if self.waiting.is_empty() {
            self.free.push((slave, 1));
        } else if !holder.up {
            self.withheld[slave] += 1;
        } else if let Some(task) = self.waiting.pop_front() {
            decisions.send(task, slave);
        }
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        if view.slaves()[slave].up {
            let places = std::mem::take(&mut self.withheld[slave]);
            self.free.extend((places > 0).then_some((slave, places)));
            self.fill(view, decisions);
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
