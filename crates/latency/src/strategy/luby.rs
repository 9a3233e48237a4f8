//! Timeouts of 1, 1, 2, 1, 1, 2, 4, … units.
//!
//! The schedule up to each new longest timeout is the schedule before it, twice, and then that
//! timeout. So the totals of a whole prefix follow from those of the one before in one step.

use super::{Total, first_past, std_dev};
use crate::TimeoutModel;
use crate::error::{Error, positive};

/// The schedule up to and including its longest timeout so far.
#[derive(Clone, Copy, Default)]
struct Prefix {
    timeout: f64,
    duration: f64,
    /// The logarithm of the chance that nothing starts in it.
    log_waiting: f64,
    /// The means of the time spent in it and of its square.
    mean: f64,
    square: f64,
    copies: f64,
}

pub(super) struct Luby<'a> {
    single: &'a TimeoutModel<'a>,
    /// From the empty prefix to one in which a job is all but sure to start.
    prefixes: Vec<Prefix>,
}

impl<'a> Luby<'a> {
    pub(super) fn new(single: &'a TimeoutModel<'a>, unit: f64) -> Result<Self, Error> {
        let law = single.starts.law;
        let end = law.cut_off().unwrap_or(f64::INFINITY);
        let mut timeout = positive("the unit", unit)?.min(end);
        let mut prefixes = vec![Prefix::default()];
        for index in 0..400 {
            let Prefix {
                duration,
                log_waiting,
                mean,
                square,
                copies,
                ..
            } = prefixes[index];
            let (once, round) = (log_waiting.exp(), timeout + single.cost);
            let last = single.attempt_time(timeout);
            let last_square =
                single.starts.partial_moments(timeout).1 + law.survival(timeout) * round * round;
            let log_waiting = 2.0 * log_waiting + (-law.cdf(timeout)).ln_1p();
            prefixes.push(Prefix {
                timeout,
                duration: 2.0 * duration + round,
                log_waiting,
                mean: mean * (1.0 + once) + once * once * last,
                square: square
                    + once * (square + 2.0 * duration * mean)
                    + once * once * (last_square + 4.0 * duration * last),
                copies: copies * (1.0 + once) + once * once,
            });
            if log_waiting < -50.0 {
                return Ok(Self { single, prefixes });
            }
            timeout = end.min(2.0 * timeout);
        }
        Err(Error::NeverStarts { timeout })
    }

    /// The chance that no attempt has started by `time`.
    fn waiting(&self, mut time: f64) -> f64 {
        let mut log_waiting = 0.0;
        for pair in self.prefixes.windows(2).rev() {
            let (half, timeout) = (pair[0], pair[1].timeout);
            if time >= 2.0 * half.duration {
                let age = timeout.min(time - 2.0 * half.duration);
                return (log_waiting + 2.0 * half.log_waiting).exp()
                    * self.single.starts.law.survival(age);
            }
            if time >= half.duration {
                time -= half.duration;
                log_waiting += half.log_waiting;
            }
        }
        unreachable!("the empty prefix takes no time")
    }

    pub(super) fn total<const N: usize>(&self, shares: [f64; N]) -> Total<N> {
        let Prefix {
            mean,
            square,
            copies,
            ..
        } = self.prefixes[self.prefixes.len() - 1];
        Total {
            mean,
            std_dev: std_dev(mean, square),
            copies,
            quantiles: shares.map(|q| first_past(q, |time| self.waiting(time))),
        }
    }
}
