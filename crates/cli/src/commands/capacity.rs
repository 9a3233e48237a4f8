//! `gridloom capacity`.

mod site;
mod text;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use gridloom::core::output;
use gridloom::experiment::capacity::{Answer, Planner, Sla, WhatIfs};
use gridloom::report::capacity::page;
use serde::Serialize;

use crate::flags::ScenarioArgs;
use crate::flags::values::{count, share};
use crate::ui::Ui;

const STATISTICS: &str = "Replications";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The limit on every class's wait, such as mean:10m or p95:10m; add :overall to limit that of
    /// all jobs together
    #[arg(long, value_name = "LIMIT", required_unless_present_any = ["nodes", "site"])]
    sla: Option<Sla>,

    /// Judge a pool of this size, instead of searching for the smallest
    #[arg(long, value_name = "N", value_parser = count())]
    nodes: Option<u32>,

    /// Also show the waits against pool size, overall intensity and each class's intensity
    #[arg(long, conflicts_with = "site")]
    what_if: bool,

    /// Replicate until the intervals' half-widths are this share of the limit
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = share, conflicts_with = "site", help_heading = STATISTICS)]
    precision: f64,

    /// The level of the intervals
    #[arg(long, value_name = "PERCENT", default_value = "95%", value_parser = share, help_heading = STATISTICS)]
    confidence: f64,

    /// Stop at this many replications of a pool [default: 200, or fewer if they are long]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=1_000_000), conflicts_with = "site", help_heading = STATISTICS)]
    max_replications: Option<u32>,

    /// Write a page of charts, what-ifs included; for a site, the page for a director
    #[arg(long, value_name = "HTML", help_heading = "Output")]
    report: Option<PathBuf>,

    #[command(flatten)]
    scenario: ScenarioArgs,

    #[command(flatten)]
    question: site::QuestionArgs,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    answer: &'a Answer,
    what_ifs: Option<&'a WhatIfs>,
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    match args.scenario.open_site()? {
        Some(opened) => site::run(&args, opened, ui),
        None => on_pool(&args, ui),
    }
}

fn on_pool(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = &args.scenario.files().writes(&args.report).check(ui)?;
    let (progress, done) = (ui.progress("jobs simulated", None), AtomicU64::new(0));
    let mut planner = Planner::new(&args.scenario.scenario(ui)?)?
        .with_precision(args.precision)
        .with_confidence(args.confidence)
        .with_progress(move |jobs| {
            progress.set(done.fetch_add(jobs, Ordering::Relaxed) + jobs, None)
        });
    if let Some(cap) = args.max_replications {
        planner = planner.with_max_replications(cap as usize);
    }
    let answer = match (args.nodes, &args.sla) {
        (None, Some(sla)) => planner.search(sla)?,
        (nodes, sla) => planner.check(nodes.unwrap_or_default(), sla.as_ref())?,
    };
    let what_ifs = (args.what_if || args.report.is_some())
        .then(|| planner.what_ifs(&answer))
        .transpose()?;
    // The progress bar goes with the planner.
    drop(planner);

    if let (Some(path), Some(what_ifs)) = (&args.report, &what_ifs) {
        output::write(path, crate::report::render(page(&answer, what_ifs)))?;
    }
    ui.warn(&answer.warnings);
    let what_ifs = what_ifs.as_ref().filter(|_| args.what_if);
    ui.result(
        &Output {
            answer: &answer,
            what_ifs,
        },
        || text::describe(&answer, what_ifs),
    )
}
