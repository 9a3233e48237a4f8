//! The flags of `gridloom workflow`.

use std::path::{Path, PathBuf};

use gridloom::core::Law;
use gridloom::experiment::workflow::{self, Input, Scenario};
use gridloom::model::Platform;
use gridloom::workflow::Network;
use gridloom::workflow::formats::ReadOptions;
use gridloom::workflow::policy::Factory;

use crate::flags::values::{count, positive, positive_duration};
use crate::flags::{Files, Given, ImportArgs};
use crate::ui::usage_error;

const READING: &str = "Reading";
const OUTPUT: &str = "Output";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The workflow, in WfFormat or Pegasus DAX, gzipped or not. Several share the platform
    #[arg(value_name = "FILE", required = true)]
    pub(super) workflows: Vec<PathBuf>,
    /// The platform to run on, in any format of `gridloom model`. Without it, the workflow is only
    /// described
    #[arg(long, value_name = "MODEL")]
    pub(super) model: Option<PathBuf>,
    #[arg(long, value_name = "POLICY", value_delimiter = ',', default_value = "heft", requires = "model", help = policy_help())]
    policy: Vec<String>,
    /// How transfers share the network: flow or store-and-forward
    #[arg(long, value_name = "NAME", default_value_t = Network::Flow, requires = "model")]
    network: Network,
    /// Multiply each task's run time by a draw from this law, such as `log-normal(1, 0.3)`.
    /// Policies see only the estimate
    #[arg(long, value_name = "LAW", requires = "model")]
    run_time_factor: Option<Law>,
    /// Submit the workflows so many times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(), requires = "model")]
    pub(super) copies: u32,
    /// The seconds from one submission to the next: a number or a law
    #[arg(long, value_name = "LAW", default_value = "0", requires = "model")]
    gap: Law,
    /// The seed of gaps, run times, outages and policies that draw
    #[arg(long, value_name = "N", default_value_t = 1, requires = "model")]
    seed: u64,
    /// The master that holds the inputs and receives the results, in place of the first top master
    #[arg(long, value_name = "MASTER", requires = "model")]
    storage: Option<String>,
    /// The memory of each host. Without it, memory is no limit
    #[arg(long, value_name = "GB", value_parser = positive, requires = "model")]
    host_memory: Option<f64>,
    /// Give every task one core, whatever its file says
    #[arg(long, requires = "model")]
    one_core: bool,
    /// The speed of a host on which each task takes the time that its file gives
    #[arg(long, value_name = "MFLOPS", default_value_t = ReadOptions::DEFAULT_REFERENCE_SPEED, value_parser = positive, help_heading = READING)]
    reference_speed: f64,
    /// The run time of tasks that have none, which are otherwise an error
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, help_heading = READING)]
    default_run_time: Option<f64>,
    /// List every step of the critical chain, every workflow and every host
    #[arg(long, requires = "model", help_heading = OUTPUT)]
    pub(super) details: bool,
    /// Write one row for each task
    #[arg(long, value_name = "CSV", requires = "model", help_heading = OUTPUT)]
    pub(super) outcomes: Option<PathBuf>,
    /// Write a page with a Gantt chart and the critical chain
    #[arg(long, value_name = "HTML", requires = "model", help_heading = OUTPUT)]
    pub(super) report: Option<PathBuf>,
    /// Save the workflow as WfFormat 1.5 (.json) or for Graphviz (.dot)
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub(super) save: Option<PathBuf>,
    #[command(flatten)]
    pub(super) import: ImportArgs,
}

fn policy_help() -> String {
    let names = Factory::names().collect::<Vec<_>>().join(", ");
    format!("A rule file, or one of {names}. Give several, or `all`, to compare them")
}

impl Args {
    pub(super) fn files(&self) -> Files {
        let rule_files = self
            .policy
            .iter()
            .filter(|name| Factory::named(name).is_err());
        Files::new()
            .reads(&self.workflows)
            .reads(&self.model)
            .reads(&self.import.deployment)
            .reads(rule_files.map(|name| Path::new(name.trim())))
            .writes(
                [&self.outcomes, &self.report, &self.save]
                    .into_iter()
                    .flatten(),
            )
    }

    pub(super) fn policies(&self) -> anyhow::Result<Vec<Factory>> {
        workflow::policies(&self.policy).map_err(|error| match error {
            workflow::Error::UnknownPolicy(_) => usage_error(error),
            _ => error.into(),
        })
    }

    /// There is at least one.
    pub(super) fn inputs(&self) -> anyhow::Result<Vec<Input>> {
        if self.save.is_some() && self.workflows.len() > 1 {
            return Err(usage_error("--save takes one workflow"));
        }
        let options = ReadOptions::new()
            .with_reference_speed(self.reference_speed)
            .given(self.default_run_time, ReadOptions::with_default_run_time);
        self.workflows
            .iter()
            .map(|path| Ok(Input::open(path, options)?))
            .collect()
    }

    pub(super) fn scenario(&self, inputs: &[Input], platform: Platform) -> Scenario {
        let first = Scenario::new(inputs[0].clone(), platform);
        (inputs[1..]
            .iter()
            .cloned()
            .fold(first, Scenario::with_workflow))
        .with_network(self.network)
        .with_seed(self.seed)
        .with_copies(self.copies)
        .with_gap(self.gap.clone())
        .with_one_core(self.one_core)
        .given(self.run_time_factor.clone(), Scenario::with_run_time_factor)
        .given(&self.storage, Scenario::with_storage)
        .given(
            self.host_memory.map(|gb| gb * 1e9),
            Scenario::with_host_memory,
        )
    }
}
