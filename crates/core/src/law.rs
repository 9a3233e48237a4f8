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
}

/// A law that is misspelt, or whose parameters describe no distribution.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LawError(String);

/// Each law's name and parameters.
const SIGNATURES: [(&str, &str); 9] = [
    ("constant", "value"),
    ("uniform", "min, max"),
    ("two-stage", "min, mid, max, p"),
    ("exponential", "mean"),
    ("poisson", "mean"),
    ("log-normal", "median, sigma"),
    ("weibull", "shape, scale"),
    ("gamma", "shape, scale"),
    ("empirical", "value, ..."),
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
        }
    }

    /// The law's parameters, in the order they are printed.
    pub fn parameters(&self) -> Vec<f64> {
        match *self {
            Self::Constant { value } => vec![value],
            Self::Uniform { min, max } => vec![min, max],
            Self::TwoStageUniform { min, mid, max, p } => vec![min, mid, max, p],
            Self::Exponential { mean } | Self::Poisson { mean } => vec![mean],
            Self::LogNormal { median, sigma } => vec![median, sigma],
            Self::Weibull { shape, scale } | Self::Gamma { shape, scale } => vec![shape, scale],
            Self::Empirical { ref values } => values.to_vec(),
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
            Self::Uniform { min, max } if min > max => "min must not exceed max",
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
            Self::Exponential { mean } | Self::Poisson { mean } => mean,
            Self::LogNormal { median, sigma } => median * (sigma * sigma / 2.0).exp(),
            Self::Weibull { shape, scale } => scale * gamma(1.0 + 1.0 / shape),
            Self::Gamma { shape, scale } => shape * scale,
            Self::Empirical { ref values } => values.iter().sum::<f64>() / values.len() as f64,
        }
    }

    /// The law of `factor` times a value of this one. A Poisson law stays Poisson: only its
    /// mean is multiplied.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        match *self {
            Self::Constant { value } => Self::Constant {
                value: value * factor,
            },
            Self::Uniform { min, max } => Self::Uniform {
                min: min * factor,
                max: max * factor,
            },
            Self::TwoStageUniform { min, mid, max, p } => Self::TwoStageUniform {
                min: min * factor,
                mid: mid * factor,
                max: max * factor,
                p,
            },
            Self::Exponential { mean } => Self::Exponential {
                mean: mean * factor,
            },
            Self::Poisson { mean } => Self::Poisson {
                mean: mean * factor,
            },
            Self::LogNormal { median, sigma } => Self::LogNormal {
                median: median * factor,
                sigma,
            },
            Self::Weibull { shape, scale } => Self::Weibull {
                shape,
                scale: scale * factor,
            },
            Self::Gamma { shape, scale } => Self::Gamma {
                shape,
                scale: scale * factor,
            },
            Self::Empirical { ref values } => Self::Empirical {
                values: values.iter().map(|value| value * factor).collect(),
            },
        }
    }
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
