//! The comparisons behind a verdict, and their thresholds.

use std::fmt;

use gridloom_core::units::format_percent;
use serde::Serialize;

use super::{Periods, Verdict};
use crate::batch::Results;

/// Real schedulers take a few seconds to start a job, so a difference this small counts as none.
pub(super) const SLACK: f64 = 5.0;

/// What a [`Check`] compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The greater of the two mean waits, over the lesser.
    Mean,
    /// The same for the 95th percentiles.
    Tail,
    /// The mean difference between a job's two waits, over the recorded mean wait.
    JobByJob,
    /// Pearson's correlation of each job's two waits.
    Correlation,
    /// The differences between each period's two totals of waiting, over the recorded total.
    PeriodByPeriod,
    /// The share of the jobs that the replay had to reject.
    Rejected,
}

impl Measure {
    /// The worst values that are still close, and still rough.
    pub fn thresholds(self) -> (f64, f64) {
        match self {
            Self::Mean => (1.25, 2.0),
            Self::Tail => (1.33, 2.0),
            // Two runs of a real Slurm on the same jobs differ by up to 0.6.
            Self::JobByJob => (0.65, 1.2),
            Self::Correlation => (0.7, 0.3),
            Self::PeriodByPeriod => (0.35, 0.75),
            Self::Rejected => (0.01, 0.1),
        }
    }

    /// A value of this measure, as people write it.
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Mean | Self::Tail => format!("{value:.2} times"),
            Self::Correlation => format!("{value:.2}"),
            _ => format_percent(100.0 * value, 3),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mean => "ratio of the mean waits",
            Self::Tail => "ratio of the p95 waits",
            Self::JobByJob => "error, job by job",
            Self::Correlation => "correlation, job by job",
            Self::PeriodByPeriod => "error, period by period",
            Self::Rejected => "jobs rejected",
        })
    }
}

/// One comparison of a replay with its log.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was compared.
    pub measure: Measure,
    /// What was found.
    pub value: f64,
    /// Where that falls among the measure's thresholds.
    pub verdict: Verdict,
}

impl Check {
    fn new(measure: Measure, value: f64) -> Self {
        let (close, rough) = measure.thresholds();
        let within = |limit| {
            if close < rough {
                value <= limit
            } else {
                value >= limit
            }
        };
        let verdict = match (within(close), within(rough)) {
            (true, _) => Verdict::Close,
            (_, true) => Verdict::Rough,
            _ => Verdict::Poor,
        };
        Self {
            measure,
            value,
            verdict,
        }
    }

    /// What is wrong, for a check that is not close.
    pub(super) fn complaint(&self) -> String {
        let value = self.measure.format(self.value);
        match self.measure {
            Measure::Mean => format!("One mean is {value} the other."),
            Measure::Tail => {
                format!("The long waits disagree: one 95th percentile is {value} the other.")
            }
            Measure::JobByJob => {
                format!("A job's two waits differ by {value} of the recorded mean.")
            }
            Measure::Correlation => {
                format!("Different jobs waited: the two waits correlate at only {value}.")
            }
            Measure::PeriodByPeriod => {
                format!("Jobs waited at different times: period by period, the error is {value}.")
            }
            Measure::Rejected => format!("The replay had to reject {value} of the jobs."),
        }
    }
}

pub(super) fn compare(run: &Results, periods: &Periods) -> Vec<Check> {
    let summary = &run.summary;
    let offered = summary.completed + summary.killed + summary.rejected;
    let rejected = Check::new(
        Measure::Rejected,
        summary.rejected as f64 / offered.max(1) as f64,
    );
    let Some(comparison) = &run.comparison else {
        return vec![Check {
            verdict: Verdict::Poor,
            ..rejected
        }];
    };
    let (recorded, replayed) = (&comparison.measured_wait_s, &comparison.simulated_wait_s);
    let ratio = |a: f64, b: f64| (a.max(b) / (a.min(b) + SLACK)).max(1.0);
    let share = |error: f64| (error - SLACK).max(0.0) / recorded.mean.max(SLACK);
    let job_error = comparison.mean_absolute_error_s;
    let mut checks = vec![
        Check::new(Measure::Mean, ratio(recorded.mean, replayed.mean)),
        Check::new(Measure::Tail, ratio(recorded.p95, replayed.p95)),
        Check::new(Measure::JobByJob, share(job_error)),
    ];
    // Waits that agree within the slack may still differ in every second of it.
    let correlation = comparison.wait_correlation.filter(|_| job_error > SLACK);
    checks.extend(correlation.map(|value| Check::new(Measure::Correlation, value)));
    checks.push(Check::new(
        Measure::PeriodByPeriod,
        share(periods.mean_error()),
    ));
    checks.push(rejected);
    checks
}
