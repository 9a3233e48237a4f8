//! How sure the optimum is.

use gridloom_stats::quantile;

use super::Analysis;
use crate::error::{Error, probability, require};

/// Percentile intervals for the optimum, from resampling the probes as if independent.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Bootstrap {
    /// The confidence level, such as 0.95.
    pub confidence: f64,
    /// How many resamples had a completed probe, and so an optimum.
    pub resamples: usize,
    /// The interval for the best timeout.
    pub timeout_interval_s: [f64; 2],
    /// The interval for the expected latency there.
    pub expected_latency_interval_s: [f64; 2],
}

impl Analysis<'_> {
    /// Bootstrap intervals for the optimum. Each resample takes linear time.
    ///
    /// # Errors
    /// If no probe completed, `resamples` is not from 20 to 100,000, or `confidence` is not
    /// between 0 and 1.
    pub fn bootstrap(&self, resamples: usize, confidence: f64) -> Result<Bootstrap, Error> {
        let tail = (1.0 - probability("the confidence", confidence)?) / 2.0;
        let enough = (20..=100_000).contains(&resamples);
        require(
            enough,
            "the number of resamples",
            "from 20 to 100,000",
            resamples as f64,
        )?;
        let sample = self.whole()?;
        let mut stream = self.seed.stream("bootstrap");
        let (mut timeouts, mut latencies) = (Vec::new(), Vec::new());
        for _ in 0..resamples {
            if let Ok(law) = sample.resample(&mut stream).into_law() {
                let optimum = self.model(&law).optimum();
                timeouts.extend(optimum.timeout_s);
                latencies.push(optimum.expected_latency_s);
            }
        }
        let interval =
            |values: &mut [f64]| Some([quantile(values, tail)?, quantile(values, 1.0 - tail)?]);
        Ok(Bootstrap {
            confidence,
            resamples: latencies.len(),
            timeout_interval_s: interval(&mut timeouts).ok_or(Error::NoneCompleted)?,
            expected_latency_interval_s: interval(&mut latencies).ok_or(Error::NoneCompleted)?,
        })
    }
}
