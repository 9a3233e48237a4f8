//! Jobs whose width the scheduler chooses.

use std::ops::RangeInclusive;

use super::Error;

/// How much faster a job runs on several nodes than on one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Speedup {
    /// Twice the nodes take half the time.
    Linear,
    /// Amdahl's law: part of the work gains nothing from more nodes.
    Amdahl {
        /// That part, from 0 to 1.
        serial_fraction: f64,
    },
    /// Downey's model, in which the speed-up levels off at the job's average parallelism.
    Downey {
        /// The average parallelism, A, which is at least 1.
        parallelism: f64,
        /// Downey's σ, which is at least 0. The larger it is, the slower the approach to A.
        variance: f64,
    },
}

impl Speedup {
    /// The run time on one node, divided by that on `width` nodes.
    pub fn on(self, width: u32) -> f64 {
        let n = f64::from(width);
        match self {
            Self::Linear => n,
            Self::Amdahl { serial_fraction } => n / (1.0 + serial_fraction * (n - 1.0)),
            Self::Downey {
                parallelism: a,
                variance: sigma,
            } => {
                let divisor = if sigma > 1.0 {
                    (sigma * (n + a - 1.0) + a) / (sigma + 1.0)
                } else if n <= a {
                    a + sigma * (n - 1.0) / 2.0
                } else {
                    sigma * (a - 0.5) + n * (1.0 - sigma / 2.0)
                };
                (a * n / divisor).min(a)
            }
        }
    }

    fn is_valid(self) -> bool {
        let most = f64::from(u32::MAX);
        match self {
            Self::Linear => true,
            Self::Amdahl { serial_fraction } => (0.0..=1.0).contains(&serial_fraction),
            Self::Downey {
                parallelism,
                variance,
            } => (1.0..=most).contains(&parallelism) && (0.0..=most).contains(&variance),
        }
    }
}

/// The widths at which a job can run, and how its times change with them.
///
/// ```
/// use gridloom_policy::batch::{Moldable, Request, Speedup};
///
/// let moldable = Moldable::new(2..=16, Speedup::Linear)?;
/// let job = Request::new(4, 100.0).with_moldable(moldable);
/// assert_eq!((job.widths(), job.estimate_on(8)), (2..=16, 50.0));
/// # Ok::<(), gridloom_policy::batch::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Moldable {
    pub(super) widths: RangeInclusive<u32>,
    pub(super) speedup: Speedup,
}

impl Moldable {
    /// A job that can start on any of `widths`.
    ///
    /// # Errors
    /// If `widths` is empty or includes 0, or a parameter of `speedup` is out of its range.
    pub fn new(widths: RangeInclusive<u32>, speedup: Speedup) -> Result<Self, Error> {
        if widths.is_empty() || *widths.start() == 0 {
            return Err(Error::Setting(format!(
                "a moldable job needs a range of widths that are at least 1, found {widths:?}"
            )));
        }
        if !speedup.is_valid() {
            return Err(Error::Setting(format!(
                "a parameter of {speedup:?} is out of range"
            )));
        }
        Ok(Self { widths, speedup })
    }

    /// The same job, with only the widths that a pool of `nodes` can give; `None` if there are none.
    pub fn within(self, nodes: u32) -> Option<Self> {
        let (least, most) = self.widths.into_inner();
        Self::new(least..=most.min(nodes), self.speedup).ok()
    }

    /// The widths at which the job can start.
    pub fn widths(&self) -> RangeInclusive<u32> {
        self.widths.clone()
    }
}
