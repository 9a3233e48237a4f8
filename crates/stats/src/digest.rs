//! Percentiles of a long stream, in bounded memory.

use std::collections::BTreeMap;

use crate::quantile::nearest_rank;

/// Bits of a value's mantissa that name its bucket within an octave.
const PRECISION: u32 = 9;
const OCTAVE: usize = 1 << PRECISION;
const DROPPED: u32 = 52 - PRECISION;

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
    #[inline(always)]
    pub fn push(&mut self, value: f64) {
        if value > 0.0 {
            self.positives += 1;
            self.sum += value;
            // Plain comparisons: `f64::min` would pay for handling NaN.
            let (min, max) = (self.min_positive, self.max);
            self.min_positive = if value < min { value } else { min };
            self.max = if value > max { value } else { max };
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
                f64::from_bits((key as u64) << DROPPED).clamp(self.min_positive, self.max)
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

/// A positive value's bits, rounded to the nearest bucket. Keys rise with values.
#[inline]
fn key(value: f64) -> usize {
    ((value.to_bits() + (1 << (DROPPED - 1))) >> DROPPED) as usize
}

/// Counts by key. They are 16 bits wide, to stay in cache, with rare carries kept apart.
#[derive(Debug, Clone, PartialEq, Default)]
struct Buckets {
    first_octave: usize,
    octaves: Vec<Option<Box<[u16; OCTAVE]>>>,
    carried: BTreeMap<usize, u64>,
}

impl Buckets {
    /// Adds one, unless that takes an allocation or a carry.
    #[inline]
    fn try_increment(&mut self, key: usize) -> bool {
        let index = (key / OCTAVE).wrapping_sub(self.first_octave);
        match self.octaves.get_mut(index) {
            Some(Some(counts)) if counts[key % OCTAVE] < u16::MAX => {
                counts[key % OCTAVE] += 1;
                true
            }
            _ => false,
        }
    }

    fn add(&mut self, key: usize, count: u64) {
        let octave = key / OCTAVE;
        if self.octaves.is_empty() {
            self.first_octave = octave;
        } else if octave < self.first_octave {
            let gap = std::iter::repeat_n(None, self.first_octave - octave);
            self.octaves.splice(..0, gap);
            self.first_octave = octave;
        }
        let index = octave - self.first_octave;
        if index >= self.octaves.len() {
            self.octaves.resize(index + 1, None);
        }
        let counts = self.octaves[index].get_or_insert_with(|| Box::new([0; OCTAVE]));
        let total = u64::from(counts[key % OCTAVE]) + count;
        counts[key % OCTAVE] = total as u16;
        let carry = total & !u64::from(u16::MAX);
        if carry > 0 {
            *self.carried.entry(key).or_default() += carry;
        }
    }

    /// The key of the `rank`-th smallest value, from 1.
    fn key_at(&self, mut rank: u64) -> Option<usize> {
        let mut holds_it = |count: u64| match rank.checked_sub(count) {
            None | Some(0) => true,
            Some(left) => {
                rank = left;
                false
            }
        };
        let (first, counts) = self.used_octaves().find(|&(first, counts)| {
            let low: u32 = counts.iter().copied().map(u32::from).sum();
            let high = self.carried.range(first..first + OCTAVE);
            holds_it(u64::from(low) + high.map(|(_, carry)| carry).sum::<u64>())
        })?;
        let (key, _) = self
            .counts_in(first, counts)
            .find(|&(_, count)| holds_it(count))?;
        Some(key)
    }

    /// The keys in use, rising, with their counts.
    fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        self.used_octaves()
            .flat_map(|(first, counts)| self.counts_in(first, counts))
            .filter(|&(_, count)| count > 0)
    }

    /// The first key of each octave in use, with the low bits of its counts.
    fn used_octaves(&self) -> impl Iterator<Item = (usize, &[u16; OCTAVE])> {
        (self.first_octave..)
            .zip(&self.octaves)
            .filter_map(|(octave, counts)| Some((octave * OCTAVE, counts.as_deref()?)))
    }

    /// The keys of one octave, with their whole counts.
    fn counts_in(&self, first: usize, low: &[u16; OCTAVE]) -> impl Iterator<Item = (usize, u64)> {
        let mut carried = self.carried.range(first..).peekable();
        (first..).zip(low).map(move |(key, &low)| {
            let high = carried.next_if(|&(&next, _)| next == key);
            (key, u64::from(low) + high.map_or(0, |(_, &carry)| carry))
        })
    }
}
