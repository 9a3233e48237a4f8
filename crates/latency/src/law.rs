//! Latency laws: how long one attempt takes to start.

mod empirical;
mod parametric;
mod steps;

use std::fmt::Debug;

use crate::numeric::{first_where, smooth_nodes, sort_times};

pub use empirical::{Empirical, Outcome};
#[cfg(feature = "analysis")]
pub(crate) use empirical::{MAX_WEIGHT, Sample};
pub use parametric::Parametric;
pub use steps::Steps;

/// The law of the time, in seconds, that one attempt takes to start.
///
/// Only [`cdf`](Self::cdf) is required. It need not reach 1: the rest are outliers, which
/// never start.
///
/// ```
/// use gridloom_latency::{LatencyLaw, TimeoutModel};
///
/// #[derive(Debug)]
/// struct LogLogistic;
///
/// impl LatencyLaw for LogLogistic {
///     fn cdf(&self, time: f64) -> f64 {
///         0.9 / (1.0 + (300.0 / time).powi(4))
///     }
/// }
///
/// let timeout = TimeoutModel::new(&LogLogistic).optimum().timeout_s.unwrap();
/// assert!((500.0..700.0).contains(&timeout));
/// ```
pub trait LatencyLaw: Debug + Sync {
    /// The chance that an attempt has started by `time`, which runs from 0 to infinity.
    fn cdf(&self, time: f64) -> f64;

    /// One less [`cdf`](Self::cdf). Override it to keep precision far out in the tail.
    fn survival(&self, time: f64) -> f64 {
        1.0 - self.cdf(time)
    }

    /// The time past which the law is unknown, because the probes were cancelled.
    fn cut_off(&self) -> Option<f64> {
        None
    }

    /// The law of the time at which an attempt visibly fails. Its `cdf` is a share of all
    /// attempts, and counts only outliers.
    fn failures(&self) -> Option<&dyn LatencyLaw> {
        None
    }

    /// Where the law jumps or bends. By default it is taken to be continuous, with knots
    /// at about a hundred of its quantiles.
    fn outline(&self) -> Outline<'_> {
        Outline::Smooth(quantile_knots(
            |time| self.cdf(time),
            |time| self.survival(time),
        ))
    }

    /// The first time by which the share `p` of all attempts has started, if there is one.
    fn quantile(&self, p: f64) -> Option<f64> {
        let time = first_where(0.0, f64::INFINITY, |time| self.cdf(time) >= p);
        time.is_finite().then_some(time)
    }
}

/// The shape of a [`LatencyLaw`], as integration and the search for an optimum need it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Outline<'a> {
    /// The law moves only by these jumps.
    Steps(Steps<'a>),
    /// The law is smooth, and changes gently, between these rising times.
    Smooth(Vec<f64>),
}

impl Outline<'_> {
    pub(crate) fn knots(&self) -> &[f64] {
        match self {
            Self::Steps(steps) => &steps.times,
            Self::Smooth(knots) => knots,
        }
    }

    /// The knots moved by each of `shifts`, in order, without the negative ones.
    pub(crate) fn shifted_knots(&self, shifts: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut knots = Vec::new();
        for shift in shifts {
            let moved = self.knots().iter().chain(&[0.0]).map(|knot| knot + shift);
            knots.extend(moved.filter(|&knot| knot >= 0.0));
        }
        tidy(knots)
    }

    /// Visits the nodes and weights for integrating, from 0 to `to`, a function that is of
    /// this kind between `knots`.
    pub(crate) fn nodes(&self, knots: &[f64], to: f64, mut visit: impl FnMut(f64, f64)) {
        let mut low = 0.0;
        for &high in knots.iter().take_while(|&&knot| knot < to).chain(&[to]) {
            match self {
                Self::Steps(..) => visit(f64::midpoint(low, high), high - low),
                Self::Smooth(_) => smooth_nodes(low, high, &mut visit),
            }
            low = high;
        }
    }
}

fn tidy(mut knots: Vec<f64>) -> Vec<f64> {
    sort_times(&mut knots);
    knots.dedup();
    knots
}

/// Quantiles from about 1e-12 to 1 − 1e-15, closest in the body, and the ends of the range.
fn quantile_knots(cdf: impl Fn(f64) -> f64, survival: impl Fn(f64) -> f64) -> Vec<f64> {
    let search = |holds: &dyn Fn(f64) -> bool| first_where(0.0, f64::INFINITY, holds);
    let (mass, outliers) = (cdf(f64::INFINITY), survival(f64::INFINITY));
    let share = |log_odds: f64| mass / (1.0 + log_odds.exp());
    let log_odds = (0..28)
        .map(|i| f64::from(i) / 4.0)
        .chain((7..35).map(f64::from));
    let mut knots = Vec::new();
    for log_odds in log_odds {
        knots.push(search(&|time| survival(time) - outliers <= share(log_odds)));
        if log_odds <= 28.0 {
            knots.push(search(&|time| cdf(time) >= share(log_odds)));
        }
    }
    knots.retain(|knot| (1e-100..1e100).contains(knot));
    let mut knots = tidy(knots);
    if let (Some(&first), Some(&last)) = (knots.first(), knots.last()) {
        // An end far from the quantiles is only where the arithmetic underflows.
        let ends = [
            search(&|time| cdf(time) > 0.0),
            search(&|time| survival(time) <= outliers),
        ];
        knots.extend(
            ends.iter()
                .filter(|end| (0.99 * first..1.01 * last).contains(end)),
        );
    }
    tidy(knots)
}
