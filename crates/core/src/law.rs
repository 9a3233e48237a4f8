//! Probability laws as plain data. `gridloom-random` samples them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// The law of a size, a gap or a duration. No law gives a negative value.
///
/// A law reads and prints as its name with its parameters in order, or as a bare number:
///
/// ```
/// use gridloom_core::Law;
///
/// let law: Law = "two-stage(200, 5000, 25000, 0.5)".parse()?;
/// assert_eq!(law.mean(), 8800.0);
/// assert_eq!("12".parse::<Law>()?, Law::Constant { value: 12.0 });
/// # Ok::<(), gridloom_core::LawError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Law {
    /// `constant(value)`.
    Constant {
        /// The only value.
        value: f64,
    },
    /// `uniform(min, max)`.
    Uniform {
        /// The lower end.
        min: f64,
        /// The upper end.
        max: f64,
    },
    /// `two-stage(min, mid, max, p)`: uniform below `mid` with probability `p`, else uniform above.
    TwoStageUniform {
        /// The lower end.
        min: f64,
        /// The split point, which is not the mean.
        mid: f64,
        /// The upper end.
        max: f64,
        /// The probability of the lower stage.
        p: f64,
    },
    /// `exponential(mean)`.
    Exponential {
        /// The mean, which is one over the rate.
        mean: f64,
    },
    /// `poisson(mean)`: whole numbers.
    Poisson {
        /// The mean.
        mean: f64,
    },
    /// `log-normal(median, sigma)`.
    LogNormal {
        /// The median.
        median: f64,
        /// The standard deviation of the natural logarithm.
        sigma: f64,
    },
    /// `weibull(shape, scale)`.
    Weibull {
        /// The shape; 1 is the exponential law.
        shape: f64,
        /// The scale.
        scale: f64,
    },
    /// `gamma(shape, scale)`.
    Gamma {
        /// The shape; 1 is the exponential law.
        shape: f64,
        /// The scale.
        scale: f64,
    },
    /// `empirical(value, value, ...)`: each listed value is as likely as any other.
    Empirical {
        /// The observed values.
        values: Arc<[f64]>,
    },
    /// `normal(mean, sd)`. A negative value is drawn again, which raises the
    /// [true mean](Self::mean) unless `mean` is several times `sd`.
    Normal {
        /// The mean before negative values are left out.
        mean: f64,
        /// The standard deviation before negative values are left out.
        sd: f64,
    },
    /// `triangular(min, mode, max)`.
    Triangular {
        /// The lower end.
        min: f64,
        /// The likeliest value.
        mode: f64,
        /// The upper end.
        max: f64,
    },
    /// `pareto(shape, min)`: a value exceeds x with probability (min / x) ^ shape.
    Pareto {
        /// The tail index. It must exceed 1, or the mean would be infinite.
        shape: f64,
        /// The lower end, also called the scale.
        min: f64,
    },
    /// `erlang(stages, mean)`: the sum of exponential stages that are alike.
    Erlang {
        /// The number of stages, which must be whole.
        stages: f64,
        /// The mean of the sum.
        mean: f64,
    },
    /// `log-uniform(min, max)`: the logarithm is uniform.
    LogUniform {
        /// The lower end, above zero.
        min: f64,
        /// The upper end.
        max: f64,
    },
}

/// A law that is misspelt, or whose parameters describe no distribution.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LawError(String);

/// Each law's name and parameters.
const SIGNATURES: [(&str, &str); 14] = [
    ("constant", "value"),
    ("uniform", "min, max"),
    ("two-stage", "min, mid, max, p"),
    ("exponential", "mean"),
    ("poisson", "mean"),
    ("log-normal", "median, sigma"),
    ("weibull", "shape, scale"),
    ("gamma", "shape, scale"),
    ("empirical", "value, ..."),
    ("normal", "mean, sd"),
    ("triangular", "min, mode, max"),
    ("pareto", "shape, min"),
    ("erlang", "stages, mean"),
    ("log-uniform", "min, max"),
];

impl Law {
    /// Builds a law from its name and parameters. The name ignores case, `-` and `_`.
    ///
    /// # Errors
    /// If the name is unknown, or the parameters do not fit it.
    pub fn from_parameters(name: &str, parameters: &[f64]) -> Result<Self, LawError> {
        let key = crate::text::fold_name(name);
        let key = if key == "twostageuniform" {
            "twostage"
        } else {
            &key
        };
        let Some((name, signature)) = SIGNATURES
            .into_iter()
            .find(|(known, _)| crate::text::fold_name(known) == key)
        else {
            let names = SIGNATURES.map(|(name, _)| name).join(", ");
            return Err(LawError(format!(
                "unknown law `{name}`; expected one of {names}"
            )));
        };
        let law = match (name, parameters) {
            ("constant", &[value]) => Self::Constant { value },
            ("uniform", &[min, max]) => Self::Uniform { min, max },
            ("two-stage", &[min, mid, max, p]) => Self::TwoStageUniform { min, mid, max, p },
            ("exponential", &[mean]) => Self::Exponential { mean },
            ("poisson", &[mean]) => Self::Poisson { mean },
            ("log-normal", &[median, sigma]) => Self::LogNormal { median, sigma },
            ("weibull", &[shape, scale]) => Self::Weibull { shape, scale },
            ("gamma", &[shape, scale]) => Self::Gamma { shape, scale },
            ("normal", &[mean, sd]) => Self::Normal { mean, sd },
            ("triangular", &[min, mode, max]) => Self::Triangular { min, mode, max },
            ("pareto", &[shape, min]) => Self::Pareto { shape, min },
            ("erlang", &[stages, mean]) => Self::Erlang { stages, mean },
            ("log-uniform", &[min, max]) => Self::LogUniform { min, max },
            ("empirical", values) => Self::Empirical {
                values: values.into(),
            },
            _ => {
                let found = parameters.len();
                return Err(LawError(format!(
                    "expected {name}({signature}), found {found} parameters"
                )));
            }
        };
        law.validate()?;
        Ok(law)
    }

    /// The law's name, as it is printed.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Constant { .. } => "constant",
            Self::Uniform { .. } => "uniform",
            Self::TwoStageUniform { .. } => "two-stage",
            Self::Exponential { .. } => "exponential",
            Self::Poisson { .. } => "poisson",
            Self::LogNormal { .. } => "log-normal",
            Self::Weibull { .. } => "weibull",
            Self::Gamma { .. } => "gamma",
            Self::Empirical { .. } => "empirical",
            Self::Normal { .. } => "normal",
            Self::Triangular { .. } => "triangular",
            Self::Pareto { .. } => "pareto",
            Self::Erlang { .. } => "erlang",
            Self::LogUniform { .. } => "log-uniform",
        }
    }

    /// The law's parameters, in the order they are printed.
    pub fn parameters(&self) -> Vec<f64> {
        match *self {
            Self::Constant { value } => vec![value],
            Self::Uniform { min, max } | Self::LogUniform { min, max } => vec![min, max],
            Self::TwoStageUniform { min, mid, max, p } => vec![min, mid, max, p],
            Self::Exponential { mean } | Self::Poisson { mean } => vec![mean],
            Self::LogNormal { median, sigma } => vec![median, sigma],
            Self::Weibull { shape, scale } | Self::Gamma { shape, scale } => vec![shape, scale],
            Self::Empirical { ref values } => values.to_vec(),
            Self::Normal { mean, sd } => vec![mean, sd],
            Self::Triangular { min, mode, max } => vec![min, mode, max],
            Self::Pareto { shape, min } => vec![shape, min],
            Self::Erlang { stages, mean } => vec![stages, mean],
        }
    }

    /// Checks that the parameters describe a distribution.
    ///
    /// # Errors
    /// Names the rule that they break.
    pub fn validate(&self) -> Result<(), LawError> {
        let name = self.name();
        if let Some(bad) = self
            .parameters()
            .iter()
            .find(|x| !(x.is_finite() && **x >= 0.0))
        {
            return Err(LawError(format!(
                "the parameters of {name} must be finite and not negative, found {bad}"
            )));
        }
        let broken = match *self {
            Self::Uniform { min, max } | Self::LogUniform { min, max } if min > max => {
                "min must not exceed max"
            }
            Self::TwoStageUniform { min, mid, max, .. } if min > mid || mid > max => {
                "min, mid and max must be in rising order"
            }
            Self::TwoStageUniform { p, .. } if p > 1.0 => "p must be between 0 and 1",
            Self::Poisson { mean } if mean > 1e15 => "the mean must not exceed 1e15",
            Self::LogNormal { median: 0.0, .. } => "the median must be positive",
            Self::Weibull { shape, scale } | Self::Gamma { shape, scale }
                if shape == 0.0 || scale == 0.0 =>
            {
                "shape and scale must be positive"
            }
            Self::Empirical { ref values } if values.is_empty() => "at least one value is needed",
            Self::Triangular { min, mode, max } if min > mode || mode > max => {
                "min, mode and max must be in rising order"
            }
            Self::Pareto { min: 0.0, .. } | Self::LogUniform { min: 0.0, .. } => {
                "min must be positive"
            }
            Self::Pareto { shape, .. } if shape <= 1.0 => {
                "the shape must exceed 1, or the mean is infinite"
            }
            Self::Erlang { stages, .. } if stages < 1.0 || stages.fract() != 0.0 => {
                "the stages must be a whole number, at least 1"
            }
            _ if !self.mean().is_finite() => "the mean is too large to represent",
            _ => return Ok(()),
        };
        Err(LawError(format!("in {self}, {broken}")))
    }

    /// The expected value.
    pub fn mean(&self) -> f64 {
        match *self {
            Self::Constant { value } => value,
            Self::Uniform { min, max } => min.midpoint(max),
            Self::TwoStageUniform { min, mid, max, p } => {
                p * min.midpoint(mid) + (1.0 - p) * mid.midpoint(max)
            }
            Self::Exponential { mean } | Self::Poisson { mean } | Self::Erlang { mean, .. } => mean,
            Self::LogNormal { median, sigma } => median * (sigma * sigma / 2.0).exp(),
            Self::Weibull { shape, scale } => scale * gamma(1.0 + 1.0 / shape),
            Self::Gamma { shape, scale } => shape * scale,
            Self::Empirical { ref values } => values.iter().sum::<f64>() / values.len() as f64,
            Self::Normal { mean, sd } => mean + sd * truncation_shift(mean / sd),
            Self::Triangular { min, mode, max } => (min + mode + max) / 3.0,
            Self::Pareto { shape, min } => min * (shape / (shape - 1.0)),
            // So close, the logarithms would cancel, and the law is as good as uniform.
            Self::LogUniform { min, max } if max - min < 1e-5 * min => min.midpoint(max),
            Self::LogUniform { min, max } => (max - min) / (max.ln() - min.ln()),
        }
    }

    /// The law of `factor` times a value of this one. A Poisson law stays Poisson: only its
    /// mean is multiplied.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        let mut law = self.clone();
        let sizes = match &mut law {
            Self::Constant { value } => vec![value],
            Self::Uniform { min, max } | Self::LogUniform { min, max } => vec![min, max],
            Self::TwoStageUniform { min, mid, max, .. } => vec![min, mid, max],
            Self::Exponential { mean } | Self::Poisson { mean } | Self::Erlang { mean, .. } => {
                vec![mean]
            }
            Self::LogNormal { median, .. } => vec![median],
            Self::Weibull { scale, .. } | Self::Gamma { scale, .. } => vec![scale],
            Self::Empirical { values } => Arc::make_mut(values).iter_mut().collect(),
            Self::Normal { mean, sd } => vec![mean, sd],
            Self::Triangular { min, mode, max } => vec![min, mode, max],
            Self::Pareto { min, .. } => vec![min],
        };
        sizes.into_iter().for_each(|size| *size *= factor);
        law
    }
}

/// The mean of a standard normal value that exceeds `-z`, for `z >= 0`: φ(z) / Φ(z).
fn truncation_shift(z: f64) -> f64 {
    if z.is_nan() || z > 9.0 {
        return 0.0;
    }
    // Φ(z) = 1/2 + φ(z) (z + z³/3 + z⁵/(3·5) + ...)
    let (mut term, mut series) = (z, z);
    for odd in (3..300).step_by(2) {
        term *= z * z / f64::from(odd);
        series += term;
    }
    let density = (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    density / (0.5 + density * series)
}

/// The gamma function for `x >= 1`, by Stirling's series after shifting `x` up by 16.
/// A statistics crate for this one function would burden every reader that depends on core.
fn gamma(x: f64) -> f64 {
    let z = x + 16.0;
    let series = 1.0 / (12.0 * z) - 1.0 / (360.0 * z.powi(3)) + 1.0 / (1260.0 * z.powi(5))
        - 1.0 / (1680.0 * z.powi(7));
    let shifted = (z - 0.5) * z.ln() - z + 0.5 * std::f64::consts::TAU.ln() + series;
    (shifted - (0..16).map(|step| (x + f64::from(step)).ln()).sum::<f64>()).exp()
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters().iter().map(f64::to_string).collect();
        write!(f, "{}({})", self.name(), parameters.join(", "))
    }
}

impl FromStr for Law {
    type Err = LawError;

    fn from_str(text: &str) -> Result<Self, LawError> {
        let text = text.trim();
        if let Ok(value) = text.parse() {
            return Self::from_parameters("constant", &[value]);
        }
        let Some((name, list)) = text.strip_suffix(')').and_then(|rest| rest.split_once('('))
        else {
            return Err(LawError(format!(
                "expected a number or a law such as `exponential(30)`, found `{text}`"
            )));
        };
        let parameters = list
            .split(',')
            .map(str::trim)
            .map(|word| {
                word.parse()
                    .map_err(|_| LawError(format!("expected a number in `{text}`, found `{word}`")))
            })
            .collect::<Result<Vec<f64>, _>>()?;
        Self::from_parameters(name, &parameters)
    }
}

/// A law is serialised as its text.
#[cfg(feature = "serde")]
impl serde::Serialize for Law {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Law {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}
