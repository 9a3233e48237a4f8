//! Drawing values from a law.

use std::str::FromStr;
use std::sync::Arc;

use gridloom_core::{Law, LawError};
use rand_distr::{Distribution, Gamma, Poisson};

use crate::Stream;

/// A checked [`Law`], ready to be sampled from any [`Stream`].
#[derive(Debug, Clone)]
pub struct Sampler {
    law: Law,
    method: Method,
}

#[derive(Debug, Clone)]
enum Method {
    Constant(f64),
    Uniform {
        min: f64,
        max: f64,
    },
    TwoStage {
        min: f64,
        mid: f64,
        max: f64,
        p: f64,
    },
    Exponential {
        mean: f64,
    },
    Poisson(Poisson<f64>),
    LogNormal {
        median: f64,
        sigma: f64,
    },
    Weibull {
        shape: f64,
        scale: f64,
    },
    Gamma(Gamma<f64>),
    Empirical(Arc<[f64]>),
    Normal {
        mean: f64,
        sd: f64,
    },
    Triangular {
        min: f64,
        mode: f64,
        max: f64,
    },
    Pareto {
        shape: f64,
        min: f64,
    },
    Erlang {
        unit_mean: Gamma<f64>,
        mean: f64,
    },
    LogUniform {
        min: f64,
        max: f64,
    },
}

impl Sampler {
    /// Prepares to sample `law`.
    ///
    /// # Errors
    /// If the law's parameters describe no distribution.
    pub fn new(law: &Law) -> Result<Self, LawError> {
        law.validate()?;
        let method = match *law {
            Law::Constant { value } => Method::Constant(value),
            Law::Uniform { min, max } => Method::Uniform { min, max },
            Law::TwoStageUniform { min, mid, max, p } => Method::TwoStage { min, mid, max, p },
            Law::Exponential { mean } => Method::Exponential { mean },
            Law::Poisson { mean: 0.0 } => Method::Constant(0.0),
            Law::Poisson { mean } => Method::Poisson(Poisson::new(mean).expect("the law is valid")),
            Law::LogNormal { median, sigma } => Method::LogNormal { median, sigma },
            Law::Weibull { shape, scale } => Method::Weibull { shape, scale },
            Law::Gamma { shape, scale } => {
                Method::Gamma(Gamma::new(shape, scale).expect("the law is valid"))
            }
            Law::Empirical { ref values } => Method::Empirical(Arc::clone(values)),
            Law::Normal { mean, sd } => Method::Normal { mean, sd },
            Law::Triangular { min, mode, max } => Method::Triangular { min, mode, max },
            Law::Pareto { shape, min } => Method::Pareto { shape, min },
            Law::Erlang { stages, mean } => Method::Erlang {
                unit_mean: Gamma::new(stages, stages.recip()).expect("the law is valid"),
                mean,
            },
            Law::LogUniform { min, max } => Method::LogUniform { min, max },
            _ => unreachable!("core and random are released together, with the same laws"),
        };
        let law = law.clone();
        Ok(Self { law, method })
    }

    /// The law that is sampled.
    pub fn law(&self) -> &Law {
        &self.law
    }

    /// Draws one value, which is never negative.
    #[inline]
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        match self.method {
            Method::Constant(value) => value,
            Method::Uniform { min, max } => stream.between(min, max),
            Method::TwoStage { min, mid, max, p } => {
                let (low, high) = if stream.chance(p) {
                    (min, mid)
                } else {
                    (mid, max)
                };
                stream.between(low, high)
            }
            Method::Exponential { mean } => stream.exponential(mean),
            Method::Poisson(ref law) => law.sample(&mut stream.0),
            Method::LogNormal { median, sigma } => {
                median * (sigma * stream.standard_normal()).exp()
            }
            Method::Weibull { shape, scale } => scale * stream.exponential(1.0).powf(shape.recip()),
            Method::Gamma(ref law) => law.sample(&mut stream.0),
            Method::Empirical(ref values) => values[stream.index(values.len())],
            Method::Normal { mean, sd } => loop {
                let value = mean + sd * stream.standard_normal();
                if value >= 0.0 {
                    break value;
                }
            },
            Method::Triangular { min, mode, max } => {
                let share = stream.uniform().sqrt();
                let end = if stream.between(min, max) < mode {
                    min
                } else {
                    max
                };
                end + (mode - end) * share
            }
            Method::Pareto { shape, min } => min * stream.exponential(shape.recip()).exp(),
            Method::Erlang {
                ref unit_mean,
                mean,
            } => mean * unit_mean.sample(&mut stream.0),
            Method::LogUniform { min, max } => {
                stream.between(min.ln(), max.ln()).exp().clamp(min, max)
            }
        }
    }
}

/// Reads a law, such as `exponential(30)`.
impl FromStr for Sampler {
    type Err = LawError;

    fn from_str(text: &str) -> Result<Self, LawError> {
        Self::new(&text.parse()?)
    }
}
