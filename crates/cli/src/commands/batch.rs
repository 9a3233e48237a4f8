//! `gridloom batch`.

mod text;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread;

use gridloom::cluster::Site;
use gridloom::core::output::{self, OutputFile};
use gridloom::experiment::batch::{OutcomeWriter, Results, Scenario, write_timeline};
use gridloom::experiment::site;
use gridloom::report::batch::Schedule;
use gridloom::report::{self, Page};

use crate::flags::ScenarioArgs;
use crate::flags::values::count;
use crate::ui::{Progress, Ui};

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
    let site = args.scenario.open_site()?;
    let outputs = [&args.outcomes, &args.timeline, &args.report];
    let files = args
        .scenario
        .files()
        .reads(site.iter().flat_map(|site| &site.files));
    let ui = &files.writes(outputs.into_iter().flatten()).check(ui)?;
    match site {
        Some(opened) => on_site(&args, opened.site, ui),
        None => on_pool(&args, ui),
    }
}

fn on_pool(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let mut scenario = (args.scenario.scenario(ui)?)
        .with_nodes(args.nodes)
        .with_timeline_steps(args.timeline_steps)
        .with_node_ids(args.shows_jobs());
    let create = |path: &Path| OutputFile::create(path).and_then(OutcomeWriter::new);
    let mut outcomes = args.outcomes.as_deref().map(create).transpose()?;
    let mut schedule = args.report.is_some().then(Schedule::new);
    if args.shows_jobs() {
        // The run would load the trace anyway, and this way its jobs need no counting.
        scenario.source = scenario.source.loaded()?;
    }

    let progress = ui.progress("jobs", None);
    let show = follow(&scenario, &progress);
    let run = match args.shows_jobs() {
        true => {
            scenario.run_observed_with_progress((outcomes.as_mut(), schedule.as_mut()), show)?
        }
        false => scenario.run_with_progress(show)?,
    };
    drop(progress);

    outcomes
        .map(|writer| writer.finish()?.commit())
        .transpose()?;
    args.write_files(
        &run,
        schedule.map(|schedule| report::batch::page(&run, &schedule)),
    )?;
    ui.warn(&run.warnings);
    ui.result(&run, || text::describe(&run))
}

fn on_site(args: &Args, site: Site, ui: &Ui) -> anyhow::Result<()> {
    let scenario = (args.scenario.on_site(site)?)
        .with_timeline_steps(args.timeline_steps)
        .with_node_ids(args.shows_jobs());
    let create = |path: &Path| OutputFile::create(path).and_then(site::OutcomeWriter::new);
    let mut outcomes = args.outcomes.as_deref().map(create).transpose()?;
    let mut schedule = (args.report.is_some()).then(|| report::site::Schedule::new(&scenario.site));

    let progress = ui.progress("jobs", None);
    let counter = counter(&progress, Some(scenario.jobs.jobs().len() as u64));
    let run = scenario.run_observed((counter, (outcomes.as_mut(), schedule.as_mut())))?;
    drop(progress);

    outcomes
        .map(|writer| writer.finish()?.commit())
        .transpose()?;
    args.write_files(
        &run.pool,
        schedule.map(|schedule| report::site::page(&run, &schedule)),
    )?;
    ui.warn(&run.pool.warnings);
    ui.result(&run, || text::describe_on_site(&run))
}

/// An observer that moves `progress` now and then.
fn counter<T>(progress: &Progress, total: Option<u64>) -> impl FnMut(&T) {
    let mut done = 0u64;
    move |_| {
        done += 1;
        if done.is_multiple_of(1024) {
            progress.set(done, total);
        }
    }
}

/// Moves `progress`. The time left needs the number of jobs, which may take another reading of the
/// trace, so they are counted only once the bar shows, and beside the run.
fn follow(scenario: &Scenario, progress: &Progress) -> impl Fn(u64) {
    let total = LazyCell::new(|| {
        let (scenario, total) = (scenario.clone(), Arc::new(OnceLock::new()));
        let counted = Arc::clone(&total);
        let _ = thread::Builder::new().spawn(move || counted.set(scenario.expected_jobs()));
        total
    });
    move |done| {
        if progress.is_visible() {
            progress.set(done, total.get().copied().flatten());
        }
    }
}

impl Args {
    fn shows_jobs(&self) -> bool {
        self.outcomes.is_some() || self.report.is_some()
    }

    fn write_files(&self, run: &Results, page: Option<Page>) -> anyhow::Result<()> {
        if let Some(path) = &self.timeline {
            output::write(path, write_timeline(&run.timeline, Vec::new())?)?;
        }
        if let Some((path, page)) = self.report.as_ref().zip(page) {
            output::write(path, crate::report::render(page))?;
        }
        Ok(())
    }
}
