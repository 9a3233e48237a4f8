//! Synthetic tasks and jobs.
//!
//! A generator holds the settings; its `generate` checks them and gives an iterator in submit
//! order. Times, sizes and masters come from separate streams of one seed, so changing one law
//! leaves the rest of the workload as it was.
//!
//! ```
//! use gridloom_workload::generate::{Arrivals, Split, TaskGenerator};
//!
//! let work = "two-stage(11, 28, 55, 0.98)".parse()?;
//! let data = "uniform(11, 16)".parse()?;
//! let tasks: Vec<_> = TaskGenerator::new(30, work, data)
//!     .with_arrivals(Arrivals::poisson(2.0))
//!     .with_masters([0, 1], Split::InTurn)
//!     .generate()?
//!     .collect();
//! assert_eq!(tasks.len(), 30);
//! assert!(tasks.is_sorted_by_key(|task| task.submit));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrivals;
mod jobs;
mod lublin;
mod merge;
mod split;
mod tasks;

pub use arrivals::{Arrivals, MAX_SORTED_BURST};
pub use jobs::{JobGenerator, Jobs};
pub use lublin::{Lublin, LublinJobs, LublinMix};
pub use merge::{Merged, merge};
pub use split::Split;
pub use tasks::{TaskGenerator, Tasks};

use gridloom_core::{Law, LawError};
use gridloom_random::{Sampler, Seed, Stream};

/// Settings that describe no workload.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A law's parameters describe no distribution.
    #[error("the law of {what} is not valid: {cause}")]
    #[non_exhaustive]
    Law {
        /// The quantity that the law describes.
        what: &'static str,
        /// The rule that it breaks.
        cause: LawError,
    },
    /// A burst whose instants must be sorted in memory is too large for that.
    #[error(
        "a burst of {count} {law} instants must be sorted in memory, and the limit is \
         {MAX_SORTED_BURST}; uniform, exponential and Weibull instants have no limit"
    )]
    #[non_exhaustive]
    BurstTooLarge {
        /// The number of arrivals.
        count: u64,
        /// The name of the law.
        law: &'static str,
    },
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(String),
}

/// A law with a stream of its own.
#[derive(Debug, Clone)]
struct Draws {
    sampler: Sampler,
    stream: Stream,
}

impl Draws {
    /// `what` names both the stream and the quantity in messages, so changing it changes results.
    fn new(law: &Law, seed: Seed, what: &'static str) -> Result<Self, Error> {
        Ok(Self {
            sampler: Sampler::new(law).map_err(|cause| Error::Law { what, cause })?,
            stream: seed.stream(what),
        })
    }

    #[inline]
    fn next(&mut self) -> f64 {
        self.sampler.sample(&mut self.stream)
    }
}

/// A law's text, without the values of a long empirical one.
fn brief(law: &Law) -> String {
    match law {
        Law::Empirical { values } if values.len() > 16 => {
            format!("empirical({} values)", values.len())
        }
        _ => law.to_string(),
    }
}

/// The size hint of an iterator with exactly `left` items to go.
fn exactly(left: u64) -> (usize, Option<usize>) {
    let exact = usize::try_from(left).ok();
    (exact.unwrap_or(usize::MAX), exact)
}
