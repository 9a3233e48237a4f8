//! What a run gives, as it goes and at its end.

use std::collections::HashSet;

use gridloom_grid::{Network, Summary};

/// What one run of a [`Scenario`](super::Scenario) gave. In JSON, the summary's keys stand beside the others.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The policy of the top masters; several are joined by `+`.
    pub policy: String,
    /// The network model.
    pub network: Network,
    /// The seed.
    pub seed: u64,
    /// The factor on the rate of arrivals.
    pub intensity: f64,
    /// The records or drawn tasks of the load: those completed plus those skipped.
    pub read: u64,
    /// The records that were malformed, or had no run time.
    pub skipped: u64,
    /// The totals.
    #[serde(flatten)]
    pub summary: Summary,
    /// What the run assumed, and what might suit it better.
    pub notes: Vec<String>,
    /// What was odd about the trace.
    pub warnings: Vec<String>,
}

/// The notes of several runs of one scenario, which share most of them, each once.
pub fn distinct_notes<'a>(runs: impl IntoIterator<Item = &'a Results>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let notes = runs.into_iter().flat_map(|run| &run.notes);
    notes
        .map(String::as_str)
        .filter(|note| seen.insert(*note))
        .collect()
}

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The tasks finished so far.
    pub completed: u64,
    /// The tasks in all.
    pub total: u64,
    /// The simulated time, in seconds.
    pub time: f64,
}
