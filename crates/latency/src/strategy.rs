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

mod delayed;
mod granularity;
mod luby;
mod race;

use std::fmt;

use gridloom_core::units::format_number;

use crate::error::{Error, probability, require, seconds};
use crate::{LatencyLaw, Retry, TimeoutModel};
use delayed::Delayed;
pub use granularity::Split;
use luby::Luby;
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
    /// The standard deviation of the time from first submission to start, if it is finite.
    pub std_dev_s: Option<f64>,
    /// The median of that time. [`Strategies::quantile`] gives any other quantile.
    pub p50_latency_s: f64,
    /// Its 95th percentile.
    pub p95_latency_s: f64,
    /// Its 99th percentile.
    pub p99_latency_s: f64,
}

/// The time from a job's first submission to its start, and the copies that it takes.
struct Total<const N: usize> {
    mean: f64,
    std_dev: Option<f64>,
    copies: f64,
    quantiles: [f64; N],
}

/// The standard deviation, from the means of a time and of its square.
fn std_dev(mean: f64, square: f64) -> Option<f64> {
    square
        .is_finite()
        .then(|| (square - mean * mean).max(0.0).sqrt())
}

/// The first time at which no more than the share `1 - q` of jobs is still `waiting`.
fn first_past(q: f64, waiting: impl Fn(f64) -> f64) -> f64 {
    // The margin keeps a tie, which step laws often have, at the earlier step.
    crate::numeric::first_where(0.0, f64::MAX, |time| {
        waiting(time) <= (1.0 - q) * (1.0 + 1e-12)
    })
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

    /// The latency and the load of `strategy`.
    ///
    /// # Errors
    /// If a setting is out of range, a timeout lies past the law's cut-off, or a job might
    /// never start.
    pub fn evaluate(&self, strategy: Strategy) -> Result<Performance, Error> {
        let Total {
            mean: expected_latency_s,
            std_dev: std_dev_s,
            copies,
            quantiles: [p50_latency_s, p95_latency_s, p99_latency_s],
        } = self.total(strategy, [0.5, 0.95, 0.99])?;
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
            std_dev_s,
            p50_latency_s,
            p95_latency_s,
            p99_latency_s,
        })
    }

    /// The time by which the share `q` of jobs has started under `strategy`.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, or as for [`evaluate`](Self::evaluate).
    pub fn quantile(&self, strategy: Strategy, q: f64) -> Result<f64, Error> {
        probability("a quantile", q)?;
        Ok(self.total(strategy, [q])?.quantiles[0])
    }

    fn total<const N: usize>(
        &self,
        strategy: Strategy,
        shares: [f64; N],
    ) -> Result<Total<N>, Error> {
        let racing = |race: Race<'_>, timeout| {
            let model = TimeoutModel::new(&race).with_retry(self.retry);
            in_rounds(&model, timeout, race.copies_per_round(), shares)
        };
        match strategy {
            Strategy::Single { timeout_s } => in_rounds(&self.single, timeout_s, 1.0, shares),
            Strategy::Multiple { copies, timeout_s } => racing(self.multiple(copies)?, timeout_s),
            Strategy::Hedged { delay_s, timeout_s } => {
                require(
                    delay_s < timeout_s,
                    "the delay",
                    "shorter than the timeout",
                    delay_s,
                )?;
                let delay = seconds("the delay", delay_s)?;
                racing(Race::with_backup(&self.single.starts, delay), timeout_s)
            }
            Strategy::Delayed { delay_s, timeout_s } => {
                Ok(Delayed::new(&self.single, delay_s, timeout_s)?.total(shares))
            }
            Strategy::Luby { unit_s } => Ok(Luby::new(&self.single, unit_s)?.total(shares)),
        }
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
}

/// The total of a strategy that begins afresh at each timeout, with so many `copies` each time.
fn in_rounds<const N: usize>(
    model: &TimeoutModel<'_>,
    timeout: f64,
    copies: f64,
    mut shares: [f64; N],
) -> Result<Total<N>, Error> {
    let evaluation = model.evaluate(timeout)?;
    for share in &mut shares {
        *share = model.quantile(timeout, *share)?;
    }
    Ok(Total {
        mean: evaluation.expected_latency_s,
        std_dev: evaluation.std_dev_s,
        copies: copies / model.starts.law.cdf(timeout),
        quantiles: shares,
    })
}

/// The best timeout, or the longest allowed where none is best.
fn best_timeout(model: &TimeoutModel<'_>) -> f64 {
    model
        .optimum()
        .timeout_s
        .or(model.starts.law.cut_off())
        .unwrap_or(f64::INFINITY)
}
