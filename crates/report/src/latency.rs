//! Charts of latencies and timeouts, and the page of `gridloom latency`.
//!
//! ```
//! use gridloom_latency::ProbeLog;
//! use gridloom_latency::analysis::{Analysis, Questions};
//!
//! let log = ProbeLog::read("latency\n210\n250\n300\n2900\n".as_bytes())?;
//! let findings = Analysis::new(&log).findings(&Questions::new())?;
//! let html = gridloom_report::latency::page(&findings).render();
//! assert!(html.contains("Resubmit a job that has not started after 300 s"));
//! # Ok::<(), gridloom_latency::Error>(())
//! ```

mod charts;

use gridloom_core::units::{
    format_count, format_fixed_percent, format_number, format_seconds, or_dash,
};
use gridloom_latency::OptimumKind;
use gridloom_latency::analysis::{self, Findings, Group, Topic};

use crate::chart::Svg;
use crate::{Page, Table};
pub use charts::{
    boxes, cdfs, class_timeouts, expected_latency, fitted_laws, group_curves, strategies,
    update_rules, weekly_optimum, weekly_timeouts,
};

fn seconds(value: f64) -> String {
    format_seconds(value, 3)
}

/// The recommendation, which does not come first if a warning distrusts it.
fn answer(findings: &Findings) -> String {
    let (summary, advice) = (&findings.summary, &findings.recommendation);
    let is_free = summary.optimum.kind == OptimumKind::Zero && findings.retry.cost() == 0.0;
    match summary.has_few_starts() || summary.optimum.reaches_cut_off || is_free {
        true => format!(
            "These probes do not settle the timeout, for the reason given below. Taken at face value, they say: {advice}"
        ),
        false => advice.clone(),
    }
}

/// The whole report: the recommendation, then charts and tables for each question asked.
pub fn page(findings: &Findings) -> Page {
    let (summary, best) = (&findings.summary, findings.summary.optimum);
    let near = best
        .near_to_s
        .map_or("or more".to_owned(), |to| format!("to {}", seconds(to)));
    let mut page = Page::new("Latency and timeouts")
        .with_answer(answer(findings))
        .with_detailed_key_figure(
            "Best timeout",
            best.timeout_s.map_or("none".to_owned(), seconds),
            format!("within 1%: {} {near}", seconds(best.near_from_s)),
        )
        .with_key_figure("Expected latency", seconds(best.expected_latency_s))
        .with_key_figure(
            "Attempts per job",
            or_dash(best.attempts, |attempts| format_number(attempts, 3)),
        )
        .with_key_figure("Outliers", format_fixed_percent(summary.outlier_pct, 1))
        .with_key_figure("Probes", format_count(summary.probes as u64));
    page = findings.warnings.iter().fold(page, Page::with_warning);
    let mut has_groups = false;
    for tables in findings.tables().chunk_by(|a, b| a.topic == b.topic) {
        let (heading, charts) = section(findings, tables[0].topic);
        page = tables
            .iter()
            .fold(page.with_section(heading).with_charts(charts), with_table);
        if !has_groups
            && matches!(
                tables[0].topic,
                Topic::Context(_) | Topic::Validity | Topic::Classes
            )
        {
            has_groups = true;
            page = page.with_note(glossary(findings));
        }
    }
    page
}

/// What the columns of a table of groups mean.
fn glossary(findings: &Findings) -> String {
    format!(
        "“Timeout” is a group's own best, and “shift” how far that is from the best for all probes. “Latency” is the \
         expected latency with its own timeout, “at overall” that with the timeout of all probes, and “delta” what its \
         own saves. These are worked out on the probes that chose the timeout, which flatters small groups. Times of \
         day are in {}.",
        findings.time_zone
    )
}

fn with_table(page: Page, shown: &analysis::Table) -> Page {
    let table = if shown.header.is_empty() {
        Table::new(["figure", "value"])
    } else {
        Table::new(&shown.header).with_title(&shown.title)
    };
    shown.notes.iter().fold(
        page.with_table(table.with_rows(&shown.rows)),
        Page::with_note,
    )
}

fn section(findings: &Findings, topic: Topic) -> (String, Vec<Svg>) {
    let compared = |factor: &str, groups: &[&Group]| {
        if groups.is_empty() {
            return Vec::new();
        }
        vec![
            cdfs(factor, groups),
            group_curves(factor, groups, findings.retry),
            boxes(factor, groups),
        ]
    };
    match (topic, &findings.validity, &findings.classes) {
        (Topic::Context(index), ..) => {
            let context = &findings.contexts[index];
            let groups: Vec<&Group> = context.groups.iter().collect();
            let mut charts = compared(&context.factor, &groups);
            charts.extend(context.weekly_anova.map(|_| weekly_timeouts(context)));
            (format!("The effect of {}", context.factor), charts)
        }
        (Topic::Validity, Some(validity), _) => (
            "How long a timeout stays good".to_owned(),
            vec![weekly_optimum(validity), update_rules(validity)],
        ),
        (Topic::Classes, _, Some(found)) => {
            let groups: Vec<&Group> = found.classes.iter().map(|class| &class.group).collect();
            let mut charts = compared("class", &groups);
            charts.push(class_timeouts(found));
            ("Classes".to_owned(), charts)
        }
        (Topic::Strategies, ..) => {
            let chart = (!findings.strategies.is_empty()).then(|| strategies(&findings.strategies));
            ("Beyond one timeout".to_owned(), chart.into_iter().collect())
        }
        (Topic::Fits, ..) => (
            "Formulas".to_owned(),
            vec![fitted_laws(&findings.summary, &findings.fits)],
        ),
        _ => {
            let charts = vec![
                expected_latency(&findings.summary, findings.retry),
                fitted_laws(&findings.summary, &[]),
            ];
            ("The probes together".to_owned(), charts)
        }
    }
}
