//! `gridloom study run`.

use std::path::PathBuf;

use gridloom::experiment::study::{Progress, Runner, Shard};
use serde_json::json;

use super::definition::{Definition, no_store};
use super::outputs::{OutputArgs, publish, refuse_problems};
use super::text;
use crate::flags::Given;
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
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

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let (study, ui) = &args.outputs.study(&args.definition, ui)?;
    let store = args.store.clone().or(args.definition.default_store());
    let store = store.filter(|_| !args.no_store);
    if args.shard.is_some() && store.is_none() {
        return Err(no_store());
    }
    let prepared = study.prepare()?;
    let bar = ui.progress("runs", None);
    let show = move |progress: Progress| {
        // Without the reused runs, the bar's estimate of the time left is true.
        let new = |count: usize| (count - progress.reused) as u64;
        bar.set(new(progress.done), Some(new(progress.total)));
    };
    let runner = Runner::new()
        .with_fresh(args.fresh)
        .with_progress(show)
        .given(args.threads.map(usize::from), Runner::with_threads)
        .given(args.shard, Runner::with_shard)
        .given(&store, Runner::with_store);
    let done = prepared.run(&runner)?;
    // The progress bar goes with the runner.
    drop(runner);

    let (results, progress) = (&done.results, done.progress);
    ui.warn(&done.warnings);
    ui.note(store.and_then(|store| text::reused(progress, &store)));
    if let Some(shard) = args.shard {
        let object = json!({
            "shard": shard.to_string(),
            "planned": progress.total,
            "reused": progress.reused,
            "failed": progress.failed,
            "problems": results.problems,
        });
        ui.result(&object, || text::shard(shard, progress))?;
    } else {
        publish(study, results, ui)?;
    }
    refuse_problems(results, "")
}
