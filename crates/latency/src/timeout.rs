//! The total latency of a job that is resubmitted at a timeout.

mod curve;
mod near;
mod optimum;
mod quantile;
mod wording;

use crate::LatencyLaw;
use crate::error::{Error, require, seconds};

pub(crate) use curve::Curve;
pub use optimum::{Optimum, OptimumKind, best_timeout};
#[cfg(feature = "analysis")]
pub(crate) use {optimum::first_least, wording::duration};

/// How resubmission works. By default it is free, and always waits for the timeout.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Retry {
    cost_s: f64,
    immediate: bool,
}

impl Retry {
    /// Free resubmission at the timeout, as in Lingrand et al. (2009).
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seconds lost between giving up one attempt and submitting the next.
    ///
    /// # Errors
    /// If `cost` is negative or not finite.
    pub fn with_cost(self, cost: f64) -> Result<Self, Error> {
        Ok(Self {
            cost_s: seconds("the cost of a resubmission", cost)?,
            ..self
        })
    }

    /// Sets whether an attempt that visibly fails is resubmitted at once.
    #[must_use]
    pub fn with_immediate(self, immediate: bool) -> Self {
        Self { immediate, ..self }
    }

    /// The seconds lost at each resubmission.
    pub fn cost(self) -> f64 {
        self.cost_s
    }

    /// Whether visible failures are resubmitted at once.
    pub fn is_immediate(self) -> bool {
        self.immediate
    }
}

/// What one timeout gives.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Evaluation {
    /// The mean time from first submission to start.
    pub expected_latency_s: f64,
    /// The standard deviation of that time, if it is finite.
    pub std_dev_s: Option<f64>,
    /// The mean number of attempts per job.
    pub attempts: f64,
}

/// A job is cancelled and resubmitted whenever it has waited for a timeout, and each attempt
/// follows the same law, independently.
///
/// An attempt that starts exactly at the timeout counts as started. A timeout of infinity
/// means never cancelling.
///
/// ```
/// use gridloom_latency::{Parametric, TimeoutModel};
///
/// let law = Parametric::uniform(100.0, 700.0)?;
/// let at_600 = TimeoutModel::new(&law).evaluate(600.0)?;
/// assert!((at_600.expected_latency_s - 470.0).abs() < 1e-9);
/// assert!((at_600.attempts - 1.2).abs() < 1e-9);
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TimeoutModel<'a> {
    pub(crate) starts: Curve<'a>,
    /// Present only if visible failures are retried at once.
    failures: Option<Curve<'a>>,
    pub(crate) cost: f64,
}

impl<'a> TimeoutModel<'a> {
    /// The model of `law`, with the default [`Retry`].
    pub fn new(law: &'a dyn LatencyLaw) -> Self {
        Self {
            starts: Curve::new(law),
            failures: None,
            cost: 0.0,
        }
    }

    /// Sets how resubmission works.
    #[must_use]
    pub fn with_retry(self, retry: Retry) -> Self {
        let failures = self
            .starts
            .law
            .failures()
            .filter(|_| retry.immediate)
            .map(Curve::new);
        Self {
            failures,
            cost: retry.cost_s,
            ..self
        }
    }

    /// The mean time from first submission to start: equation 1 of Lingrand et al. (2009).
    ///
    /// # Errors
    /// If `timeout` is negative, lies past the law's cut-off, or makes the mean infinite.
    pub fn expected_latency(&self, timeout: f64) -> Result<f64, Error> {
        self.check(timeout)?;
        Some(self.expected(timeout + 0.0))
            .filter(|mean| mean.is_finite())
            .ok_or(Error::NeverStarts { timeout })
    }

    /// The mean, the deviation and the attempts at `timeout`.
    ///
    /// # Errors
    /// As for [`expected_latency`](Self::expected_latency).
    pub fn evaluate(&self, timeout: f64) -> Result<Evaluation, Error> {
        let expected_latency_s = self.expected_latency(timeout)?;
        let started = self.starts.law.cdf(timeout);
        let (first, second) = self.starts.partial_moments(timeout);
        let (lost, lost_squares) = self.loss_moments(timeout);
        // The last attempt, plus a geometric number of lost ones.
        let last = (second / started - (first / started).powi(2)).max(0.0);
        let variance = last + lost_squares / started + (lost / started).powi(2);
        Ok(Evaluation {
            expected_latency_s,
            std_dev_s: (second.is_finite() && variance.is_finite()).then(|| variance.sqrt()),
            attempts: 1.0 / started,
        })
    }

    pub(crate) fn check(&self, timeout: f64) -> Result<(), Error> {
        require(timeout >= 0.0, "a timeout", "0 or more", timeout)?;
        match self.starts.law.cut_off() {
            Some(cut_off) if timeout > cut_off => Err(Error::PastCutOff { timeout, cut_off }),
            _ => Ok(()),
        }
    }

    /// The chance that an attempt runs into the timeout.
    fn timed_out(&self, timeout: f64) -> f64 {
        let waiting = self.starts.law.survival(timeout);
        let Some(failures) = &self.failures else {
            return waiting;
        };
        Some(waiting - failures.law.cdf(timeout))
            .filter(|&share| share > 1e-13)
            .unwrap_or(0.0)
    }

    /// The means of the time that an attempt loses and of its square; 0 if it starts.
    fn loss_moments(&self, timeout: f64) -> (f64, f64) {
        let (timed_out, cost) = (self.timed_out(timeout), self.cost);
        let round = if timed_out > 0.0 { timeout + cost } else { 0.0 };
        let (mut first, mut second) = (timed_out * round, timed_out * round * round);
        if let Some(failures) = &self.failures {
            let (failed, (mean, square)) =
                (failures.law.cdf(timeout), failures.partial_moments(timeout));
            first += mean + cost * failed;
            second += square + cost * (2.0 * mean + cost * failed);
        }
        (first, second)
    }

    /// The mean time that one attempt takes, with the cost of resubmitting it if need be.
    pub(crate) fn attempt_time(&self, timeout: f64) -> f64 {
        if self.failures.is_some() {
            self.starts.partial_moments(timeout).0 + self.loss_moments(timeout).0
        } else {
            self.starts.capped_mean(timeout) + self.cost * self.starts.law.survival(timeout)
        }
    }

    /// The expected latency, unchecked: infinite where nothing starts.
    pub(crate) fn expected(&self, timeout: f64) -> f64 {
        let started = self.starts.law.cdf(timeout);
        if started > 0.0 {
            self.attempt_time(timeout) / started
        } else {
            f64::INFINITY
        }
    }
}
