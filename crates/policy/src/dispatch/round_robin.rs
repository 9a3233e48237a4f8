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
    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let slaves = view.slaves();
        loop {
            let slave = self.next;
            self.next = if slave + 1 < slaves.len() {
                slave + 1
            } else {
                0
            };
            if slaves[slave].up || !view.any_up() {
                return decisions.send(task.id, slave);
            }
        }
    }
}
