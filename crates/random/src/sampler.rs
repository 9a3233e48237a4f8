//! Drawing values from a law.

use std::sync::Arc;

use gridloom_core::{Law, LawError};
use rand_distr::{Distribution, Gamma, Poisson};

use crate::Stream;

/// A checked [`Law`], ready to be sampled from any [`Stream`].
#[derive(Debug, Clone)]
pub struct Sampler(Method);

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
}

impl Sampler {
    /// Prepares to sample `law`.
    ///
    /// # Errors
    /// If the law's parameters describe no distribution.
    pub fn new(law: &Law) -> Result<Self, LawError> {
        law.validate()?;
        Ok(Self(match *law {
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
            _ => unreachable!("core and random are released together, with the same laws"),
        }))
    }

    /// Draws one value, which is never negative.
    #[inline]
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        match self.0 {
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
        }
    }
}
