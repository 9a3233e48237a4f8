//! `gridloom trace info`.

use std::path::PathBuf;

use anyhow::Context;
use gridloom::core::output;
use gridloom::report::trace::page;
use gridloom::trace::Summary;

use super::text;
use crate::flags::{Files, IntensityArgs, display_name};
use crate::ui::Ui;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The trace: SWF, GWF, WMS, Slurm sacct, Batsim or CSV, gzipped or not; `-` is standard input
    file: PathBuf,

    /// Write a page with charts of arrivals, widths and run times
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    #[command(flatten)]
    trace: IntensityArgs,
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let files = Files::new()
        .reads([&args.file])
        .reads(&args.trace.jobs().merge);
    let ui = files.writes(&args.report).check(ui)?;
    let options = args.trace.options()?;
    let reader = options.open(&args.file)?;
    let counter = ui.progress("records", None);
    let log = reader.log();
    let summary = Summary::of_with_progress(reader, move |count| counter.set(count, None))?;
    // A trace that was written empty is described as such. A dump or a filter that found nothing
    // is a mistake.
    if !options.is_verbatim() || !summary.format.is_writable() {
        log.require_jobs()
            .with_context(|| display_name(&args.file))?;
    }
    if let Some(path) = &args.report {
        output::write(
            path,
            crate::report::render(page(&display_name(&args.file), &summary)),
        )?;
    }
    // The text lists them itself.
    if ui.wants_json() {
        ui.warn(&summary.warnings);
    }
    ui.result(&summary, || text::describe(&summary))
}
