//! The settings of a simulation, and the ways to run one.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use gridloom_batch::{Overrun, Rules, Summary, Width};
use gridloom_core::Observer;

use crate::layout::Layout;
use crate::policy::{NodeChoice, Policy};
use crate::{Error, Job, Measurements, Outcome, Simulation, Site};

/// A site, ready for any number of runs. A copy of it is cheap.
#[derive(Clone)]
pub struct Simulator {
    pub(crate) layout: Arc<Layout>,
    pub(crate) start_time: f64,
    pub(crate) rules: Rules,
    pub(crate) period: Range<f64>,
    /// The site's cores as one pool, for the figures that the two simulators share.
    pub(crate) pool: gridloom_batch::Simulator,
    pub(crate) node_ids: bool,
    pub(crate) job_limit: usize,
    pub(crate) node_choice: Option<Arc<dyn NodeChoice>>,
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Simulator")
            .field("site", &self.layout.site.name))
        .field("start_time", &self.start_time)
        .field("period", &self.period)
        .finish_non_exhaustive()
    }
}

impl Simulator {
    /// The largest time, in seconds.
    pub const MAX_TIME: f64 = gridloom_batch::Simulator::MAX_TIME;
    /// The most jobs that wait or run at once, unless [another limit](Self::with_job_limit) is set.
    pub const DEFAULT_JOB_LIMIT: usize = 1_000_000;

    /// A simulator of `site`.
    ///
    /// # Errors
    /// If the site is not [valid](Site::validate).
    pub fn new(site: &Site) -> Result<Self, Error> {
        site.validate()?;
        let layout = Layout::new(site);
        Ok(Self {
            pool: gridloom_batch::Simulator::new(layout.cores),
            layout: Arc::new(layout),
            start_time: 0.0,
            rules: Rules::new(),
            period: f64::NEG_INFINITY..f64::INFINITY,
            node_ids: false,
            job_limit: Self::DEFAULT_JOB_LIMIT,
            node_choice: None,
        })
    }

    /// The site.
    pub fn site(&self) -> &Site {
        &self.layout.site
    }

    /// Sets the Unix time of the jobs' second 0, which places the site's dates on their clock. It
    /// is 0 by default, which suits jobs whose times are Unix times.
    #[must_use]
    pub fn with_start_time(mut self, unix_time: f64) -> Self {
        self.start_time = unix_time;
        self
    }

    /// Sets which of a job's two counts of processors is its cores.
    #[must_use]
    pub fn with_width(mut self, width: Width) -> Self {
        self.rules = self.rules.with_width(width);
        self
    }

    /// Sets what happens to a job that outlasts its time limit.
    #[must_use]
    pub fn with_overrun(mut self, overrun: Overrun) -> Self {
        self.rules = self.rules.with_overrun(overrun);
        self
    }

    /// Leaves out a warm-up and a cool-down: statistics cover only the jobs submitted in `period`,
    /// and the site's state during it. Every job is still simulated, observed and counted.
    #[must_use]
    pub fn with_period(mut self, period: Range<f64>) -> Self {
        self.pool = self.pool.with_period(period.clone());
        self.period = period;
        self
    }

    /// Sets the most steps in the timeline.
    #[must_use]
    pub fn with_timeline_steps(mut self, steps: usize) -> Self {
        self.pool = self.pool.with_timeline_steps(steps);
        self
    }

    /// Whether the execution in an outcome's `base` lists its nodes, as its attempts always do.
    #[must_use]
    pub fn with_node_ids(mut self, node_ids: bool) -> Self {
        self.node_ids = node_ids;
        self
    }

    /// Sets the most jobs that may wait or run at once, so that a hopelessly overloaded site is
    /// an error before it fills the memory.
    #[must_use]
    pub fn with_job_limit(mut self, jobs: usize) -> Self {
        self.job_limit = jobs;
        self
    }

    /// Sets how a job's nodes are chosen, under any policy.
    #[must_use]
    pub fn with_node_choice(mut self, choice: impl NodeChoice + 'static) -> Self {
        self.node_choice = Some(Arc::new(choice));
        self
    }

    /// Begins a run that has no jobs yet.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn start<P: Policy>(&self, policy: P) -> Result<Simulation<P>, Error> {
        Simulation::new(self, policy, false)
    }

    /// Like [`start`](Self::start), for a run that ends with [`Simulation::finish_measuring`].
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn start_measuring<P: Policy>(&self, policy: P) -> Result<Simulation<P>, Error> {
        Simulation::new(self, policy, true)
    }

    /// Simulates `jobs`, which must be in the order of their submit times, and gives the totals.
    /// The observer hears of each job once, as it leaves.
    ///
    /// # Errors
    /// If a setting or a time is out of range, the jobs are not in order or pass the
    /// [job limit](Self::with_job_limit), or the policy misbehaves.
    pub fn run(
        &self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
        policy: impl Policy,
        observer: impl Observer<Outcome>,
    ) -> Result<Summary, Error> {
        Ok(self.start(policy)?.replay(jobs, observer)?.summary())
    }

    /// Like [`run`](Self::run), with percentiles, a timeline, a comparison with the recorded
    /// waits, and the figures of each partition, account, QOS and size.
    ///
    /// # Errors
    /// As for `run`, or if the jobs have too many classes.
    pub fn measure(
        &self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
        policy: impl Policy,
        observer: impl Observer<Outcome>,
    ) -> Result<Measurements, Error> {
        Ok(self
            .start_measuring(policy)?
            .replay(jobs, observer)?
            .finish())
    }
}
