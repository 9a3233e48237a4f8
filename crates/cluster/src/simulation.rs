//! A run in progress: its clock, and the order of what happens in an instant.

mod jobs;

use std::borrow::Borrow;
use std::collections::VecDeque;

use gridloom_batch::Summary;
use gridloom_core::Observer;

use self::jobs::Jobs;
use crate::measurements::Recorder;
use crate::policy::{Cluster, Decisions, Manual, Policy};
use crate::{Error, Job, Measurements, Outcome, Simulator};

/// The most passes in a row that may start nothing on an idle site with no event to come.
const MAX_IDLE_PASSES: u32 = 1_000_000;

/// A run in progress, which [`Simulator::start`] begins.
///
/// In each instant jobs end, nodes close or open, jobs arrive, and then the policy runs once.
/// [`step`](Self::step) and [`run_until`](Self::run_until) stop before that pass, so a job that is
/// submitted for the present still joins it. How a run is stepped never changes its result.
///
/// ```
/// use gridloom_cluster::{Job, NodeType, Simulator, Site, policy::Slurm};
///
/// let site = Site::new("one node").with_node_type(NodeType::new("cpu", 1, 8));
/// let job = |id| Job::from(gridloom_core::Job::new(id, 0.0).with_run_time(60.0).with_processors(8));
/// let mut simulation = Simulator::new(&site)?.start(Slurm::new())?;
/// simulation.submit(job(1))?;
/// simulation.submit(job(2))?;
/// simulation.run_until(30.0, ())?;
/// assert_eq!(simulation.view().queue().len(), 1);
/// assert_eq!(simulation.finish(())?.mean_wait_s, Some(30.0));
/// # Ok::<(), gridloom_cluster::Error>(())
/// ```
///
/// A call with a bad argument returns an error and changes nothing. A fault of the policy ends
/// the run: every later call returns the same error.
#[derive(Debug, Clone)]
pub struct Simulation<P> {
    policy: P,
    run: Progress,
}

#[derive(Debug, Clone)]
struct Progress {
    jobs: Jobs,
    /// The jobs submitted for later, in order of time.
    arrivals: VecDeque<Job>,
    job_limit: usize,
    /// The outcomes of jobs that left in a call without an observer.
    unheard: Vec<Outcome>,
    /// The last time at which anything happened. The clock may have been moved past it.
    instant: f64,
    pass_is_due: bool,
    wake: f64,
    idle_passes: u32,
    fault: Option<Error>,
}

impl<P: Policy> Simulation<P> {
    pub(crate) fn new(settings: &Simulator, mut policy: P, in_detail: bool) -> Result<Self, Error> {
        if !settings.start_time.is_finite() {
            return Err(Error::Setting(
                "the start time must be a finite number".into(),
            ));
        }
        let jobs = Jobs::new(settings, Recorder::new(settings, in_detail)?);
        policy.attach(&jobs.cluster);
        let run = Progress {
            jobs,
            arrivals: VecDeque::new(),
            job_limit: settings.job_limit,
            unheard: Vec::new(),
            instant: f64::NEG_INFINITY,
            pass_is_due: false,
            wake: f64::INFINITY,
            idle_passes: 0,
            fault: None,
        };
        Ok(Self { policy, run })
    }

    /// The time, in seconds. It is 0 at first, though earlier times are accepted until it moves.
    pub fn now(&self) -> f64 {
        self.view().now()
    }

    /// The site and its jobs, as a policy sees them.
    pub fn view(&self) -> &Cluster {
        &self.run.jobs.cluster
    }

    /// The totals of the jobs that have left so far.
    pub fn summary(&self) -> Summary {
        self.run.jobs.recorder.summary()
    }

    /// Submits a job for now or for any later time. Jobs of the same time queue in the order of
    /// the calls. One that cannot run reaches the observer of the next call that takes one.
    ///
    /// # Errors
    /// If the job's submit time is past, one of its times is out of range, or a limit is passed.
    pub fn submit(&mut self, job: impl Borrow<Job>) -> Result<(), Error> {
        let job = job.borrow();
        self.check_job(job)?;
        self.check_room()?;
        let arrivals = &mut self.run.arrivals;
        let place = arrivals.partition_point(|other| other.base.submit <= job.base.submit);
        arrivals.insert(place, job.clone());
        if job.base.submit > self.view().now {
            return Ok(());
        }
        self.unobserved(|this, observer| this.open_present(observer))
    }

    /// Ends the present instant, moves to the next at which anything happens, and gives its time;
    /// `None` if nothing is to come.
    ///
    /// # Errors
    /// If the policy misbehaves.
    pub fn step(&mut self, mut observer: impl Observer<Outcome>) -> Result<Option<f64>, Error> {
        self.catch_up(&mut observer);
        self.advance(f64::INFINITY, &mut observer)
    }

    /// Plays all that happens before `time`, and moves the clock there.
    ///
    /// # Errors
    /// If `time` is past or out of range, or the policy misbehaves.
    pub fn run_until(
        &mut self,
        time: f64,
        mut observer: impl Observer<Outcome>,
    ) -> Result<(), Error> {
        if !(self.view().now..f64::INFINITY).contains(&time) || time == f64::NEG_INFINITY {
            return Err(Error::Setting(format!(
                "cannot run until {time} s from {} s",
                self.now()
            )));
        }
        self.catch_up(&mut observer);
        self.play_until(time, &mut observer)
    }

    /// Plays to the end, since no more jobs will come, and gives the totals.
    ///
    /// # Errors
    /// If the policy misbehaves, or leaves jobs queued that could start.
    pub fn finish(self, mut observer: impl Observer<Outcome>) -> Result<Summary, Error> {
        Ok(self.drain(&mut observer)?.summary())
    }

    /// Like [`finish`](Self::finish), with all that [`Simulator::measure`] gives.
    ///
    /// # Errors
    /// As for `finish`, or if the run was not begun by [`Simulator::start_measuring`].
    pub fn finish_measuring(
        self,
        mut observer: impl Observer<Outcome>,
    ) -> Result<Measurements, Error> {
        if !self.run.jobs.recorder.in_detail {
            return Err(Error::Setting(
                "`finish_measuring` needs a run that was begun by `start_measuring`".into(),
            ));
        }
        Ok(self.drain(&mut observer)?.finish())
    }

    /// An independent copy of the run.
    ///
    /// # Errors
    /// If the policy cannot [fork](Policy::fork), or this run has failed.
    pub fn fork(&self) -> Result<Simulation<Box<dyn Policy + Send>>, Error> {
        self.check()?;
        let policy = self.policy.fork().ok_or(Error::CannotFork)?;
        Ok(Simulation {
            policy,
            run: self.run.clone(),
        })
    }

    /// An independent copy of the run under another policy, which is [attached](Policy::attach)
    /// and makes a pass in the present instant. The present policy need not be able to fork.
    ///
    /// # Errors
    /// If this run has failed.
    pub fn fork_with<Q: Policy>(&self, mut policy: Q) -> Result<Simulation<Q>, Error> {
        self.check()?;
        let mut run = self.run.clone();
        policy.attach(&run.jobs.cluster);
        run.wake = run.jobs.cluster.now;
        if run.pass_is_due || run.wake == f64::NEG_INFINITY {
            run.wake = f64::INFINITY;
        }
        Ok(Simulation { policy, run })
    }

    pub(crate) fn replay(
        mut self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
        mut observer: impl Observer<Outcome>,
    ) -> Result<Recorder, Error> {
        let mut jobs = jobs.into_iter();
        for job in &mut jobs {
            let job = job.borrow();
            if self.run.jobs.skip(job, &mut observer)? {
                continue;
            }
            self.check_job(job)?;
            self.play_until(job.base.submit, &mut observer)?;
            self.check_room()?;
            if !self.run.pass_is_due {
                self.open(job.base.submit, &mut observer)?;
            }
            self.run.jobs.arrive(job, &mut self.policy, &mut observer)?;
        }
        // An iterator such as `map_while` may go on after its end by itself. One that stays ended
        // now, and goes on after the last outcomes, has been fed by the observer.
        let has_ended = jobs.next().is_none();
        let recorder = self.drain(&mut observer)?;
        if has_ended && jobs.next().is_some() {
            return Err(Error::InputResumed);
        }
        Ok(recorder)
    }

    fn check(&self) -> Result<(), Error> {
        self.run.fault.clone().map_or(Ok(()), Err)
    }

    fn check_job(&self, job: &Job) -> Result<(), Error> {
        self.check()?;
        let (base, line, submit) = (&job.base, job.base.line, job.base.submit);
        let times = [Some(submit), base.run_time, base.eligible, job.cancel_after];
        let is_out_of_range = |time: &f64| time.is_nan() || time.abs() > Simulator::MAX_TIME;
        if let Some(time) = times.into_iter().flatten().find(is_out_of_range) {
            let id = base.id.clone();
            return Err(Error::TimeOutOfRange { id, line, time });
        }
        if submit < self.view().now {
            let id = base.id.clone();
            return Err(Error::OutOfOrder { id, line, submit });
        }
        Ok(())
    }

    fn check_room(&self) -> Result<(), Error> {
        let limit = self.run.job_limit;
        if self.run.arrivals.len() + self.view().job_count() >= limit {
            return Err(Error::TooManyJobs { limit });
        }
        Ok(())
    }

    /// Does `work`, and keeps its outcomes for the next observer.
    fn unobserved(
        &mut self,
        work: impl FnOnce(&mut Self, &mut &mut Vec<Outcome>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut unheard = std::mem::take(&mut self.run.unheard);
        let result = work(self, &mut &mut unheard);
        self.run.unheard = unheard;
        result.inspect_err(|fault| self.run.fault = Some(fault.clone()))
    }

    fn catch_up(&mut self, observer: &mut impl Observer<Outcome>) {
        for outcome in self.run.unheard.drain(..) {
            observer.observe(&outcome);
        }
    }

    /// Makes a pass due now, with all the jobs that have been submitted for now.
    fn open_present(&mut self, observer: &mut impl Observer<Outcome>) -> Result<(), Error> {
        if self.run.pass_is_due {
            self.admit(observer)
        } else {
            self.open(self.now(), observer)
        }
    }

    fn play_until(
        &mut self,
        time: f64,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<(), Error> {
        self.check()?;
        while self.view().now < time && self.advance(time, observer)?.is_some() {}
        self.run.jobs.cluster.now = time;
        Ok(())
    }

    fn drain(mut self, observer: &mut impl Observer<Outcome>) -> Result<Recorder, Error> {
        self.catch_up(observer);
        loop {
            while self.advance(f64::INFINITY, observer)?.is_some() {}
            if self.view().is_empty() {
                return Ok(self.run.jobs.recorder);
            }
            self.run.jobs.reject_stranded(&mut self.policy, observer)?;
            self.run.pass_is_due = true;
        }
    }

    /// Ends the present instant, and opens the next unless it lies after `limit`.
    fn advance(
        &mut self,
        limit: f64,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<Option<f64>, Error> {
        self.check()?;
        let next = self.close(observer).and_then(|()| {
            let run = &mut self.run;
            let arrival = run
                .arrivals
                .front()
                .map_or(f64::INFINITY, |job| job.base.submit);
            let event = arrival.min(run.jobs.next_event());
            let is_idle = event == f64::INFINITY && !run.jobs.cluster.is_empty();
            let next = if run.jobs.cluster.is_empty() {
                event
            } else {
                event.min(run.wake)
            };
            if next == f64::INFINITY || next > limit {
                return Ok(None);
            }
            run.idle_passes = if is_idle { run.idle_passes + 1 } else { 0 };
            if run.idle_passes > MAX_IDLE_PASSES {
                return Err(Error::Stalled {
                    queued: run.jobs.cluster.queue().len(),
                });
            }
            self.open(next, observer).map(|()| Some(next))
        });
        next.inspect_err(|fault| self.run.fault = Some(fault.clone()))
    }

    fn open(&mut self, time: f64, observer: &mut impl Observer<Outcome>) -> Result<(), Error> {
        let run = &mut self.run;
        run.jobs
            .advance(run.instant, time, &mut self.policy, observer);
        (run.instant, run.pass_is_due) = (time, true);
        self.admit(observer)
    }

    fn admit(&mut self, observer: &mut impl Observer<Outcome>) -> Result<(), Error> {
        let run = &mut self.run;
        while let Some(job) = run
            .arrivals
            .pop_front_if(|job| job.base.submit <= run.instant)
        {
            if !run.jobs.skip(&job, observer)? {
                run.jobs.arrive(&job, &mut self.policy, observer)?;
            }
        }
        Ok(())
    }

    fn close(&mut self, observer: &mut impl Observer<Outcome>) -> Result<(), Error> {
        if self.run.pass_is_due {
            self.pass(observer, |policy, decisions| policy.schedule(decisions))?;
        }
        Ok(())
    }

    fn pass(
        &mut self,
        observer: &mut impl Observer<Outcome>,
        decide: impl FnOnce(&mut P, &mut Decisions<'_>),
    ) -> Result<(), Error> {
        let run = &mut self.run;
        let mut decisions = Decisions::new(&mut run.jobs.cluster, &mut run.jobs.workspace);
        decide(&mut self.policy, &mut decisions);
        run.wake = decisions.finish()?;
        // What a start sets off, such as a job that depended on it, needs a pass of its own.
        let changes = run.jobs.cluster.changes;
        let any_stopped = run.jobs.carry_out(&mut self.policy, observer);
        if any_stopped || run.jobs.cluster.changes != changes {
            run.wake = run.instant;
        }
        run.pass_is_due = false;
        Ok(())
    }
}

impl Simulation<Manual> {
    /// Makes a pass now, with `schedule` as the policy. A job that leaves through it reaches the
    /// observer of the next call that takes one.
    ///
    /// ```
    /// use gridloom_cluster::{Job, NodeType, Simulator, Site, policy::Manual};
    ///
    /// let site = Site::new("one core").with_node_type(NodeType::new("cpu", 1, 1));
    /// let mut simulation = Simulator::new(&site)?.start(Manual)?;
    /// for (id, run_time) in [(1, 100.0), (2, 10.0)] {
    ///     let job = gridloom_core::Job::new(id, 0.0).with_run_time(run_time).with_processors(1);
    ///     simulation.submit(Job::from(job))?;
    /// }
    /// while simulation.step(())?.is_some() {
    ///     let newest = simulation.view().queue().last().map(|job| job.ticket);
    ///     simulation.decide(|decisions| _ = newest.map(|job| decisions.try_start(job)))?;
    /// }
    /// assert_eq!(simulation.finish(())?.mean_wait_s, Some(5.0));
    /// # Ok::<(), gridloom_cluster::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this run has failed.
    pub fn decide(&mut self, schedule: impl FnOnce(&mut Decisions<'_>)) -> Result<(), Error> {
        self.unobserved(|this, observer| {
            this.play_until(this.now(), observer)?;
            this.open_present(observer)?;
            this.pass(observer, |_, decisions| schedule(decisions))
        })
    }
}
