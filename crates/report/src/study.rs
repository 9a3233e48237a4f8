//! The charts and the page of a study.
//!
//! ```
//! use gridloom_study::{Measures, Plan, Runner, Sweep};
//!
//! let sweep = Sweep::new("toy").with_factor("policy", ["slow", "fast"]).with_factor("nodes", [8, 16]);
//! let outcome = Runner::new().run(&Plan::new("Toy", [sweep])?, |run| {
//!     let work = if run.level("policy")? == "fast" { 600.0 } else { 900.0 };
//!     Ok(Measures::new().with("mean_wait_s", work / run.parse::<f64>("nodes")?))
//! })?;
//! let html = gridloom_report::study::page(&outcome.results).render();
//! assert!(html.contains("fast has the lowest mean wait in 2 of 2 settings"));
//! # Ok::<(), gridloom_study::Error>(())
//! ```

mod charts;

use std::collections::BTreeSet;

use gridloom_core::units::{format_count, format_percent};
use gridloom_study::{Metric, Problem, Results, Row, SweepSummary};

pub use charts::{classes, differences, means};

use crate::wording::capitalised;
use crate::{Page, Provenance, Table};

/// A page must stay small enough to open and to read. The CSV has the rest.
const MOST_SWEEPS: usize = 12;
const MOST_METRICS: usize = 5;
const MOST_WARNINGS: usize = 6;

/// The page: what each sweep shows, its charts and tables, and what made the results.
pub fn page(results: &Results) -> Page {
    let sweeps = &results.simulations[..results.simulations.len().min(MOST_SWEEPS)];
    let answer = match sweeps {
        [only] => results.finding(only),
        _ => {
            let named =
                |sweep: &SweepSummary| format!("{}: {}", sweep.name, results.finding(sweep));
            sweeps
                .iter()
                .take(3)
                .map(named)
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    let count = |count: usize| format_count(count as u64);
    let mut page = Page::new(&results.name)
        .with_answer(answer)
        .with_detailed_key_figure(
            "Runs",
            count(results.runs.len()),
            format!("of {} planned", count(results.planned)),
        )
        .with_key_figure(
            "Combinations",
            count(
                results
                    .simulations
                    .iter()
                    .map(SweepSummary::combinations)
                    .fold(0, usize::saturating_add),
            ),
        );
    if results.rows.iter().any(|row| row.estimate.low.is_some()) {
        let confidence = format_percent(100.0 * results.confidence, 4);
        page = page.with_detailed_key_figure(
            "Intervals",
            confidence,
            "Student's t, over replications",
        );
    }
    if !results.is_complete() {
        let absent = count(results.planned.saturating_sub(results.runs.len()));
        page = page.with_warning(format!("These results lack {absent} of the planned runs."));
    }
    if sweeps.len() < results.simulations.len() {
        page = page.with_warning(format!(
            "Only the first {MOST_SWEEPS} simulations are shown."
        ));
    }
    page = results
        .notes
        .iter()
        .take(MOST_WARNINGS)
        .fold(page, Page::with_warning);
    for sweep in sweeps {
        page = sweep_section(page, results, sweep);
    }
    if results.notes.len() > MOST_WARNINGS {
        let notes = results.notes[MOST_WARNINGS..]
            .iter()
            .map(|note| [note.clone()]);
        page = page
            .with_section("More notes")
            .with_table(Table::new(["Note"]).with_rows(notes));
    }
    if !results.problems.is_empty() {
        let row = |problem: &Problem| {
            [
                problem.id.to_string(),
                problem.kind.to_string(),
                problem.message.clone(),
            ]
        };
        let table =
            Table::new(["Run", "Problem", "Cause"]).with_rows(results.problems.iter().map(row));
        page = page
            .with_section("Runs that are not in the results")
            .with_table(table);
    }
    page.with_provenance(provenance(results))
}

fn sweep_section(page: Page, results: &Results, sweep: &SweepSummary) -> Page {
    let runs = match sweep.replications {
        1 => "One run".to_owned(),
        count => format!("{count} replications"),
    };
    let fixed = sweep.describe_fixed();
    let with = if fixed.is_empty() { "" } else { ", with " };
    let mut page = page.with_section(&sweep.name).with_text(format!(
        "{runs} of each combination from seed {}{with}{fixed}.",
        sweep.seed
    ));
    if results.simulations.len() > 3 {
        page = page.with_text(results.finding(sweep));
    }
    let mut metrics = results.metrics(sweep);
    let Some(&lead) = metrics.first() else {
        return page;
    };
    if sweep.varied().next().is_none() {
        return page
            .with_charts(classes(results, sweep, lead))
            .with_table(single_table(results, sweep));
    }
    if results.rows_of(sweep).any(Row::rejected_most) {
        page = page.with_note("The charts leave out the combinations that rejected most of their jobs. The table has them.");
    }
    metrics.truncate(MOST_METRICS);
    let page = page
        .with_charts(means(results, sweep, lead))
        .with_charts(differences(results, sweep, lead))
        .with_charts(classes(results, sweep, lead))
        .with_charts(
            metrics[1..]
                .iter()
                .take(3)
                .flat_map(|&metric| charts::first_means(results, sweep, metric, 2)),
        )
        .with_table(table(results, sweep, &metrics));
    if results.rows_of(sweep).any(|row| {
        row.difference
            .as_ref()
            .is_some_and(|it| it.estimate.low.is_some())
    }) {
        return page
            .with_note("A difference is taken between runs with the same seed, and * marks one that is too large to be chance.");
    }
    page
}

/// Every row of a sweep that varies nothing.
fn single_table(results: &Results, sweep: &SweepSummary) -> Table {
    let row = |row: &Row| {
        let metric = Metric::new(&row.metric);
        let class = row.class.clone().unwrap_or_else(|| "all".to_owned());
        [class, metric.title(), metric.format_estimate(&row.estimate)]
    };
    Table::new(["Class", "Metric", "Value"]).with_rows(results.rows_of(sweep).map(row))
}

fn table(results: &Results, sweep: &SweepSummary, metrics: &[Metric<'_>]) -> Table {
    let grid = results.overview(sweep, metrics);
    Table::new(grid.header.iter().map(|name| capitalised(name))).with_rows(grid.rows)
}

fn provenance(results: &Results) -> Provenance {
    let inputs: BTreeSet<_> = results.runs.iter().flat_map(|run| &run.inputs).collect();
    // A sweep's settings are hashed as an input too, and that hash tells a reader nothing.
    let is_settings = |name: &str| name == "settings" || name.starts_with("settings of ");
    let inputs = inputs.into_iter().filter(|(name, _)| !is_settings(name));
    let with_input =
        |all: Provenance, (name, hash)| all.with_input(name, format!("SHA-256 {hash}"));
    let seeds = results.simulations.iter().map(|sweep| sweep.seed);
    seeds.fold(
        inputs.fold(Provenance::new(), with_input),
        Provenance::with_seed,
    )
}
