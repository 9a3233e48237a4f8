//! Lanes for the bars of a Gantt chart, where a simulator counts cores and does not number them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

/// Gives bars the lowest lanes that are free, so that no two overlap.
#[derive(Debug, Clone)]
pub(crate) struct Lanes {
    /// The end of each run of free lanes, by its start.
    free: BTreeMap<u32, u32>,
    /// The start and end of each run of taken lanes, after the time at which it falls free.
    taken: BinaryHeap<Reverse<(i64, u32, u32)>>,
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            free: BTreeMap::from([(0, u32::MAX)]),
            taken: BinaryHeap::new(),
        }
    }
}

/// An integer that sorts as `time` does.
fn ordered(time: f64) -> i64 {
    let size = time.abs().to_bits() as i64;
    if time < 0.0 { -size } else { size }
}

/// The order in which bars must be given lanes.
pub(crate) fn in_turn(start: f64, end: f64) -> impl Ord {
    (ordered(start), ordered(end))
}

impl Lanes {
    /// One lane from `start` to `end`.
    pub(crate) fn take_one(&mut self, start: f64, end: f64) -> usize {
        let lanes = self.take(start, end, 1);
        lanes.first().map_or(0, |lanes| lanes.start as usize)
    }

    /// `count` lanes from `start` to `end`, in rising order.
    pub(crate) fn take(&mut self, start: f64, end: f64, mut count: u32) -> Vec<Range<u32>> {
        while let Some(&Reverse((until, low, high))) = self.taken.peek()
            && until <= ordered(start)
        {
            self.taken.pop();
            self.release(low, high);
        }
        let mut runs = Vec::new();
        while count > 0
            && let Some((low, limit)) = self.free.pop_first()
        {
            let high = limit.min(low.saturating_add(count));
            self.free.extend((high < limit).then_some((high, limit)));
            self.taken.push(Reverse((ordered(end), low, high)));
            count -= high - low;
            runs.push(low..high);
        }
        runs
    }

    fn release(&mut self, low: u32, high: u32) {
        let high = self.free.remove(&high).unwrap_or(high);
        match self.free.range_mut(..low).next_back() {
            Some((_, end)) if *end == low => *end = high,
            _ => drop(self.free.insert(low, high)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_bar_fills_the_gaps_and_freed_lanes_join_again() {
        let mut lanes = Lanes::default();
        let first = [-1.0, 5.0, -1.0].map(|end| lanes.take_one(-2.0, end));
        assert_eq!(first, [0, 1, 2]);
        assert_eq!(lanes.take(-1.0, 5.0, 3), [0..1, 2..4]);
        assert!(
            lanes
                .take(5.0, 6.0, 6)
                .into_iter()
                .eq(std::iter::once(0..6))
        );
    }
}
