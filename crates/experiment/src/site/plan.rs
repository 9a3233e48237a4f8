//! The answers to a [`Question`] about a site.

mod headroom;
mod question;
mod search;
mod standing;
mod wording;

use std::collections::BTreeMap;

use serde::Serialize;

pub use headroom::Headroom;
pub use question::Question;
pub use standing::{Difference, Standing};

use crate::capacity::Sla;
use crate::fidelity::Fidelity;

/// What a [`Question`] found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The site's name.
    pub site: String,
    /// The policy's name.
    pub policy: String,
    /// The service level, if there is one.
    pub sla: Option<Sla>,
    /// The time from the first submission to the last.
    pub span_s: f64,
    /// The site as it is.
    pub present: Standing,
    /// What to buy, if that was asked. In JSON, its keys stand beside the others.
    #[serde(flatten)]
    pub purchase: Option<Purchase>,
    /// Each variant that was asked about.
    pub what_ifs: Vec<WhatIf>,
    /// How much growth the site as it is can take, if a rate of growth was given.
    pub headroom: Option<Headroom>,
    /// The same, once the purchase is made.
    pub headroom_after_purchase: Option<Headroom>,
    /// How far the replay of the site as it is resembles the log.
    pub fidelity: Fidelity,
    /// How many replays stand behind each range and interval, the plain one among them.
    pub replications: usize,
    /// The level of the intervals, such as 0.95.
    pub confidence: f64,
    /// The seed of jitter and growth.
    pub seed: u64,
    /// The site's settings that affect scheduling and are not modelled.
    pub ignored: Vec<String>,
    /// What was assumed of the site and the log, and what else the user should know.
    pub warnings: Vec<String>,
}

/// The result of a search among additions of nodes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Purchase {
    /// The cheapest addition that keeps the service level, or the best use of the budget. It adds
    /// nothing if nothing is needed, and is absent if no purchase keeps the level. In JSON, its
    /// keys stand beside the others.
    #[serde(flatten)]
    pub best: Option<Candidate>,
    /// The next best, leaving out those that only add to a better one.
    pub runners_up: Vec<Candidate>,
    /// If no purchase keeps the level, the largest that was tried.
    pub largest_tried: Option<Candidate>,
    /// The price of one node of each type on offer.
    pub prices: BTreeMap<String, f64>,
    /// The most that could be spent, if there was a limit.
    pub budget: Option<f64>,
    /// Whether every combination that could be better was tried.
    pub exhaustive: bool,
    /// How many replays the search took, before its intervals.
    pub replays: usize,
}

/// An addition of nodes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// How many nodes of each type on offer.
    pub add: BTreeMap<String, u32>,
    /// What they cost together.
    pub price: f64,
    /// The site with them.
    pub after: Standing,
}

/// A changed copy of the site, on the same jobs.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WhatIf {
    /// The variant's name.
    pub name: String,
    /// How it fares.
    #[serde(flatten)]
    pub standing: Standing,
}
