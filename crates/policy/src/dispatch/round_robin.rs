//! Each slave in turn.

use super::{Decisions, Policy, Request, View};

/// Sends each task at once to the next slave, cyclically. Failed slaves are passed over unless all
/// have failed.
#[derive(Debug, Clone, Default)]
pub struct RoundRobin {
    next: usize,
}

impl RoundRobin {
    /// Starts with the first slave.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for RoundRobin {
    fn on_start(&mut self, _: &View, _: &mut Decisions) {
        self.next = 0;
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let slaves = view.slaves();
        while !slaves.is_empty() {
            let slave = if self.next < slaves.len() {
                self.next
            } else {
                0
            };
            self.next = slave + 1;
            if slaves[slave].up || !view.any_up() {
                return decisions.send(task.id, slave);
            }
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
