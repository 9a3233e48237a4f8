//! Quantiles of the total latency.

use super::TimeoutModel;
use crate::LatencyLaw;
use crate::error::{Error, probability, require};

/// Cells per timeout, of the lattice that stands in for time when failures come at any moment.
const CELLS: usize = 400;

impl TimeoutModel<'_> {
    /// The time by which the share `q` of jobs has started, resubmissions included.
    ///
    /// It is exact, except with immediate retry: it is then found on a lattice, and good to
    /// about 0.25% of the timeout for each attempt.
    ///
    /// # Errors
    /// If `q` is not between 0 and 1, as for [`expected_latency`](Self::expected_latency), or,
    /// with immediate retry, if under one attempt in a hundred starts.
    pub fn quantile(&self, timeout: f64, q: f64) -> Result<f64, Error> {
        probability("a quantile", q)?;
        self.expected_latency(timeout)?;
        let law = self.starts.law;
        let (started, waiting) = (law.cdf(timeout), law.survival(timeout));
        if let Some(failures) = &self.failures {
            let name = "with immediate retry, the chance that an attempt starts";
            require(started >= 0.01, name, "at least 0.01", started)?;
            return Ok(self.lattice_quantile(failures.law, timeout, q));
        }
        // So many whole rounds are lost; the margin keeps a tie in the earlier round.
        let rounds = (((-q).ln_1p() / (-started).ln_1p() - 1e-12).ceil() - 1.0).max(0.0);
        let (before, share) = if rounds > 0.0 {
            (
                rounds * (timeout + self.cost),
                1.0 - (1.0 - q) / waiting.powf(rounds),
            )
        } else {
            (0.0, q)
        };
        Ok(before
            + law
                .quantile(share.min(started))
                .unwrap_or(timeout)
                .min(timeout))
    }

    /// Solves the renewal equation: the chance that an attempt is submitted in each cell
    /// follows from the earlier cells, and each attempt starts by the law.
    fn lattice_quantile(&self, failures: &dyn LatencyLaw, timeout: f64, q: f64) -> f64 {
        let law = self.starts.law;
        let timed_out = self.timed_out(timeout);
        let last = |law: &dyn LatencyLaw| law.outline().knots().last().copied().unwrap_or(0.0);
        let span = if timed_out > 0.0 {
            timeout
        } else {
            timeout.min(last(law).max(last(failures)))
        };
        let cell = (span + self.cost) / CELLS as f64;
        if cell == 0.0 {
            return 0.0;
        }
        let masses = |law: &dyn LatencyLaw, delay: f64| -> Vec<f64> {
            let by = |edge: f64| {
                Some(edge * cell - delay)
                    .filter(|&t| t >= 0.0)
                    .map_or(0.0, |t| law.cdf(t.min(span)))
            };
            (0..=CELLS)
                .map(|i| by(i as f64 + 0.5) - by(i as f64 - 0.5))
                .collect()
        };
        let (starts, mut losses) = (masses(law, 0.0), masses(failures, self.cost));
        losses[CELLS] += timed_out;

        let mut submitted: Vec<f64> = Vec::new();
        let convolve = |submitted: &[f64], masses: &[f64]| -> f64 {
            submitted.iter().rev().zip(masses).map(|(a, b)| a * b).sum()
        };
        let mut done = 0.0;
        while done < q.min(1.0 - 1e-9) {
            let arriving = if submitted.is_empty() {
                1.0
            } else {
                convolve(&submitted, &losses[1..])
            };
            submitted.push(arriving / (1.0 - losses[0]));
            done += convolve(&submitted, &starts);
            // Far more rounds than any quantile needs; a law that leaks mass must not hang.
            if submitted.len() > 2500 * CELLS {
                break;
            }
        }
        (submitted.len() - 1) as f64 * cell
    }
}
