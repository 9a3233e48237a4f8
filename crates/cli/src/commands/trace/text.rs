//! Traces, for people.

use std::path::Path;

use gridloom::core::table::align;
use gridloom::core::units::{
    format_count, format_counted, format_duration, format_fixed_percent, format_number,
};
use gridloom::report::trace as report;
use gridloom::trace::{Conversion, Summary};

use crate::ui::known_facts;

pub(super) fn converted(conversion: &Conversion, output: &Path) -> String {
    format!(
        "Wrote {} to {} ({} to {})",
        format_counted(conversion.written.records, "record"),
        output.display(),
        conversion.input_format,
        conversion.written.format,
    )
}

pub(super) fn describe(summary: &Summary) -> String {
    let mut parts = vec![overview(summary)];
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

fn overview(summary: &Summary) -> String {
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
            .map(|pct| format!(", {} of the machine", format_fixed_percent(pct, 1)));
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
    known_facts([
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
    ])
}
