//! The slave with the least outstanding work.

use super::ranking::{Rank, Standing, Tournament};
use super::{Decisions, Policy, Release, Request, View};

/// Sends each task at once to the first slave with the fewest MFlop outstanding, whatever its
/// speed. Failed slaves are passed over unless all have failed.
#[derive(Debug, Clone, Default)]
pub struct LeastWork {
    slaves: Tournament,
}

impl LeastWork {
    /// Starts with the first slave.
    pub fn new() -> Self {
        Self::default()
    }

    /// `unbooked` is work sent from the present call, which the view does not show yet.
    #[inline]
    fn rank(&mut self, index: usize, unbooked: f64, view: &View) {
        let slave = &view.slaves()[index];
        let rank = Rank::of(slave.outstanding_work + unbooked);
        self.slaves
            .set(index, Standing::unless_down(slave.up), rank);
    }
}

impl Policy for LeastWork {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        self.slaves = Tournament::new(view.slaves().len());
        (0..view.slaves().len()).for_each(|slave| self.rank(slave, 0.0, view));
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let slave = self.slaves.winner().unwrap_or(0);
        self.rank(slave, task.work, view);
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
        self.rank(slave, 0.0, view);
    }

    fn on_availability(&mut self, slave: usize, view: &View, _: &mut Decisions) {
        self.rank(slave, 0.0, view);
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
