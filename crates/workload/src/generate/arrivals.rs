//! Submit times, in rising order.

use std::fmt;

use gridloom_core::Law;
use gridloom_random::Seed;

use super::{Draws, Error, brief};

/// The most arrivals in a burst of log-normal, gamma or Poisson instants. Those are drawn ahead
/// and sorted, at eight bytes each; every other kind of arrival streams.
pub const MAX_SORTED_BURST: u64 = 50_000_000;

/// When tasks or jobs are submitted. The default submits everything at time zero.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Arrivals {
    /// Each submit time is an independent draw from the law, counted from time zero.
    Burst(Law),
    /// Each gap, the one before the first arrival included, is an independent draw from the law.
    Renewal(Law),
}

impl Arrivals {
    /// iSPD's arrivals: independent exponential instants with a mean of `mean_instant` seconds.
    pub fn burst(mean_instant: f64) -> Self {
        Self::Burst(Law::Exponential { mean: mean_instant })
    }

    /// A Poisson process with `mean_gap` seconds between arrivals.
    pub fn poisson(mean_gap: f64) -> Self {
        Self::Renewal(Law::Exponential { mean: mean_gap })
    }
}

impl Default for Arrivals {
    fn default() -> Self {
        Self::Burst(Law::Constant { value: 0.0 })
    }
}

impl fmt::Display for Arrivals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Burst(law) => write!(f, "submit times {}", brief(law)),
            Self::Renewal(law) => write!(f, "gaps {}", brief(law)),
        }
    }
}

/// The submit times of a known number of arrivals.
#[derive(Debug, Clone)]
pub(super) struct Instants {
    left: u64,
    method: Method,
}

#[derive(Debug, Clone)]
enum Method {
    Gaps {
        gaps: Draws,
        now: f64,
    },
    /// The least of `n` unit exponentials is exponential with mean `1/n`, and the others exceed
    /// it by unit exponentials again (Rényi). So they can be drawn in order, and a rising map
    /// turns them into the ordered draws of another law.
    Ordered {
        unit: Draws,
        hazard: f64,
        inverse: Inverse,
    },
    Sorted(std::vec::IntoIter<f64>),
}

/// A law's value as a function of its cumulative hazard, `-ln(1 - F)`.
#[derive(Debug, Clone)]
enum Inverse {
    Linear { mean: f64 },
    Power { exponent: f64, scale: f64 },
    TwoStage { ends: [f64; 3], p: f64 },
    Steps(Vec<f64>),
}

impl Inverse {
    fn of(law: &Law) -> Option<Self> {
        let two_stage = |ends, p| Self::TwoStage { ends, p };
        Some(match *law {
            Law::Constant { value } => Self::Steps(vec![value]),
            Law::Uniform { min, max } => two_stage([min, max, max], 1.0),
            Law::TwoStageUniform { min, mid, max, p } => two_stage([min, mid, max], p),
            Law::Exponential { mean } => Self::Linear { mean },
            Law::Weibull { shape, scale } => Self::Power {
                exponent: shape.recip(),
                scale,
            },
            Law::Empirical { ref values } => {
                let mut sorted = values.to_vec();
                sorted.sort_unstable_by(f64::total_cmp);
                Self::Steps(sorted)
            }
            _ => return None,
        })
    }

    fn at(&self, hazard: f64) -> f64 {
        let probability = || -(-hazard).exp_m1();
        match *self {
            Self::Linear { mean } => mean * hazard,
            Self::Power { exponent, scale } => scale * hazard.powf(exponent),
            Self::TwoStage {
                ends: [min, mid, max],
                p,
            } => match probability() {
                u if u < p => (min + (mid - min) * (u / p)).min(mid),
                u if u > p => mid + (max - mid) * ((u - p) / (1.0 - p)),
                _ => mid,
            },
            Self::Steps(ref values) => {
                let rank = (probability() * values.len() as f64) as usize;
                values[rank.min(values.len() - 1)]
            }
        }
    }
}

impl Instants {
    pub(super) fn new(arrivals: &Arrivals, count: u64, seed: Seed) -> Result<Self, Error> {
        let (Arrivals::Burst(law) | Arrivals::Renewal(law)) = arrivals;
        let mut draws = Draws::new(law, seed, "arrivals")?;
        let method = if matches!(arrivals, Arrivals::Renewal(_)) {
            Method::Gaps {
                gaps: draws,
                now: 0.0,
            }
        } else if let Some(inverse) = Inverse::of(law) {
            Method::Ordered {
                unit: Draws::new(&Law::Exponential { mean: 1.0 }, seed, "arrivals")?,
                hazard: 0.0,
                inverse,
            }
        } else if count <= MAX_SORTED_BURST {
            let mut instants: Vec<_> = (0..count).map(|_| draws.next()).collect();
            instants.sort_unstable_by(f64::total_cmp);
            Method::Sorted(instants.into_iter())
        } else {
            let law = law.name();
            return Err(Error::BurstTooLarge { count, law });
        };
        Ok(Self {
            left: count,
            method,
        })
    }
}

impl Iterator for Instants {
    type Item = f64;

    #[inline]
    fn next(&mut self) -> Option<f64> {
        let left = self.left;
        self.left = left.checked_sub(1)?;
        match &mut self.method {
            Method::Gaps { gaps, now } => {
                *now += gaps.next();
                Some(*now)
            }
            Method::Ordered {
                unit,
                hazard,
                inverse,
            } => {
                *hazard += unit.next() / left as f64;
                Some(inverse.at(*hazard))
            }
            Method::Sorted(instants) => instants.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        super::exactly(self.left)
    }
}
