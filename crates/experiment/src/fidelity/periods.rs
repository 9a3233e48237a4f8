//! Recorded and replayed waits, week by week.

use std::collections::BTreeMap;

use gridloom_core::JobOutcome;
use serde::Serialize;

/// Periods take the longest of these lengths that the log holds four of. Each divides the next.
const LENGTHS: [f64; 5] = [60.0, 300.0, 3600.0, 86_400.0, 604_800.0];

/// The waits of the jobs that joined the queue in one period.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// When it began, counted from the first period's beginning.
    pub start_s: f64,
    /// How many of its jobs have both waits.
    pub jobs: u64,
    /// Their mean wait in the log.
    pub recorded_mean_wait_s: f64,
    /// Their mean wait in the replay.
    pub replayed_mean_wait_s: f64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    jobs: u64,
    recorded: f64,
    replayed: f64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.jobs += other.jobs;
        self.recorded += other.recorded;
        self.replayed += other.replayed;
    }
}

/// Sums waits by period as outcomes pass, and lengthens the periods as the log grows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Periods {
    length_index: usize,
    sums: BTreeMap<i64, Sums>,
}

impl Periods {
    pub(crate) fn note(&mut self, job: &JobOutcome) {
        let recorded = job.measured_wait.filter(|wait| *wait >= 0.0);
        let (Some(recorded), Some(replayed)) = (recorded, job.wait()) else {
            return;
        };
        let period = (job.submit / self.length()).floor() as i64;
        let sums = self.sums.entry(period).or_default();
        sums.add(Sums {
            jobs: 1,
            recorded,
            replayed,
        });
        if sums.jobs == 1 {
            self.lengthen();
        }
    }

    fn lengthen(&mut self) {
        while let Some(next) = LENGTHS.get(self.length_index + 1)
            && let (Some(first), Some(last)) =
                (self.sums.keys().next(), self.sums.keys().next_back())
            && last.abs_diff(*first) as f64 * self.length() >= 4.0 * next
        {
            let factor = (next / self.length()) as i64;
            for (period, sums) in std::mem::take(&mut self.sums) {
                self.sums
                    .entry(period.div_euclid(factor))
                    .or_default()
                    .add(sums);
            }
            self.length_index += 1;
        }
    }

    pub(super) fn length(&self) -> f64 {
        LENGTHS[self.length_index]
    }

    /// The difference between a period's two mean waits, averaged over the jobs.
    pub(super) fn mean_error(&self) -> f64 {
        let error: f64 = self
            .sums
            .values()
            .map(|sums| (sums.recorded - sums.replayed).abs())
            .sum();
        error / self.sums.values().map(|sums| sums.jobs).sum::<u64>() as f64
    }

    pub(super) fn means(&self) -> impl Iterator<Item = Period> {
        let first = self.sums.keys().next().copied().unwrap_or(0);
        self.sums.iter().map(move |(period, sums)| Period {
            start_s: period.abs_diff(first) as f64 * self.length(),
            jobs: sums.jobs,
            recorded_mean_wait_s: sums.recorded / sums.jobs as f64,
            replayed_mean_wait_s: sums.replayed / sums.jobs as f64,
        })
    }
}
