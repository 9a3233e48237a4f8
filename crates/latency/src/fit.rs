//! Fitting a formula to probes.
//!
//! The fit maximises the likelihood of the probes grouped into at most a hundred bins of
//! equal weight, so ties, zeros, outliers and the cut-off need no special care.
//!
//! ```
//! use gridloom_latency::Empirical;
//! use gridloom_latency::fit::{Family, fit_all};
//!
//! let latencies: Vec<f64> = (100..700).map(f64::from).collect();
//! let fits = fit_all(&Empirical::new(latencies, 60)?);
//! assert_eq!(fits[0].family, Family::Uniform);
//! assert!(fits[0].distance < 0.01);
//! # Ok::<(), gridloom_latency::Error>(())
//! ```

mod simplex;

use std::fmt;

use crate::{Empirical, Error, LatencyLaw, Parametric};

const BINS: u32 = 100;

/// A family of laws to fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Family {
    /// [`Parametric::exponential`].
    Exponential,
    /// [`Parametric::uniform`].
    Uniform,
    /// [`Parametric::log_normal`].
    LogNormal,
    /// [`Parametric::weibull`].
    Weibull,
    /// [`Parametric::pareto`].
    Pareto,
    /// [`Parametric::lomax`].
    Lomax,
    /// A fixed delay plus an exponential law.
    ShiftedExponential,
    /// A fixed delay plus a log-normal law.
    ShiftedLogNormal,
    /// A fixed delay plus a Weibull law.
    ShiftedWeibull,
    /// A fixed delay plus a Lomax law.
    ShiftedLomax,
    /// A mixture of two log-normal laws.
    LogNormalMixture,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = &[
        Self::Exponential,
        Self::Uniform,
        Self::LogNormal,
        Self::Weibull,
        Self::Pareto,
        Self::Lomax,
        Self::ShiftedExponential,
        Self::ShiftedLogNormal,
        Self::ShiftedWeibull,
        Self::ShiftedLomax,
        Self::LogNormalMixture,
    ];

    fn unshifted(self) -> Option<Self> {
        match self {
            Self::ShiftedExponential => Some(Self::Exponential),
            Self::ShiftedLogNormal => Some(Self::LogNormal),
            Self::ShiftedWeibull => Some(Self::Weibull),
            Self::ShiftedLomax => Some(Self::Lomax),
            _ => None,
        }
    }

    /// The law with the positive parameters `p`.
    fn law(self, p: &[f64]) -> Result<Parametric, Error> {
        if let Some(base) = self.unshifted() {
            return base.law(&p[1..])?.with_shift(p[0]);
        }
        match self {
            Self::Exponential => Parametric::exponential(p[0]),
            Self::Uniform => Parametric::uniform(p[0], p[0] + p[1]),
            Self::LogNormal => Parametric::log_normal(p[0], p[1]),
            Self::Weibull => Parametric::weibull(p[0], p[1]),
            Self::Pareto => Parametric::pareto(p[0], p[1]),
            Self::Lomax => Parametric::lomax(p[0] * p[1], p[1]),
            _ => Parametric::mixture([
                (p[0], Parametric::log_normal(p[1], p[2])?),
                (1.0, Parametric::log_normal(p[3], p[4])?),
            ]),
        }
    }

    /// Where to start searching; at each, every bin has some chance.
    fn starts(self, bins: &Bins) -> Vec<Vec<f64>> {
        let [low, early, median, late, high] =
            [0, 1, 2, 3, 4].map(|quarter| bins.edges[quarter * (bins.edges.len() - 1) / 4]);
        if let Some(base) = self.unshifted() {
            return base
                .starts(bins)
                .iter()
                .map(|rest| [&[low / 2.0], &rest[..]].concat())
                .collect();
        }
        let sigma = ((late / early).ln() / 1.35).max(0.05);
        match self {
            Self::Exponential => vec![vec![median.max(high / 20.0)]],
            Self::Uniform => vec![vec![low / 2.0, 1.2 * high]],
            Self::LogNormal => vec![vec![median, 2.0 * sigma]],
            Self::Weibull => vec![vec![0.5 / sigma.max(0.5), late]],
            Self::Pareto => vec![vec![low / 2.0, 1.0]],
            Self::Lomax => vec![vec![median, 2.0]],
            _ => vec![
                vec![1.0, early, sigma / 2.0, late, sigma],
                vec![9.0, median, sigma, high, 1.0],
            ],
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(base) = self.unshifted() {
            return write!(f, "shifted {base}");
        }
        f.write_str(match self {
            Self::Exponential => "exponential",
            Self::Uniform => "uniform",
            Self::LogNormal => "log-normal",
            Self::Weibull => "Weibull",
            Self::Pareto => "Pareto",
            Self::Lomax => "Lomax",
            _ => "two log-normals",
        })
    }
}

/// A fitted law, and how well it fits.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fit {
    /// The family.
    pub family: Family,
    /// The best law of the family, with its outliers. It keeps the probes' cut-off.
    pub law: Parametric,
    /// The Kolmogorov-Smirnov distance: the largest gap between its cdf and the probes'.
    pub distance: f64,
    /// Akaike's criterion. Among fits to the same probes, the lowest is the best.
    pub aic: f64,
}

struct Bins {
    /// Upper edges, halfway between observed latencies. A last bin runs to the cut-off.
    edges: Vec<f64>,
    /// The share of all probes in each bin, the last included.
    shares: Vec<f64>,
    started: f64,
    end: f64,
}

impl Bins {
    fn new(probes: &Empirical) -> Self {
        let started = probes.cdf(f64::INFINITY);
        let (mut edges, mut shares, mut below) = (Vec::new(), Vec::new(), 0.0);
        for ((time, share), (next, _)) in probes.steps().zip(probes.steps().skip(1)) {
            if share - below >= started / f64::from(BINS) {
                edges.push(f64::midpoint(time, next));
                shares.push(share - below);
                below = share;
            }
        }
        shares.push(started - below);
        Self {
            edges,
            shares,
            started,
            end: probes.cut_off().unwrap_or(f64::INFINITY),
        }
    }

    /// The likeliest share of attempts that `law` describes; the rest are outliers.
    fn inliers(&self, law: &Parametric) -> f64 {
        (self.started / law.cdf(self.end)).min(1.0)
    }

    /// The negative log-likelihood per probe.
    fn misfit(&self, law: &Parametric) -> f64 {
        let inliers = self.inliers(law);
        let term = |share: f64, chance: f64| -share * chance.max(1e-300).ln();
        let (mut sum, mut above) = (0.0, 1.0);
        for (&edge, &share) in self.edges.iter().chain([&self.end]).zip(&self.shares) {
            let survival = law.survival(edge);
            sum += term(share, inliers * (above - survival));
            above = survival;
        }
        sum + term(1.0 - self.started, 1.0 - inliers * (1.0 - above))
    }
}

/// The law of `family` that fits `probes` best.
///
/// # Errors
/// If the probes have too few distinct latencies for the family's parameters.
pub fn fit(probes: &Empirical, family: Family) -> Result<Fit, Error> {
    let too_few =
        || Error::TooLittleData("there are too few distinct latencies to fit a law".to_owned());
    let bins = Some(Bins::new(probes))
        .filter(|bins| !bins.edges.is_empty())
        .ok_or_else(too_few)?;
    let law = |logs: &[f64]| family.law(&logs.iter().map(|log| log.exp()).collect::<Vec<_>>());
    let misfit = |logs: &[f64]| law(logs).map_or(f64::INFINITY, |law| bins.misfit(&law));
    let (logs, least) = (family.starts(&bins).into_iter())
        .filter(|start| start.len() < bins.edges.len())
        .map(|start| simplex::minimise(start.iter().map(|value| value.ln()).collect(), misfit))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .ok_or_else(too_few)?;
    let law = law(&logs)?;
    let outliers = 1.0 - bins.inliers(&law);
    let law = law.with_outliers(outliers)?.with_cut_off(probes.cut_off());

    let (mut distance, mut below) = (0.0_f64, 0.0);
    for (time, share) in probes.steps() {
        let fitted = law.cdf(time);
        distance = distance.max(share - fitted).max(fitted - below);
        below = share;
    }
    let aic = 2.0 * (logs.len() + 1) as f64 + 2.0 * probes.probes() as f64 * least;
    Ok(Fit {
        family,
        law,
        distance,
        aic,
    })
}

/// A fit for each family that the probes can support, the best first.
pub fn fit_all(probes: &Empirical) -> Vec<Fit> {
    let mut fits: Vec<Fit> = Family::ALL
        .iter()
        .flat_map(|&family| fit(probes, family))
        .collect();
    fits.sort_by(|a, b| a.aic.total_cmp(&b.aic));
    fits
}
