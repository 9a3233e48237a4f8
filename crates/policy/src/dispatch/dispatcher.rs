//! The simulator's side of a policy.

use std::fmt;

use gridloom_core::Label;
use gridloom_random::Seed;

use super::ledger::Ledger;
use super::{Decision, Decisions, Policy, Release, Report, Request, Slave, TaskId, Traffic, View};

/// A decision that cannot be carried out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nobody to send tasks to.
    #[error("the master has no slaves")]
    NoSlaves,
    /// The policy named a slave that does not exist.
    #[error("the policy named slave {slave}, but the master has only {slaves}, counted from 0")]
    #[non_exhaustive]
    UnknownSlave {
        /// The index that it named.
        slave: usize,
        /// How many slaves there are.
        slaves: usize,
    },
    /// The policy sent a task that has finished, or that it never received.
    #[error("the policy sent a task that has finished or that it never received")]
    UnknownTask,
    /// The policy sent a task to a slave that still holds it.
    #[error("the policy sent a task to `{slave}`, which still holds it")]
    #[non_exhaustive]
    SentTwice {
        /// The slave's name.
        slave: Label,
    },
    /// A timer's delay or the poll period is out of range.
    #[error("the policy asked for a delay or period of {seconds} s")]
    #[non_exhaustive]
    BadDelay {
        /// The delay.
        seconds: f64,
    },
    /// The policy cancels and sends without end at one instant.
    #[error("the policy keeps cancelling and sending tasks without letting time pass")]
    Endless,
}

/// The time of an event, and optionally the state of the network then. An `f64` converts into one.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    now: f64,
    network: Option<&'a dyn Traffic>,
}

impl<'a> Moment<'a> {
    /// `now` seconds, with `network` to answer [`View::transfer_time`].
    #[inline]
    pub fn new(now: f64, network: &'a dyn Traffic) -> Self {
        Self {
            now,
            network: Some(network),
        }
    }
}

impl From<f64> for Moment<'_> {
    #[inline]
    fn from(now: f64) -> Self {
        Self { now, network: None }
    }
}

impl fmt::Debug for Moment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Moment")
            .field("now", &self.now)
            .finish_non_exhaustive()
    }
}

/// One master: a policy, with the books that its [`View`] shows.
///
/// A simulator calls [`start`](Self::start), then a method for each event, and after each call
/// carries out [`decisions`](Self::decisions). Those are checked, so every slave in them exists.
/// Each of these methods fails if the policy decides something impossible.
pub struct Dispatcher {
    policy: Box<dyn Policy>,
    ledger: Ledger,
    decisions: Decisions,
    /// How many of the decisions are in the books.
    booked: usize,
    /// Copies that are written off, of which the policy has not yet heard.
    cancelled: Vec<(Request, usize)>,
    settling: bool,
}

impl Dispatcher {
    /// The most copies that one event may lead a policy to cancel.
    const MAX_CANCELLED: usize = 1 << 22;

    /// A master that places tasks on `slaves` by `policy`.
    pub fn new(policy: Box<dyn Policy>, slaves: Vec<Slave>) -> Self {
        Self {
            policy,
            ledger: Ledger::new(slaves),
            decisions: Decisions::default(),
            booked: 0,
            cancelled: Vec::new(),
            settling: false,
        }
    }

    /// Sets the seed that the policy draws from. The default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.ledger.seed = seed.into();
        self
    }

    /// Tells the policy what user number `user` is called.
    pub fn name_user(&mut self, user: usize, name: Label) {
        self.ledger.user(user).name = Some(name);
    }

    /// What the last event led to, in order.
    #[inline]
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions.0
    }

    /// What the policy would see at `now`.
    #[inline]
    pub fn view(&self, now: f64) -> View<'_> {
        View {
            now,
            ledger: &self.ledger,
            network: None,
        }
    }

    /// The tasks that were submitted and have not finished.
    pub fn open_tasks(&self) -> usize {
        self.ledger.open_tasks()
    }

    /// The period at whose multiples the simulator should poll every slave.
    pub fn poll_period(&self) -> Option<f64> {
        self.policy.poll_period()
    }

    /// The run begins.
    pub fn start<'a>(&mut self, at: impl Into<Moment<'a>>) -> Result<(), Error> {
        if self.ledger.slaves.is_empty() {
            return Err(Error::NoSlaves);
        }
        if let Some(seconds) = self.poll_period().filter(|s| !(s.is_finite() && *s > 0.0)) {
            return Err(Error::BadDelay { seconds });
        }
        self.event(at.into(), |policy, view, out| policy.on_start(view, out))
    }

    /// A new task has reached the master. Returns what decisions will call it.
    #[inline(always)]
    pub fn submit<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        mut task: Request,
    ) -> Result<TaskId, Error> {
        self.ledger.admit(&mut task);
        self.event(at.into(), |policy, view, out| {
            policy.on_arrival(&task, view, out)
        })?;
        Ok(task.id)
    }

    /// The result of `task` has come from `slave`. Other copies get a [`Decision::Cancel`].
    /// Nothing happens if that slave does not hold the task.
    #[inline(always)]
    pub fn finish<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        task: TaskId,
        slave: usize,
    ) -> Result<(), Error> {
        let at = at.into();
        self.begin();
        let Some(task) = self.ledger.take_back(task, slave) else {
            return Ok(());
        };
        self.ledger.users[task.user].completed += 1;
        self.close(task.id);
        self.tell(at, |policy, view, out| {
            policy.on_release(&task, slave, Release::Finished, view, out)
        })?;
        self.conclude(at)
    }

    /// `slave` has given `task` back or lost it. If no other copy is out, the task arrives again.
    /// Nothing happens if that slave does not hold the task.
    pub fn take_back<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        task: TaskId,
        slave: usize,
        why: Release,
    ) -> Result<(), Error> {
        let at = at.into();
        self.begin();
        if let Some(task) = self.ledger.take_back(task, slave) {
            self.release(at, &task, slave, why)?;
        }
        self.conclude(at)
    }

    /// `task` leaves this master unfinished, because a master further up has cancelled it or
    /// taken it back. Every copy gets a [`Decision::Cancel`].
    ///
    /// A task that no slave holds is in the policy's own queue and cannot be withdrawn yet: this
    /// returns false, and the simulator withdraws it when the policy sends it.
    pub fn withdraw<'a>(&mut self, at: impl Into<Moment<'a>>, task: TaskId) -> Result<bool, Error> {
        self.begin();
        if self.ledger.holders(task).next().is_none() {
            return Ok(false);
        }
        self.close(task);
        self.conclude(at.into())?;
        Ok(true)
    }

    /// Everything due now has happened, as a [`Decision::Settle`] asked to be told.
    #[inline]
    pub fn settle<'a>(&mut self, at: impl Into<Moment<'a>>) -> Result<(), Error> {
        self.settling = false;
        self.event(at.into(), |policy, view, out| policy.on_settled(view, out))
    }

    /// A slave's answer to a poll has arrived.
    pub fn report<'a>(&mut self, at: impl Into<Moment<'a>>, report: &Report) -> Result<(), Error> {
        self.check(report.slave)?;
        self.event(at.into(), |policy, view, out| {
            policy.on_report(report, view, out)
        })
    }

    /// The timer of a [`Decision::Wake`] has run out.
    pub fn wake<'a>(&mut self, at: impl Into<Moment<'a>>, token: u64) -> Result<(), Error> {
        self.event(at.into(), |policy, view, out| {
            policy.on_timer(token, view, out)
        })
    }

    /// `slave` has failed or was repaired. Follow a failure with [`take_back`](Self::take_back)
    /// for each task that it loses.
    pub fn set_up<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        slave: usize,
        up: bool,
    ) -> Result<(), Error> {
        self.check(slave)?;
        if std::mem::replace(&mut self.ledger.slaves[slave].up, up) == up {
            self.begin();
            return Ok(());
        }
        self.ledger.down = if up {
            self.ledger.down - 1
        } else {
            self.ledger.down + 1
        };
        self.event(at.into(), |policy, view, out| {
            policy.on_availability(slave, view, out)
        })
    }

    #[inline(always)]
    fn event(
        &mut self,
        at: Moment,
        call: impl FnOnce(&mut dyn Policy, &View, &mut Decisions),
    ) -> Result<(), Error> {
        self.begin();
        self.tell(at, call)?;
        self.conclude(at)
    }

    #[inline]
    fn begin(&mut self) {
        self.decisions.0.clear();
        self.booked = 0;
    }

    /// Makes one call to the policy, and books what it decides.
    #[inline(always)]
    fn tell(
        &mut self,
        at: Moment,
        call: impl FnOnce(&mut dyn Policy, &View, &mut Decisions),
    ) -> Result<(), Error> {
        let view = View {
            now: at.now,
            ledger: &self.ledger,
            network: at.network,
        };
        call(&mut *self.policy, &view, &mut self.decisions);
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
    fn check(&self, slave: usize) -> Result<(), Error> {
        let slaves = self.ledger.slaves.len();
        if slave < slaves {
            Ok(())
        } else {
            Err(Error::UnknownSlave { slave, slaves })
        }
    }

    #[inline(always)]
    fn book_send(&mut self, task: TaskId, slave: usize) -> Result<(), Error> {
        self.check(slave)?;
        if self.ledger.open(task).is_none() {
            return Err(Error::UnknownTask);
        }
        if self.ledger.hand(task, slave) {
            return Ok(());
        }
        Err(Error::SentTwice {
            slave: self.ledger.slaves[slave].name.clone(),
        })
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
    #[inline(always)]
    fn close(&mut self, task: TaskId) {
        if self.ledger.holder(task).is_some() {
            self.cancel_copies(task);
        }
        self.ledger.close(task);
    }

    #[cold]
    fn cancel_copies(&mut self, task: TaskId) {
        while let Some(slave) = self.ledger.holder(task) {
            self.cancelled
                .extend(self.ledger.take_back(task, slave).map(|task| (task, slave)));
            self.decisions.cancel(task, slave);
            self.booked += 1;
        }
    }

    fn release(
        &mut self,
        at: Moment,
        task: &Request,
        slave: usize,
        why: Release,
    ) -> Result<(), Error> {
        self.tell(at, |policy, view, out| {
            policy.on_release(task, slave, why, view, out)
        })?;
        let unheld = self.ledger.open(task.id).is_some() && self.ledger.holder(task.id).is_none();
        // With several copies cancelled at once, the task arrives after the last of them.
        if unheld && !self.cancelled.iter().any(|(other, _)| other.id == task.id) {
            self.tell(at, |policy, view, out| policy.on_arrival(task, view, out))?;
        }
        Ok(())
    }

    #[inline]
    fn conclude(&mut self, at: Moment) -> Result<(), Error> {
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

impl fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatcher")
            .field("ledger", &self.ledger)
            .finish_non_exhaustive()
    }
}
