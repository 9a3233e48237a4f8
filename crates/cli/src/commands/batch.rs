//! `gridloom batch`.

mod text;

use std::path::{Path, PathBuf};

use gridloom::core::output::{self, OutputFile};
use gridloom::core::{JobOutcome, Observer};
use gridloom::experiment::batch::{OutcomeWriter, write_timeline};
use gridloom::report::batch::{Schedule, page};

use crate::flags::ScenarioArgs;
use crate::flags::values::count;
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The size of the pool, in the workload's unit [default: the trace's machine]
    #[arg(long, value_name = "N", value_parser = count())]
    nodes: Option<u32>,

    /// Write one row per job, as Batsim's out_jobs.csv
    #[arg(long, value_name = "CSV", help_heading = "Output")]
    outcomes: Option<PathBuf>,

    /// Write the queue length, running jobs and free nodes over time
    #[arg(long, value_name = "CSV", help_heading = "Output")]
    timeline: Option<PathBuf>,

    /// The most steps in the timeline
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1024,
        help_heading = "Output"
    )]
    timeline_steps: usize,

    /// Write a page of charts
    #[arg(long, value_name = "HTML", help_heading = "Output")]
    report: Option<PathBuf>,

    #[command(flatten)]
    scenario: ScenarioArgs,
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let outputs = [&args.outcomes, &args.timeline, &args.report];
    let ui = &args
        .scenario
        .files()
        .writes(outputs.into_iter().flatten())
        .check(ui)?;
    let observed = args.outcomes.is_some() || args.report.is_some();
    let scenario = args
        .scenario
        .scenario(ui)?
        .with_nodes(args.nodes)
        .with_timeline_steps(args.timeline_steps)
        .with_node_ids(observed);
    let create = |path: &Path| OutputFile::create(path).and_then(OutcomeWriter::new);
    let mut outcomes = args.outcomes.as_deref().map(create).transpose()?;
    let mut schedule = args.report.is_some().then(Schedule::new);

    let progress = ui.progress("jobs", None);
    let run = if observed {
        let (mut files, mut done) = ((outcomes.as_mut(), schedule.as_mut()), 0u64);
        scenario.run_observed(|outcome: &JobOutcome| {
            files.observe(outcome);
            done += 1;
            if done.is_multiple_of(4096) {
                progress.set(done, None);
            }
        })?
    } else {
        scenario.run_with_progress(|done| progress.set(done, None))?
    };
    drop(progress);

    if let Some(writer) = outcomes {
        writer.finish()?.commit()?;
    }
    if let Some(path) = &args.timeline {
        output::write(path, write_timeline(&run.timeline, Vec::new())?)?;
    }
    if let (Some(path), Some(schedule)) = (&args.report, &schedule) {
        output::write(path, crate::report::render(page(&run, schedule)))?;
    }
    ui.warn(&run.warnings);
    ui.result(&run, || text::describe(&run))
}
