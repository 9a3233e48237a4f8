//! Questions about a whole probe log: the best timeout, and whether it depends on the week,
//! the broker or the queue.
//!
//! ```
//! use gridloom_latency::analysis::Analysis;
//! use gridloom_latency::{Factor, ProbeLog};
//!
//! let csv = "latency,site\n10,a\n12,a\n900,a\n30,b\n35,b\n900,b\n";
//! let log = ProbeLog::read(csv.as_bytes())?;
//! let sites = Analysis::new(&log).with_min_group(3).by(&Factor::column("site"))?;
//! let timeouts: Vec<_> = sites.groups.iter().map(|site| site.summary.optimum.timeout_s).collect();
//! assert_eq!(timeouts, [Some(12.0), Some(35.0)]);
//! # Ok::<(), gridloom_latency::Error>(())
//! ```

mod bootstrap;
mod classes;
mod context;
mod findings;
mod growing;
mod samples;
mod validity;

use gridloom_random::Seed;
use gridloom_stats::{Moments, quantile_sorted};

use crate::law::Sample;
use crate::{Empirical, Error, LatencyLaw, Optimum, ProbeLog, Retry, TimeoutModel};
pub use bootstrap::Bootstrap;
pub use classes::{Class, ClassSearch, ClassTrial, Classes, Merge, Method};
pub use context::{Borrowed, Context, Group};
pub use findings::{Findings, Questions, Table, Topic, Tried};
pub use validity::{ForwardScore, Period, UpdateRule, Validity};

/// A probe log, with the settings that all questions about it share.
#[derive(Debug, Clone)]
pub struct Analysis<'a> {
    log: &'a ProbeLog,
    retry: Retry,
    min_group: usize,
    seed: Seed,
}

/// The figures of a set of probes: one row of Table 1 in Lingrand et al. (2009).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// How many probes there are.
    pub probes: usize,
    /// How many of them completed.
    pub completed: usize,
    /// The share of attempts that fail, or have not started by the cut-off.
    pub outlier_pct: f64,
    /// The time past which the probes say nothing.
    pub cut_off_s: Option<f64>,
    /// The mean latency of the completed probes.
    pub mean_s: f64,
    /// The sample standard deviation of those latencies.
    pub std_dev_s: Option<f64>,
    /// Their least value, three quartiles and greatest value.
    pub quartiles_s: [f64; 5],
    /// The best timeout.
    pub optimum: Optimum,
    /// The law of the probes.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub law: Empirical,
}

impl<'a> Analysis<'a> {
    /// An analysis with free resubmission, groups of at least 30 probes, and seed 1.
    pub fn new(log: &'a ProbeLog) -> Self {
        Self {
            log,
            retry: Retry::new(),
            min_group: 30,
            seed: Seed::new(1),
        }
    }

    /// Sets how resubmission works.
    #[must_use]
    pub fn with_retry(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    /// Sets the fewest probes that a group needs to be analysed.
    #[must_use]
    pub fn with_min_group(self, min_group: usize) -> Self {
        Self { min_group, ..self }
    }

    /// Sets the seed of the bootstrap and of the search for classes.
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into(),
            ..self
        }
    }

    /// The figures of the whole log.
    ///
    /// # Errors
    /// If the log is empty, or no probe completed.
    pub fn summary(&self) -> Result<Summary, Error> {
        self.summarise(self.whole()?)
    }

    fn whole(&self) -> Result<Sample, Error> {
        Sample::new(self.log.outcomes().iter().copied())
    }

    fn sample(&self, rows: &[usize]) -> Result<Sample, Error> {
        Sample::new(rows.iter().map(|&row| self.log.outcomes()[row]))
    }

    fn latencies(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter()
            .filter_map(|&row| self.log.outcomes()[row].latency())
            .collect()
    }

    fn model<'law>(&self, law: &'law Empirical) -> TimeoutModel<'law> {
        TimeoutModel::new(law).with_retry(self.retry)
    }

    /// The best timeout of a sample, if any of it completed.
    fn timeout(&self, sample: Sample) -> Option<f64> {
        self.model(&sample.into_law().ok()?).optimum().timeout_s
    }

    fn summarise(&self, sample: Sample) -> Result<Summary, Error> {
        let moments: Moments = sample.completed.iter().copied().collect();
        let quartiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|q| quantile_sorted(&sample.completed, q));
        let law = sample.into_law()?;
        Ok(Summary {
            probes: law.probes(),
            completed: moments.count() as usize,
            outlier_pct: 100.0 * law.outlier_share(),
            cut_off_s: law.cut_off(),
            mean_s: moments.mean().ok_or(Error::NoneCompleted)?,
            std_dev_s: moments.std_dev(),
            quartiles_s: quartiles.map(Option::unwrap_or_default),
            optimum: self.model(&law).optimum(),
            law,
        })
    }
}
