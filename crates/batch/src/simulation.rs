//! A run in progress, as its caller sees it.

use std::borrow::Borrow;

use gridloom_core::{Job, JobOutcome, Observer};
use gridloom_policy::batch::{Decisions, Manual, Moldable, Policy, Pool};

use crate::state::State;
use crate::{Error, Measurements, Simulator, Summary};

/// A run in progress, which can be fed, stepped, looked at and forked.
///
/// An *instant* has two halves. First the jobs that end then give back their nodes, and those that
/// arrive then join the queue. Then the policy makes one pass. [`step`](Self::step) and
/// [`run_until`](Self::run_until) stop between the two, so a job submitted for [`now`](Self::now)
/// is part of that pass. How a run is stepped therefore never changes its result.
///
/// ```
/// use gridloom_batch::{Job, Simulator, policy::Easy};
///
/// let job = |id, submit| Job::new(id, submit).with_run_time(60.0).with_processors(1);
/// let mut simulation = Simulator::new(1).start(Easy::new())?;
/// simulation.submit(job(1, 0.0))?;
/// simulation.run_until(10.0, ())?;
/// assert_eq!(simulation.view().running().len(), 1);
///
/// // What if another job came now?
/// let mut trial = simulation.fork()?;
/// trial.submit(job(2, 10.0))?;
/// assert_eq!(trial.finish(())?.makespan_s, Some(120.0));
/// assert_eq!(simulation.finish(())?.makespan_s, Some(60.0));
/// # Ok::<(), gridloom_batch::Error>(())
/// ```
///
/// A call with a bad argument returns an error and changes nothing. A fault of the policy ends
/// the run: every later call returns the same error.
#[derive(Debug, Clone)]
pub struct Simulation<P> {
    pub(crate) policy: P,
    pub(crate) state: State,
    pub(crate) failure: Option<Error>,
}

impl<P: Policy> Simulation<P> {
    /// The time, in seconds. A new simulation is at 0, but takes jobs with earlier times too until
    /// its clock first moves.
    pub fn now(&self) -> f64 {
        self.view().now()
    }

    /// The queued and running jobs, as the policy sees them.
    pub fn view(&self) -> &Pool {
        self.state.pool()
    }

    /// The totals of the jobs that have left so far.
    pub fn summary(&self) -> Summary {
        self.state.recorder().summary()
    }

    /// Submits a job for now or for any later time. Jobs of the same time queue in the order of
    /// the calls. One that cannot run reaches the observer of the next call that takes one.
    ///
    /// # Errors
    /// If the job's submit time is past, one of its times is out of range, or a limit is passed.
    pub fn submit(&mut self, job: impl Borrow<Job>) -> Result<(), Error> {
        self.check()?;
        self.state.submit(job.borrow(), None, &mut self.policy)
    }

    /// Like [`submit`](Self::submit), and lets the policy choose the job's width. The job's run
    /// time and requested time are those for its own width, and change together by the speed-up law.
    ///
    /// # Errors
    /// As for `submit`.
    pub fn submit_moldable(
        &mut self,
        job: impl Borrow<Job>,
        moldable: Moldable,
    ) -> Result<(), Error> {
        self.check()?;
        self.state
            .submit(job.borrow(), Some(moldable), &mut self.policy)
    }

    /// Finishes the present instant, moves to the next at which something happens, and gives its
    /// time. `None` means that nothing more will happen unless you submit or decide something.
    ///
    /// # Errors
    /// If the policy misbehaves.
    pub fn step(&mut self, mut observer: impl Observer<JobOutcome>) -> Result<Option<f64>, Error> {
        self.play(|state, policy| state.step(policy, &mut observer))
    }

    /// Plays everything before `time`, and moves the clock there.
    ///
    /// # Errors
    /// If `time` is past or not finite, or the policy misbehaves.
    pub fn run_until(
        &mut self,
        time: f64,
        mut observer: impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        if !(self.state.earliest().max(-Simulator::MAX_TIME)..f64::INFINITY).contains(&time) {
            let now = self.now();
            return Err(Error::Setting(format!(
                "cannot run until {time} s: the time must be finite, and the clock is already at {now} s"
            )));
        }
        self.play(|state, policy| state.run_until(time, policy, &mut observer))
    }

    /// Plays the run to its end, and gives the totals.
    ///
    /// # Errors
    /// If the policy misbehaves, or leaves jobs queued for ever.
    pub fn finish(mut self, mut observer: impl Observer<JobOutcome>) -> Result<Summary, Error> {
        self.play(|state, policy| state.finish(policy, &mut observer))?;
        Ok(self.summary())
    }

    /// Like [`finish`](Self::finish), with all that [`Simulator::measure`] gives.
    ///
    /// # Errors
    /// As for `finish`, or if the run was not begun by [`Simulator::start_measuring`].
    pub fn finish_measuring(
        mut self,
        mut observer: impl Observer<JobOutcome>,
    ) -> Result<Measurements, Error> {
        if !self.state.recorder().is_measuring() {
            return Err(Error::Setting(
                "`finish_measuring` needs a run that was begun by `start_measuring`".into(),
            ));
        }
        self.play(|state, policy| state.finish(policy, &mut observer))?;
        Ok(self.state.into_recorder().finish())
    }

    /// An independent copy of the run. Its cost follows the jobs in flight, not those that have left.
    ///
    /// # Errors
    /// If the policy cannot [fork](Policy::fork).
    pub fn fork(&self) -> Result<Simulation<Box<dyn Policy + Send>>, Error> {
        self.check()?;
        Ok(Simulation {
            policy: self.policy.fork().ok_or(Error::CannotFork)?,
            state: self.state.clone(),
            failure: None,
        })
    }

    /// An independent copy of the run under another policy, which is [attached](Policy::attach)
    /// and makes a pass in the present instant. The present policy need not be able to fork.
    ///
    /// # Errors
    /// If this run has failed.
    pub fn fork_with<Q: Policy>(&self, mut policy: Q) -> Result<Simulation<Q>, Error> {
        self.check()?;
        let mut state = self.state.clone();
        state.attach(&mut policy);
        Ok(Simulation {
            policy,
            state,
            failure: None,
        })
    }

    fn check(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn play<T>(
        &mut self,
        action: impl FnOnce(&mut State, &mut P) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check()?;
        action(&mut self.state, &mut self.policy)
            .inspect_err(|error| self.failure = Some(error.clone()))
    }
}

impl Simulation<Manual> {
    /// Makes a pass now, with `schedule` as the policy. It is not called if no job is queued.
    ///
    /// ```
    /// use gridloom_batch::{Job, Simulator, policy::Manual};
    ///
    /// let mut simulation = Simulator::new(1).start(Manual)?;
    /// for (id, run_time) in [(1, 100.0), (2, 10.0)] {
    ///     simulation.submit(Job::new(id, 0.0).with_run_time(run_time).with_processors(1))?;
    /// }
    /// while simulation.step(())?.is_some() {
    ///     simulation.decide(|pool, decisions| {
    ///         pool.queue().rev().for_each(|job| _ = decisions.try_start(job));
    ///     })?;
    /// }
    /// assert_eq!(simulation.finish(())?.mean_wait_s, Some(5.0));
    /// # Ok::<(), gridloom_batch::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a decision cannot be carried out.
    pub fn decide(&mut self, schedule: impl FnOnce(&Pool, &mut Decisions)) -> Result<(), Error> {
        self.play(|state, _| state.pass(&mut OnePass(Some(schedule))))
    }
}

struct OnePass<F>(Option<F>);

impl<F: FnOnce(&Pool, &mut Decisions)> Policy for OnePass<F> {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        if let Some(schedule) = self.0.take() {
            schedule(pool, decisions);
        }
    }
}
