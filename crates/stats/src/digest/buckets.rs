//! Counts of values, in buckets of equal relative width.

use std::collections::BTreeMap;

/// Bits of a value's mantissa that name its bucket within an octave.
const PRECISION: u32 = 9;
pub(super) const OCTAVE: usize = 1 << PRECISION;
const DROPPED: u32 = 52 - PRECISION;

/// A positive value's bits, rounded to the nearest bucket. Keys rise with values.
#[inline]
pub(super) fn key(value: f64) -> usize {
    ((value.to_bits() + (1 << (DROPPED - 1))) >> DROPPED) as usize
}

/// The value in the middle of a bucket.
pub(super) fn value_of(key: usize) -> f64 {
    f64::from_bits((key as u64) << DROPPED)
}

/// Counts by key. They are 16 bits wide, to stay in cache, with rare carries kept apart.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Buckets {
    first_octave: usize,
    octaves: Vec<Option<Box<[u16; OCTAVE]>>>,
    carried: BTreeMap<usize, u64>,
}

impl Buckets {
    /// Adds one, unless that takes an allocation or a carry.
    #[inline]
    pub(super) fn try_increment(&mut self, key: usize) -> bool {
        let index = (key / OCTAVE).wrapping_sub(self.first_octave);
        match self.octaves.get_mut(index) {
            Some(Some(counts)) if counts[key % OCTAVE] < u16::MAX => {
                counts[key % OCTAVE] += 1;
                true
            }
            _ => false,
        }
    }

    pub(super) fn add(&mut self, key: usize, count: u64) {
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
    pub(super) fn key_at(&self, mut rank: u64) -> Option<usize> {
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
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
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
