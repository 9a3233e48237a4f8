//! The totals of a run.

use std::ops::Range;

use gridloom_core::{Fate, JobOutcome, PoolUnit};

use crate::Simulator;

/// The totals of a run. Every job is accounted for: `read = completed + killed + rejected + skipped`.
///
/// Means cover completed and killed jobs, and are absent if there are none.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The size of the pool.
    pub nodes: u32,
    /// What that size counts.
    pub unit: PoolUnit,
    /// The jobs in the workload.
    pub read: u64,
    /// Those that ran to their end.
    pub completed: u64,
    /// Those stopped at their time limit.
    pub killed: u64,
    /// Those wider than the pool.
    pub rejected: u64,
    /// Those with no run time or no width.
    pub skipped: u64,
    /// The simulated jobs with no requested time, whose estimate was therefore their true run time.
    pub estimate_fallbacks: u64,
    /// The simulated jobs that outlast their requested time, whether killed or extended.
    pub overruns: u64,
    /// When the first simulated job was submitted.
    pub first_submit_s: Option<f64>,
    /// From then to the last end.
    pub makespan_s: Option<f64>,
    /// The mean time from submission to start.
    pub mean_wait_s: Option<f64>,
    /// The mean time from submission to end.
    pub mean_response_s: Option<f64>,
    /// The mean of max(1, response / max(run time, 10 s)).
    pub mean_bounded_slowdown: Option<f64>,
    /// The share of the pool's time during which jobs held it, delays included.
    pub utilisation_pct: Option<f64>,
}

impl Summary {
    /// Counts as read and skipped `records` that never became jobs, such as malformed lines.
    pub fn count_skipped(&mut self, records: u64) {
        self.read += records;
        self.skipped += records;
    }
}

/// How much of the time from `from` to `to` lies in `period`.
#[inline]
pub(crate) fn overlap(from: f64, to: f64, period: &Range<f64>) -> f64 {
    // Plain comparisons: `f64::min` would pay for handling NaN.
    let from = if from > period.start {
        from
    } else {
        period.start
    };
    let to = if to < period.end { to } else { period.end };
    if to > from { to - from } else { 0.0 }
}

/// The length of time that averages over the pool's state cover: the period, with an open side
/// closed at the first submit or the last release.
pub(crate) fn span(period: &Range<f64>, first: f64, last: f64) -> Option<f64> {
    let from = if period.start.is_finite() {
        period.start
    } else {
        first
    };
    let to = if period.end.is_finite() {
        period.end
    } else {
        last
    };
    (to > from).then_some(to - from)
}

#[derive(Debug, Default)]
pub(crate) struct Totals {
    period: Range<f64>,
    admitted: u64,
    killed: u64,
    rejected: u64,
    skipped: u64,
    fallbacks: u64,
    overruns: u64,
    first_submit: f64,
    last_end: f64,
    last_release: f64,
    measured: u64,
    wait: f64,
    response: f64,
    slowdown: f64,
    node_seconds: f64,
}

impl Totals {
    pub(crate) fn new(period: Range<f64>) -> Self {
        Self {
            period,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn admit(&mut self, submit: f64, fallback: bool, overrun: bool) {
        if self.admitted == 0 {
            self.first_submit = submit;
        }
        self.admitted += 1;
        self.fallbacks += u64::from(fallback);
        self.overruns += u64::from(overrun);
    }

    pub(crate) fn refuse(&mut self, fate: Fate) {
        match fate {
            Fate::Rejected => self.rejected += 1,
            _ => self.skipped += 1,
        }
    }

    #[inline(always)]
    pub(crate) fn finish(&mut self, outcome: &JobOutcome) {
        let (Some(run), Some(width), Some(slowdown)) = (
            &outcome.execution,
            outcome.width,
            outcome.bounded_slowdown(),
        ) else {
            return;
        };
        self.killed += u64::from(outcome.fate == Fate::Killed);
        // All jobs share one release delay, so the last to be released is the last to end.
        (self.last_end, self.last_release) = (run.end, run.released);
        self.node_seconds += f64::from(width) * overlap(run.allocated, run.released, &self.period);
        if self.period.contains(&outcome.submit) {
            self.measured += 1;
            self.wait += run.start - outcome.submit;
            self.response += run.end - outcome.submit;
            self.slowdown += slowdown;
        }
    }

    pub(crate) fn summary(&self, settings: &Simulator) -> Summary {
        let mean = |sum: f64| (self.measured > 0).then(|| sum / self.measured as f64);
        let first = (self.admitted > 0).then_some(self.first_submit);
        let span = first.and_then(|first| span(&self.period, first, self.last_release));
        Summary {
            nodes: settings.nodes,
            unit: settings
                .rules
                .cores_per_node
                .map_or(settings.unit, |_| PoolUnit::Nodes),
            read: self.admitted + self.rejected + self.skipped,
            completed: self.admitted - self.killed,
            killed: self.killed,
            rejected: self.rejected,
            skipped: self.skipped,
            estimate_fallbacks: self.fallbacks,
            overruns: self.overruns,
            first_submit_s: first,
            makespan_s: first.map(|first| self.last_end - first),
            mean_wait_s: mean(self.wait),
            mean_response_s: mean(self.response),
            mean_bounded_slowdown: mean(self.slowdown),
            utilisation_pct: span
                .map(|span| 100.0 * self.node_seconds / (span * f64::from(settings.nodes))),
        }
    }
}
