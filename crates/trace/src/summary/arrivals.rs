//! Counts jobs into bins whose range is not known beforehand.

use std::collections::BTreeMap;

use super::Bin;

/// Jobs and their processor time, by the index of their bin.
#[derive(Default)]
pub(super) struct Counts(BTreeMap<i64, (u64, f64)>);

impl Counts {
    pub(super) fn add(&mut self, index: i64, jobs: u64, processor_time: f64) {
        let bin = self.0.entry(index).or_default();
        *bin = (bin.0 + jobs, bin.1 + processor_time);
    }

    fn ends(&self) -> Option<(i64, i64)> {
        Some((*self.0.keys().next()?, *self.0.keys().next_back()?))
    }

    /// Every bin from the first to the last that is filled. Bin `i` starts at `edge(i)`.
    pub(super) fn bins(&self, edge: impl Fn(f64) -> f64) -> Vec<Bin> {
        let indices = self
            .ends()
            .into_iter()
            .flat_map(|(first, last)| first..=last);
        let bin = |index: i64| {
            let (jobs, processor_time_s) = self.0.get(&index).copied().unwrap_or_default();
            Bin {
                low: edge(index as f64),
                high: edge(index as f64 + 1.0),
                jobs,
                processor_time_s,
            }
        };
        indices.map(bin).collect()
    }
}

const MOST_BINS: f64 = 200.0;

/// From a second to 10 s, 1 min, 10 min, 1 h, 6 h, a day and a week; then doubling.
const WIDENINGS: [i64; 7] = [10, 6, 10, 6, 6, 4, 7];

/// Jobs by submit time, in bins that widen to keep their number down.
pub(super) struct Arrivals {
    counts: Counts,
    /// Bins are counted from the first submit time that was seen.
    origin: Option<f64>,
    range: (f64, f64),
    width: f64,
    widenings: usize,
}

impl Default for Arrivals {
    fn default() -> Self {
        Self {
            counts: Counts::default(),
            origin: None,
            range: (f64::INFINITY, f64::NEG_INFINITY),
            width: 1.0,
            widenings: 0,
        }
    }
}

impl Arrivals {
    pub(super) fn add(&mut self, submit: f64, processor_time: f64) {
        self.range = (self.range.0.min(submit), self.range.1.max(submit));
        while (self.range.1 - self.range.0) / self.width > MOST_BINS - 2.0 {
            let factor = WIDENINGS.get(self.widenings).copied().unwrap_or(2);
            for (index, (jobs, time)) in std::mem::take(&mut self.counts.0) {
                self.counts.add(index.div_euclid(factor), jobs, time);
            }
            self.width *= factor as f64;
            self.widenings += 1;
        }
        let index = (submit - *self.origin.get_or_insert(submit)) / self.width;
        self.counts.add(index.floor() as i64, 1, processor_time);
    }

    /// The earliest and the latest submit time.
    pub(super) fn range(&self) -> Option<(f64, f64)> {
        self.origin.map(|_| self.range)
    }

    pub(super) fn bins(&self) -> Vec<Bin> {
        let origin = self.origin.unwrap_or(0.0);
        self.counts.bins(|index| origin + index * self.width)
    }
}
