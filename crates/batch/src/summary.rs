//! The totals of a run.

use std::ops::Range;

use gridloom_core::{Fate, JobOutcome, PoolUnit};

use crate::Simulator;
use crate::rules::time_limit;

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
    /// The mean time from joining the queue to start.
    pub mean_wait_s: Option<f64>,
    /// The mean time from joining the queue to end.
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

/// For how much of `period` the job held its nodes.
#[inline]
pub(crate) fn time_held(job: &JobOutcome, period: &Range<f64>) -> f64 {
    let last =
        (job.execution.as_ref()).map_or(0.0, |run| overlap(run.allocated, run.released, period));
    (job.preempted.iter()).fold(last, |time, run| {
        time + overlap(run.allocated, run.released, period)
    })
}

#[derive(Debug, Clone)]
pub(crate) struct Totals {
    nodes: u32,
    unit: PoolUnit,
    period: Range<f64>,
    ran: u64,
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
    pub(crate) fn new(settings: &Simulator) -> Self {
        Self {
            nodes: settings.nodes,
            unit: (settings.rules.cores_per_node).map_or(settings.unit, |_| PoolUnit::Nodes),
            period: settings.bounds(),
            ran: 0,
            killed: 0,
            rejected: 0,
            skipped: 0,
            fallbacks: 0,
            overruns: 0,
            first_submit: f64::INFINITY,
            last_end: f64::NEG_INFINITY,
            last_release: f64::NEG_INFINITY,
            measured: 0,
            wait: 0.0,
            response: 0.0,
            slowdown: 0.0,
            node_seconds: 0.0,
        }
    }

    #[inline]
    pub(crate) fn record(&mut self, job: &JobOutcome) {
        let (Some(run), Some(width), Some(slowdown)) =
            (&job.execution, job.width, job.bounded_slowdown())
        else {
            match job.fate {
                Fate::Rejected => self.rejected += 1,
                _ => self.skipped += 1,
            }
            return;
        };
        self.ran += 1;
        self.killed += u64::from(job.fate == Fate::Killed);
        match time_limit(job.requested_time) {
            Some(limit) => self.overruns += u64::from(Some(limit) < job.measured_run_time),
            None => self.fallbacks += 1,
        }
        if job.submit < self.first_submit {
            self.first_submit = job.submit;
        }
        // All jobs share one release delay, so the last to be released is the last to end.
        if run.released >= self.last_release {
            (self.last_end, self.last_release) = (run.end, run.released);
        }
        self.node_seconds += f64::from(width) * time_held(job, &self.period);
        if self.period.contains(&job.submit) {
            self.measured += 1;
            self.wait += job.wait().unwrap_or_default();
            self.response += run.end - job.queued();
            self.slowdown += slowdown;
        }
    }

    /// The length of time that averages over the pool's state cover: the period, with an open side
    /// closed at the first submit or the last release.
    pub(crate) fn span(&self) -> Option<f64> {
        let closed = |side: f64, seen: f64| if side.is_finite() { side } else { seen };
        let from = closed(self.period.start, self.first_submit);
        let to = closed(self.period.end, self.last_release);
        (self.ran > 0 && to > from).then_some(to - from)
    }

    pub(crate) fn summary(&self) -> Summary {
        let mean = |sum: f64| (self.measured > 0).then(|| sum / self.measured as f64);
        let first = (self.ran > 0).then_some(self.first_submit);
        Summary {
            nodes: self.nodes,
            unit: self.unit,
            read: self.ran + self.rejected + self.skipped,
            completed: self.ran - self.killed,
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
            utilisation_pct: (self.span())
                .map(|span| 100.0 * self.node_seconds / (span * f64::from(self.nodes))),
        }
    }
}
