//! No policy at all, for callers that decide by themselves.

use super::{Decisions, Policy, Request, View};

/// Decides nothing, so that tasks wait at the master until the caller places them through
/// [`Dispatcher::decide`](super::Dispatcher::decide), as a learning agent does.
#[derive(Debug, Clone, Copy, Default)]
pub struct Manual;

impl Policy for Manual {
    fn on_arrival(&mut self, _: &Request, _: &View, _: &mut Decisions) {}

    fn is_manual(&self) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(Self))
    }
}
