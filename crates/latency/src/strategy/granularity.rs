//! Into how many parallel pieces to cut a job (Glatard, Montagnat and Pennec, 2006).

use super::Strategies;
use crate::error::{Error, positive, require, seconds};

const MAX_PIECES: u32 = 1_000_000;

/// Work cut into equal pieces, each submitted on its own and resubmitted at a timeout.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Split {
    /// The number of pieces.
    pub pieces: u32,
    /// The mean time until the last piece has finished.
    pub expected_time_s: f64,
    /// The mean number of submissions in all.
    pub copies: f64,
    /// The time saved against running the work in one piece.
    pub time_saved_pct: f64,
}

/// One round of a piece's wait, as lengths of time with the chance of waiting through each.
struct Round {
    stretches: Vec<(f64, f64)>,
    started: f64,
    work: f64,
    mean: f64,
}

impl Strategies<'_> {
    /// `work` seconds cut into so many `pieces`, each resubmitted at `timeout`.
    ///
    /// # Errors
    /// If `pieces` is not from 1 to a million, `work` or `timeout` is out of range, or under
    /// one attempt in ten thousand starts.
    pub fn split(&self, work: f64, pieces: u32, timeout: f64) -> Result<Split, Error> {
        require(
            (1..=MAX_PIECES).contains(&pieces),
            "the number of pieces",
            "from 1 to a million",
            pieces.into(),
        )?;
        Ok(self.round(work, timeout)?.split(pieces))
    }

    /// The number of pieces, up to a million, that finishes `work` soonest.
    ///
    /// # Errors
    /// As for [`split`](Self::split).
    pub fn best_split(&self, work: f64, timeout: f64) -> Result<Split, Error> {
        let round = self.round(work, timeout)?;
        let mut best = round.split(1);
        let mut pieces = 1;
        while pieces < MAX_PIECES {
            pieces = (pieces + pieces.div_ceil(4)).min(MAX_PIECES);
            let split = round.split(pieces);
            if split.expected_time_s < best.expected_time_s {
                best = split;
            } else if split.expected_time_s - work / f64::from(pieces) > best.expected_time_s {
                // The slowest piece alone takes too long, and only gets slower.
                break;
            }
        }
        let mut step = best.pieces.div_ceil(8);
        while step > 0 {
            let nearby = [
                best.pieces.saturating_sub(step).max(1),
                (best.pieces + step).min(MAX_PIECES),
            ];
            let mut splits = nearby.into_iter().map(|pieces| round.split(pieces));
            match splits.find(|split| split.expected_time_s < best.expected_time_s) {
                Some(better) => best = better,
                None => step /= 2,
            }
        }
        Ok(best)
    }

    fn round(&self, work: f64, timeout: f64) -> Result<Round, Error> {
        let mean = self
            .single
            .expected_latency(seconds("the timeout", timeout)?)?;
        let (law, outline) = (self.law(), &self.single.starts.outline);
        let started = law.cdf(timeout);
        require(
            started >= 1e-4,
            "the chance that an attempt starts",
            "at least 0.0001",
            started,
        )?;
        let mut stretches: Vec<(f64, f64)> = Vec::new();
        let mut opening = f64::INFINITY;
        outline.nodes(outline.knots(), timeout, |time, length| {
            // Near-equal chances are pooled, at a second-order error, so that millions of
            // steps make thousands of stretches.
            let waiting = law.survival(time);
            match stretches.last_mut() {
                Some((sum, level))
                    if length > 0.0 && (opening - waiting).abs() <= 1e-3 * waiting =>
                {
                    *sum += length;
                    *level += (waiting - *level) * length / *sum;
                }
                _ => {
                    opening = waiting;
                    stretches.push((length, waiting));
                }
            }
        });
        stretches.push((self.retry.cost(), law.survival(timeout)));
        Ok(Round {
            stretches,
            started,
            work: positive("the work", work)?,
            mean,
        })
    }
}

impl Round {
    fn split(&self, pieces: u32) -> Split {
        let count = f64::from(pieces);
        let (mut slowest, mut reached) = (0.0, 1.0);
        while count * reached > 1e-5 {
            for (length, waiting) in &self.stretches {
                slowest -= length * (count * (-reached * waiting).ln_1p()).exp_m1();
            }
            reached *= 1.0 - self.started;
        }
        // This late, at most one piece is still waiting, and it starts afresh.
        slowest += count * reached * self.mean;
        let expected_time_s = self.work / count + slowest;
        let saved = if pieces == 1 {
            0.0
        } else {
            1.0 - expected_time_s / (self.work + self.mean)
        };
        Split {
            pieces,
            expected_time_s,
            copies: count / self.started,
            time_saved_pct: 100.0 * saved,
        }
    }
}
