//! `gridloom trace info`.

use std::path::PathBuf;

use gridloom::core::output;
use gridloom::core::table::align;
use gridloom::core::units::{format_count, format_duration, format_number};
use gridloom::report::trace as report;
use gridloom::trace::Summary;

use super::explain;
use crate::commands::trace_input::TraceArgs;
use crate::ui::{Ui, facts};

#[derive(Debug, clap::Args)]
#[group(id = "info")]
pub(super) struct Args {
    /// The trace: SWF, GWF, WMS, Slurm sacct, Batsim or CSV, gzipped or not; `-` is standard input
    file: PathBuf,

    /// Write a page with charts of arrivals, widths and run times
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    #[command(flatten)]
    trace: TraceArgs,
}

pub(super) fn run(args: &Args, ui: &Ui) -> anyhow::Result<()> {
    let reader = args.trace.options()?.open(&args.file).map_err(explain)?;
    let counter = ui.progress("records", None);
    let summary = Summary::of_with_progress(reader, move |count| counter.set(count, None));
    let summary = summary.map_err(explain)?;
    if let Some(path) = &args.report {
        let name = args.file.file_name().unwrap_or_default().to_string_lossy();
        let name = if name == "-" { "standard input" } else { &name };
        output::write(path, report::page(name, &summary).render())?;
    }
    if ui.wants_json() {
        summary.warnings.iter().for_each(|warning| ui.warn(warning));
    }
    ui.result(&summary, || describe(&summary))
}

fn describe(summary: &Summary) -> String {
    let mut parts = vec![facts(overview(summary))];
    let quantiles = report::quantiles(summary);
    if !quantiles.is_empty() {
        parts.push(align(quantiles.header(), quantiles.rows()));
    }
    let missing = report::missing_values(summary);
    if !missing.is_empty() {
        let lines = missing
            .rows()
            .map(|row| format!("  {:>6}  {}\n", row[0], row[1]));
        parts.push(format!("Missing\n{}", lines.collect::<String>()));
    }
    if !summary.warnings.is_empty() {
        let lines = summary
            .warnings
            .iter()
            .map(|warning| format!("  {warning}\n"));
        parts.push(format!("Odd\n{}", lines.collect::<String>()));
    }
    parts.join("\n")
}

fn overview(summary: &Summary) -> Vec<(&'static str, String)> {
    let gzipped = if summary.compressed { ", gzipped" } else { "" };
    let size = format!(
        "{}{gzipped}, {} bytes",
        summary.format,
        format_count(summary.bytes)
    );
    let endings = summary.statuses.iter().filter(|(_, count)| **count > 0);
    let endings: Vec<_> = endings
        .map(|(name, n)| format!("{} {name}", format_count(*n)))
        .collect();
    let processors = |count: u64| format!("{} processors", format_count(count));
    let load = summary.offered_load_processors.map(|load| {
        let share = summary
            .offered_load_pct
            .map(|pct| format!(", {pct:.1}% of the machine"));
        format!(
            "{} processors{}",
            format_number(load, 3),
            share.unwrap_or_default()
        )
    });
    let run_time = format!(
        "{} s in all, {} unknown",
        format_number(summary.run_time_sum_s, 6),
        format_count(summary.unknown_run_times)
    );
    let has_run_times = summary.run_time_s.is_some() || summary.work_mflop.is_none();
    let facts = [
        ("Format", Some(size)),
        ("Records", Some(format_count(summary.records))),
        ("Status", (!endings.is_empty()).then(|| endings.join(", "))),
        ("Users", Some(format_count(summary.users))),
        ("First job", summary.first_submit_date()),
        ("Span", summary.span_s.map(format_duration)),
        ("Run time", Some(run_time).filter(|_| has_run_times)),
        (
            "Machine",
            summary.processors.map(|size| processors(size.into())),
        ),
        ("Peak use", summary.peak_processors.map(processors)),
        ("Offered load", load),
    ];
    (facts
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?))))
    .collect()
}
