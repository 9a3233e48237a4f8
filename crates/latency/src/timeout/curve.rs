//! Integrals of a law, tabulated once.

use crate::numeric::{integrate, integrate_tail};
use crate::{LatencyLaw, Outline};

/// A step law keeps its moments at every so many steps: they are quick to add up, and may be
/// millions.
const STRIDE: usize = 64;

#[derive(Debug, Clone)]
pub(crate) struct Curve<'a> {
    pub(crate) law: &'a dyn LatencyLaw,
    pub(crate) outline: Outline<'a>,
    /// For a smooth law, each knot and the integral of the survival up to it. For a step law, its
    /// partial moments before each stride.
    table: Vec<(f64, f64)>,
}

fn add(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0 + b.0, a.1 + b.1)
}

impl<'a> Curve<'a> {
    pub(crate) fn new(law: &'a dyn LatencyLaw) -> Self {
        let outline = law.outline();
        let mut table = vec![(0.0, 0.0)];
        match &outline {
            Outline::Steps(steps) => {
                for stride in 0..steps.times.len() / STRIDE {
                    let range = stride * STRIDE..(stride + 1) * STRIDE;
                    table.push(add(table[stride], steps.moments(range)));
                }
            }
            Outline::Smooth(knots) => {
                for (index, &knot) in knots.iter().enumerate() {
                    let (from, area) = table[index];
                    table.push((
                        knot,
                        area + integrate(from, knot, |time| law.survival(time)),
                    ));
                }
            }
        }
        Self {
            law,
            outline,
            table,
        }
    }

    fn passed(&self, time: f64) -> usize {
        self.outline.knots().partition_point(|&knot| knot <= time)
    }

    /// The mean of the lesser of the latency and `time`: the integral of the survival.
    pub(crate) fn capped_mean(&self, time: f64) -> f64 {
        let survival = |time| self.law.survival(time);
        if let Outline::Steps(..) = self.outline {
            let waiting = survival(time);
            return self.partial_moments(time).0 + if waiting > 0.0 { waiting * time } else { 0.0 };
        }
        let (from, area) = self.table[self.passed(time)];
        area + if time.is_finite() {
            integrate(from, time, survival)
        } else {
            integrate_tail(from, survival)
        }
    }

    /// The means of the latency and of its square, with latencies past `time` counted as 0.
    pub(crate) fn partial_moments(&self, time: f64) -> (f64, f64) {
        if let Outline::Steps(steps) = &self.outline {
            let passed = self.passed(time);
            return add(
                self.table[passed / STRIDE],
                steps.moments(passed - passed % STRIDE..passed),
            );
        }
        let (started, waiting) = (self.law.cdf(time), self.law.survival(time));
        let between = |at| {
            if started < 0.5 {
                started - self.law.cdf(at)
            } else {
                self.law.survival(at) - waiting
            }
        };
        let knots = self.outline.knots();
        let end = if time.is_finite() {
            time
        } else {
            knots.last().copied().unwrap_or(0.0)
        };
        let (mut first, mut second) = (0.0, 0.0);
        self.outline.nodes(knots, end, |at, weight| {
            let share = weight * between(at);
            first += share;
            second += 2.0 * at * share;
        });
        if time.is_infinite() {
            first += integrate_tail(end, between);
            second += integrate_tail(end, |at| 2.0 * at * between(at));
        }
        (first, second)
    }
}
