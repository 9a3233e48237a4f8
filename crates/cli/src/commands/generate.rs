//! `gridloom workload generate`.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gridloom::core::Law;
use gridloom::core::units::{format_count, format_duration, format_number, parse_duration};
use gridloom::experiment::generate::{Error, Summary, Synthetic};
use gridloom::trace::{ErrorKind, Format};
use gridloom::workload::classes::{ClassTable, Workload};
use gridloom::workload::generate::{Arrivals, JobGenerator, Lublin, LublinMix, TaskGenerator};

use crate::ui::{Ui, facts, usage_error};

const LAWS: &str = "\
Without --run-time, --work or --classes, jobs follow the Lublin-Feitelson model.

A LAW is a number, or one of constant(value), uniform(min, max), two-stage(min, mid, max, p),
exponential(mean), poisson(mean), log-normal(median, sigma), weibull(shape, scale),
gamma(shape, scale) and empirical(value, ...). Quote it in a shell.";

#[derive(Debug, clap::Args)]
#[command(after_help = LAWS)]
#[command(group = clap::ArgGroup::new("laws").args(["run_time", "work"]))]
#[command(group = clap::ArgGroup::new("arrivals").args(["poisson", "gaps", "burst"]).requires("laws"))]
pub(crate) struct Args {
    /// The trace to write; its extension names the format, and `-` is standard output
    output: PathBuf,
    /// The format: swf, gwf, wms, batsim or csv
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// How many jobs or tasks
    #[arg(long, short = 'n', visible_aliases = ["jobs", "tasks"], default_value_t = 1000, value_name = "N")]
    count: u64,
    /// The seed
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Round times to whole seconds
    #[arg(long)]
    whole_seconds: bool,
    /// Draw jobs from a class table, as `workload classes` writes it
    #[arg(long, value_name = "CSV", conflicts_with_all = ["laws", "arrivals"])]
    classes: Option<PathBuf>,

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
    data: Option<Law>,
    /// The MFlop/s that turn work into run time, for formats other than WMS
    #[arg(long, value_name = "MFLOPS", requires = "work", conflicts_with_all = ["run_time", "classes"], help_heading = "Grid tasks from laws")]
    reference_speed: Option<f64>,

    /// A Poisson process with this mean gap, such as 90s
    #[arg(long, value_name = "GAP", value_parser = parse_duration, help_heading = "Arrivals (default: all at time zero)")]
    poisson: Option<f64>,
    /// The seconds between arrivals
    #[arg(
        long,
        value_name = "LAW",
        help_heading = "Arrivals (default: all at time zero)"
    )]
    gaps: Option<Law>,
    /// Each submit time on its own, in seconds from zero; iSPD's is exponential(mean)
    #[arg(
        long,
        value_name = "LAW",
        help_heading = "Arrivals (default: all at time zero)"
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
    fn generator(&self) -> anyhow::Result<Synthetic> {
        let Self { count, seed, .. } = *self;
        let arrivals = (self.poisson.map(Arrivals::poisson))
            .or(self.gaps.clone().map(Arrivals::Renewal))
            .or(self.burst.clone().map(Arrivals::Burst))
            .unwrap_or_default();
        let or_constant = |law: &Option<Law>, value| law.clone().unwrap_or(Law::Constant { value });
        Ok(if let Some(run_time) = self.run_time.clone() {
            let jobs = JobGenerator::new(count, run_time)
                .with_processors(or_constant(&self.processors, 1.0))
                .with_users(self.users.unwrap_or(0))
                .with_arrivals(arrivals)
                .with_seed(seed);
            Synthetic::jobs(
                self.overestimate
                    .iter()
                    .cloned()
                    .fold(jobs, JobGenerator::with_overestimate),
            )
        } else if let Some(work) = self.work.clone() {
            let tasks = TaskGenerator::new(count, work, or_constant(&self.data, 0.0));
            let tasks = Synthetic::tasks(tasks.with_arrivals(arrivals).with_seed(seed));
            self.reference_speed
                .into_iter()
                .fold(tasks, Synthetic::with_reference_speed)
        } else if let Some(path) = &self.classes {
            let table = read_classes(path).with_context(|| path.display().to_string())?;
            Synthetic::classes(Workload::new(table), count, seed)
        } else {
            let model = Lublin::new(count).with_seed(seed).with_mix(match self.mix {
                None | Some(Mix::Pooled) => LublinMix::Pooled,
                Some(Mix::Batch) => LublinMix::Batch,
                Some(Mix::Interactive) => LublinMix::Interactive,
                Some(Mix::Both) => LublinMix::Both,
            });
            Synthetic::lublin(self.nodes.into_iter().fold(model, Lublin::with_nodes))
        })
    }
}

fn read_classes(path: &Path) -> anyhow::Result<ClassTable> {
    Ok(match path == "-" {
        true => ClassTable::read(io::stdin().lock())?,
        false => ClassTable::read(BufReader::new(File::open(path)?))?,
    })
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let to_stdout = args.output == Path::new("-");
    if to_stdout && ui.wants_json() {
        return Err(usage_error(
            "--json and the trace cannot both go to standard output",
        ));
    }
    let usual = to_stdout.then_some(if args.work.is_some() {
        Format::Wms
    } else {
        Format::Swf
    });
    let Some(format) = args.to.or(Format::from_path(&args.output)).or(usual) else {
        let name = args.output.display();
        return Err(usage_error(format!(
            "`{name}` does not name a format; add --to swf, gwf, wms, batsim or csv"
        )));
    };
    let generator = args.generator()?.with_whole_seconds(args.whole_seconds);
    let progress = ui.progress("records", Some(args.count));
    let summary = generator
        .save(&args.output, format, |done| {
            progress.set(done, Some(args.count))
        })
        .map_err(keep_broken_pipe)?;
    drop(progress);
    summary.notes.iter().for_each(|note| ui.note(note));
    match to_stdout {
        true => Ok(()),
        false => ui.result(&summary, || describe(&summary)),
    }
}

/// A reader such as `head` may leave early, which is no failure if it is reported as what it is.
fn keep_broken_pipe(error: Error) -> anyhow::Error {
    if let Error::Trace(trace) = &error
        && let ErrorKind::Io(cause) = trace.kind()
        && cause.kind() == io::ErrorKind::BrokenPipe
    {
        return io::Error::from(cause.kind()).into();
    }
    error.into()
}

fn describe(summary: &Summary) -> String {
    let load = |processors| format!("{} processors", format_number(processors, 3));
    let rows = [
        ("source", Some(summary.source.clone())),
        ("format", Some(summary.format.to_string())),
        ("records", Some(format_count(summary.records))),
        (
            "last submission",
            summary.last_submit_s.map(format_duration),
        ),
        (
            "mean run time",
            summary.mean_run_time_s.map(format_duration),
        ),
        ("offered load", summary.offered_load_processors.map(load)),
    ];
    facts(
        rows.into_iter()
            .filter_map(|(name, value)| Some((name, value?))),
    )
}
