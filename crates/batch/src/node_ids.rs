//! Which nodes are free, by number.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Runs of free nodes, from first to one past the last. Neighbouring runs are joined.
#[derive(Debug)]
pub(crate) struct NodeIds {
    free: BTreeMap<u32, u32>,
}

impl NodeIds {
    pub(crate) fn new(nodes: u32) -> Self {
        Self {
            free: BTreeMap::from([(0, nodes)]),
        }
    }

    /// Takes the `count` lowest free nodes.
    pub(crate) fn take(&mut self, mut count: u32) -> Vec<RangeInclusive<u32>> {
        let mut taken = Vec::new();
        while count > 0
            && let Some((first, end)) = self.free.pop_first()
        {
            let cut = first + count.min(end - first);
            if cut < end {
                self.free.insert(cut, end);
            }
            taken.push(first..=cut - 1);
            count -= cut - first;
        }
        taken
    }

    pub(crate) fn give_back(&mut self, nodes: &[RangeInclusive<u32>]) {
        for range in nodes {
            let (first, end) = (*range.start(), range.end() + 1);
            let end = self.free.remove(&end).unwrap_or(end);
            match self.free.range_mut(..first).next_back() {
                Some((_, before)) if *before == first => *before = end,
                _ => drop(self.free.insert(first, end)),
            }
        }
    }
}
