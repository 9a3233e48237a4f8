//! A timeout that follows the system, for use inside a job manager.

use std::collections::VecDeque;

use crate::error::{Error, MAX_SECONDS, positive, require};
use crate::{Empirical, Optimum, Outcome, Retry, TimeoutModel};

/// One attempt in so many is given longer. Any rarer, and the law would end at the timeout.
const EXPLORE_EVERY: u64 = 5;
/// A run of cancellations that is less likely than this shows that the system has slowed down.
const SURPRISE: f64 = 0.02;
/// How many slow starts a back-off remembers, and so how many quick ones end it.
const MAX_EVIDENCE: u32 = 8;

/// Learns the best timeout from a sliding window of recent attempts.
///
/// A manager that always cancels at the best timeout never sees what a longer one would
/// give, so its estimate could only fall. [`next_timeout`](Self::next_timeout) therefore
/// doubles one timeout in five. After a run of cancellations too long for chance, it also backs
/// off, as TCP does: timeouts double until attempts start again, and stay long until the window
/// has learnt the new latencies or the old ones are back.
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
    back_off: BackOff,
}

/// Lengthens timeouts while attempts contradict the window.
#[derive(Debug, Clone, Default)]
struct BackOff {
    /// The window's best timeout, when one was last given.
    best: f64,
    /// The chance of missing that timeout, as it was known before the present run of misses.
    miss_chance: f64,
    cancelled_in_a_row: i32,
    /// The timeout that replaces the best, or zero.
    timeout: f64,
    /// The longest latency since the back-off began.
    longest: f64,
    /// By how many the starts after the best timeout outnumber those within it.
    evidence: u32,
}

impl BackOff {
    fn record(&mut self, outcome: Outcome) {
        let current = self.timeout.max(self.best);
        match outcome {
            // Attempts that were given much less time say nothing about this timeout.
            Outcome::Cancelled(time) if 2.0 * time > current => {
                self.cancelled_in_a_row = self.cancelled_in_a_row.saturating_add(1);
                if self.miss_chance.powi(self.cancelled_in_a_row) < SURPRISE {
                    self.timeout = (2.0 * time.min(current)).min(MAX_SECONDS);
                }
            }
            Outcome::Completed(latency) => {
                self.cancelled_in_a_row = 0;
                if latency > self.best && self.timeout > 0.0 {
                    self.evidence = MAX_EVIDENCE.min(self.evidence + 1);
                    self.longest = self.longest.max(latency);
                    self.timeout = self.timeout.min(2.0 * self.longest);
                } else if let Some(less) = self.evidence.checked_sub(1) {
                    self.evidence = less;
                } else {
                    (self.timeout, self.longest) = (0.0, 0.0);
                }
            }
            _ => {}
        }
    }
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
            back_off: BackOff::default(),
        }
    }

    /// Also forgets attempts that ended more than `max_age` seconds from the latest. They are
    /// dropped only once the next attempt's time agrees, so one wild clock reading loses nothing.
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
        let outcome = outcome.checked()?;
        self.back_off.record(outcome);
        let before = self.window.back().map_or(now, |&(time, _)| time);
        self.window.push_back((now, outcome));
        let is_stale = |time: f64| (now - time).abs().min((before - time).abs()) > self.max_age;
        while self.window.len() > self.capacity || is_stale(self.window[0].0) {
            self.window.pop_front();
        }
        self.cached = None;
        Ok(())
    }

    fn recent(&self) -> impl Iterator<Item = Outcome> {
        let now = self.window.back().map_or(0.0, |&(time, _)| time);
        let entries = self.window.iter();
        entries.filter_map(move |&(time, outcome)| {
            ((now - time).abs() <= self.max_age).then_some(outcome)
        })
    }

    fn optimum_of(&self, outcomes: impl Iterator<Item = Outcome>) -> Option<Optimum> {
        let law = Empirical::from_outcomes(outcomes).ok()?;
        Some(TimeoutModel::new(&law).with_retry(self.retry).optimum())
    }

    /// How many attempts are in the window.
    pub fn probes(&self) -> usize {
        self.recent().count()
    }

    /// The optimum of the window; `None` while it holds too few attempts, or none that
    /// completed. The first call after a change sorts the window.
    pub fn optimum(&mut self) -> Option<Optimum> {
        if self.cached.is_none() && self.probes() >= self.min_probes.min(self.capacity) {
            self.cached = self.optimum_of(self.recent());
        }
        self.cached
    }

    /// The timeout to give the next attempt: the best, or one time in five twice that, or a
    /// longer one while backing off. While it is `None`, use a generous one of your own.
    ///
    /// It is never zero. Latencies of zero come from a coarse clock or a cache, so where they
    /// would make zero the best timeout, only the attempts that had to wait are counted.
    pub fn next_timeout(&mut self) -> Option<f64> {
        let mut optimum = self.optimum()?;
        if optimum.timeout_s == Some(0.0) {
            optimum = self.optimum_of(
                self.recent()
                    .filter(|&outcome| outcome != Outcome::Completed(0.0)),
            )?;
        }
        let (best, back_off) = (optimum.timeout_s?, &mut self.back_off);
        back_off.best = best;
        if back_off.cancelled_in_a_row == 0 && back_off.timeout == 0.0 {
            back_off.miss_chance = 1.0 - optimum.attempts.map_or(0.0, f64::recip);
        }
        self.issued += 1;
        let factor = if self.issued.is_multiple_of(EXPLORE_EVERY) {
            2.0
        } else {
            1.0
        };
        Some((factor * best).max(back_off.timeout).min(MAX_SECONDS))
    }
}
