//! Other ways to beat a long wait, and what each costs in extra load.
//!
//! Copies are taken to be independent and not to load the system, which flatters every
//! redundant strategy. Visible failures wait for the timeout.
//!
//! ```
//! use gridloom_latency::Parametric;
//! use gridloom_latency::strategy::{Strategies, Strategy};
//!
//! let law = Parametric::log_normal(350.0, 0.5)?.with_outliers(0.17)?;
//! let two = Strategies::new(&law).evaluate(Strategy::Multiple { copies: 2, timeout_s: 600.0 })?;
//! assert_eq!(two.expected_latency_s.round(), 346.0);
//! assert!(two.copies < 2.2);
//! # Ok::<(), gridloom_latency::Error>(())
//! ```

mod granularity;
mod race;

use std::fmt;

use gridloom_core::units::format_number;

use crate::error::{Error, positive, require, seconds};
use crate::{LatencyLaw, Retry, TimeoutModel};
pub use granularity::Split;
use race::Race;

/// The most copies of a job that may wait at once.
const MAX_COPIES: u32 = 100;

/// A way to get a job started. The first copy to start wins, and the others are cancelled.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "name", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Strategy {
    /// One copy, resubmitted at the timeout.
    Single {
        /// When to resubmit; may be infinite.
        timeout_s: f64,
    },
    /// Several copies at once, all resubmitted at the timeout.
    Multiple {
        /// How many, from 1 to 100.
        copies: u32,
        /// When to resubmit; may be infinite.
        timeout_s: f64,
    },
    /// A new copy at a fixed interval, each cancelled at its own timeout. The cost of a
    /// resubmission does not enter: it is part of the interval.
    Delayed {
        /// The interval: at least a hundredth of the timeout.
        delay_s: f64,
        /// The age at which a copy is cancelled.
        timeout_s: f64,
    },
    /// One backup after a delay. At the timeout both are cancelled, and it begins again.
    Hedged {
        /// When to send the backup: before the timeout.
        delay_s: f64,
        /// Counted from the first copy; may be infinite.
        timeout_s: f64,
    },
    /// One copy, with timeouts of 1, 1, 2, 1, 1, 2, 4, … units (Luby, Sinclair and Zuckerman,
    /// 1993). It needs no knowledge of the law. Timeouts stop growing at the law's cut-off.
    Luby {
        /// The shortest timeout.
        unit_s: f64,
    },
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = |seconds| format_number(seconds, 3);
        let timeout = match *self {
            Self::Single { timeout_s } => f.write_str("one copy").map(|()| timeout_s),
            Self::Multiple { copies, timeout_s } => {
                write!(f, "{copies} copies at once").map(|()| timeout_s)
            }
            Self::Delayed { delay_s, timeout_s } => {
                write!(f, "a new copy every {} s", n(delay_s)).map(|()| timeout_s)
            }
            Self::Hedged { delay_s, timeout_s } => {
                write!(f, "one backup after {} s", n(delay_s)).map(|()| timeout_s)
            }
            Self::Luby { unit_s } => return write!(f, "Luby restarts, unit {} s", n(unit_s)),
        }?;
        if timeout.is_finite() {
            write!(f, ", timeout {} s", n(timeout))
        } else {
            f.write_str(", no timeout")
        }
    }
}

/// What a [`Strategy`] gives.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Performance {
    /// The strategy.
    pub strategy: Strategy,
    /// The mean time from first submission to start.
    pub expected_latency_s: f64,
    /// The mean number of copies submitted per job.
    pub copies: f64,
    /// The time saved against one copy with the best timeout; negative if it is slower.
    pub time_saved_pct: Option<f64>,
    /// The extra copies submitted, against the same.
    pub extra_load_pct: Option<f64>,
}

/// Evaluates strategies on one law.
#[derive(Debug, Clone)]
pub struct Strategies<'a> {
    single: TimeoutModel<'a>,
    retry: Retry,
}

impl<'a> Strategies<'a> {
    /// Strategies for attempts that follow `law`.
    pub fn new(law: &'a dyn LatencyLaw) -> Self {
        Self {
            single: TimeoutModel::new(law),
            retry: Retry::new(),
        }
    }

    /// Takes the cost of a resubmission from `retry`. Immediate retry is not modelled.
    #[must_use]
    pub fn with_retry(self, retry: Retry) -> Self {
        let retry = retry.with_immediate(false);
        Self {
            single: self.single.with_retry(retry),
            retry,
        }
    }

    fn law(&self) -> &'a dyn LatencyLaw {
        self.single.starts.law
    }

    /// The expected latency and the load of `strategy`.
    ///
    /// # Errors
    /// If a setting is out of range, a timeout lies past the law's cut-off, or a job might
    /// never start.
    pub fn evaluate(&self, strategy: Strategy) -> Result<Performance, Error> {
        let (expected_latency_s, copies) = match strategy {
            Strategy::Single { timeout_s } => (
                self.single.expected_latency(timeout_s)?,
                1.0 / self.law().cdf(timeout_s),
            ),
            Strategy::Multiple { copies, timeout_s } => {
                self.race(&self.multiple(copies)?, timeout_s)?
            }
            Strategy::Hedged { delay_s, timeout_s } => {
                require(
                    delay_s < timeout_s,
                    "the delay",
                    "shorter than the timeout",
                    delay_s,
                )?;
                self.race(
                    &Race::with_backup(&self.single.starts, seconds("the delay", delay_s)?),
                    timeout_s,
                )?
            }
            Strategy::Delayed { delay_s, timeout_s } => self.delayed(delay_s, timeout_s)?,
            Strategy::Luby { unit_s } => self.luby(unit_s)?,
        };
        let best = self.single.optimum();
        Ok(Performance {
            strategy,
            expected_latency_s,
            copies,
            time_saved_pct: crate::percent(
                best.expected_latency_s - expected_latency_s,
                best.expected_latency_s,
            ),
            extra_load_pct: best
                .attempts
                .and_then(|attempts| crate::percent(copies - attempts, attempts)),
        })
    }

    /// Multiple submission of so many `copies`, with its best timeout.
    ///
    /// # Errors
    /// If `copies` is not from 1 to 100, or the best timeout is only a limit at zero.
    pub fn best_multiple(&self, copies: u32) -> Result<Performance, Error> {
        let timeout_s = self.best_timeout(&self.multiple(copies)?);
        self.evaluate(Strategy::Multiple { copies, timeout_s })
    }

    /// Hedging after `delay` seconds, with its best timeout.
    ///
    /// # Errors
    /// If `delay` is out of range, or it is best to resubmit before the backup is sent.
    pub fn best_hedged(&self, delay: f64) -> Result<Performance, Error> {
        let delay_s = seconds("the delay", delay)?;
        let timeout_s = self.best_timeout(&Race::with_backup(&self.single.starts, delay_s));
        self.evaluate(Strategy::Hedged { delay_s, timeout_s })
    }

    /// A spread of strategies with sensible settings, the best single timeout first.
    /// Those that make no sense on this law are left out.
    pub fn compare(&self) -> Vec<Performance> {
        let law = self.law();
        let timeout_s = self.best_single_timeout();
        let started = |share: f64| law.quantile(share * law.cdf(timeout_s));
        let mut rows = vec![self.evaluate(Strategy::Single { timeout_s })];
        rows.extend([2, 3, 5].map(|copies| self.best_multiple(copies)));
        if timeout_s > 0.0 {
            let delays = [0.5, 0.75].map(|share| share * timeout_s + self.retry.cost());
            rows.extend(
                delays.map(|delay_s| self.evaluate(Strategy::Delayed { delay_s, timeout_s })),
            );
            let mut delays: Vec<f64> = [0.5, 0.95].into_iter().filter_map(started).collect();
            delays.dedup();
            rows.extend(delays.into_iter().map(|delay| self.best_hedged(delay)));
        }
        let median = law.quantile(0.5 * law.cdf(f64::INFINITY));
        rows.extend(median.map(|unit_s| self.evaluate(Strategy::Luby { unit_s })));
        rows.into_iter().flatten().collect()
    }

    pub(crate) fn best_single_timeout(&self) -> f64 {
        best_timeout(&self.single)
    }

    fn multiple(&self, copies: u32) -> Result<Race<'_>, Error> {
        require(
            (1..=MAX_COPIES).contains(&copies),
            "the number of copies",
            "from 1 to 100",
            copies.into(),
        )?;
        Ok(Race::at_once(&self.single.starts, copies))
    }

    fn best_timeout(&self, race: &Race<'_>) -> f64 {
        best_timeout(&TimeoutModel::new(race).with_retry(self.retry))
    }

    fn race(&self, race: &Race<'_>, timeout: f64) -> Result<(f64, f64), Error> {
        let latency = TimeoutModel::new(race)
            .with_retry(self.retry)
            .expected_latency(timeout)?;
        Ok((latency, race.copies_per_round() / race.cdf(timeout)))
    }

    fn delayed(&self, delay: f64, timeout: f64) -> Result<(f64, f64), Error> {
        self.single
            .expected_latency(seconds("the timeout", timeout)?)?;
        let (law, outline) = (self.law(), &self.single.starts.outline);
        let alive = (timeout / positive("the delay", delay)?).ceil();
        require(
            alive <= MAX_COPIES.into(),
            "the delay",
            "at least a hundredth of the timeout",
            delay,
        )?;
        let sent = || (0..=alive as u32).map(|copy| f64::from(copy) * delay);
        let survival = |age: f64| law.survival(age.min(timeout));
        let waiting = |time: f64| {
            sent()
                .take_while(|&at| at < time)
                .map(|at| survival(time - at))
                .product::<f64>()
        };

        // From `steady` on, each further delay multiplies the chance of still waiting by
        // that of one copy timing out: a geometric series.
        let (steady, started) = ((timeout - delay).max(0.0), law.cdf(timeout));
        let mut knots = outline.shifted_knots(sent());
        knots.extend([steady, timeout]);
        crate::numeric::sort_times(&mut knots);
        let mut latency = 0.0;
        outline.nodes(&knots, steady + delay, |time, weight| {
            latency += weight * waiting(time) / if time < steady { 1.0 } else { started };
        });
        let (mut copies, mut still) = (0.0, 1.0);
        for age in sent().skip(1).take_while(|&age| age < timeout) {
            copies += still;
            still *= survival(age);
        }
        Ok((latency, copies + still / started))
    }

    fn luby(&self, unit: f64) -> Result<(f64, f64), Error> {
        let end = self.law().cut_off().unwrap_or(f64::INFINITY);
        // The schedule up to each new longest timeout is the schedule before, twice, and
        // then that timeout. So totals for a whole prefix double up in one step.
        let (mut time, mut copies, mut log_waiting) = (0.0, 0.0, 0.0_f64);
        let mut timeout = positive("the unit", unit)?.min(end);
        for _ in 0..400 {
            let waiting = log_waiting.exp();
            time = time * (1.0 + waiting) + waiting * waiting * self.single.attempt_time(timeout);
            copies = copies * (1.0 + waiting) + waiting * waiting;
            log_waiting = 2.0 * log_waiting + (-self.law().cdf(timeout)).ln_1p();
            if log_waiting < -50.0 {
                return Ok((time, copies));
            }
            timeout = end.min(2.0 * timeout);
        }
        Err(Error::NeverStarts { timeout })
    }
}

/// The best timeout, or the longest allowed where none is best.
fn best_timeout(model: &TimeoutModel<'_>) -> f64 {
    model
        .optimum()
        .timeout_s
        .or(model.starts.law.cut_off())
        .unwrap_or(f64::INFINITY)
}
