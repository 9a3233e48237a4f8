//! Percentiles of a long stream, in bounded memory.

mod buckets;
#[cfg(feature = "serde")]
mod checkpoint;

use self::buckets::{Buckets, OCTAVE, key, value_of};
use crate::quantile::nearest_rank;

/// The count, mean, extremes and percentiles of a stream of non-negative values.
///
/// The count, mean and extremes are exact. So are percentiles, up to
/// [`EXACT_LIMIT`](Self::EXACT_LIMIT) values; past that they are within
/// [`RELATIVE_ERROR`](Self::RELATIVE_ERROR), and still exact for zero and for whole
/// numbers up to 1,024. They do not depend on the order of pushes and merges.
///
/// An empty digest allocates nothing, and a full one about 1 KB for each power of two
/// that its values touch.
///
/// ```
/// let mut waits = gridloom_stats::Digest::new();
/// for wait in [0.0, 0.0, 30.0, 90.0] {
///     waits.push(wait);
/// }
/// let snapshot = waits.snapshot().unwrap();
/// assert_eq!((snapshot.mean, snapshot.p50, snapshot.max), (30.0, 0.0, 90.0));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Digest {
    zeros: u64,
    positives: u64,
    sum: f64,
    min_positive: f64,
    max: f64,
    /// The positive values, until there are too many and `buckets` takes over.
    exact: Vec<f64>,
    buckets: Buckets,
}

/// The usual figures of a [`Digest`], in the unit of its values.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Snapshot {
    /// How many values there were; at least 1.
    pub count: u64,
    /// The mean.
    pub mean: f64,
    /// The smallest value.
    pub min: f64,
    /// The median.
    pub p50: f64,
    /// The 90th percentile.
    pub p90: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest value.
    pub max: f64,
}

impl Digest {
    /// Percentiles are exact up to this many values, zeros aside.
    pub const EXACT_LIMIT: u64 = 4096;

    /// The most by which a percentile can be off, as a share of its value: just under 0.1%.
    pub const RELATIVE_ERROR: f64 = 0.5 / OCTAVE as f64;

    /// A digest of no values.
    pub fn new() -> Self {
        Self {
            zeros: 0,
            positives: 0,
            sum: 0.0,
            min_positive: f64::INFINITY,
            max: 0.0,
            exact: Vec::new(),
            buckets: Buckets::default(),
        }
    }

    /// Adds one value. Whatever is not above zero counts as zero, so that the rounding
    /// error in a difference of two times does no harm.
    #[inline]
    pub fn push(&mut self, value: f64) {
        if value > 0.0 {
            self.positives += 1;
            self.sum += value;
            // Plain comparisons: `f64::min` would pay for handling NaN.
            if value < self.min_positive {
                std::hint::cold_path();
                self.min_positive = value;
            }
            if value > self.max {
                self.max = value;
            }
            if !self.buckets.try_increment(key(value)) {
                self.store(value);
            }
        } else {
            self.zeros += 1;
        }
    }

    #[cold]
    #[inline(never)]
    fn store(&mut self, value: f64) {
        if self.is_exact() {
            self.exact.push(value);
        } else {
            self.spill();
            self.buckets.add(key(value), 1);
        }
    }

    fn spill(&mut self) {
        for value in std::mem::take(&mut self.exact) {
            self.buckets.add(key(value), 1);
        }
    }

    /// Adds all the values that `other` has seen.
    pub fn merge(&mut self, other: &Self) {
        self.zeros += other.zeros;
        self.positives += other.positives;
        self.sum += other.sum;
        self.min_positive = self.min_positive.min(other.min_positive);
        self.max = self.max.max(other.max);
        self.exact.extend_from_slice(&other.exact);
        if !self.is_exact() {
            self.spill();
            for (key, count) in other.buckets.iter() {
                self.buckets.add(key, count);
            }
        }
    }

    /// Whether percentiles are still exact.
    pub fn is_exact(&self) -> bool {
        self.positives <= Self::EXACT_LIMIT
    }

    /// How many values there were.
    pub fn count(&self) -> u64 {
        self.zeros + self.positives
    }

    /// How many of the values were zero.
    pub fn zeros(&self) -> u64 {
        self.zeros
    }

    /// The sum of the values.
    pub fn sum(&self) -> f64 {
        self.sum
    }

    /// The mean.
    pub fn mean(&self) -> Option<f64> {
        (self.count() > 0).then(|| self.sum / self.count() as f64)
    }

    /// The smallest value.
    pub fn min(&self) -> Option<f64> {
        self.quantile(0.0)
    }

    /// The largest value.
    pub fn max(&self) -> Option<f64> {
        (self.count() > 0).then_some(self.max)
    }

    /// The ⌈`q` n⌉-th smallest of the n values. `None` if there are none, or `q` is not
    /// from 0 to 1.
    pub fn quantile(&self, q: f64) -> Option<f64> {
        let rank = nearest_rank(self.count(), q)?.saturating_sub(self.zeros);
        Some(match rank {
            0 => 0.0,
            1 => self.min_positive,
            _ if rank == self.positives => self.max,
            _ if self.is_exact() => {
                let mut values = self.exact.clone();
                *values
                    .select_nth_unstable_by(rank as usize - 1, f64::total_cmp)
                    .1
            }
            _ => {
                let key = self.buckets.key_at(rank)?;
                value_of(key).clamp(self.min_positive, self.max)
            }
        })
    }

    /// The usual figures, or `None` if there were no values.
    pub fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot {
            count: self.count(),
            mean: self.mean()?,
            min: self.min()?,
            p50: self.quantile(0.5)?,
            p90: self.quantile(0.9)?,
            p95: self.quantile(0.95)?,
            p99: self.quantile(0.99)?,
            max: self.max,
        })
    }
}

impl Default for Digest {
    fn default() -> Self {
        Self::new()
    }
}

impl Extend<f64> for Digest {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
}

impl FromIterator<f64> for Digest {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut digest = Self::new();
        digest.extend(values);
        digest
    }
}
