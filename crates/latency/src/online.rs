//! A timeout that follows the system, for use inside a job manager.

use std::collections::VecDeque;

use crate::error::{Error, positive, require};
use crate::{Empirical, Optimum, Outcome, Retry, TimeoutModel};

/// One attempt in so many is given longer. Any rarer, and the law would end at the timeout.
const EXPLORE_EVERY: u64 = 5;

/// Learns the best timeout from a sliding window of recent attempts.
///
/// A manager that always cancels at the best timeout never sees what a longer one would
/// give, so its estimate could only fall. [`next_timeout`](Self::next_timeout) therefore
/// doubles one timeout in five.
///
/// ```
/// use gridloom_latency::{OnlineEstimator, Outcome};
///
/// let mut estimator = OnlineEstimator::new(500);
/// for minute in 0..100 {
///     let timeout = estimator.next_timeout().unwrap_or(3600.0);
///     let stuck = minute % 7 == 0;
///     let outcome = if stuck { Outcome::Cancelled(timeout) } else { Outcome::Completed(90.0) };
///     estimator.record(f64::from(minute) * 60.0, outcome)?;
/// }
/// assert_eq!(estimator.optimum().unwrap().timeout_s, Some(90.0));
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct OnlineEstimator {
    window: VecDeque<(f64, Outcome)>,
    capacity: usize,
    max_age: f64,
    min_probes: usize,
    retry: Retry,
    /// The optimum of the window as it stands, once it has been asked for.
    cached: Option<Optimum>,
    issued: u64,
}

impl OnlineEstimator {
    /// An estimator over the last `capacity` attempts, which answers once it has seen 30, or
    /// is full.
    pub fn new(capacity: usize) -> Self {
        Self {
            window: VecDeque::new(),
            capacity: capacity.max(1),
            max_age: f64::INFINITY,
            min_probes: 30,
            retry: Retry::new(),
            cached: None,
            issued: 0,
        }
    }

    /// Also forgets attempts that ended more than `max_age` seconds before the latest.
    ///
    /// # Errors
    /// If `max_age` is not positive and finite.
    pub fn with_max_age(self, max_age: f64) -> Result<Self, Error> {
        Ok(Self {
            max_age: positive("the age of the window", max_age)?,
            ..self
        })
    }

    /// Sets how many attempts it takes to answer.
    #[must_use]
    pub fn with_min_probes(self, min_probes: usize) -> Self {
        Self {
            min_probes,
            cached: None,
            ..self
        }
    }

    /// Sets how resubmission works.
    #[must_use]
    pub fn with_retry(self, retry: Retry) -> Self {
        Self {
            retry,
            cached: None,
            ..self
        }
    }

    /// Records an attempt that ended at `now`, in seconds on any clock.
    ///
    /// # Errors
    /// If `now` is not finite, or the outcome's time is negative or not finite.
    pub fn record(&mut self, now: f64, outcome: Outcome) -> Result<(), Error> {
        require(now.is_finite(), "the time", "finite", now)?;
        self.window.push_back((now, outcome.checked()?));
        while self.window.len() > self.capacity || now - self.window[0].0 > self.max_age {
            self.window.pop_front();
        }
        self.cached = None;
        Ok(())
    }

    /// How many attempts are in the window.
    pub fn probes(&self) -> usize {
        self.window.len()
    }

    /// The optimum of the window; `None` while it holds too few attempts, or none that
    /// completed. The first call after a change sorts the window.
    pub fn optimum(&mut self) -> Option<Optimum> {
        if self.cached.is_none() && self.window.len() >= self.min_probes.min(self.capacity) {
            let law = Empirical::from_outcomes(self.window.iter().map(|entry| entry.1)).ok()?;
            self.cached = Some(TimeoutModel::new(&law).with_retry(self.retry).optimum());
        }
        self.cached
    }

    /// The timeout to give the next attempt: the best, or one time in five, twice that.
    /// While it is `None`, use a generous one of your own.
    pub fn next_timeout(&mut self) -> Option<f64> {
        let best = self.optimum()?.timeout_s?;
        self.issued += 1;
        Some(if self.issued.is_multiple_of(EXPLORE_EVERY) {
            2.0 * best
        } else {
            best
        })
    }
}
