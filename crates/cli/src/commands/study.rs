//! `gridloom study`.

mod definition;
mod plan;
mod results;

use std::path::PathBuf;

use gridloom::experiment::study::{ProblemKind, Runner, Shard, Study};

use crate::ui::{Ui, usage_error};
use definition::Definition;
use results::OutputArgs;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Run a study, or the part of it that is not stored yet
    Run(Box<RunArgs>),
    /// Show what a study would run, or write a Slurm job array or a study file for it
    Plan(Box<plan::Args>),
    /// Join the runs that shards have stored, and name any that is missing or damaged
    Merge(Box<MergeArgs>),
    /// Print the XML Schema of study files
    Schema,
}

#[derive(Debug, clap::Args)]
struct RunArgs {
    /// Keep finished runs in this folder [default: NAME.runs beside the study file]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,

    /// Keep no runs
    #[arg(long, conflicts_with_all = ["store", "shard", "fresh"])]
    no_store: bool,

    /// Make every run again, even those that are stored
    #[arg(long)]
    fresh: bool,

    /// Make and store only this share of the runs, from 1/n to n/n
    #[arg(long, value_name = "I/N", conflicts_with_all = ["output", "runs", "report"])]
    shard: Option<Shard>,

    /// How many runs to make at a time [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,

    #[command(flatten)]
    outputs: OutputArgs,

    #[command(flatten)]
    definition: Definition,
}

#[derive(Debug, clap::Args)]
struct MergeArgs {
    /// A folder of stored runs; may be repeated [default: NAME.runs beside the study file]
    #[arg(long, value_name = "DIR")]
    store: Vec<PathBuf>,

    /// Sum up the runs that there are, even if others are missing or damaged
    #[arg(long)]
    partial: bool,

    #[command(flatten)]
    outputs: OutputArgs,

    #[command(flatten)]
    definition: Definition,
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    match args.action {
        Action::Run(args) => make(*args, ui),
        Action::Plan(args) => plan::run(*args, ui),
        Action::Merge(args) => merge(*args, ui),
        Action::Schema => ui.print(Study::SCHEMA),
    }
}

fn no_store() -> anyhow::Error {
    usage_error("only a study in a file has a store of its own; give one with --store")
}

fn make(args: RunArgs, ui: &Ui) -> anyhow::Result<()> {
    let study = args.outputs.add_to(&args.definition, ui)?;
    let store = args
        .store
        .or(args.definition.default_store())
        .filter(|_| !args.no_store);
    if args.shard.is_some() && store.is_none() {
        return Err(no_store());
    }
    let prepared = study.prepare()?;
    let bar = ui.progress("runs", None);
    let runner = Runner::new()
        .with_threads(args.threads.map_or(0, usize::from))
        .with_fresh(args.fresh)
        .with_progress(move |progress| {
            // Without the reused runs, the bar's estimate of the time left is true.
            let left_out = |count: usize| (count - progress.reused) as u64;
            bar.set(left_out(progress.done), Some(left_out(progress.total)));
        });
    let runner = args.shard.into_iter().fold(runner, Runner::with_shard);
    let outcome = prepared.run(&store.iter().fold(runner, Runner::with_store))?;
    outcome.warnings.iter().for_each(|warning| ui.warn(warning));
    if let (Some(store), reused @ 1..) = (&store, outcome.progress.reused) {
        ui.note(format_args!(
            "{reused} of {} runs were already in {}",
            outcome.progress.total,
            store.display()
        ));
    }
    match args.shard {
        Some(shard) => results::of_shard(shard, &outcome, ui)?,
        None => results::publish(&study, &outcome.results, ui)?,
    }
    results::refuse_problems(&outcome.results, "")
}

fn merge(args: MergeArgs, ui: &Ui) -> anyhow::Result<()> {
    let study = args.outputs.add_to(&args.definition, ui)?;
    let mut stores = args.store;
    if stores.is_empty() {
        stores.push(args.definition.default_store().ok_or_else(no_store)?);
    }
    let results = study
        .prepare()?
        .merge(&stores.into_iter().fold(Runner::new(), Runner::with_store))?;
    let all_tried = results
        .problems
        .iter()
        .all(|problem| problem.kind == ProblemKind::Failed);
    if all_tried || args.partial {
        results::publish(&study, &results, ui)?;
    } else if ui.wants_json() {
        ui.result(&results, String::new)?;
    }
    if args.partial {
        results::problem_lines(&results).for_each(|line| ui.warn(line));
        return Ok(());
    }
    let advice = "; `study run` makes them, and --partial does without them";
    results::refuse_problems(&results, if all_tried { "" } else { advice })
}
