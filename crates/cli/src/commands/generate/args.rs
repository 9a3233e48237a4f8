//! The flags of `gridloom workload generate`.

use std::path::PathBuf;

use gridloom::core::Law;
use gridloom::core::units::parse_duration;
use gridloom::experiment::classes::open_table;
use gridloom::experiment::generate::Synthetic;
use gridloom::trace::Format;
use gridloom::workload::classes::Workload;
use gridloom::workload::generate::{Arrivals, JobGenerator, Lublin, LublinMix, TaskGenerator};

use crate::flags::{Given, is_standard_stream};
use crate::ui::usage_error;

const ARRIVALS: &str = "Arrivals (default: all at time zero)";
const LAWS: &str = "\
Without --run-time, --work or --classes, jobs follow the Lublin-Feitelson model.

A LAW is a number, or one of constant(value), uniform(min, max), two-stage(min, mid, max, p),
exponential(mean), poisson(mean), log-normal(median, sigma), weibull(shape, scale),
gamma(shape, scale), normal(mean, sd), triangular(min, mode, max), pareto(shape, min),
erlang(stages, mean), log-uniform(min, max) and empirical(value, ...). Quote it in a shell.";

#[derive(Debug, clap::Args)]
#[command(after_help = LAWS)]
#[command(group = clap::ArgGroup::new("laws").args(["run_time", "work"]))]
#[command(group = clap::ArgGroup::new("arrivals").args(["poisson", "gaps", "burst"]).requires("laws"))]
pub(crate) struct Args {
    /// The trace to write; its extension names the format, and `-` is standard output
    pub(super) output: PathBuf,
    /// The format: swf, gwf, wms, batsim or csv
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// How many jobs or tasks
    #[arg(long, short = 'n', visible_aliases = ["jobs", "tasks"], default_value_t = 1000, value_name = "N")]
    pub(super) count: u64,
    /// The seed
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Round times to whole seconds
    #[arg(long)]
    whole_seconds: bool,
    /// Draw jobs from a class table, as `workload classes` writes it
    #[arg(long, value_name = "CSV", conflicts_with_all = ["laws", "arrivals"])]
    pub(super) classes: Option<PathBuf>,

    /// The size of the machine [default: 128]
    #[arg(long, value_name = "N", conflicts_with_all = ["laws", "classes"], help_heading = "Lublin-Feitelson")]
    nodes: Option<u32>,
    /// The kinds of job [default: pooled]
    #[arg(long, conflicts_with_all = ["laws", "classes"], help_heading = "Lublin-Feitelson")]
    mix: Option<Mix>,

    /// Each job's run time, in seconds
    #[arg(long, value_name = "LAW", help_heading = "Jobs from laws")]
    run_time: Option<Law>,
    /// Each job's width [default: 1]
    #[arg(long, value_name = "LAW", requires = "run_time", conflicts_with_all = ["work", "classes"], help_heading = "Jobs from laws")]
    processors: Option<Law>,
    /// The requested time, as a multiple of the run time
    #[arg(long, value_name = "LAW", requires = "run_time", conflicts_with_all = ["work", "classes"], help_heading = "Jobs from laws")]
    overestimate: Option<Law>,
    /// Deal the jobs at random to this many users
    #[arg(long, value_name = "N", requires = "run_time", conflicts_with_all = ["work", "classes"], help_heading = "Jobs from laws")]
    users: Option<u32>,

    /// Each task's work, in MFlop
    #[arg(long, value_name = "LAW", help_heading = "Grid tasks from laws")]
    work: Option<Law>,
    /// Each task's data, in Mbit [default: 0]
    #[arg(long, value_name = "LAW", requires = "work", conflicts_with_all = ["run_time", "classes"], help_heading = "Grid tasks from laws")]
    data_size: Option<Law>,
    /// The MFlop/s that turn work into run time, for formats other than WMS
    #[arg(long, value_name = "MFLOPS", requires = "work", conflicts_with_all = ["run_time", "classes"], help_heading = "Grid tasks from laws")]
    reference_speed: Option<f64>,

    /// A Poisson process with this mean gap, such as 90s
    #[arg(long, value_name = "GAP", value_parser = parse_duration, help_heading = ARRIVALS)]
    poisson: Option<f64>,
    /// The seconds between arrivals
    #[arg(
        long,
        value_name = "LAW",
        help_heading = ARRIVALS
    )]
    gaps: Option<Law>,
    /// Each submit time on its own, in seconds from zero; iSPD's is exponential(mean)
    #[arg(
        long,
        value_name = "LAW",
        help_heading = ARRIVALS
    )]
    burst: Option<Law>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Mix {
    /// One stream, fitted to all jobs together
    Pooled,
    /// Batch jobs only
    Batch,
    /// Interactive jobs only
    Interactive,
    /// The batch and the interactive stream, merged
    Both,
}

impl Args {
    pub(super) fn generator(&self) -> anyhow::Result<Synthetic> {
        let Self { count, seed, .. } = *self;
        let arrivals = (self.poisson.map(Arrivals::poisson))
            .or(self.gaps.clone().map(Arrivals::Renewal))
            .or(self.burst.clone().map(Arrivals::Burst))
            .unwrap_or_default();
        let generator = if let Some(run_time) = self.run_time.clone() {
            let jobs = JobGenerator::new(count, run_time)
                .with_arrivals(arrivals)
                .with_seed(seed)
                .given(self.processors.clone(), JobGenerator::with_processors)
                .given(self.users, JobGenerator::with_users)
                .given(self.overestimate.clone(), JobGenerator::with_overestimate);
            Synthetic::jobs(jobs)
        } else if let Some(work) = self.work.clone() {
            let data = self
                .data_size
                .clone()
                .unwrap_or(Law::Constant { value: 0.0 });
            let tasks = TaskGenerator::new(count, work, data);
            Synthetic::tasks(tasks.with_arrivals(arrivals).with_seed(seed))
        } else if let Some(path) = &self.classes {
            Synthetic::classes(Workload::new(open_table(path)?), count, seed)
        } else {
            let model = Lublin::new(count).with_seed(seed).with_mix(match self.mix {
                None | Some(Mix::Pooled) => LublinMix::Pooled,
                Some(Mix::Batch) => LublinMix::Batch,
                Some(Mix::Interactive) => LublinMix::Interactive,
                Some(Mix::Both) => LublinMix::Both,
            });
            Synthetic::lublin(model.given(self.nodes, Lublin::with_nodes))
        };
        Ok(generator
            .with_whole_seconds(self.whole_seconds)
            .given(self.reference_speed, Synthetic::with_reference_speed))
    }

    pub(super) fn format(&self, generator: &Synthetic) -> anyhow::Result<Format> {
        let usual = is_standard_stream(&self.output).then(|| generator.usual_format());
        let format = self.to.or(Format::from_path(&self.output)).or(usual);
        format.ok_or_else(|| {
            let name = self.output.display();
            usage_error(format!(
                "`{name}` does not name a format; add --to swf, gwf, wms, batsim or csv"
            ))
        })
    }
}
