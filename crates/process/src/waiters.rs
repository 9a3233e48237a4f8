//! A line of waiting processes, from which any may leave.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::Env;
use crate::kernel::ProcessId;

#[derive(Debug, Default)]
pub(crate) struct Waiters {
    by_arrival: RefCell<BTreeMap<u64, ProcessId>>,
    arrivals: Cell<u64>,
}

impl Waiters {
    pub(crate) fn len(&self) -> usize {
        self.by_arrival.borrow().len()
    }

    pub(crate) fn wake_first(&self, env: &Env) {
        if let Some((_, &process)) = self.by_arrival.borrow().first_key_value() {
            env.kernel().wake(process);
        }
    }

    pub(crate) fn wake_all(&self, env: &Env) {
        for &process in self.by_arrival.borrow().values() {
            env.kernel().wake(process);
        }
    }

    /// A place that is not yet in the line.
    pub(crate) fn place(&self) -> Place<'_> {
        Place {
            waiters: self,
            arrival: None,
        }
    }
}

/// One wait's place in a line. Dropping it leaves the line.
pub(crate) struct Place<'a> {
    waiters: &'a Waiters,
    arrival: Option<u64>,
}

impl Place<'_> {
    /// Whether nobody is ahead.
    pub(crate) fn is_first(&self) -> bool {
        self.waiters.by_arrival.borrow().keys().next().copied() == self.arrival
    }

    /// Joins the line, unless it is in it already.
    pub(crate) fn join(&mut self, process: ProcessId) {
        let Waiters {
            by_arrival,
            arrivals,
        } = self.waiters;
        let arrival = self
            .arrival
            .get_or_insert_with(|| arrivals.replace(arrivals.get() + 1));
        by_arrival.borrow_mut().insert(*arrival, process);
    }

    /// Says whether it was in the line.
    pub(crate) fn leave(&mut self) -> bool {
        let arrival = self.arrival.take();
        arrival.is_some_and(|arrival| {
            self.waiters
                .by_arrival
                .borrow_mut()
                .remove(&arrival)
                .is_some()
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
