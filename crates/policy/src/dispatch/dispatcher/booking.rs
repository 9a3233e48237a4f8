//! Calling the policy, and checking and booking what it decides.

use std::cell::Cell;

use super::Dispatcher;
use crate::dispatch::{Decision, Decisions, Error, Moment, Policy, Release, Request, TaskId, View};

impl Dispatcher {
    /// The most copies that one event may lead a policy to cancel.
    const MAX_CANCELLED: usize = 1 << 22;

    #[inline]
    pub(super) fn event(
        &mut self,
        at: Moment,
        call: impl FnOnce(&mut dyn Policy, &View, &mut Decisions),
    ) -> Result<(), Error> {
        self.begin(at)?;
        self.tell(at, call)?;
        self.conclude(at)
    }

    /// Opens an event. Attaching starts a policy that was never started, and refuses a bad time.
    #[inline]
    pub(super) fn begin(&mut self, at: Moment) -> Result<(), Error> {
        if !(self.started && at.now.is_finite()) {
            return self.attach(at);
        }
        self.decisions.0.clear();
        self.booked = 0;
        Ok(())
    }

    /// Starts the policy by `call`, and gives it the tasks that wait.
    #[cold]
    pub(super) fn introduce(
        &mut self,
        at: Moment,
        call: impl FnOnce(&mut dyn Policy, &View, &mut Decisions),
    ) -> Result<(), Error> {
        if self.ledger.slaves.is_empty() {
            return Err(Error::NoSlaves);
        }
        if let Some(seconds) = self.poll_period().filter(|s| !(s.is_finite() && *s > 0.0)) {
            return Err(Error::BadDelay { seconds });
        }
        if !at.now.is_finite() {
            return Err(Error::BadTime { time: at.now });
        }
        self.started = true;
        let waiting = self.view(at.now).waiting();
        self.event(at, call)?;
        for task in waiting {
            if self.ledger.holder(task.id).is_none() {
                self.tell(at, |policy, view, out| policy.on_arrival(&task, view, out))?;
            }
        }
        self.conclude(at)
    }

    /// Makes one call to the policy, and books what it decides.
    #[inline(always)]
    pub(super) fn tell(
        &mut self,
        at: Moment,
        call: impl FnOnce(&mut dyn Policy, &View, &mut Decisions),
    ) -> Result<(), Error> {
        let unknown_slave = Cell::new(None);
        let view = View {
            now: at.now,
            ledger: &self.ledger,
            network: at.network,
            unknown_slave: Some(&unknown_slave),
        };
        call(&mut *self.policy, &view, &mut self.decisions);
        if let Some(slave) = unknown_slave.get() {
            self.check(slave)?;
        }
        // Most calls decide nothing, or send one task.
        match self.decisions.0[self.booked..] {
            [] => Ok(()),
            [Decision::Send { task, slave }] => {
                self.booked += 1;
                self.book_send(task, slave)
            }
            _ => self.book_each(),
        }
    }

    #[inline(never)]
    fn book_each(&mut self) -> Result<(), Error> {
        let mut kept = self.booked;
        for next in self.booked..self.decisions.0.len() {
            let stands = match self.decisions.0[next] {
                Decision::Send { task, slave } => self.book_send(task, slave).map(|()| true)?,
                other => self.book_other(other)?,
            };
            if stands && kept != next {
                self.decisions.0[kept] = self.decisions.0[next];
            }
            kept += usize::from(stands);
        }
        self.decisions.0.truncate(kept);
        self.booked = kept;
        Ok(())
    }

    #[inline]
    pub(super) fn check(&self, slave: usize) -> Result<(), Error> {
        let slaves = self.ledger.slaves.len();
        if slave < slaves {
            Ok(())
        } else {
            Err(Error::UnknownSlave { slave, slaves })
        }
    }

    #[inline]
    fn book_send(&mut self, task: TaskId, slave: usize) -> Result<(), Error> {
        self.check(slave)?;
        self.ledger.hand(task, slave)
    }

    /// False for a decision that changes nothing, which the simulator is spared.
    fn book_other(&mut self, decision: Decision) -> Result<bool, Error> {
        match decision {
            Decision::Cancel { task, slave } => {
                self.check(slave)?;
                let held = self.ledger.take_back(task, slave);
                self.cancelled.extend(held.map(|task| (task, slave)));
                Ok(held.is_some())
            }
            Decision::Send { slave, .. }
            | Decision::Recall { slave, .. }
            | Decision::Preempt { slave, .. }
            | Decision::Poll { slave } => self.check(slave).map(|()| true),
            Decision::Wake { delay, .. } if delay.is_finite() && delay >= 0.0 => Ok(true),
            Decision::Wake { delay, .. } => Err(Error::BadDelay { seconds: delay }),
            Decision::Settle => Ok(!std::mem::replace(&mut self.settling, true)),
        }
    }

    /// Cancels every copy of `task` and closes its entry.
    #[inline]
    pub(super) fn close(&mut self, task: TaskId) {
        match self.ledger.holder(task) {
            None => self.ledger.close(task),
            Some(_) => self.close_copies(task),
        }
    }

    #[cold]
    fn close_copies(&mut self, task: TaskId) {
        while let Some(slave) = self.ledger.holder(task) {
            self.cancelled
                .extend(self.ledger.take_back(task, slave).map(|task| (task, slave)));
            self.decisions.cancel(task, slave);
            self.booked += 1;
        }
        self.ledger.close(task);
    }

    pub(super) fn release(
        &mut self,
        at: Moment,
        task: &Request,
        slave: usize,
        why: Release,
    ) -> Result<(), Error> {
        self.tell(at, |policy, view, out| {
            policy.on_release(task, slave, why, view, out)
        })?;
        let unheld = self.ledger.task(task.id).is_some() && self.ledger.holder(task.id).is_none();
        // With several copies cancelled at once, the task arrives after the last of them.
        if unheld && !self.cancelled.iter().any(|(other, _)| other.id == task.id) {
            self.tell(at, |policy, view, out| policy.on_arrival(task, view, out))?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn conclude(&mut self, at: Moment) -> Result<(), Error> {
        if self.cancelled.is_empty() {
            Ok(())
        } else {
            self.release_cancelled(at)
        }
    }

    fn release_cancelled(&mut self, at: Moment) -> Result<(), Error> {
        for _ in 0..Self::MAX_CANCELLED {
            let Some((task, slave)) = self.cancelled.pop() else {
                return Ok(());
            };
            self.release(at, &task, slave, Release::Cancelled)?;
        }
        Err(Error::Endless)
    }
}
