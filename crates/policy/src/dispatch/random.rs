//! Any slave, all equally likely.

use gridloom_random::Stream;

use super::{Decisions, Policy, Request, View};

/// Sends each task at once to a slave drawn uniformly. Failed slaves are passed over unless all
/// have failed.
#[derive(Debug, Clone, Default)]
pub struct Random {
    stream: Option<Stream>,
}

impl Random {
    /// Rule files draw their slaves from the same stream, and so give the same schedule.
    pub(crate) const STREAM: &str = "slaves";

    /// Draws from the master's [`View::seed`].
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for Random {
    fn on_start(&mut self, _: &View, _: &mut Decisions) {
        self.stream = None;
    }

    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let stream = (self.stream).get_or_insert_with(|| view.seed().stream(Self::STREAM));
        while !view.slaves().is_empty() {
            let slave = stream.index(view.slaves().len());
            if view.slaves()[slave].up || !view.any_up() {
                return decisions.send(task.id, slave);
            }
        }
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
