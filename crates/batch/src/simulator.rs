//! The settings of a simulation, and the ways to run one.

use std::borrow::Borrow;
use std::ops::Range;

use gridloom_core::{Job, JobOutcome, Observer, PoolUnit};
use gridloom_policy::batch::Policy;

use crate::state::State;
use crate::{Error, Measurements, Recorder, Rules, Simulation, Summary};

/// A pool and its rules. It holds no state, so one value can serve any number of runs.
///
/// A job joins the queue when it is submitted or, if that is later, when it becomes
/// [eligible](Job::eligible). All the releases and arrivals of one instant are applied, and then
/// the policy runs once. A job's estimate is its requested time or, failing that, its run time.
#[derive(Debug, Clone, PartialEq)]
pub struct Simulator {
    pub(crate) nodes: u32,
    pub(crate) rules: Rules,
    pub(crate) unit: PoolUnit,
    pub(crate) period: Option<Range<f64>>,
    pub(crate) node_ids: bool,
    pub(crate) timeline_steps: usize,
    pub(crate) job_limit: usize,
}

impl Simulator {
    /// The largest submit time, run time or delay, in seconds: some 30 million years.
    pub const MAX_TIME: f64 = 1e15;
    /// The most classes that [`measure`](Self::measure) tells apart.
    pub const MAX_CLASSES: usize = 100_000;
    /// The most steps in a timeline.
    pub const MAX_TIMELINE_STEPS: usize = 1 << 20;
    /// The most jobs that wait or run at once, unless [another limit](Self::with_job_limit) is set.
    pub const DEFAULT_JOB_LIMIT: usize = 2_000_000;
    /// The most passes that a policy may [ask for](crate::policy::Decisions::wake_at) while no job
    /// arrives or ends.
    pub const MAX_WAKES: u32 = 100_000_000;
    /// The same, while no job is running or due either. The policy has then [stalled](Error::Stalled).
    pub const MAX_IDLE_WAKES: u32 = 1_000_000;
    /// The most times that one job may be preempted.
    pub const MAX_PREEMPTIONS: u32 = 1_000_000;

    /// A pool of `nodes` processors, under the default [`Rules`].
    pub fn new(nodes: u32) -> Self {
        Self {
            nodes,
            rules: Rules::new(),
            unit: PoolUnit::Processors,
            period: None,
            node_ids: false,
            timeline_steps: 1024,
            job_limit: Self::DEFAULT_JOB_LIMIT,
        }
    }

    /// Sets the rules.
    #[must_use]
    pub fn with_rules(mut self, rules: Rules) -> Self {
        self.rules = rules;
        self
    }

    /// Says what the jobs' widths count, for the results to repeat. With
    /// [`cores_per_node`](Rules::cores_per_node), results count nodes in any case.
    #[must_use]
    pub fn with_unit(mut self, unit: PoolUnit) -> Self {
        self.unit = unit;
        self
    }

    /// Leaves out a warm-up and a cool-down: statistics cover only the jobs submitted in `period`,
    /// and the pool's state during it. Every job is still simulated, observed and counted.
    #[must_use]
    pub fn with_period(mut self, period: Range<f64>) -> Self {
        self.period = Some(period);
        self
    }

    /// Whether outcomes say which nodes a job had. Each job takes the lowest free numbers.
    #[must_use]
    pub fn with_node_ids(mut self, node_ids: bool) -> Self {
        self.node_ids = node_ids;
        self
    }

    /// The most steps in the timeline, which has at least half as many; 1,024 by default.
    #[must_use]
    pub fn with_timeline_steps(mut self, steps: usize) -> Self {
        self.timeline_steps = steps;
        self
    }

    /// The most jobs that may wait or run at once. Each takes some 250 bytes, so the limit turns a
    /// hopelessly overloaded pool into an error before it fills the memory.
    #[must_use]
    pub fn with_job_limit(mut self, jobs: usize) -> Self {
        self.job_limit = jobs;
        self
    }

    /// Begins a run with no jobs, for you to feed and step.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn start<P: Policy>(&self, policy: P) -> Result<Simulation<P>, Error> {
        self.start_with(policy, Recorder::of_totals(self)?)
    }

    /// Like [`start`](Self::start), for a run that ends with [`Simulation::finish_measuring`].
    /// Its forks also copy the percentiles and the timeline.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn start_measuring<P: Policy>(&self, policy: P) -> Result<Simulation<P>, Error> {
        self.start_with(policy, Recorder::new(self)?)
    }

    fn start_with<P: Policy>(&self, policy: P, recorder: Recorder) -> Result<Simulation<P>, Error> {
        let state = State::new(self, recorder)?;
        Ok(Simulation {
            policy,
            state,
            failure: None,
        })
    }

    /// Simulates `jobs`, which must come in order of submission, and gives the totals. The observer
    /// hears of each job once, as it leaves. For jobs that depend on outcomes, use [`start`](Self::start).
    ///
    /// # Errors
    /// If a setting or a time is out of range, the jobs are not in order, or the policy misbehaves.
    pub fn run(
        &self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
        policy: impl Policy,
        observer: impl Observer<JobOutcome>,
    ) -> Result<Summary, Error> {
        Ok(replay(self.start(policy)?, jobs, observer)?.summary())
    }

    /// Like [`run`](Self::run), with percentiles per class, a timeline and a comparison with the
    /// measured waits.
    ///
    /// ```
    /// use gridloom_batch::{Job, Simulator, policy::Fcfs};
    ///
    /// let job = |id| Job::new(id, 0.0).with_run_time(60.0).with_processors(1).with_class("A");
    /// let results = Simulator::new(1).measure((0..4).map(job), Fcfs::new(), ())?;
    /// assert_eq!(results.classes[0].wait_s.map(|wait| wait.p50), Some(60.0));
    /// assert_eq!(results.overall.queue_length.map(|queue| queue.mean), Some(1.5));
    /// # Ok::<(), gridloom_batch::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `run`, or if the jobs have more than [`MAX_CLASSES`](Self::MAX_CLASSES) classes.
    pub fn measure(
        &self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
        policy: impl Policy,
        observer: impl Observer<JobOutcome>,
    ) -> Result<Measurements, Error> {
        Ok(replay(self.start_measuring(policy)?, jobs, observer)?.finish())
    }

    /// The period, or all time.
    pub(crate) fn bounds(&self) -> Range<f64> {
        self.period
            .clone()
            .unwrap_or(f64::NEG_INFINITY..f64::INFINITY)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let fault = if self.nodes == 0 {
            "a pool needs at least 1 node".to_owned()
        } else if self.bounds().is_empty() {
            "the measured period must end after it starts".to_owned()
        } else if !(2..=Self::MAX_TIMELINE_STEPS).contains(&self.timeline_steps) {
            format!(
                "a timeline has from 2 to {} steps",
                Self::MAX_TIMELINE_STEPS
            )
        } else {
            return self.rules.validate();
        };
        Err(Error::Setting(fault))
    }
}

fn replay(
    mut simulation: Simulation<impl Policy>,
    jobs: impl IntoIterator<Item = impl Borrow<Job>>,
    mut observer: impl Observer<JobOutcome>,
) -> Result<Recorder, Error> {
    let Simulation { policy, state, .. } = &mut simulation;
    let mut jobs = jobs.into_iter();
    for job in &mut jobs {
        state.feed(job.borrow(), policy, &mut observer)?;
    }
    // An iterator such as `map_while` may go on after its end by itself. One that stays ended now,
    // and goes on after the last outcomes, has been fed by the observer.
    let has_ended = jobs.next().is_none();
    state.finish(policy, &mut observer)?;
    if has_ended && jobs.next().is_some() {
        return Err(Error::InputResumed);
    }
    Ok(simulation.state.into_recorder())
}
