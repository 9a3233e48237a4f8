//! Sets of nodes, one bit each.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq, Default)]
pub(crate) struct NodeSet(Vec<u64>);

impl Clone for NodeSet {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// The index of each word that `nodes` touches, with the bits that it has there.
#[inline]
pub(crate) fn words(nodes: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    let (first, end) = (nodes.start / 64, nodes.end.div_ceil(64));
    (first..end).map(move |word| {
        let from = if word == first {
            u64::MAX << (nodes.start % 64)
        } else {
            u64::MAX
        };
        let to = if word + 1 == end {
            u64::MAX >> (end * 64 - nodes.end)
        } else {
            u64::MAX
        };
        (word as usize, from & to)
    })
}

impl NodeSet {
    /// Some ranges of nodes, out of a site of `size`.
    pub(crate) fn new(size: u32, ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut set = Self(vec![0; size.div_ceil(64) as usize]);
        ranges.into_iter().for_each(|nodes| set.insert(nodes));
        set
    }

    #[inline]
    pub(crate) fn word(&self, index: usize) -> u64 {
        self.0[index]
    }

    #[inline]
    pub(crate) fn insert(&mut self, nodes: Range<u32>) {
        words(nodes).for_each(|(word, bits)| self.0[word] |= bits);
    }

    #[inline]
    pub(crate) fn remove(&mut self, nodes: Range<u32>) {
        words(nodes).for_each(|(word, bits)| self.0[word] &= !bits);
    }

    #[inline]
    pub(crate) fn set(&mut self, node: u32, member: bool) {
        let (word, bit) = (&mut self.0[node as usize / 64], node % 64);
        *word = *word & !(1 << bit) | u64::from(member) << bit;
    }

    #[inline]
    pub(crate) fn has_any(&self, nodes: Range<u32>) -> bool {
        words(nodes).any(|(word, bits)| self.0[word] & bits != 0)
    }

    pub(crate) fn count(&self, nodes: Range<u32>) -> u32 {
        words(nodes)
            .map(|(word, bits)| (self.0[word] & bits).count_ones())
            .sum()
    }

    #[inline]
    pub(crate) fn subtract(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own &= !other);
    }

    #[inline]
    pub(crate) fn intersect(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| *own &= other);
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(&other.0)
            .any(|(own, other)| own & other != 0)
    }
}
