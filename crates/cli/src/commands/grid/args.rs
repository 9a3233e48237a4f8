//! The flags of `gridloom grid`.

use std::path::PathBuf;

use gridloom::core::Law;
use gridloom::experiment::grid::{self, Masters, Scenario};
use gridloom::experiment::model::Document;
use gridloom::grid::{Network, Simulator};
use gridloom::policy::dispatch::Factory;

use crate::flags::values::{not_negative, positive};
use crate::flags::{Files, Given, ImportArgs, TraceArgs};
use crate::ui::usage_error;

const OUTPUT: &str = "Output";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model: iconic or queueing text, .imsx, a SimGrid platform or GridSim source
    pub(super) model: PathBuf,
    /// Replay this trace in place of the model's load
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    #[arg(long, value_name = "POLICY", value_delimiter = ',', help = policy_help())]
    policy: Vec<String>,
    /// The seed of the load, the outages and the policies
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How transfers share the network: store-and-forward or flow
    #[arg(long, value_name = "MODEL", default_value_t)]
    network: Network,
    /// The size in which a finished task returns, such as 0.5, '20 kbit' or 1Gbit; a bare number is
    /// Mbit, and an Mbit is 1,024 kbit, as in iSPD [default: 1 kbit]
    #[arg(long, value_name = "SIZE", value_parser = megabits)]
    result_size: Option<f64>,
    /// The Mbit of a task whose trace gives none: a number or a law
    #[arg(long, value_name = "LAW", default_value_t = Scenario::DEFAULT_DATA_LAW)]
    data_size: Law,
    /// Give each task of a trace the work of all its job's processors, not of one
    #[arg(long)]
    whole_work: bool,
    /// The masters that receive the load: all (in blocks, as in iSPD), top or a,b (in turn), or
    /// a:100,b:50 (blocks of these sizes)
    #[arg(long, value_name = "MASTERS")]
    submit_to: Option<Masters>,
    /// Multiply the rate of arrivals
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = positive)]
    intensity: f64,
    /// The most tasks that may be in the grid at once; each takes up to 250 bytes
    #[arg(long, value_name = "N", default_value_t = Simulator::DEFAULT_TASK_LIMIT)]
    max_tasks: u64,
    /// List every host, link and user
    #[arg(long, help_heading = OUTPUT)]
    pub(super) details: bool,
    /// Write one row for each task
    #[arg(long, value_name = "CSV", help_heading = OUTPUT)]
    pub(super) outcomes: Option<PathBuf>,
    /// Write a page of charts
    #[arg(long, value_name = "HTML", help_heading = OUTPUT)]
    pub(super) report: Option<PathBuf>,
    /// Save the tasks, with the sizes that were filled in, as a WMS trace to replay
    #[arg(long, value_name = "WMSX", help_heading = OUTPUT)]
    pub(super) save_trace: Option<PathBuf>,
    #[command(flatten)]
    pub(super) import: ImportArgs,
    #[command(flatten)]
    reading: TraceArgs,
}

fn megabits(text: &str) -> Result<f64, &'static str> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = [("kbit", 1.0 / 1024.0), ("mbit", 1.0), ("gbit", 1024.0)]
        .into_iter()
        .find_map(|(name, unit)| Some((lower.strip_suffix(name)?, unit)))
        .unwrap_or((&lower, 1.0));
    let size = not_negative(number.trim_end()).map(|number| number * unit);
    size.map_err(
        |_| "expected a size that is not negative, as a number of Mbit or with kbit, Mbit or Gbit",
    )
}

fn policy_help() -> String {
    let names = Factory::names().collect::<Vec<_>>().join(", ");
    format!(
        "Replace the top masters' policy by a rule file or one of {names}. Give several, or `all`, to compare them"
    )
}

impl Args {
    pub(super) fn files(&self) -> Files {
        let outputs = [&self.outcomes, &self.report, &self.save_trace];
        let policies = self.policy.iter().map(|name| name.trim());
        Files::new()
            .reads([&self.model])
            .reads(policies.filter(|name| Factory::named(name).is_err()))
            .reads(&self.import.deployment)
            .reads(&self.trace)
            .reads(&self.reading.jobs.merge)
            .writes(outputs.into_iter().flatten())
    }

    pub(super) fn policies(&self) -> anyhow::Result<Vec<Factory>> {
        grid::policies(&self.policy).map_err(|error| match error {
            grid::Error::UnknownPolicy(_) => usage_error(error),
            _ => error.into(),
        })
    }

    pub(super) fn scenario(&self, document: &Document) -> anyhow::Result<Scenario> {
        Ok(Scenario::from_document(document)?
            .with_trace_options(self.reading.options()?)
            .with_seed(self.seed)
            .with_network(self.network)
            .with_data_law(self.data_size.clone())
            .with_intensity(self.intensity)
            .with_task_limit(self.max_tasks)
            .with_whole_work(self.whole_work)
            .given(&self.trace, Scenario::with_trace)
            .given(self.result_size, Scenario::with_result_size)
            .given(self.submit_to.clone(), Scenario::with_masters)
            .given(self.reading.reference_speed, Scenario::with_reference_speed))
    }
}
