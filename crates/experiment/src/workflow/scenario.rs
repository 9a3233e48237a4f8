//! Workflows and a platform, with every setting of a run.

use std::sync::Arc;

use gridloom_core::units::{format_count, format_counted};
use gridloom_core::{Law, Observer};
use gridloom_model::Platform;
use gridloom_random::{Sampler, Seed};
use gridloom_workflow::plan::{Heft, Hosts};
use gridloom_workflow::policy::Factory;
use gridloom_workflow::{Network, Outcome, Simulator, Workflow};

use super::results::{Arrival, ChainStep};
use super::{Description, Error, Input, Results};

/// Workflows and a platform, with every setting of a run. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Scenario {
    inputs: Vec<Input>,
    platform: Arc<Platform>,
    policy: Factory,
    network: Network,
    seed: u64,
    run_time_factor: Option<Law>,
    copies: u32,
    gap: Law,
    storage: Option<String>,
    host_memory: f64,
    one_core: bool,
}

impl Scenario {
    /// The most tasks of all workflows and copies together.
    pub const MAX_TASKS: u64 = 5_000_000;

    /// One workflow at time zero, under HEFT, on the flow network, with seed 1.
    pub fn new(input: impl Into<Input>, platform: impl Into<Arc<Platform>>) -> Self {
        Self {
            inputs: vec![input.into()],
            platform: platform.into(),
            policy: Factory::of_planner("heft", Heft),
            network: Network::Flow,
            seed: 1,
            run_time_factor: None,
            copies: 1,
            gap: Law::Constant { value: 0.0 },
            storage: None,
            host_memory: f64::INFINITY,
            one_core: false,
        }
    }

    /// Adds a workflow, which arrives one [gap](Self::with_gap) after the last.
    #[must_use]
    pub fn with_workflow(mut self, input: impl Into<Input>) -> Self {
        self.inputs.push(input.into());
        self
    }

    /// Sets the policy.
    #[must_use]
    pub fn with_policy(self, policy: Factory) -> Self {
        Self { policy, ..self }
    }

    /// Chooses the network model.
    #[must_use]
    pub fn with_network(self, network: Network) -> Self {
        Self { network, ..self }
    }

    /// Sets the seed of arrivals, run times, outages and policies that draw.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes each task take its estimate times a draw from `law`.
    #[must_use]
    pub fn with_run_time_factor(self, law: Law) -> Self {
        Self {
            run_time_factor: Some(law),
            ..self
        }
    }

    /// Submits the workflows so many times, in turn.
    #[must_use]
    pub fn with_copies(self, copies: u32) -> Self {
        Self { copies, ..self }
    }

    /// Sets the law of the seconds from one submission to the next. The default is 0.
    #[must_use]
    pub fn with_gap(self, gap: Law) -> Self {
        Self { gap, ..self }
    }

    /// Names the master that holds inputs and results. The default is the first top master.
    #[must_use]
    pub fn with_storage(self, master: impl Into<String>) -> Self {
        Self {
            storage: Some(master.into()),
            ..self
        }
    }

    /// Gives each host so many bytes of memory. By default, memory is no limit.
    #[must_use]
    pub fn with_host_memory(self, bytes: f64) -> Self {
        Self {
            host_memory: bytes,
            ..self
        }
    }

    /// Sets whether every task takes one core, for the same time, whatever its file says.
    #[must_use]
    pub fn with_one_core(self, one_core: bool) -> Self {
        Self { one_core, ..self }
    }

    /// The platform.
    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    /// Runs the scenario, and gives `observer` each outcome as it happens.
    ///
    /// A task that needs more cores than any host has takes all those of the largest for a
    /// longer time, with a warning.
    ///
    /// # Errors
    /// If a setting is out of range, a task fits no host, or the policy fails.
    pub fn run(&self, mut observer: impl Observer<Outcome>) -> Result<Results, Error> {
        let tasks: usize = self
            .inputs
            .iter()
            .map(|input| input.workflow.tasks().len())
            .sum();
        let tasks = tasks as u64 * u64::from(self.copies);
        if !(1..=Self::MAX_TASKS).contains(&tasks) {
            return Err(Error::Setting(format!(
                "a run takes from 1 to {} tasks, and these copies have {}",
                format_count(Self::MAX_TASKS),
                format_count(tasks)
            )));
        }
        let simulator = self.simulator()?;
        let mut warnings: Vec<_> = self
            .inputs
            .iter()
            .flat_map(|input| input.warnings.clone())
            .collect();
        let workflows = self.fitted(&simulator.hosts()?, &mut warnings)?;

        let gap = Sampler::new(&self.gap).map_err(|error| Error::Setting(error.to_string()))?;
        let mut stream = Seed::new(self.seed).stream("arrivals");
        let times = std::iter::successors(Some(0.0), |time| Some(time + gap.sample(&mut stream)));
        let submissions = times.zip((0..self.copies).flat_map(|_| workflows.iter().cloned()));
        let (mut arrivals, mut last) = (Vec::new(), None);
        let summary = simulator.run(submissions, self.policy.build(), |outcome: &Outcome| {
            if let Outcome::Workflow(ended) = outcome {
                arrivals.push(Arrival::from(ended));
                last = Some(ended.clone());
            }
            observer.observe(outcome);
        })?;
        arrivals.sort_by_key(|arrival| arrival.number);

        let last = last.expect("a run that ends has ended its workflows");
        let name = |step| {
            ChainStep::new(
                step,
                &workflows[last.number % workflows.len()],
                &self.platform,
            )
        };
        Ok(Results {
            policy: self.policy.name().to_owned(),
            network: self.network,
            seed: self.seed,
            run_time_factor: self.run_time_factor.clone(),
            description: Description::of(&self.inputs),
            summary,
            critical_workflow: last.number,
            critical_chain: last.critical_chain.iter().map(name).collect(),
            arrivals,
            warnings,
        })
    }

    fn simulator(&self) -> Result<Simulator<'_>, Error> {
        let mut simulator = Simulator::new(&self.platform)
            .with_network(self.network)
            .with_seed(self.seed)
            .with_host_memory(self.host_memory);
        if let Some(law) = &self.run_time_factor {
            simulator = simulator.with_run_time_factor(law.clone());
        }
        if let Some(name) = &self.storage {
            let master = self.platform.master_named(name);
            simulator = simulator.with_storage(master.ok_or_else(|| {
                Error::Setting(format!(
                    "the storage must be at a master, and the model has none called `{name}`"
                ))
            })?);
        }
        Ok(simulator)
    }

    /// The workflows, with no task wider than the widest host.
    fn fitted(
        &self,
        hosts: &Hosts<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Workflow>, Error> {
        let unused = hosts.list().iter().filter(|host| host.cores == 0).count() as u64;
        if unused > 0 {
            warnings.push(format!(
                "the run leaves out {} with no route to and from the storage",
                format_counted(unused, "host")
            ));
        }
        let widest = hosts
            .list()
            .iter()
            .map(|host| host.cores)
            .max()
            .filter(|_| !self.one_core)
            .unwrap_or(1);
        let mut stretched = 0;
        let fit = |Input { workflow, .. }: &Input| {
            if workflow.tasks().iter().all(|task| task.cores <= widest) {
                return Ok(workflow.clone());
            }
            workflow.map_tasks(|task| {
                if task.cores > widest && !self.one_core {
                    task.work *= f64::from(task.cores) / f64::from(widest);
                    stretched += 1;
                }
                task.cores = task.cores.min(widest);
            })
        };
        let workflows = self
            .inputs
            .iter()
            .map(fit)
            .collect::<Result<_, _>>()
            .map_err(gridloom_workflow::Error::from)?;
        if stretched > 0 {
            warnings.push(format!(
                "no host has the cores for {}; each such task takes {} for a proportionally longer time",
                format_counted(stretched, "task"),
                format_counted(widest.into(), "core")
            ));
        }
        Ok(workflows)
    }
}
