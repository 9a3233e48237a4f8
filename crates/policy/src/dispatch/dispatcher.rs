//! The simulator's side of a policy.

use std::fmt;

use gridloom_core::Label;
use gridloom_random::Seed;

use super::ledger::Ledger;
use super::{
    Decision, Decisions, Error, Moment, Policy, Release, Report, Request, Slave, TaskId, View,
};

mod booking;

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

    /// See [`Policy::watches_network`].
    pub fn watches_network(&self) -> bool {
        self.policy.watches_network()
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
    #[inline]
    pub fn submit<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        task: Request,
    ) -> Result<TaskId, Error> {
        let id = self.ledger.admit(&task);
        let task = Request { id, ..task };
        self.event(at.into(), |policy, view, out| {
            policy.on_arrival(&task, view, out)
        })?;
        Ok(id)
    }

    /// The result of `task` has come from `slave`. Other copies get a [`Decision::Cancel`].
    /// Nothing happens if that slave does not hold the task.
    #[inline]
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
        self.close(task.id);
        self.ledger.users[task.user].completed += 1;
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
}

impl fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatcher")
            .field("ledger", &self.ledger)
            .finish_non_exhaustive()
    }
}
