//! The law of measured probes.

use super::steps::Shares;
use super::{LatencyLaw, Outline, Steps};
use crate::error::{Error, MAX_SECONDS, seconds};
use crate::numeric::sort_times;

/// The law ends where each probe still watched would have to stand for more than this many.
/// Otherwise one straggler just past the cut-off would speak for all that were cancelled.
pub(crate) const MAX_WEIGHT: f64 = 10.0;

/// What became of one probe. Times are seconds since it was submitted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// It started after this latency.
    Completed(f64),
    /// It reported an error at this time, and would never have started.
    Failed(f64),
    /// It was still waiting at this time, when it was cancelled or the log ended.
    Cancelled(f64),
    /// It never started, and no time is known.
    Lost,
}

impl Outcome {
    /// The latency of a completed probe.
    pub fn latency(self) -> Option<f64> {
        match self {
            Self::Completed(latency) => Some(latency),
            _ => None,
        }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        Ok(match self {
            Self::Completed(time) => Self::Completed(seconds("a latency", time)?),
            Self::Failed(time) => Self::Failed(seconds("the time of a failure", time)?),
            Self::Cancelled(time) => Self::Cancelled(seconds("the time of a cancellation", time)?),
            Self::Lost => Self::Lost,
        })
    }
}

/// Checked outcomes by kind, each kind in rising order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    pub(crate) completed: Vec<f64>,
    pub(crate) failed: Vec<f64>,
    pub(crate) cancelled: Vec<f64>,
    pub(crate) lost: usize,
}

impl Sample {
    pub(crate) fn new(outcomes: impl IntoIterator<Item = Outcome>) -> Result<Self, Error> {
        let mut sample = Self::default();
        for outcome in outcomes {
            match outcome.checked()? {
                Outcome::Completed(time) => sample.completed.push(time),
                Outcome::Failed(time) => sample.failed.push(time),
                Outcome::Cancelled(time) => sample.cancelled.push(time),
                Outcome::Lost => sample.lost += 1,
            }
        }
        sample
            .kinds()
            .into_iter()
            .for_each(|times| sort_times(times));
        Ok(sample)
    }

    fn kinds(&mut self) -> [&mut Vec<f64>; 3] {
        [&mut self.completed, &mut self.failed, &mut self.cancelled]
    }

    pub(crate) fn len(&self) -> usize {
        self.completed.len() + self.failed.len() + self.cancelled.len() + self.lost
    }

    /// After each time of cancellation, how many probes each one still watched stands for;
    /// and the time at which the law ends.
    fn weights(&self) -> (Vec<(f64, f64)>, Option<f64>) {
        let later = |times: &[f64], time| times.len() - times.partition_point(|&t| t <= time);
        let (mut weights, mut weight, mut waiting) = (Vec::new(), 1.0, self.cancelled.len());
        for tied in self.cancelled.chunk_by(|a, b| a == b) {
            let time = tied[0];
            waiting -= tied.len();
            let starting = later(&self.completed, time);
            let watched = starting + later(&self.failed, time) + waiting + self.lost;
            weight *= (watched + tied.len()) as f64 / watched as f64;
            if weight > MAX_WEIGHT || starting + waiting == 0 {
                return (weights, Some(time));
            }
            weights.push((time, weight));
        }
        (weights, None)
    }

    pub(crate) fn into_law(self) -> Result<Empirical, Error> {
        let probes = self.len();
        if probes == 0 {
            return Err(Error::Empty);
        }
        let (weights, cut_off) = self.weights();
        let law = |times| Empirical::from_sorted(times, &weights, probes, cut_off);
        let failures = Some(law(self.failed))
            .filter(|law| !law.steps.times.is_empty())
            .map(Box::new);
        Some(Empirical {
            failures,
            ..law(self.completed)
        })
        .filter(|law| !law.steps.times.is_empty())
        .ok_or(Error::NoneCompleted)
    }
}

/// The step law of measured probes, with no binning or smoothing.
///
/// Where probes were cancelled at different times it is the Kaplan-Meier estimate, with
/// failures as a competing risk. It ends at its [`cut_off`](LatencyLaw::cut_off): the last
/// cancellation if nothing started later, or sooner, once nine in ten of the probes that
/// would still be waiting have been cancelled.
///
/// ```
/// use gridloom_latency::Outcome::{Cancelled, Completed};
/// use gridloom_latency::{Empirical, LatencyLaw};
///
/// let probes = [Completed(10.0), Cancelled(15.0), Completed(20.0), Cancelled(60.0)];
/// let law = Empirical::from_outcomes(probes)?;
/// assert_eq!(law.cdf(20.0), 0.625);
/// assert_eq!(law.cut_off(), Some(60.0));
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Empirical {
    steps: Steps<'static>,
    probes: usize,
    cut_off: Option<f64>,
    failures: Option<Box<Self>>,
}

impl Empirical {
    /// The law of probes that started after `latencies`, and of `outliers` more that never did.
    /// An infinite latency is one more outlier.
    ///
    /// # Errors
    /// If no latency is finite, or one is negative, NaN, or finite and above 1e15.
    pub fn new(latencies: impl Into<Vec<f64>>, outliers: usize) -> Result<Self, Error> {
        let mut completed = latencies.into();
        sort_times(&mut completed);
        // In the order of their bits, all bad values come last, and −0 among them.
        let good = completed.partition_point(|time| time.to_bits() <= MAX_SECONDS.to_bits());
        let mut lost = outliers;
        for time in completed.split_off(good) {
            if time == f64::INFINITY {
                lost = lost.saturating_add(1);
            } else {
                completed.push(seconds("a latency", time)?);
            }
        }
        let zeros = completed.len() - good;
        completed.rotate_right(zeros);
        let lost = lost.min(usize::MAX - completed.len());
        Sample {
            completed,
            lost,
            ..Sample::default()
        }
        .into_law()
    }

    /// The law of probes with these outcomes.
    ///
    /// # Errors
    /// If none completed, or a time is negative, not finite or above 1e15.
    pub fn from_outcomes(outcomes: impl IntoIterator<Item = Outcome>) -> Result<Self, Error> {
        Sample::new(outcomes)?.into_law()
    }

    fn from_sorted(
        mut times: Vec<f64>,
        weights: &[(f64, f64)],
        probes: usize,
        cut_off: Option<f64>,
    ) -> Self {
        let end = cut_off.unwrap_or(f64::INFINITY);
        times.truncate(times.partition_point(|&time| time <= end));
        let gaps = (1..times.len()).step_by(times.len() / 64 + 1);
        let mostly_distinct =
            2 * gaps.clone().filter(|&at| times[at - 1] < times[at]).count() > gaps.len();
        let shares = if weights.is_empty() && mostly_distinct {
            Shares::Even(probes as f64)
        } else {
            Shares::Listed(merge_ties(&mut times, weights, probes as f64).into())
        };
        Self {
            steps: Steps {
                times: times.into(),
                shares,
            },
            probes,
            cut_off,
            failures: None,
        }
    }

    /// How many probes it rests on, of any outcome.
    pub fn probes(&self) -> usize {
        self.probes
    }

    /// The share of attempts that fail, or have not started by the cut-off.
    pub fn outlier_share(&self) -> f64 {
        self.survival(f64::INFINITY)
    }

    /// Each distinct latency, rising, with the share of attempts that has started by then.
    pub fn steps(&self) -> impl Iterator<Item = (f64, f64)> {
        self.steps
            .times
            .chunk_by(|a, b| a == b)
            .scan(0, |passed, ties| {
                *passed += ties.len();
                Some((ties[0], self.steps.share(*passed)))
            })
    }
}

/// Leaves one of each of the sorted `times`, and returns the cdf there.
fn merge_ties(times: &mut Vec<f64>, weights: &[(f64, f64)], probes: f64) -> Vec<f64> {
    let mut weights = weights.iter().peekable();
    let (mut cdf, mut mass, mut weight, mut next) = (Vec::new(), 0.0, 1.0, 0);
    while let Some(&time) = times.get(next) {
        while let Some(&(_, later)) = weights.next_if(|&&(since, _)| since < time) {
            weight = later;
        }
        let ties = leading(&times[next..], |other| other == time);
        mass += weight * ties as f64;
        next += ties;
        times[cdf.len()] = time;
        // Weights that should add up to all the probes do so only to within rounding.
        cdf.push(if mass > probes - 0.5 {
            1.0
        } else {
            mass / probes
        });
    }
    times.truncate(cdf.len());
    cdf
}

/// How many of the first `times` pass `test`, in time logarithmic in that count.
fn leading(times: &[f64], test: impl Fn(f64) -> bool) -> usize {
    let mut reach = 1;
    while reach < times.len() && test(times[reach]) {
        reach *= 2;
    }
    reach / 2 + times[reach / 2..reach.min(times.len())].partition_point(|&time| test(time))
}

impl LatencyLaw for Empirical {
    fn cdf(&self, time: f64) -> f64 {
        self.steps
            .share(self.steps.times.partition_point(|&step| step <= time))
    }

    fn cut_off(&self) -> Option<f64> {
        self.cut_off
    }

    fn failures(&self) -> Option<&dyn LatencyLaw> {
        Some(self.failures.as_deref()?)
    }

    fn outline(&self) -> Outline<'_> {
        Outline::Steps(self.steps.borrowed())
    }

    fn quantile(&self, p: f64) -> Option<f64> {
        let reached = p * (1.0 - 4.0 * f64::EPSILON);
        let step = match &self.steps.shares {
            Shares::Listed(cdf) => cdf.partition_point(|&share| share < reached),
            Shares::Even(probes) => ((reached * probes).ceil() as usize).saturating_sub(1),
        };
        self.steps.times.get(step).copied()
    }
}
