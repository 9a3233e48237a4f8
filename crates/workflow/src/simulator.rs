//! The settings of a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use gridloom_core::{Law, Observer};
use gridloom_grid::Network;
use gridloom_model::Platform;
use gridloom_random::Seed;

use crate::plan::Hosts;
use crate::policy::Policy;
use crate::routes::Routes;
use crate::{Error, Outcome, Simulation, Summary, Workflow};

/// A platform with the settings of a run. It can be run any number of times, on any thread.
///
/// Tasks run on the platform's workers, and files go straight from the host that wrote them to
/// the hosts that read them. A workflow's inputs start at one master, the *storage*, and its
/// results end there. The platform's own load and its masters' policies are not used.
///
/// ```
/// use gridloom_workflow::model::{Cluster, Model, Platform};
/// use gridloom_workflow::policy::Planned;
/// use gridloom_workflow::{Generator, Simulator, plan::Heft};
///
/// let cluster = Cluster::new("c", 8, 1000.0, 1000.0, 0.001).with_head("rr");
/// let platform = Platform::new(&Model::new().with_cluster(cluster))?;
/// let workflow = Generator::layered(10, 20, 3).generate()?;
/// let summary = Simulator::new(&platform).run([(0.0, workflow)], Planned::new(Heft), ())?;
/// assert!(summary.makespan_s < 1.2 * summary.lower_bound_s);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Simulator<'a> {
    pub(crate) platform: &'a Platform,
    pub(crate) network: Network,
    pub(crate) seed: Seed,
    pub(crate) run_time_factor: Option<Law>,
    storage: u32,
    memory: f64,
    host_memories: BTreeMap<usize, f64>,
}

impl<'a> Simulator<'a> {
    /// A simulation on the flow network, with the storage at the first top master, hosts whose
    /// memory has no limit, and run times that equal their estimates.
    pub fn new(platform: &'a Platform) -> Self {
        Self {
            platform,
            network: Network::Flow,
            seed: Seed::new(1),
            run_time_factor: None,
            storage: platform.top_masters().next().unwrap_or(0),
            memory: f64::INFINITY,
            host_memories: BTreeMap::new(),
        }
    }

    /// Chooses the network model.
    #[must_use]
    pub fn with_network(self, network: Network) -> Self {
        Self { network, ..self }
    }

    /// Sets the seed of outages, of run times and of policies that draw. The default is 1.
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into(),
            ..self
        }
    }

    /// Makes each task take its estimate times a draw from `law`. Policies see only the estimate,
    /// and a task draws the same factor under every policy.
    #[must_use]
    pub fn with_run_time_factor(self, law: Law) -> Self {
        Self {
            run_time_factor: Some(law),
            ..self
        }
    }

    /// Puts the storage at a master, given as an index into [`Platform::masters`].
    #[must_use]
    pub fn with_storage(self, master: u32) -> Self {
        Self {
            storage: master,
            ..self
        }
    }

    /// Gives every host so many bytes of memory, which a platform does not describe.
    #[must_use]
    pub fn with_host_memory(self, bytes: f64) -> Self {
        Self {
            memory: bytes,
            ..self
        }
    }

    /// Gives one host, as an index into [`Platform::workers`], a memory of its own.
    #[must_use]
    pub fn with_memory_of_host(mut self, host: usize, bytes: f64) -> Self {
        self.host_memories.insert(host, bytes);
        self
    }

    /// The platform as planners and policies see it, for planning without a run.
    ///
    /// # Errors
    /// If a setting is out of range, or no worker has a route to and from the storage.
    pub fn hosts(&self) -> Result<Hosts<'a>, Error> {
        Ok(self.routes()?.1)
    }

    pub(crate) fn routes(&self) -> Result<(Arc<Routes<'a>>, Hosts<'a>), Error> {
        let workers = self.platform.workers().len();
        if let Some((host, _)) = self.host_memories.range(workers..).next() {
            return Err(Error::Setting(format!(
                "a memory is given for host {host}, but the platform has only {workers}, counted from 0"
            )));
        }
        let routes = Arc::new(Routes::new(self.platform, self.network, self.storage)?);
        let hosts = routes.hosts(|host| {
            self.host_memories
                .get(&host)
                .copied()
                .unwrap_or(self.memory)
        })?;
        Ok((routes, hosts))
    }

    /// A run under `policy` at time zero, to which nothing has been submitted yet.
    ///
    /// # Errors
    /// As [`hosts`](Self::hosts).
    pub fn start<P: Policy>(&self, policy: P) -> Result<Simulation<'a, P>, Error> {
        Simulation::new(self, policy)
    }

    /// Runs workflows, each given with the time of its submission and in that order, and gives
    /// `observer` each outcome as it happens.
    ///
    /// # Errors
    /// As [`Simulation::submit`] and [`Simulation::finish`], or if more workflows come once the
    /// input has ended.
    pub fn run(
        &self,
        workflows: impl IntoIterator<Item = (f64, Workflow)>,
        policy: impl Policy,
        mut observer: impl Observer<Outcome>,
    ) -> Result<Summary, Error> {
        let mut observe = |outcome: &Outcome| observer.observe(outcome);
        let (mut simulation, mut workflows) = (self.start(policy)?, workflows.into_iter());
        for (time, workflow) in workflows.by_ref() {
            simulation.submit(time, workflow)?;
            simulation.run_until(time, &mut observe)?;
        }
        let summary = simulation.finish(observe)?;
        match workflows.next() {
            None => Ok(summary),
            Some(_) => Err(Error::InputResumed),
        }
    }
}
