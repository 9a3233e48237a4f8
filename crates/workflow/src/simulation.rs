//! A run in progress.
//!
//! Each instant has two halves. First whatever is due happens: files arrive, tasks end, hosts fail
//! and workflows are submitted. Then the policy decides, and hosts start what they can. Stepping
//! stops between the two, so that a workflow submitted there joins the same decision as in `run`.

mod chain;
mod hosts;
mod instance;
mod network;
mod state;
mod totals;
pub(crate) mod view;

use std::fmt;

use gridloom_core::Observer;

use crate::policy::{Decisions, Manual, Policy, View};
use crate::{Error, Outcome, Simulator, Summary, Workflow};
use state::State;

/// A run in progress, which [`Simulator::start`] makes. It can be fed, stepped and forked, and
/// how it is stepped never changes its result.
///
/// A bad argument leaves it usable. A fault of the policy is kept, and every later call returns it.
#[derive(Clone)]
pub struct Simulation<'a, P> {
    state: State<'a>,
    policy: P,
    fault: Option<Error>,
}

impl<'a, P: Policy> Simulation<'a, P> {
    pub(crate) fn new(simulator: &Simulator<'a>, mut policy: P) -> Result<Self, Error> {
        let state = State::new(simulator)?;
        policy.attach(&View::new(&state));
        Ok(Self {
            state,
            policy,
            fault: None,
        })
    }

    /// The simulated time, in seconds.
    pub fn now(&self) -> f64 {
        self.state.now
    }

    /// What a policy would see now.
    pub fn view(&self) -> View<'_> {
        View::new(&self.state)
    }

    /// The totals so far.
    pub fn summary(&self) -> Summary {
        self.state.summary()
    }

    /// Submits `workflow` for `time`, which may be now or later, and gives its number.
    ///
    /// # Errors
    /// If `time` is in the past or not finite, or a task fits no host.
    pub fn submit(&mut self, time: f64, workflow: Workflow) -> Result<usize, Error> {
        self.check(time)?;
        self.state.submit(time, workflow)
    }

    /// Finishes the present instant, moves to the next at which anything happens, and gives its
    /// time. `None` means that nothing is to come unless you submit or decide.
    ///
    /// # Errors
    /// If the policy fails or decides something impossible, or the run [stalls](Error::Stalled).
    pub fn step(&mut self, mut observer: impl Observer<Outcome>) -> Result<Option<f64>, Error> {
        self.guarded(&mut observer, |this| {
            this.close_instant()?;
            let next = this.state.next_time().filter(|_| this.state.has_work());
            next.map(|time| this.state.play(time)).transpose()?;
            Ok(next)
        })
    }

    /// Plays everything before `time`, and what is due at it. The policy has then yet to decide
    /// about that instant.
    ///
    /// # Errors
    /// As [`step`](Self::step), or if `time` is in the past or not finite.
    pub fn run_until(
        &mut self,
        time: f64,
        mut observer: impl Observer<Outcome>,
    ) -> Result<(), Error> {
        self.check(time)?;
        while self.now() < time {
            self.guarded(&mut observer, |this| {
                this.close_instant()?;
                this.state
                    .play(this.state.next_time().map_or(time, |next| next.min(time)))
            })?;
        }
        self.state.admit_arrivals();
        Ok(())
    }

    /// Plays to the end, and gives the totals.
    ///
    /// # Errors
    /// As [`step`](Self::step), or if the policy leaves tasks undone.
    pub fn finish(mut self, mut observer: impl Observer<Outcome>) -> Result<Summary, Error> {
        while self
            .step(|outcome: &Outcome| observer.observe(outcome))?
            .is_some()
        {}
        if self.state.has_work() {
            return Err(self
                .state
                .stalled("the policy has not given them hosts on which they can start"));
        }
        Ok(self.summary())
    }

    /// A copy of the run, which shares nothing with it that can change.
    ///
    /// # Errors
    /// If the policy cannot [fork](Policy::fork).
    pub fn fork(&self) -> Result<Simulation<'a, Box<dyn Policy + Send>>, Error> {
        self.check(self.now())?;
        let policy = self.policy.fork().ok_or(Error::CannotFork)?;
        Ok(Simulation {
            state: self.state.clone(),
            policy,
            fault: None,
        })
    }

    /// A copy of the run under another policy. Running tasks go on; all others lose their hosts,
    /// so that the new policy places them.
    ///
    /// # Errors
    /// If the run has failed.
    pub fn fork_with<Q: Policy>(&self, mut policy: Q) -> Result<Simulation<'a, Q>, Error> {
        self.check(self.now())?;
        let mut state = self.state.clone();
        state.change_policy();
        policy.attach(&View::new(&state));
        Ok(Simulation {
            state,
            policy,
            fault: None,
        })
    }

    fn check(&self, time: f64) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), Err)?;
        if time >= self.now() && time.is_finite() {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "expected a finite time from {} on, found {time}",
            self.now()
        )))
    }

    /// Keeps the fault of `work`, and passes on its outcomes.
    fn guarded<T>(
        &mut self,
        observer: &mut impl Observer<Outcome>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check(self.now())?;
        let result = work(self).inspect_err(|fault| self.fault = Some(fault.clone()));
        self.state
            .outcomes
            .drain(..)
            .for_each(|outcome| observer.observe(&outcome));
        result
    }

    fn close_instant(&mut self) -> Result<(), Error> {
        self.state.admit_arrivals();
        while !self.state.events.is_empty() {
            let mut decisions = Decisions::default();
            self.policy
                .decide(&self.state.events, &View::new(&self.state), &mut decisions)?;
            self.state.events.clear();
            self.state.carry_out(decisions)?;
        }
        self.state.start_tasks()
    }
}

impl Simulation<'_, Manual> {
    /// Takes decisions in the policy's place, at the present instant.
    ///
    /// # Errors
    /// If one is impossible. The run has then failed.
    pub fn decide(&mut self, decide: impl FnOnce(&View<'_>, &mut Decisions)) -> Result<(), Error> {
        self.guarded(&mut (), |this| {
            this.state.admit_arrivals();
            let mut decisions = Decisions::default();
            decide(&this.view(), &mut decisions);
            this.state.carry_out(decisions)
        })
    }
}

impl<P> fmt::Debug for Simulation<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("now", &self.state.now)
            .finish_non_exhaustive()
    }
}
