//! The page of a scenario's results.

use gridloom_experiment::grid::{Results, distinct_notes};
use gridloom_model::{Model, Platform};

use super::{Run, Timeline, page};
use crate::{Page, Provenance};

/// The [`page`] of one scenario's runs under one or more policies, with their settings, warnings
/// and notes. Each run comes with the timeline that watched it.
///
/// ```
/// use gridloom_experiment::grid::Scenario;
/// use gridloom_report::grid::{Timeline, results_page};
///
/// let document = gridloom_experiment::model::parse(
///     "CLUSTER rack 2 2500.0 1000.0 0.0001 RoundRobin
///      LOAD RANDOM 1000 5000 90000 0.8  1 2 4 0.5  0 2 30",
/// )?;
/// let scenario = Scenario::from_document(&document)?.with_seed(7);
/// let mut timeline = Timeline::new(scenario.platform());
/// let results = scenario.run_observed(&mut timeline)?;
/// let page = results_page("Rack", &document.model, scenario.platform(), [(&results, &timeline)]);
/// assert!(page.render().contains("seed 7"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn results_page<'a>(
    title: &str,
    model: &Model,
    platform: &Platform,
    runs: impl IntoIterator<Item = (&'a Results, &'a Timeline)>,
) -> Page {
    let (results, shown): (Vec<_>, Vec<_>) = runs
        .into_iter()
        .map(|(run, timeline)| (run, Run::new(&run.policy, &run.summary, timeline)))
        .unzip();
    let mut page = page(title, model, platform, &shown);
    if let Some(first) = results.first() {
        page = page.with_subtitle(format!(
            "The {} network, seed {}",
            first.network, first.seed
        ));
        page = page.with_provenance(Provenance::new().with_seed(first.seed));
        page = first.warnings.iter().fold(page, Page::with_warning);
    }
    let notes = distinct_notes(results);
    if !notes.is_empty() {
        page = page.with_section("Notes on the run");
    }
    notes.into_iter().fold(page, Page::with_text)
}
