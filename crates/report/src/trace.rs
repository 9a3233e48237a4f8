//! Charts and the page for a trace's [`Summary`].
//!
//! ```
//! use gridloom_trace::{Reader, Summary};
//!
//! let log = "1 0 0 100 4 -1 -1 4 200 -1 1 1 1 -1 1 -1 -1 -1";
//! let summary = Summary::of(Reader::new(log.as_bytes())?)?;
//! let html = gridloom_report::trace::page("one.swf", &summary).render();
//! assert!(html.contains("1 job from 1 user"));
//! let figure = gridloom_report::trace::widths(&summary);
//! assert!(figure.as_str().contains("<svg"));
//! # Ok::<(), gridloom_trace::Error>(())
//! ```

mod charts;
mod tables;

use gridloom_core::units::{
    HOUR, format_count, format_counted, format_duration, format_fixed_percent, format_number,
    format_percent, or_dash, percent_of,
};
use gridloom_trace::Summary;

pub use charts::{arrivals, offered_load, run_times, widths, work};
pub use tables::{missing_values, quantiles};

use crate::{Page, Table};

fn answer(summary: &Summary) -> String {
    if summary.records == 0 {
        return "The trace holds no jobs.".to_owned();
    }
    let mut answer = format_counted(summary.records, "job");
    if summary.users > 0 {
        answer += &format!(" from {}", format_counted(summary.users, "user"));
    }
    if let Some(span) = summary.span_s.filter(|&span| span > 0.0) {
        answer += &format!(", submitted over {}", format_duration(span));
    }
    if let Some(load) = summary.offered_load_processors {
        answer += &format!(
            ". They would keep {} processors busy",
            format_number(load, 3)
        );
    }
    if let Some((share, size)) = summary.offered_load_pct.zip(summary.processors) {
        let (share, size) = (format_percent(share, 2), format_count(size.into()));
        answer += &format!(": {share} of the machine's {size}");
    }
    answer + "."
}

fn with_key_figures(mut page: Page, summary: &Summary) -> Page {
    page = page.with_key_figure("Jobs", format_count(summary.records));
    if let Some(share) = summary.offered_load_pct {
        page = page.with_key_figure("Offered load", format_percent(share, 2));
    }
    let processors: fn(f64) -> String = |width| format_counted(width.round() as u64, "processor");
    let figures = [
        ("Median width", &summary.width, processors),
        ("Median run time", &summary.run_time_s, format_duration),
        ("Median wait", &summary.wait_s, format_duration),
    ];
    for (name, values, format) in figures {
        if let Some(values) = values {
            let detail = format!("95% within {}", format(values.p95));
            page = page.with_detailed_key_figure(name, format(values.p50), detail);
        }
    }
    page
}

/// The whole report on a trace called `name`.
pub fn page(name: &str, summary: &Summary) -> Page {
    let date = summary
        .first_submit_date()
        .map(|date| format!(", from {date}"));
    let mut page = Page::new(format!("Trace: {name}"))
        .with_subtitle(format!("{}{}", summary.format, date.unwrap_or_default()))
        .with_answer(answer(summary));
    if summary.skipped > 0 {
        let skipped = format_counted(summary.skipped, "malformed record");
        page = page.with_warning(format!("The figures leave out {skipped}."));
    }
    if summary.records > 0 {
        page = with_jobs(with_key_figures(page, summary), summary);
    }
    if !summary.warnings.is_empty() {
        let rows = summary.warnings.iter().map(|warning| [warning.to_string()]);
        let table = Table::new(["What was found"]).with_rows(rows);
        page = page.with_section("Oddities").with_table(table);
    }
    page
}

fn with_jobs(page: Page, summary: &Summary) -> Page {
    let has_load = summary.offered_load_processors.is_some();
    let states_work = summary.work_mflop.is_some();
    let has_run_times = summary.run_time_s.is_some() || !states_work;
    let mut page = page
        .with_section("Arrivals")
        .with_chart(arrivals(summary))
        .with_charts(has_load.then(|| offered_load(summary)))
        .with_section("Sizes")
        .with_chart(widths(summary))
        .with_charts(has_run_times.then(|| run_times(summary)))
        .with_charts(states_work.then(|| work(summary)));
    let quantiles = quantiles(summary);
    if !quantiles.is_empty() {
        page = page.with_table(quantiles);
    }
    if !summary.top_users.is_empty() {
        let rows = summary.top_users.iter().map(|usage| {
            let share = percent_of(usage.processor_time_s, summary.processor_time_s);
            [
                usage.user.to_string(),
                format_count(usage.jobs),
                format_number(usage.processor_time_s / HOUR, 3),
                or_dash(share, |share| format_fixed_percent(share, 1)),
            ]
        });
        let table = Table::new(["User", "Jobs", "Processor hours", "Share"]).with_rows(rows);
        page = page.with_section("Heaviest users").with_table(table);
    }
    page.with_section("Missing values")
        .with_table(missing_values(summary))
}
