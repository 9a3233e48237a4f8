//! A study from a file or from flags.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use gridloom::batch::{Overrun, Rules, Width};
use gridloom::core::units::parse_duration;
use gridloom::experiment::batch::Horizon;
use gridloom::experiment::study::{
    BatchSweep, Error, GridSweep, Simulation, Study, TraceInput, Workload, parse_sizes,
    parse_values,
};
use gridloom::grid::Network;
use gridloom::workload::classes::Rounding;

use crate::ui::usage_error;

const FLAGS: &str = "A study without a file";
const SAMPLING: &str = "Replications";

#[derive(Debug, clap::Args)]
pub(super) struct Definition {
    /// The study file; - is standard input
    #[arg(value_name = "FILE", conflicts_with = "Flags", required_unless_present_any = ["classes", "trace", "lublin", "model"])]
    file: Option<PathBuf>,

    /// Run each combination this many times [default: the file's, or 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = SAMPLING)]
    replications: Option<u32>,

    /// The seed of the first replication [default: the file's, or 1]
    #[arg(long, value_name = "N", help_heading = SAMPLING)]
    seed: Option<u64>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, clap::Args)]
struct Flags {
    /// The study's title
    #[arg(long, help_heading = FLAGS)]
    name: Option<String>,

    /// A class table to draw batch jobs from; may be repeated
    #[arg(long, value_name = "CSV", conflicts_with = "model", help_heading = FLAGS)]
    classes: Vec<PathBuf>,

    /// A trace to replay; may be repeated
    #[arg(long, value_name = "FILE", help_heading = FLAGS)]
    trace: Vec<PathBuf>,

    /// Draw this many batch jobs from the Lublin-Feitelson model of 128 nodes
    #[arg(long, value_name = "JOBS", conflicts_with = "model", help_heading = FLAGS)]
    lublin: Option<u32>,

    /// Simulate this grid, not a node pool; may be repeated
    #[arg(long, value_name = "FILE", help_heading = FLAGS)]
    model: Vec<PathBuf>,

    /// Policies; differences are taken against the first
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = FLAGS)]
    policy: Vec<String>,

    /// Pool sizes, such as 64,128 or 60:130:10
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_sizes, conflicts_with = "model", help_heading = FLAGS)]
    nodes: Vec<Sizes>,

    /// Factors on the arrival rates, such as 1,1.5 or 1:2:0.1
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_values, help_heading = FLAGS)]
    intensity: Vec<Factors>,

    /// Factors on one class's arrival rate, such as B=1,2; may be repeated
    #[arg(long, value_name = "CLASS=LIST", value_parser = class_and_factors, conflicts_with = "model", help_heading = FLAGS)]
    class_intensity: Vec<(String, Factors)>,

    /// For how long classes arrive: steady, daily, or a window such as 10h
    #[arg(long, conflicts_with = "model", help_heading = FLAGS)]
    horizon: Option<Horizon>,

    /// How fractional widths become whole: nearest, stochastic or up
    #[arg(long, conflicts_with = "model", help_heading = FLAGS)]
    rounding: Option<Rounding>,

    /// Which processor count is a job's width: allocated or requested
    #[arg(long, conflicts_with = "model", help_heading = FLAGS)]
    width: Option<Width>,

    /// What happens at a job's time limit: kill or extend
    #[arg(long, conflicts_with = "model", help_heading = FLAGS)]
    overrun: Option<Overrun>,

    /// Count whole nodes of this many processors
    #[arg(long, value_name = "N", conflicts_with = "model", help_heading = FLAGS)]
    cores_per_node: Option<u32>,

    /// The time from a job being given its nodes to its start
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, conflicts_with = "model", help_heading = FLAGS)]
    allocation_delay: Option<f64>,

    /// The time from a job's end to its nodes being free
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, conflicts_with = "model", help_heading = FLAGS)]
    release_delay: Option<f64>,

    /// How a grid's transfers share the network: store-and-forward or flow
    #[arg(long, requires = "model", help_heading = FLAGS)]
    network: Option<Network>,
}

// Under these names, clap takes a list for one value.
type Sizes = Vec<u32>;
type Factors = Vec<f64>;

fn class_and_factors(text: &str) -> Result<(String, Factors), Error> {
    let unlike = || Error::Setting("expected a class and its factors, such as B=1,2".into());
    let (class, list) = text.rsplit_once('=').ok_or_else(unlike)?;
    Ok((class.to_owned(), parse_values(&list.replace(',', " "))?))
}

impl Definition {
    pub(super) fn study(&self) -> anyhow::Result<Study> {
        let study = match &self.file {
            Some(file) => Study::open(file)?,
            None => Study::new(self.flags.name.as_deref().unwrap_or("study"))
                .with_simulation(self.flags.simulation()?),
        };
        let study = self
            .replications
            .into_iter()
            .fold(study, Study::with_replications);
        Ok(self.seed.into_iter().fold(study, Study::with_seed))
    }

    /// The study's file, if it has one that can be read again.
    pub(super) fn file(&self) -> Option<&Path> {
        self.file
            .as_deref()
            .filter(|file| *file != Path::new("-") && file.is_file())
    }

    pub(super) fn default_store(&self) -> Option<PathBuf> {
        self.file().map(store_beside)
    }

    /// The flags that override the file.
    pub(super) fn overrides(&self) -> impl Iterator<Item = String> {
        let flags = [
            ("--replications", self.replications.map(u64::from)),
            ("--seed", self.seed),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?.to_string()]))
            .flatten()
    }
}

pub(super) fn store_beside(file: &Path) -> PathBuf {
    file.with_extension("runs")
}

impl Flags {
    fn simulation(&self) -> anyhow::Result<Simulation> {
        if !self.model.is_empty() {
            let mut sweep = GridSweep::default()
                .with_intensities(self.intensity.concat())
                .with_network(self.network.unwrap_or_default());
            sweep.models.clone_from(&self.model);
            sweep.traces = self.trace.iter().map(TraceInput::new).collect();
            sweep.policies = self.policies()?;
            return Ok(sweep.into());
        }
        let mut rules = Rules::new()
            .with_width(self.width.unwrap_or_default())
            .with_overrun(self.overrun.unwrap_or_default())
            .with_allocation_delay(self.allocation_delay.unwrap_or(0.0))
            .with_release_delay(self.release_delay.unwrap_or(0.0));
        rules.cores_per_node = self.cores_per_node;
        let mut sweep = BatchSweep::default()
            .with_nodes(self.nodes.concat())
            .with_intensities(self.intensity.concat())
            .with_rounding(self.rounding.unwrap_or_default())
            .with_rules(rules);
        sweep
            .workloads
            .extend(self.classes.iter().map(Workload::class_file));
        sweep
            .workloads
            .extend(self.trace.iter().map(Workload::trace));
        sweep
            .workloads
            .extend(self.lublin.map(|jobs| Workload::lublin(jobs, 128)));
        (sweep.policies, sweep.horizon) = (self.policies()?, self.horizon);
        for (class, factors) in &self.class_intensity {
            sweep = sweep.with_class_intensities(class.as_str(), factors.iter().copied());
        }
        Ok(sweep.into())
    }

    fn policies<P: FromStr<Err: std::fmt::Display>>(&self) -> anyhow::Result<Vec<P>> {
        self.policy
            .iter()
            .map(|name| name.parse().map_err(usage_error))
            .collect()
    }
}
