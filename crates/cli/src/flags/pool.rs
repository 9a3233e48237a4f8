//! The flags that describe a pool of nodes or a site, and its jobs.

use std::path::PathBuf;

use gridloom::batch::{Overrun, Rules, Width};
use gridloom::cluster::{Opened, Site};
use gridloom::core::dates::TimeZone;
use gridloom::core::units::parse_duration;
use gridloom::experiment::batch::{Error, Factory, GroupBy, Horizon, Scenario, Source, TraceFile};
use gridloom::experiment::site;
use gridloom::workload::classes::Rounding;

use super::values::{count, positive};
use super::{Files, SiteArgs, TraceArgs};
use crate::ui::{Ui, usage_error};

const CLASSES: &str = "Class tables";
const POOL: &str = "Rules of the pool";

#[derive(Debug, clap::Args)]
pub(crate) struct ScenarioArgs {
    /// A trace in any format, or a class table (CSV); - is standard input
    #[arg(value_name = "TRACE|CLASSES")]
    input: PathBuf,

    /// fcfs, fill-in, easy, conservative, shortest-job-first, easy-shortest, easy-widest,
    /// easy-expansion, easy-predicted, easy-predicted-shortest, fair-share[:HALF_LIFE] or, on a
    /// site, slurm [default: easy, or the site's own]
    #[arg(long)]
    policy: Option<site::Factory>,

    /// Multiply every arrival rate
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive)]
    intensity: f64,

    /// Make classes of a trace's jobs: by class, user, account, group, queue, partition or width
    #[arg(long, value_name = "FIELD")]
    by: Option<GroupBy>,

    /// steady[:LENGTH[:WARM_UP]], a window from empty such as 10h, or
    /// daily[:PEAK[:LENGTH[:WARM_UP]]]; a class table needs one
    #[arg(long, help_heading = CLASSES)]
    horizon: Option<Horizon>,

    /// Multiply one class's arrival rate, as in B=1.5; may be repeated
    #[arg(long, value_name = "CLASS=FACTOR", value_parser = class_factor, help_heading = CLASSES)]
    class_intensity: Vec<(String, f64)>,

    /// How fractional widths become whole: nearest, stochastic or up
    #[arg(long, default_value = "nearest", help_heading = CLASSES)]
    rounding: Rounding,

    /// The seed of the random jobs, and of the jitter and growth of a site's jobs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    site: SiteArgs,

    #[command(flatten)]
    rules: RulesArgs,

    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct RulesArgs {
    /// Which processor count is a job's width: allocated or requested
    #[arg(long, default_value = "allocated", help_heading = POOL)]
    width: Width,

    /// What happens to a job at its time limit: kill or extend
    #[arg(long, default_value = "kill", help_heading = POOL)]
    overrun: Overrun,

    /// Count whole nodes of N processors, rather than processors
    #[arg(long, value_name = "N", value_parser = count(), help_heading = POOL)]
    cores_per_node: Option<u32>,

    /// The time from a job getting its nodes to its start, such as 30s
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = parse_duration, help_heading = POOL)]
    allocation_delay: f64,

    /// The time from a job's end to its nodes being free
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = parse_duration, help_heading = POOL)]
    release_delay: f64,
}

fn class_factor(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text
        .rsplit_once('=')
        .and_then(|(class, factor)| Some((class.to_owned(), factor.parse().ok()?)));
    parts.ok_or("expected a class and a factor, such as B=1.5")
}

impl RulesArgs {
    pub(crate) fn rules(&self) -> Rules {
        let mut rules = Rules::new()
            .with_width(self.width)
            .with_overrun(self.overrun)
            .with_allocation_delay(self.allocation_delay)
            .with_release_delay(self.release_delay);
        rules.cores_per_node = self.cores_per_node;
        rules
    }
}

impl ScenarioArgs {
    pub(crate) fn files(&self) -> Files {
        Files::new()
            .reads([&self.input])
            .reads(&self.trace.jobs.merge)
    }

    fn trace_file(&self) -> anyhow::Result<TraceFile> {
        let file = TraceFile::new(&self.input).with_options(self.trace.options()?);
        Ok(file.with_group_by(self.by.unwrap_or_default()))
    }

    /// The site, if there is one, with the files that it was read from.
    pub(crate) fn open_site(&self) -> anyhow::Result<Option<Opened>> {
        self.site.open(self.time_zone())
    }

    pub(crate) fn time_zone(&self) -> Option<&TimeZone> {
        self.trace.jobs.time_zone.as_ref()
    }

    pub(crate) fn on_site(&self, site: Site) -> anyhow::Result<site::Scenario> {
        let jobs = site::Workload::read(&self.trace_file()?)?;
        Ok(site::Scenario::new(jobs, site)
            .with_policy(self.policy.clone())
            .with_width(self.rules.width)
            .with_overrun(self.rules.overrun)
            .with_intensity(self.intensity)
            .with_tariff(self.site.tariff())
            .with_seed(self.seed))
    }

    pub(crate) fn scenario(&self, ui: &Ui) -> anyhow::Result<Scenario> {
        let policy = self
            .policy
            .as_ref()
            .map_or(Ok(Factory::default()), |policy| policy.name().parse());
        let policy = policy
            .map_err(|_| usage_error("the policy slurm needs a site; give one with --site"))?;
        let file = self.trace_file()?;
        let for_traces = self.by.is_some() || file.options != Default::default();
        let mut source = Source::open(file, self.horizon).map_err(|error| match error {
            Error::NoHorizon => usage_error("a class table needs a horizon; set it with --horizon steady, daily or a window such as 10h"),
            _ => error.into(),
        })?;
        if let Source::Classes(load) = &mut source {
            if for_traces {
                return Err(usage_error(
                    "this is a class table, so it takes neither --by nor the flags that read or filter a trace",
                ));
            }
            load.rounding = self.rounding;
            for (class, factor) in &self.class_intensity {
                load.table = load
                    .table
                    .class_scaled(class.as_str(), *factor)
                    .map_err(usage_error)?;
            }
        } else if !self.class_intensity.is_empty() {
            return Err(usage_error(
                "--class-intensity needs a class table, and this is a trace",
            ));
        } else if self.horizon.is_some() {
            ui.warn([
                "--horizon is ignored: a trace is replayed whole, and --since and --until cut it",
            ]);
        }
        Ok(Scenario::new(source)
            .with_policy(policy)
            .with_rules(self.rules.rules())
            .with_intensity(self.intensity)
            .with_seed(self.seed))
    }
}
