//! What a report needs to know of a run's course.

use std::ops::Range;

use gridloom_core::{Label, Observer, TaskOutcome};
use gridloom_model::Platform;

/// The tasks that are kept one by one.
const MOST_TASKS: usize = 100_000;
/// Hosts beyond this many share their rows.
const MOST_BANDS: usize = 128;
const SLICES: usize = 2048;

/// An observer that keeps a run's course in a few megabytes, however long the run is.
///
/// It keeps up to 100,000 tasks one by one, and always the busy time of up to 128 bands of hosts in
/// up to 2,048 slices of time. Copies that were cancelled or lost have no outcome, so it misses them.
#[derive(Debug, Clone)]
pub struct Timeline {
    /// The cores of each host.
    pub(super) cores: Vec<u32>,
    /// `None` once there are too many.
    pub(super) tasks: Option<Vec<Kept>>,
    /// The first submission and the last result.
    pub(super) extent: Option<(f64, f64)>,
    hosts_per_band: usize,
    /// Seconds per slice: a power of two, so that slices merge exactly.
    width: f64,
    /// Where the first slice starts, in slices from time zero.
    first: f64,
    /// Task-seconds in each slice: a row for each band, then one for the time from submission to
    /// result.
    rows: Vec<Vec<f64>>,
}

#[derive(Debug, Clone)]
pub(super) struct Kept {
    pub(super) id: Label,
    pub(super) user: Option<Label>,
    pub(super) host: usize,
    pub(super) start: f64,
    pub(super) end: f64,
}

/// A stretch of time, and the mean number of tasks counted in it.
pub(super) struct Level {
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) mean: f64,
}

impl Timeline {
    /// An empty timeline for one run on `platform`. Give `&mut timeline` to the simulation.
    pub fn new(platform: &Platform) -> Self {
        let cores: Vec<_> = platform
            .workers()
            .iter()
            .map(|worker| worker.cores)
            .collect();
        let hosts_per_band = cores.len().div_ceil(MOST_BANDS).max(1);
        Self {
            rows: vec![vec![0.0; SLICES]; cores.len().div_ceil(hosts_per_band) + 1],
            cores,
            tasks: Some(Vec::new()),
            extent: None,
            hosts_per_band,
            width: 2_f64.powi(-40),
            first: 0.0,
        }
    }

    /// Takes note of one outcome. One from another platform, or whose times are out of order or
    /// not finite, is ignored.
    pub fn record(&mut self, outcome: &TaskOutcome) {
        let (submit, host) = (outcome.task.submit, outcome.host as usize);
        let (start, end, finish) = (outcome.start, outcome.end, outcome.finish);
        let in_order = [submit, start, end, finish].is_sorted() && (finish - submit).is_finite();
        if !in_order || host >= self.cores.len() {
            return;
        }
        self.cover(submit, finish);
        self.add(host / self.hosts_per_band, start, end);
        self.add(self.bands(), submit, finish);
        self.tasks.take_if(|tasks| tasks.len() == MOST_TASKS);
        if let Some(tasks) = &mut self.tasks {
            tasks.push(Kept {
                id: outcome.task.id.clone(),
                user: outcome.task.user.clone(),
                host,
                start,
                end,
            });
        }
    }

    /// Moves and widens the slices until they reach from `low` to `high` too.
    fn cover(&mut self, low: f64, high: f64) {
        let (low, high) = self
            .extent
            .map_or((low, high), |old| (low.min(old.0), high.max(old.1)));
        self.extent = Some((low, high));
        let mut width = self.width;
        // Slice numbers must stay whole numbers that an f64 holds exactly.
        let too_fine = |width: f64| low.abs().max(high.abs()) / width > 2_f64.powi(50);
        while too_fine(width) || (high / width).floor() - (low / width).floor() >= SLICES as f64 {
            width *= 2.0;
        }
        let first = (low / width).floor();
        if (width, first) == (self.width, self.first) {
            return;
        }
        for row in &mut self.rows {
            let old = std::mem::replace(row, vec![0.0; SLICES]);
            for (at, seconds) in old
                .into_iter()
                .enumerate()
                .filter(|(_, seconds)| *seconds > 0.0)
            {
                let slice = ((self.first + at as f64) * (self.width / width)).floor() - first;
                row[(slice as usize).min(SLICES - 1)] += seconds;
            }
        }
        (self.width, self.first) = (width, first);
    }

    fn slice(&self, time: f64) -> usize {
        (((time / self.width).floor() - self.first) as usize).min(SLICES - 1)
    }

    fn edge(&self, slice: usize) -> f64 {
        (self.first + slice as f64) * self.width
    }

    fn add(&mut self, row: usize, start: f64, end: f64) {
        let (from, to) = (self.slice(start), self.slice(end));
        if from == to {
            self.rows[row][from] += end - start;
            return;
        }
        let (head, tail) = (self.edge(from + 1) - start, end - self.edge(to));
        let row = &mut self.rows[row];
        row[from] += head;
        row[from + 1..to]
            .iter_mut()
            .for_each(|seconds| *seconds += self.width);
        row[to] += tail;
    }

    pub(super) fn bands(&self) -> usize {
        self.rows.len() - 1
    }

    pub(super) fn hosts_of(&self, band: usize) -> Range<usize> {
        band * self.hosts_per_band..((band + 1) * self.hosts_per_band).min(self.cores.len())
    }

    pub(super) fn cores_of(&self, hosts: Range<usize>) -> usize {
        self.cores[hosts].iter().map(|&cores| cores as usize).sum()
    }

    /// The tasks running in some bands, over steps of `slices` slices.
    pub(super) fn running(&self, bands: Range<usize>, slices: usize) -> Vec<Level> {
        let Some((low, high)) = self.extent else {
            return Vec::new();
        };
        let level = |from: usize| {
            let to = (from + slices).min(SLICES);
            let seconds: f64 = self.rows[bands.clone()]
                .iter()
                .flat_map(|row| &row[from..to])
                .sum();
            let (start, end) = (self.edge(from).max(low), self.edge(to).min(high));
            (start < end).then(|| Level {
                start,
                end,
                mean: seconds / (end - start),
            })
        };
        (0..SLICES).step_by(slices).filter_map(level).collect()
    }

    /// The tasks that were submitted and had no result yet, over steps of `slices` slices.
    pub(super) fn open(&self, slices: usize) -> Vec<Level> {
        self.running(self.bands()..self.bands() + 1, slices)
    }
}

impl Observer<TaskOutcome> for &mut Timeline {
    fn observe(&mut self, outcome: &TaskOutcome) {
        self.record(outcome);
    }
}

#[cfg(test)]
mod tests {
    use gridloom_core::Task;
    use gridloom_model::{Cluster, Model};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_level_is_the_overlap_of_the_tasks_with_its_step(
            origin in prop::sample::select(&[0.0, -50.0, 1.7e9]),
            spans in prop::collection::vec((0..3u32, 0.0..1e4, 0.0..30.0, 0.0..500.0), 1..30),
        ) {
            let rack = Cluster::new("c", 3, 1.0, 1.0, 0.0).with_head("workqueue");
            let mut timeline = Timeline::new(&Platform::new(&Model::new().with_cluster(rack)).unwrap());
            let outcomes: Vec<_> = spans.into_iter().map(|(host, at, wait, run): (u32, f64, f64, f64)| {
                let submit: f64 = origin + at;
                TaskOutcome::new(Task::new(0, submit, 1.0, 1.0), host, submit + wait, submit + wait + run)
            }).collect();
            outcomes.iter().for_each(|outcome| timeline.record(outcome));
            let running: fn(&TaskOutcome) -> (f64, f64) = |one| (one.start, one.end);
            let open: fn(&TaskOutcome) -> (f64, f64) = |one| (one.task.submit, one.finish);
            for (levels, span) in [(timeline.running(0..3, 8), running), (timeline.open(8), open)] {
                prop_assert!(levels.len() >= 128);
                prop_assert_eq!(Some((levels[0].start, levels[levels.len() - 1].end)), timeline.extent);
                for Level { start, end, mean } in levels {
                    let overlap = |(from, to): (f64, f64)| (to.min(end) - from.max(start)).max(0.0);
                    let seconds: f64 = outcomes.iter().map(span).map(overlap).sum();
                    prop_assert!((mean * (end - start) - seconds).abs() < 1e-5);
                }
            }
        }
    }
}
