//! Laws given by a formula.

use std::f64::consts::SQRT_2;
use std::fmt;

use gridloom_core::units::format_number;

use super::{LatencyLaw, Outline, quantile_knots, tidy};
use crate::error::{Error, positive, require, seconds};

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "family", rename_all = "snake_case")
)]
enum Formula {
    Exponential { mean_s: f64 },
    Uniform { low_s: f64, high_s: f64 },
    LogNormal { median_s: f64, sigma: f64 },
    Weibull { shape: f64, scale_s: f64 },
    Pareto { minimum_s: f64, alpha: f64 },
    Lomax { scale_s: f64, alpha: f64 },
}

impl Formula {
    /// The cdf and the survival, each precise where it is small.
    fn tails(self, time: f64) -> (f64, f64) {
        let hazard = match self {
            _ if time <= 0.0 => 0.0,
            Self::Exponential { mean_s } => time / mean_s,
            Self::Weibull { shape, scale_s } => (time / scale_s).powf(shape),
            Self::Pareto { minimum_s, alpha } => alpha * (time / minimum_s).ln().max(0.0),
            Self::Lomax { scale_s, alpha } => alpha * (time / scale_s).ln_1p(),
            Self::Uniform { low_s, high_s } => {
                let (time, width) = (time.clamp(low_s, high_s), high_s - low_s);
                return ((time - low_s) / width, (high_s - time) / width);
            }
            Self::LogNormal { median_s, sigma } => {
                let z = (time / median_s).ln() / sigma;
                let tail = libm::erfc(z.abs() / SQRT_2) / 2.0;
                return if z < 0.0 {
                    (tail, 1.0 - tail)
                } else {
                    (1.0 - tail, tail)
                };
            }
        };
        (-(-hazard).exp_m1(), (-hazard).exp())
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = |value| format_number(value, 3);
        match *self {
            Self::Exponential { mean_s } => write!(f, "exponential(mean {} s)", n(mean_s)),
            Self::Uniform { low_s, high_s } => {
                write!(f, "uniform({} s to {} s)", n(low_s), n(high_s))
            }
            Self::LogNormal { median_s, sigma } => write!(
                f,
                "log-normal(median {} s, sigma {})",
                n(median_s),
                n(sigma)
            ),
            Self::Weibull { shape, scale_s } => {
                write!(f, "Weibull(shape {}, scale {} s)", n(shape), n(scale_s))
            }
            Self::Pareto { minimum_s, alpha } => {
                write!(f, "Pareto(minimum {} s, alpha {})", n(minimum_s), n(alpha))
            }
            Self::Lomax { scale_s, alpha } => {
                write!(f, "Lomax(scale {} s, alpha {})", n(scale_s), n(alpha))
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
struct Component {
    /// Its share of the attempts that start.
    weight: f64,
    shift_s: f64,
    #[cfg_attr(feature = "serde", serde(flatten))]
    formula: Formula,
}

/// A law given by a formula, or a mixture of such laws, with a share of outliers.
///
/// Every constructor fails if a parameter is not positive and finite.
///
/// ```
/// use gridloom_latency::{LatencyLaw, Parametric};
///
/// let law = Parametric::log_normal(275.0, 0.5)?.with_shift(60.0)?.with_outliers(0.2)?;
/// assert_eq!(law.cdf(335.0), 0.4);
/// assert_eq!(law.to_string(), "60 s + log-normal(median 275 s, sigma 0.5), 20% outliers");
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Parametric {
    components: Vec<Component>,
    #[cfg_attr(
        feature = "serde",
        serde(rename = "outlier_pct", serialize_with = "as_percent")
    )]
    outlier_share: f64,
    cut_off_s: Option<f64>,
}

#[cfg(feature = "serde")]
fn as_percent<S: serde::Serializer>(share: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(100.0 * share)
}

impl Parametric {
    fn single(formula: Formula) -> Result<Self, Error> {
        let components = vec![Component {
            weight: 1.0,
            shift_s: 0.0,
            formula,
        }];
        Ok(Self {
            components,
            outlier_share: 0.0,
            cut_off_s: None,
        })
    }

    /// The exponential law with this mean.
    pub fn exponential(mean: f64) -> Result<Self, Error> {
        Self::single(Formula::Exponential {
            mean_s: positive("the mean", mean)?,
        })
    }

    /// The uniform law from `low`, which may be 0, to `high`.
    pub fn uniform(low: f64, high: f64) -> Result<Self, Error> {
        let (low_s, high_s) = (
            seconds("the lower end", low)?,
            seconds("the upper end", high)?,
        );
        require(high > low, "the upper end", "above the lower end", high)?;
        Self::single(Formula::Uniform { low_s, high_s })
    }

    /// The log-normal law; `sigma` is the standard deviation of the logarithm.
    pub fn log_normal(median: f64, sigma: f64) -> Result<Self, Error> {
        Self::single(Formula::LogNormal {
            median_s: positive("the median", median)?,
            sigma: positive("sigma", sigma)?,
        })
    }

    /// The Weibull law, whose survival is exp(−(t / `scale`)^`shape`).
    pub fn weibull(shape: f64, scale: f64) -> Result<Self, Error> {
        Self::single(Formula::Weibull {
            shape: positive("the shape", shape)?,
            scale_s: positive("the scale", scale)?,
        })
    }

    /// The Pareto law, whose survival is (`minimum` / t)^`alpha`.
    pub fn pareto(minimum: f64, alpha: f64) -> Result<Self, Error> {
        Self::single(Formula::Pareto {
            minimum_s: positive("the minimum", minimum)?,
            alpha: positive("alpha", alpha)?,
        })
    }

    /// The Lomax law, whose survival is (1 + t / `scale`)^−`alpha`.
    pub fn lomax(scale: f64, alpha: f64) -> Result<Self, Error> {
        Self::single(Formula::Lomax {
            scale_s: positive("the scale", scale)?,
            alpha: positive("alpha", alpha)?,
        })
    }

    /// The law of an attempt that follows each of `parts` in proportion to its weight.
    pub fn mixture(parts: impl IntoIterator<Item = (f64, Self)>) -> Result<Self, Error> {
        let (mut components, mut cut_off_s) = (Vec::new(), None);
        let (mut starting, mut outliers) = (0.0, 0.0);
        for (weight, part) in parts {
            let share = positive("a weight", weight)? * (1.0 - part.outlier_share);
            starting += share;
            outliers += weight * part.outlier_share;
            let scaled = |c: &Component| Component {
                weight: c.weight * share,
                ..*c
            };
            components.extend(part.components.iter().map(scaled));
            cut_off_s = part.cut_off_s.into_iter().chain(cut_off_s).reduce(f64::min);
        }
        positive("the sum of the weights", starting)?;
        components
            .iter_mut()
            .for_each(|component| component.weight /= starting);
        Ok(Self {
            components,
            outlier_share: outliers / (starting + outliers),
            cut_off_s,
        })
    }

    /// Adds a fixed delay to every latency. Fails if it is negative or not finite.
    pub fn with_shift(mut self, shift: f64) -> Result<Self, Error> {
        let shift = seconds("the shift", shift)?;
        self.components
            .iter_mut()
            .for_each(|component| component.shift_s += shift);
        self.cut_off_s = self.cut_off_s.map(|cut_off| cut_off + shift);
        Ok(self)
    }

    /// Sets the share of attempts that never start. Fails unless it is from 0 to under 1.
    pub fn with_outliers(self, share: f64) -> Result<Self, Error> {
        let outlier_share = require(
            (0.0..1.0).contains(&share),
            "the outlier share",
            "from 0 to under 1",
            share,
        )?;
        Ok(Self {
            outlier_share,
            ..self
        })
    }

    pub(crate) fn with_cut_off(self, cut_off_s: Option<f64>) -> Self {
        Self { cut_off_s, ..self }
    }

    fn weighted(&self, time: f64, tail: fn((f64, f64)) -> f64) -> f64 {
        let parts = self
            .components
            .iter()
            .map(|c| c.weight * tail(c.formula.tails(time - c.shift_s)));
        (1.0 - self.outlier_share) * parts.sum::<f64>().min(1.0)
    }
}

impl LatencyLaw for Parametric {
    fn cdf(&self, time: f64) -> f64 {
        self.weighted(time, |tails| tails.0)
    }

    fn survival(&self, time: f64) -> f64 {
        self.outlier_share + self.weighted(time, |tails| tails.1)
    }

    fn cut_off(&self) -> Option<f64> {
        self.cut_off_s
    }

    fn outline(&self) -> Outline<'_> {
        // Each component brings its own knots, so that a rare, narrow mode is not missed.
        let knots = self.components.iter().flat_map(|c| {
            let tails = |time| c.formula.tails(time - c.shift_s);
            quantile_knots(|time| tails(time).0, |time| tails(time).1)
        });
        Outline::Smooth(tidy(knots.collect()))
    }
}

impl fmt::Display for Parametric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, component) in self.components.iter().enumerate() {
            if self.components.len() > 1 {
                let joint = if index > 0 { " or " } else { "" };
                write!(f, "{joint}{}% ", format_number(100.0 * component.weight, 3))?;
            }
            if component.shift_s > 0.0 {
                write!(f, "{} s + ", format_number(component.shift_s, 3))?;
            }
            component.formula.fmt(f)?;
        }
        if self.outlier_share > 0.0 {
            write!(
                f,
                ", {}% outliers",
                format_number(100.0 * self.outlier_share, 3)
            )?;
        }
        Ok(())
    }
}
