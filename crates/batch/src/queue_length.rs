//! The distribution of a queue's length over time.

use std::ops::Range;

use crate::summary::overlap;

/// How many jobs were waiting for nodes, weighted by time: the queue was at most `p95` long
/// for 95% of the time.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct QueueLength {
    /// The mean.
    pub mean: f64,
    /// The median.
    pub p50: u64,
    /// The 90th percentile.
    pub p90: u64,
    /// The 95th percentile.
    pub p95: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The greatest length that lasted any time.
    pub max: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct QueueClock {
    length: usize,
    since: f64,
    /// The time spent at each length. That at length 0 is whatever remains of the span.
    time_at: Vec<f64>,
}

impl QueueClock {
    #[inline]
    pub(crate) fn change(&mut self, by: isize, now: f64, period: &Range<f64>) {
        if self.length >= self.time_at.len() {
            self.time_at.push(0.0);
        }
        self.time_at[self.length] += overlap(self.since, now, period);
        self.length = self.length.saturating_add_signed(by);
        self.since = now;
    }

    pub(crate) fn finish(&self, span: f64) -> QueueLength {
        let lengths = || self.time_at.iter().enumerate().skip(1);
        // The longest queue whose time, with that of all longer ones, exceeds the share left over.
        let exceeded_for = |percent: f64| {
            let mut time = 0.0;
            let found = lengths().rev().find(|&(_, spent)| {
                time += spent;
                time * 100.0 > percent * span
            });
            found.map_or(0, |(length, _)| length as u64)
        };
        QueueLength {
            mean: lengths().fold(0.0, |sum, (length, time)| sum + length as f64 * time) / span,
            p50: exceeded_for(50.0),
            p90: exceeded_for(10.0),
            p95: exceeded_for(5.0),
            p99: exceeded_for(1.0),
            max: exceeded_for(0.0),
        }
    }
}
