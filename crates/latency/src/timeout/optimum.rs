//! The best timeout.

use super::TimeoutModel;
use crate::numeric::minimise;
use crate::{Empirical, Error, Outline, Steps};

/// Expected latencies this close, in proportion, are equal but for rounding.
const TIE: f64 = 1e-11;
/// A timeout that stands for the limit at zero.
pub(super) const TINY: f64 = 1e-100;

/// Where the best timeout lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum OptimumKind {
    /// Within the range of the latencies.
    Interior,
    /// At the end of that range: whatever still waits there is an outlier, or was cut off.
    RangeEnd,
    /// At the end of that range, and every longer timeout ties, since nothing waits longer.
    FlatAbove,
    /// Never cancel: each longer timeout is better.
    Never,
    /// At zero, which mostly shows that the model lacks a cost per resubmission.
    Zero,
    /// Every timeout gives the same expected latency.
    Flat,
}

/// The timeout with the least expected latency.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Optimum {
    /// Where it lies.
    pub kind: OptimumKind,
    /// The shortest of the best timeouts. `None` if the kind is `Never` or `Flat`.
    pub timeout_s: Option<f64>,
    /// The expected latency there, or its limit.
    pub expected_latency_s: f64,
    /// The standard deviation of the total latency, if it is finite.
    pub std_dev_s: Option<f64>,
    /// The mean number of attempts per job, if it is finite.
    pub attempts: Option<f64>,
    /// The shortest timeout around the best that comes within 1% of it. The curve of a step
    /// law is a sawtooth, whose teeth may reach 2% between here and the longest.
    pub near_from_s: f64,
    /// The longest such timeout, if there is a longest.
    pub near_to_s: Option<f64>,
    /// Whether that range runs into the probes' cut-off, past which a better timeout may lie.
    pub reaches_cut_off: bool,
}

/// The best timeout for attempts that started after `latencies` seconds, if resubmission is free.
/// An infinite latency is an attempt that never started.
///
/// [`TimeoutModel`] answers other questions, and takes a cost of resubmission. For attempts that
/// were cancelled while they waited, use [`Empirical::from_outcomes`].
///
/// # Errors
/// As for [`Empirical::new`].
pub fn best_timeout(latencies: &[f64]) -> Result<Optimum, Error> {
    Ok(TimeoutModel::new(&Empirical::new(latencies, 0)?).optimum())
}

impl TimeoutModel<'_> {
    /// The global optimum, no later than the law's cut-off.
    ///
    /// For a step law it is exact, by branch and bound. For a smooth one, every local
    /// minimum among the knots is refined.
    pub fn optimum(&self) -> Optimum {
        let (kind, timeout) = match &self.starts.outline {
            Outline::Steps(steps) => self.best_step(steps),
            Outline::Smooth(knots) => self.best_smooth(knots),
        };
        let at = self.evaluate(timeout).ok();
        let mut expected_latency_s = self.expected(timeout);
        let (mut std_dev_s, mut attempts) =
            (at.and_then(|at| at.std_dev_s), at.map(|at| at.attempts));
        if timeout == TINY {
            // Ever more, ever shorter attempts make an exponential wait. Where the density
            // is unbounded at zero, its mean keeps falling, to nothing.
            if self.expected(TINY * TINY) < (1.0 - 1e-6) * expected_latency_s {
                expected_latency_s = 0.0;
            }
            (std_dev_s, attempts) = (Some(expected_latency_s), None);
        }
        let (near_from_s, near_to) = self.near(timeout, expected_latency_s);
        Optimum {
            kind,
            timeout_s: match kind {
                OptimumKind::Never | OptimumKind::Flat => None,
                OptimumKind::Zero => Some(0.0),
                _ => Some(timeout),
            },
            expected_latency_s,
            std_dev_s,
            attempts,
            near_from_s,
            near_to_s: near_to.is_finite().then_some(near_to),
            reaches_cut_off: Some(near_to) == self.starts.law.cut_off(),
        }
    }

    pub(super) fn end(&self) -> f64 {
        self.starts.law.cut_off().unwrap_or(f64::INFINITY)
    }

    fn kind_at_range_end(&self, timeout: f64) -> OptimumKind {
        if self.timed_out(timeout) > 0.0 {
            OptimumKind::RangeEnd
        } else {
            OptimumKind::FlatAbove
        }
    }

    /// A lower bound on the expected latency at the steps from `first` to `last`; exact if
    /// they are one. The time in an attempt and the chance of a start both rise with the
    /// timeout, and the cost of resubmissions falls.
    pub(super) fn floor(&self, steps: &Steps<'_>, first: usize, last: usize) -> f64 {
        let (from, to) = (steps.share(first + 1), steps.share(last + 1));
        (self.attempt_time(steps.times[first]) - self.cost * (to - from)) / to
    }

    /// Between steps the expected latency only rises, so the steps are the candidates.
    fn best_step(&self, steps: &Steps<'_>) -> (OptimumKind, f64) {
        let times = &steps.times;
        let count = times.partition_point(|&time| time <= self.end());
        let best = first_least(count, |first, last| self.floor(steps, first, last));
        let timeout = times.get(best).copied().unwrap_or(0.0);
        let kind = match count > 0 && timeout == times[count - 1] {
            true if timeout > 0.0 || steps.share(count) == 1.0 => self.kind_at_range_end(timeout),
            _ if timeout == 0.0 => OptimumKind::Zero,
            _ => OptimumKind::Interior,
        };
        (kind, timeout)
    }

    fn best_smooth(&self, knots: &[f64]) -> (OptimumKind, f64) {
        let (law, end) = (self.starts.law, self.end());
        let start = if law.cdf(0.0) > 0.0 { 0.0 } else { TINY };
        let mut grid = vec![start];
        grid.extend(knots.iter().filter(|&&knot| knot > start && knot < end));
        grid.push(end);
        let values: Vec<f64> = grid.iter().map(|&time| self.expected(time)).collect();
        let last = grid.len() - 1;

        let mut best = (values[0], start);
        for index in 1..=last {
            let (before, after) = (index - 1, last.min(index + 1));
            let mut candidate = (values[index], grid[index]);
            if candidate.0 <= values[before].min(values[after]) && grid[after].is_finite() {
                let time = minimise(grid[before], grid[after], |time| self.expected(time));
                if self.expected(time) < candidate.0 {
                    candidate = (self.expected(time), time);
                }
            }
            if candidate.0 < best.0 {
                best = candidate;
            }
        }

        let ties = |value: f64| value <= best.0 * (1.0 + TIE);
        // A law that ends abruptly still has mass just before its last knot.
        let range_end = knots.last().copied().filter(|&knot| {
            knot <= end
                && law.survival(knot * (1.0 - 1e-3)) - law.survival(f64::INFINITY) > 1e-9
                && law.survival(knot) == law.survival(f64::INFINITY)
        });
        match range_end {
            _ if values.iter().all(|&value| ties(value)) => (OptimumKind::Flat, end),
            _ if ties(values[0]) => (OptimumKind::Zero, start),
            Some(knot) if ties(self.expected(knot)) => (self.kind_at_range_end(knot), knot),
            _ if ties(values[last]) && end.is_finite() => (OptimumKind::RangeEnd, end),
            _ if ties(values[last]) => (OptimumKind::Never, end),
            _ => (OptimumKind::Interior, best.1),
        }
    }
}

/// The first of `count` candidates with the least value, by branch and bound. `bound` gives a
/// lower bound for the candidates from its first argument to its second, exact if they are one.
pub(crate) fn first_least(count: usize, bound: impl Fn(usize, usize) -> f64) -> usize {
    let mut best = (f64::INFINITY, 0);
    let mut blocks = Vec::from_iter(count.checked_sub(1).map(|last| (0, last, 0.0)));
    while let Some((first, last, floor)) = blocks.pop() {
        if floor > best.0 * (1.0 + TIE) {
            continue;
        }
        if first == last {
            let tied = floor >= best.0 * (1.0 - TIE);
            if !tied || first < best.1 {
                best = (floor.min(best.0), first);
            }
            continue;
        }
        let middle = first.midpoint(last);
        let halves = [(first, middle), (middle + 1, last)];
        let [early, late] = halves.map(|(first, last)| (first, last, bound(first, last)));
        blocks.extend(if early.2 <= late.2 {
            [late, early]
        } else {
            [early, late]
        });
    }
    best.1
}
