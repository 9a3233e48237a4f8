//! The settings of a run.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;
use std::str::FromStr;

use gridloom_core::text::fold_name;
use gridloom_core::{Observer, Task, TaskOutcome};
use gridloom_model::Platform;
use gridloom_policy::dispatch::{Factory, NamedPolicy};
use gridloom_random::Seed;

use crate::run::{Listener, Run};
use crate::{Error, Simulation, Summary};

/// How transfers share the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Network {
    /// As in iSPD: a transfer crosses one element at a time, and has it to itself, latency
    /// included. Others wait in arrival order.
    #[default]
    StoreAndForward,
    /// As in SimGrid's CM02: a transfer waits for its route's latency, then uses the whole route
    /// at once. Bandwidth is shared max-min fairly, in inverse proportion to route latency.
    Flow,
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StoreAndForward => "store-and-forward",
            Self::Flow => "flow",
        })
    }
}

impl FromStr for Network {
    type Err = UnknownNetwork;

    fn from_str(name: &str) -> Result<Self, UnknownNetwork> {
        match &*fold_name(name) {
            "storeandforward" => Ok(Self::StoreAndForward),
            "flow" | "flows" => Ok(Self::Flow),
            _ => Err(UnknownNetwork(name.to_owned())),
        }
    }
}

/// A name that no [`Network`] has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown network model `{0}`; expected store-and-forward or flow")]
pub struct UnknownNetwork(String);

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The simulated time, in seconds.
    pub time: f64,
    /// The tasks submitted so far.
    pub read: u64,
    /// The tasks finished so far.
    pub completed: u64,
}

/// A platform with the settings of a run. It can be run any number of times, on any thread.
#[derive(Debug, Clone)]
pub struct Simulator<'a> {
    pub(crate) platform: &'a Platform,
    pub(crate) network: Network,
    pub(crate) result_size: f64,
    pub(crate) seed: Seed,
    pub(crate) task_limit: u64,
    top_policy: Option<Factory>,
    policies: BTreeMap<u32, Factory>,
}

impl<'a> Simulator<'a> {
    /// The Mbit in which a finished task returns, unless told otherwise: 1 kbit, as in iSPD.
    pub const DEFAULT_RESULT_SIZE: f64 = 1.0 / 1024.0;

    /// The most tasks that may be in the grid at once, unless told otherwise. Each takes about 80
    /// bytes while it waits at a master, and 250 once it is sent.
    pub const DEFAULT_TASK_LIMIT: u64 = 20_000_000;

    /// A store-and-forward simulation in which each master has the policy that the model names.
    pub fn new(platform: &'a Platform) -> Self {
        Self {
            platform,
            network: Network::default(),
            result_size: Self::DEFAULT_RESULT_SIZE,
            seed: Seed::new(1),
            task_limit: Self::DEFAULT_TASK_LIMIT,
            top_policy: None,
            policies: BTreeMap::new(),
        }
    }

    /// Replaces the policy of the masters that are nobody's slave.
    #[must_use]
    pub fn with_policy(mut self, policy: Factory) -> Self {
        self.top_policy = Some(policy);
        self
    }

    /// Replaces the policy of one master, given as an index into [`Platform::masters`]. This
    /// prevails over [`with_policy`](Self::with_policy).
    #[must_use]
    pub fn with_master_policy(mut self, master: u32, policy: Factory) -> Self {
        self.policies.insert(master, policy);
        self
    }

    /// Chooses the network model.
    #[must_use]
    pub fn with_network(mut self, network: Network) -> Self {
        self.network = network;
        self
    }

    /// Sets the Mbit in which a finished task returns.
    #[must_use]
    pub fn with_result_size(mut self, mbit: f64) -> Self {
        self.result_size = mbit;
        self
    }

    /// Sets the seed of outages and of policies that draw. The default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// Sets the most tasks that may be in the grid at once, which bounds the memory of a run.
    #[must_use]
    pub fn with_task_limit(mut self, tasks: u64) -> Self {
        self.task_limit = tasks.min(i32::MAX as u64);
        self
    }

    /// Begins a run that the caller feeds and steps, with one of `policies` at each master, in the
    /// order of [`Platform::masters`]. Each is a policy or a [`Factory`];
    /// [`policies`](Self::policies) gives those that [`run`](Self::run) would use.
    ///
    /// # Errors
    /// If a setting is out of range, the number of policies is wrong, or one misbehaves at once.
    pub fn start(
        &self,
        policies: impl IntoIterator<Item = impl Into<NamedPolicy>>,
    ) -> Result<Simulation<'a>, Error> {
        Ok(Simulation::new(Run::new(
            self,
            policies.into_iter().map(Into::into),
        )?))
    }

    /// Runs `tasks`, which must come in order of submission, and gives `observer` each outcome as
    /// its result arrives.
    ///
    /// Tasks without an [`origin`](Task::origin) are dealt in turn to the top masters. Tasks
    /// without a user belong to their master's owner. The platform's own load is not used. To submit
    /// tasks in answer to outcomes, use [`start`](Self::start).
    ///
    /// # Errors
    /// If a task is out of order or has a size that is negative or not finite, or if a policy is
    /// unknown, decides something impossible or leaves tasks undone.
    pub fn run(
        &self,
        tasks: impl IntoIterator<Item = Task>,
        observer: impl Observer<TaskOutcome>,
    ) -> Result<Summary, Error> {
        self.run_with_progress(tasks, observer, |_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), and calls `progress` every few milliseconds of work.
    ///
    /// # Errors
    /// As `run`, and [`Error::Cancelled`] if `progress` breaks.
    pub fn run_with_progress(
        &self,
        tasks: impl IntoIterator<Item = Task>,
        mut observer: impl Observer<TaskOutcome>,
        mut progress: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let mut listener = Listener {
            outcome: &mut |outcome| observer.observe(outcome),
            progress: &mut progress,
        };
        let mut run = Run::new(self, self.policies()?.into_iter().map(Into::into))?;
        let mut tasks = tasks.into_iter();
        for task in &mut tasks {
            run.check(&task)?;
            run.feed(&task, &mut listener)?;
        }
        // An iterator such as `map_while` may go on after its end by itself. One that stays ended
        // now, and goes on after the last outcomes, has been fed by the observer.
        let has_ended = tasks.next().is_none();
        run.play_to_end(&mut listener)?;
        if has_ended && tasks.next().is_some() {
            return Err(Error::InputResumed);
        }
        Ok(run.summary())
    }

    /// The policy of each master: the one given here, or else the one that the model names.
    ///
    /// # Errors
    /// If a name is unknown, or a policy was given for a master that does not exist.
    pub fn policies(&self) -> Result<Vec<Factory>, Error> {
        let masters = self.platform.masters();
        if let Some((index, _)) = self.policies.range(masters.len() as u32..).next() {
            let count = masters.len();
            return Err(Error::Setting(format!(
                "a policy is given for master {index}, but the platform has only {count}, counted from 0"
            )));
        }
        (0..)
            .zip(masters)
            .map(|(index, master)| {
                let given = self
                    .policies
                    .get(&index)
                    .or(self.top_policy.as_ref().filter(|_| master.top));
                given
                    .cloned()
                    .map_or_else(|| Factory::named(&master.policy), Ok)
                    .map_err(|cause| Error::UnknownPolicy {
                        master: master.name.clone(),
                        cause,
                    })
            })
            .collect()
    }
}
