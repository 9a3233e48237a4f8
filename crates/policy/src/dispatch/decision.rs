//! What a policy may ask for.

use super::TaskId;

/// One thing for the simulator to do.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant's fields are its method's arguments"
)]
pub enum Decision {
    /// See [`Decisions::send`].
    Send { task: TaskId, slave: usize },
    /// See [`Decisions::cancel`].
    Cancel { task: TaskId, slave: usize },
    /// See [`Decisions::recall`].
    Recall { task: TaskId, slave: usize },
    /// See [`Decisions::preempt`].
    Preempt { task: TaskId, slave: usize },
    /// See [`Decisions::poll`].
    Poll { slave: usize },
    /// See [`Decisions::wake_in`].
    Wake { delay: f64, token: u64 },
    /// See [`Decisions::settle`].
    Settle,
}

/// The decisions of a policy, in the order in which they take effect.
#[derive(Debug, Clone, Default)]
pub struct Decisions(pub(super) Vec<Decision>);

impl Decisions {
    /// Sends `task` to `slave`. Sending a task that another slave holds makes a replica; the
    /// first result cancels the other copies. A task sent to a failed slave waits for its repair.
    #[inline]
    pub fn send(&mut self, task: TaskId, slave: usize) {
        self.0.push(Decision::Send { task, slave });
    }

    /// Writes off the copy of `task` at `slave`. The copy is released at once, and stops when the
    /// message reaches it. If it was the only one, the task arrives again.
    pub fn cancel(&mut self, task: TaskId, slave: usize) {
        self.0.push(Decision::Cancel { task, slave });
    }

    /// Asks `slave` to give `task` back. Nothing happens unless the task is waiting there when
    /// the message arrives.
    pub fn recall(&mut self, task: TaskId, slave: usize) {
        self.0.push(Decision::Recall { task, slave });
    }

    /// Like [`recall`](Self::recall), but a running task is given back too, and loses its progress.
    pub fn preempt(&mut self, task: TaskId, slave: usize) {
        self.0.push(Decision::Preempt { task, slave });
    }

    /// Asks `slave` for a [`Report`](super::Report).
    pub fn poll(&mut self, slave: usize) {
        self.0.push(Decision::Poll { slave });
    }

    /// Asks for [`on_timer`](super::Policy::on_timer) with `token` in `delay` seconds. Timers do
    /// not prolong a run whose tasks are all done.
    pub fn wake_in(&mut self, delay: f64, token: u64) {
        self.0.push(Decision::Wake { delay, token });
    }

    /// Asks for one call of [`on_settled`](super::Policy::on_settled) once everything due at this
    /// instant has happened, so that simultaneous arrivals can be placed together. Asking again
    /// before that call changes nothing.
    #[inline]
    pub fn settle(&mut self) {
        self.0.push(Decision::Settle);
    }
}
