//! The simulator's side of a policy.

use std::fmt;

use gridloom_core::Label;
use gridloom_random::Seed;

use super::ledger::Ledger;
use super::{
    Decision, Decisions, Error, Moment, Policy, Release, Report, ReportsNeeded, Request, Slave,
    TaskId, View,
};

mod booking;

/// One master: a policy, with the books that its [`View`] shows.
///
/// A simulator calls [`start`](Self::start), then a method for each event, and after each call
/// carries out [`decisions`](Self::decisions). Those are checked, so every slave in them exists.
/// Each of these methods fails if the policy decides something impossible, or if the time is not finite.
/// A dispatcher that was not started starts at its first event.
pub struct Dispatcher {
    policy: Box<dyn Policy>,
    ledger: Ledger,
    decisions: Decisions,
    /// How many of the decisions are in the books.
    booked: usize,
    /// Copies that are written off, of which the policy has not yet heard.
    cancelled: Vec<(Request, usize)>,
    settling: bool,
    started: bool,
}

impl Dispatcher {
    /// Users are numbered from 0, and each number up to the highest takes memory.
    const MAX_USERS: usize = 1 << 26;

    /// A master that places tasks on `slaves` by `policy`.
    pub fn new(policy: Box<dyn Policy>, slaves: Vec<Slave>) -> Self {
        Self::with_ledger(policy, Ledger::new(slaves))
    }

    fn with_ledger(policy: Box<dyn Policy>, ledger: Ledger) -> Self {
        Self {
            policy,
            ledger,
            decisions: Decisions::default(),
            booked: 0,
            cancelled: Vec::new(),
            settling: false,
            started: false,
        }
    }

    /// An independent copy, unless the policy cannot [fork](Policy::fork).
    pub fn fork(&self) -> Option<Self> {
        Some(Self {
            decisions: self.decisions.clone(),
            settling: self.settling,
            started: self.started,
            ..self.fork_with(self.policy.fork()?)
        })
    }

    /// A copy of the books under another policy, which [`attach`](Self::attach) then starts. The
    /// simulator must drop the old policy's timers, and its wish to settle.
    pub fn fork_with(&self, policy: Box<dyn Policy>) -> Self {
        Self::with_ledger(policy, self.ledger.clone())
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
            unknown_slave: None,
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

    /// See [`Policy::reports_needed`].
    pub fn reports_needed(&self) -> ReportsNeeded {
        self.policy.reports_needed()
    }

    /// See [`Policy::watches_network`].
    pub fn watches_network(&self) -> bool {
        self.policy.watches_network()
    }

    /// See [`Policy::is_manual`].
    pub fn is_manual(&self) -> bool {
        self.policy.is_manual()
    }

    /// The run begins.
    pub fn start<'a>(&mut self, at: impl Into<Moment<'a>>) -> Result<(), Error> {
        self.introduce(at.into(), |policy, view, out| policy.on_start(view, out))
    }

    /// The policy takes over a run in progress, and hears of each task that waits.
    pub fn attach<'a>(&mut self, at: impl Into<Moment<'a>>) -> Result<(), Error> {
        self.introduce(at.into(), |policy, view, out| policy.attach(view, out))
    }

    /// Lets `decide` look at the view and make decisions, in place of a [`Manual`](super::Manual)
    /// policy.
    pub fn decide<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        decide: impl FnOnce(&View, &mut Decisions),
    ) -> Result<(), Error> {
        if !self.is_manual() {
            return Err(Error::NotManual);
        }
        self.event(at.into(), |_, view, out| decide(view, out))
    }

    /// A new task has reached the master. Returns what decisions will call it.
    #[inline(always)]
    pub fn submit<'a>(
        &mut self,
        at: impl Into<Moment<'a>>,
        task: Request,
    ) -> Result<TaskId, Error> {
        let at = at.into();
        let finite = task.work / 2.0 + task.data / 2.0 < f64::INFINITY;
        if !(finite && task.work >= 0.0 && task.data >= 0.0 && task.user < Self::MAX_USERS) {
            return Err(Error::BadTask);
        }
        self.begin(at)?;
        let id = self.ledger.admit(&task);
        let task = Request { id, ..task };
        self.tell(at, |policy, view, out| policy.on_arrival(&task, view, out))?;
        self.conclude(at)?;
        Ok(id)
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
        self.begin(at)?;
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
        self.begin(at)?;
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
        let at = at.into();
        self.begin(at)?;
        if self.ledger.holders(task).next().is_none() {
            return Ok(false);
        }
        self.close(task);
        self.conclude(at)?;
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
        let at = at.into();
        self.check(slave)?;
        self.begin(at)?;
        if std::mem::replace(&mut self.ledger.slaves[slave].up, up) == up {
            return Ok(());
        }
        self.ledger.down = if up {
            self.ledger.down - 1
        } else {
            self.ledger.down + 1
        };
        self.tell(at, |policy, view, out| {
            policy.on_availability(slave, view, out)
        })?;
        self.conclude(at)
    }
}

impl fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatcher")
            .field("ledger", &self.ledger)
            .finish_non_exhaustive()
    }
}
