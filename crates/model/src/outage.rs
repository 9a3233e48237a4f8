//! Times when workers are down.

use gridloom_core::Law;

/// The outages of one worker, or of each node of a cluster.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Outage {
    /// A worker, a cluster, or one node such as `c#2`. Masters do not fail.
    pub target: String,
    /// When it is down.
    pub schedule: Schedule,
}

impl Outage {
    /// `target` is down from each `start` to its `end`, in seconds.
    pub fn listed(
        target: impl Into<String>,
        windows: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let windows = windows
            .into_iter()
            .map(|(start, end)| Window { start, end });
        Self {
            target: target.into(),
            schedule: Schedule::Listed(windows.collect()),
        }
    }

    /// `target` is up for a time drawn from `failure`, then down for one from `repair`, and so on.
    pub fn random(target: impl Into<String>, failure: Law, repair: Law) -> Self {
        Self {
            target: target.into(),
            schedule: Schedule::Random { failure, repair },
        }
    }
}

/// When a worker is down.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Schedule {
    /// In these windows, which are in order and do not overlap.
    Listed(Vec<Window>),
    /// Up and down in turn, starting up. The nodes of a cluster fail independently.
    Random {
        /// The seconds from a repair, or from time zero, to the next failure.
        failure: Law,
        /// The seconds that a repair takes.
        repair: Law,
    },
}

/// A stretch of simulated time.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Window {
    /// When the worker fails, in seconds.
    pub start: f64,
    /// When it is back, in seconds.
    pub end: f64,
}
