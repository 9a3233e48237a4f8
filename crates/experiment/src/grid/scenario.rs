//! One grid, one load, and the settings of a run.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gridloom_core::{Diagnostics, Law, Observer, Task, TaskOutcome};
use gridloom_grid::{Network, Simulator, Summary};
use gridloom_model::Platform;
use gridloom_model::platform::{Master, Node};
use gridloom_policy::dispatch::Factory;
use gridloom_random::Seed;
use gridloom_trace::ReadOptions;
use rayon::prelude::*;

use super::load::TraceCache;
use super::trace::Trace;
use super::{Error, Masters, Progress, Results, policies};
use crate::model::{self, Document};

/// A grid with its load and settings.
///
/// Cloning is cheap, and clones share a trace once it has been read, so the way to vary one setting
/// is to clone and set it. Every run of one scenario gives the same results.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(super) platform: Arc<Platform>,
    /// Where the model's own paths start.
    pub(super) folder: PathBuf,
    pub(super) own_load: bool,
    pub(super) trace_path: Option<PathBuf>,
    pub(super) trace_options: ReadOptions,
    pub(super) trace_cache: TraceCache,
    pub(super) masters: Option<Masters>,
    pub(super) seed: Seed,
    pub(super) intensity: f64,
    pub(super) reference_speed: Option<f64>,
    pub(super) whole_work: bool,
    pub(super) data_law: Law,
    warnings: Diagnostics,
    named_policies: Arc<policies::Named>,
    policy: Option<Factory>,
    network: Network,
    result_size: f64,
    pub(super) task_limit: u64,
}

impl Scenario {
    /// The Mbit of a task whose trace gives none, unless told otherwise. It is iSPD's law.
    pub const DEFAULT_DATA_LAW: Law = Law::TwoStageUniform {
        min: 200.0,
        mid: 5000.0,
        max: 25_000.0,
        p: 0.5,
    };

    /// The platform with its own load and policies. Its paths start at the working folder.
    pub fn new(platform: Platform) -> Self {
        Self::build(platform, None, Diagnostics::new("", []))
    }

    /// The model in a file of any format.
    ///
    /// # Errors
    /// If the file cannot be read, or the model has errors.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_document(&model::open(path)?)
    }

    /// A model that has been read. Its paths start at its own folder.
    ///
    /// # Errors
    /// If the model has errors.
    pub fn from_document(document: &Document) -> Result<Self, Error> {
        let (platform, warnings) = document.check()?;
        Ok(Self::build(platform, Some(document), warnings))
    }

    fn build(platform: Platform, document: Option<&Document>, warnings: Diagnostics) -> Self {
        Self {
            named_policies: Arc::new(policies::resolve(&platform, document)),
            platform: Arc::new(platform),
            folder: document
                .map(|document| document.resolve(""))
                .unwrap_or_default(),
            own_load: true,
            trace_path: None,
            trace_options: ReadOptions::new(),
            trace_cache: TraceCache::default(),
            masters: None,
            seed: Seed::new(1),
            intensity: 1.0,
            reference_speed: None,
            whole_work: false,
            data_law: Self::DEFAULT_DATA_LAW,
            warnings,
            policy: None,
            network: Network::default(),
            result_size: Simulator::DEFAULT_RESULT_SIZE,
            task_limit: Simulator::DEFAULT_TASK_LIMIT,
        }
    }

    /// Replaces the model's load by a trace of any format, sorted or not; `-` is standard input.
    /// It is dealt in turn to the masters that the model names for its load, or else the top ones.
    #[must_use]
    pub fn with_trace(mut self, path: impl Into<PathBuf>) -> Self {
        (self.own_load, self.trace_path) = (false, Some(path.into()));
        self.trace_cache = TraceCache::default();
        self
    }

    /// Says how to read and filter the trace, whether it is the model's own or another.
    #[must_use]
    pub fn with_trace_options(mut self, options: ReadOptions) -> Self {
        if self.own_load || self.trace_path.is_some() {
            self.trace_cache = TraceCache::default();
        }
        self.trace_options = options;
        self
    }

    /// Replaces the model's load by these tasks, in any order. Those without an origin are dealt
    /// like a trace.
    #[must_use]
    pub fn with_tasks(mut self, tasks: impl IntoIterator<Item = Task>) -> Self {
        (self.own_load, self.trace_path) = (false, None);
        self.trace_cache = Arc::new(Mutex::new(Some(Arc::new(Trace::of_tasks(tasks)))));
        self
    }

    /// Chooses the masters that receive the load.
    #[must_use]
    pub fn with_masters(mut self, masters: Masters) -> Self {
        self.masters = Some(masters);
        self
    }

    /// Replaces the policy of the top masters. See [`policy`](super::policy) for one by name.
    #[must_use]
    pub fn with_policy(mut self, policy: Factory) -> Self {
        self.policy = Some(policy);
        self
    }

    /// Sets the seed of the load, the outages and the policies. The default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// Multiplies the rate of arrivals, by dividing every submit time.
    #[must_use]
    pub fn with_intensity(mut self, factor: f64) -> Self {
        self.intensity = factor;
        self
    }

    /// Sets the MFlop/s at which a trace's run times become work. The default is the mean power of
    /// the hosts, as in iSPD; to compare two grids on the same work, give both the same speed.
    #[must_use]
    pub fn with_reference_speed(mut self, mflops: f64) -> Self {
        self.reference_speed = Some(mflops);
        self
    }

    /// Gives the task that stands for a trace's parallel job the work of all the job's processors.
    /// By default it gets the work of one, as in iSPD, and so takes about as long as the job did.
    #[must_use]
    pub fn with_whole_work(mut self, whole_work: bool) -> Self {
        self.whole_work = whole_work;
        self
    }

    /// Sets the law of the Mbit of a task whose trace gives none.
    #[must_use]
    pub fn with_data_law(mut self, law: Law) -> Self {
        self.data_law = law;
        self
    }

    /// Chooses the network model.
    #[must_use]
    pub fn with_network(mut self, network: Network) -> Self {
        self.network = network;
        self
    }

    /// Sets the Mbit in which a finished task returns. The default is 1 kbit.
    #[must_use]
    pub fn with_result_size(mut self, mbit: f64) -> Self {
        self.result_size = mbit;
        self
    }

    /// Sets the most tasks that may be in the grid at once. The default is
    /// [`Simulator::DEFAULT_TASK_LIMIT`]. A drawn load that is sure to pass it is refused at once.
    #[must_use]
    pub fn with_task_limit(mut self, tasks: u64) -> Self {
        self.task_limit = tasks;
        self
    }

    /// The grid.
    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    /// The warnings about the model's text.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// What [`Results::policy`] will be.
    ///
    /// # Errors
    /// If the model names a policy that is unknown or faulty.
    pub fn policy_name(&self) -> Result<String, Error> {
        let mut names = Vec::new();
        for master in self.platform.masters().iter().filter(|master| master.top) {
            let name = self.policy_of(master)?.name();
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names.join("+"))
    }

    /// Runs the load.
    ///
    /// # Errors
    /// If there is no load or it cannot be read, a setting is out of range, or a policy is unknown
    /// or misbehaves.
    pub fn run(&self) -> Result<Results, Error> {
        self.run_with_progress((), |_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), giving `observer` each outcome and calling `progress` every few
    /// milliseconds of work.
    ///
    /// # Errors
    /// As `run`, and an error that [is cancelled](Error::is_cancelled) if `progress` breaks.
    pub fn run_with_progress(
        &self,
        observer: impl Observer<TaskOutcome>,
        mut progress: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Results, Error> {
        let mut simulator = Simulator::new(&self.platform)
            .with_network(self.network)
            .with_result_size(self.result_size)
            .with_task_limit(self.task_limit)
            .with_seed(self.seed);
        for (index, master) in (0..).zip(self.platform.masters()) {
            simulator = simulator.with_master_policy(index, self.policy_of(master)?.clone());
        }
        let (summary, mut facts) = self.feed(|tasks, facts| {
            let total = facts.tasks;
            let relay = |now: &gridloom_grid::Progress| {
                progress(&Progress {
                    completed: now.completed,
                    total,
                    time: now.time,
                })
            };
            Ok(simulator.run_with_progress(tasks, observer, relay)?)
        })?;
        if summary.completed != facts.tasks {
            return Err(Error::setting("the trace changed while it was being read"));
        }
        facts.notes.extend(self.idle_cores_hint(&summary));
        Ok(Results {
            policy: self.policy_name()?,
            network: self.network,
            seed: self.seed.value(),
            intensity: self.intensity,
            read: facts.tasks + facts.skipped,
            skipped: facts.skipped,
            summary,
            notes: facts.notes,
            warnings: facts.warnings,
        })
    }

    /// As [`run`](Self::run), and hands each task's outcome to `observer`.
    ///
    /// # Errors
    /// As `run`.
    pub fn run_observed(&self, observer: impl Observer<TaskOutcome>) -> Result<Results, Error> {
        self.run_with_progress(observer, |_| ControlFlow::Continue(()))
    }

    /// Runs the same tasks and outages under each of `policies`, in parallel.
    ///
    /// # Errors
    /// The error of the first policy whose run fails.
    pub fn compare(&self, policies: &[Factory]) -> Result<Vec<Results>, Error> {
        let runs: Vec<_> = policies
            .par_iter()
            .map(|policy| self.clone().with_policy(policy.clone()).run())
            .collect();
        runs.into_iter().collect()
    }

    fn policy_of(&self, master: &Master) -> Result<&Factory, Error> {
        match &self.policy {
            Some(policy) if master.top => Ok(policy),
            _ => self.named_policies[&master.policy]
                .as_ref()
                .map_err(|faults| faults.clone().into()),
        }
    }

    /// Says so if tasks waited at a workqueue that holds a slave of many cores to one task.
    fn idle_cores_hint(&self, summary: &Summary) -> Option<String> {
        summary.master_wait_s.filter(|wait| wait.max > 0.0)?;
        let platform = &*self.platform;
        let is_workqueue = |master: &&Master| {
            self.policy_of(master)
                .is_ok_and(|policy| policy.name() == "workqueue")
        };
        let mut slaves = platform
            .masters()
            .iter()
            .filter(is_workqueue)
            .flat_map(|master| &master.slaves);
        let name = slaves.find_map(|slave| match slave.node {
            Node::Worker(index) => Some(&platform.workers()[index as usize])
                .filter(|host| host.cores > 1)
                .map(|host| &host.name),
            Node::Master(index) => Some(&platform.masters()[index as usize])
                .filter(|lower| lower.slaves.len() > 1)
                .map(|lower| &lower.name),
        })?;
        Some(format!(
            "workqueue gives `{name}` one task at a time although it can run several, and tasks waited; workqueue-per-core fills every core"
        ))
    }
}
