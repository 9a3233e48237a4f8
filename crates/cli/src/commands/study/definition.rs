//! A study from a file or from flags.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use gridloom::batch::Rules;
use gridloom::core::Law;
use gridloom::experiment::batch::{Factory, Horizon};
use gridloom::experiment::grid::Masters;
use gridloom::experiment::site;
use gridloom::experiment::study::{
    BatchSweep, Error, GridPolicy, GridSweep, Simulation, SiteSweep, Study, TraceInput, WhatIf,
    WorkflowPolicy, WorkflowSweep, Workload, parse_sizes, parse_values,
};
use gridloom::grid::Network;
use gridloom::workload::classes::Rounding;

use crate::flags::values::{count, positive, role_and_name, share};
use crate::flags::{Files, Given, RulesArgs, is_standard_stream};
use crate::ui::usage_error;

const FLAGS: &str = "A study without a file";
const READING: &str = "Reading, in a study without a file";
const SAMPLING: &str = "Replications";

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("measured").args(["trace", "workflow"]).multiple(true))]
pub(super) struct Definition {
    /// The study file; - is standard input
    #[arg(value_name = "FILE", conflicts_with_all = ["Flags", "RulesArgs"], required_unless_present_any = ["classes", "trace", "lublin", "model"])]
    file: Option<PathBuf>,

    /// Run each combination this many times [default: the file's, or 10]
    #[arg(long, value_name = "N", value_parser = count(), help_heading = SAMPLING)]
    replications: Option<u32>,

    /// The seed of the first replication [default: the file's, or 1]
    #[arg(long, value_name = "N", help_heading = SAMPLING)]
    seed: Option<u64>,

    /// The level of the intervals [default: the file's, or 95%]
    #[arg(long, value_name = "PERCENT", value_parser = share, help_heading = SAMPLING)]
    confidence: Option<f64>,

    #[command(flatten)]
    flags: Flags,

    #[command(flatten)]
    rules: RulesArgs,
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
    #[arg(long, value_name = "FILE", conflicts_with = "RulesArgs", help_heading = FLAGS)]
    model: Vec<PathBuf>,

    /// Run this workflow on each --model; may be repeated
    #[arg(long, value_name = "FILE", requires = "model", conflicts_with_all = ["trace", "intensity", "submit_to"], help_heading = FLAGS)]
    workflow: Vec<PathBuf>,

    /// Multiply the run time of each task of a workflow by a draw from this law
    #[arg(long, value_name = "LAW", requires = "workflow", help_heading = FLAGS)]
    run_time_factor: Option<Law>,

    /// Replay each --trace on this site, not on a pool; may be repeated
    #[arg(long, value_name = "SITE", requires = "trace", help_heading = FLAGS,
          conflicts_with_all = ["model", "classes", "lublin", "nodes", "class_intensity", "horizon", "rounding", "cores_per_node", "allocation_delay", "release_delay"])]
    site: Vec<PathBuf>,

    /// Also run the site with these changes, such as add:gpu=2+grow:20%; may be repeated
    #[arg(long, value_name = "CHANGE", requires = "site", help_heading = FLAGS)]
    change: Vec<String>,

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

    /// How a grid's transfers share the network: store-and-forward or flow
    #[arg(long, requires = "model", help_heading = FLAGS)]
    network: Option<Network>,

    /// The masters of a grid that receive the load, as for `gridloom grid`
    #[arg(long, value_name = "MASTERS", requires = "model", help_heading = FLAGS)]
    submit_to: Option<Masters>,

    /// Skip and count a trace's malformed records
    #[arg(long, requires = "trace", help_heading = READING)]
    lenient: bool,

    /// The columns of a sacct dump that has no header, as given to `sacct --format`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "trace", help_heading = READING)]
    sacct_columns: Vec<String>,

    /// Read a role from this column of a CSV trace, such as submit=Queued; may be repeated
    #[arg(long, value_name = "ROLE=NAME", value_parser = role_and_name, requires = "trace", help_heading = READING)]
    column: Vec<(String, String)>,

    /// The zone of a trace's dates, such as Europe/Oslo or +01:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, requires = "trace", help_heading = READING)]
    time_zone: Option<String>,

    /// The strftime pattern of the times in a sacct dump or a CSV
    #[arg(long, value_name = "PATTERN", requires = "trace", help_heading = READING)]
    time_format: Option<String>,

    /// The MFlop/s at which the run times of a --trace or a --workflow were measured
    #[arg(long, value_name = "MFLOPS", value_parser = positive, requires = "measured", help_heading = READING)]
    reference_speed: Option<f64>,
}

// Under these names, clap takes a list for one value.
type Sizes = Vec<u32>;
type Factors = Vec<f64>;

fn class_and_factors(text: &str) -> Result<(String, Factors), Error> {
    let unlike = || Error::Setting("expected a class and its factors, such as B=1,2".into());
    let (class, list) = text.rsplit_once('=').ok_or_else(unlike)?;
    Ok((class.to_owned(), parse_values(&list.replace(',', " "))?))
}

pub(super) fn no_store() -> anyhow::Error {
    usage_error("only a study in a file has a store of its own; give one with --store")
}

impl Definition {
    pub(super) fn study(&self) -> anyhow::Result<Study> {
        let study = match &self.file {
            Some(file) => Study::open(file)?,
            None => Study::new(self.flags.name.as_deref().unwrap_or("study"))
                .with_simulation(self.flags.simulation(self.rules.rules())?),
        };
        Ok(study
            .given(self.replications, Study::with_replications)
            .given(self.seed, Study::with_seed)
            .given(self.confidence, Study::with_confidence))
    }

    /// The study's file, if it has one that can be read again.
    pub(super) fn file(&self) -> Option<&Path> {
        self.file
            .as_deref()
            .filter(|file| !is_standard_stream(file) && file.is_file())
    }

    pub(super) fn default_store(&self) -> Option<PathBuf> {
        self.file().map(Study::store_beside)
    }

    /// The study's file and all that it reads.
    pub(super) fn inputs(&self, study: &Study) -> Files {
        Files::new().reads(&self.file).reads(study.input_paths())
    }

    /// The flags that override the file, and bear on which runs are made.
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

impl Flags {
    fn simulation(&self, rules: Rules) -> anyhow::Result<Simulation> {
        if !self.workflow.is_empty() {
            return Ok(self.workflows()?.into());
        }
        if !self.site.is_empty() {
            return Ok(self.sites(rules)?.into());
        }
        Ok(match self.model.is_empty() {
            true => self.batch()?.with_rules(rules).into(),
            false => self.grid()?.into(),
        })
    }

    fn traces(&self) -> impl Iterator<Item = TraceInput> {
        self.trace.iter().map(|file| {
            let mut trace = TraceInput::new(file);
            trace.lenient = self.lenient;
            trace.columns.clone_from(&self.sacct_columns);
            trace.roles.clone_from(&self.column);
            trace.time_zone.clone_from(&self.time_zone);
            trace.time_format.clone_from(&self.time_format);
            trace.reference_speed = self.reference_speed;
            trace
        })
    }

    fn batch(&self) -> anyhow::Result<BatchSweep> {
        let workloads = (self.classes.iter().map(Workload::class_file))
            .chain(self.traces().map(Workload::from))
            .chain(self.lublin.map(|jobs| Workload::lublin(jobs, 128)));
        Ok(BatchSweep::default()
            .with_nodes(self.nodes.concat())
            .with_intensities(self.intensity.concat())
            .given(workloads, BatchSweep::with_workload)
            .given(self.policies::<Factory>()?, BatchSweep::with_policy)
            .given(self.horizon, BatchSweep::with_horizon)
            .given(self.rounding, BatchSweep::with_rounding)
            .given(&self.class_intensity, |sweep, (class, factors)| {
                sweep.with_class_intensities(class.as_str(), factors.clone())
            }))
    }

    fn grid(&self) -> anyhow::Result<GridSweep> {
        Ok(GridSweep::default()
            .with_intensities(self.intensity.concat())
            .given(&self.model, GridSweep::with_model)
            .given(self.traces(), GridSweep::with_trace)
            .given(self.policies::<GridPolicy>()?, GridSweep::with_policy)
            .given(self.network, GridSweep::with_network)
            .given(self.submit_to.clone(), GridSweep::with_masters))
    }

    fn workflows(&self) -> anyhow::Result<WorkflowSweep> {
        let mut sweep = WorkflowSweep::default();
        (sweep.network, sweep.reference_speed) = (self.network, self.reference_speed);
        Ok(sweep
            .given(&self.workflow, WorkflowSweep::with_workflow)
            .given(&self.model, WorkflowSweep::with_model)
            .given(
                self.policies::<WorkflowPolicy>()?,
                WorkflowSweep::with_policy,
            )
            .given(
                self.run_time_factor.clone(),
                WorkflowSweep::with_run_time_factor,
            ))
    }

    fn sites(&self, rules: Rules) -> anyhow::Result<SiteSweep> {
        let mut sweep = SiteSweep::default();
        (sweep.width, sweep.overrun) = (rules.width, rules.overrun);
        Ok(sweep
            .with_intensities(self.intensity.concat())
            .given(&self.site, SiteSweep::with_site)
            .given(self.traces(), SiteSweep::with_trace)
            .given(self.change.iter().map(WhatIf::new), SiteSweep::with_what_if)
            .given(self.policies::<site::Factory>()?, SiteSweep::with_policy))
    }

    fn policies<P: FromStr<Err: std::fmt::Display>>(&self) -> anyhow::Result<Vec<P>> {
        self.policy
            .iter()
            .map(|name| name.parse().map_err(usage_error))
            .collect()
    }
}
