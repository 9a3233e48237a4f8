//! The waits of many replications, and the intervals that they give.

use gridloom_core::Label;
use gridloom_stats::{Digest, student_t_quantile};

use super::{Estimate, Waits};

/// Positive waits fall in bins of half an octave, from 2^-8 s up.
const BINS: usize = 112;
const FIRST_BIN: u64 = (1023 - 8) << 1;

fn bin_edge(bin: usize) -> f64 {
    f64::from_bits((FIRST_BIN + bin as u64) << 51)
}

/// The waits of one class in one replication, as they come.
#[derive(Debug, Clone, Default)]
pub(super) struct ClassWaits {
    digest: Digest,
    bins: Vec<u64>,
}

impl ClassWaits {
    #[inline]
    pub(super) fn push(&mut self, wait: f64) {
        self.digest.push(wait);
        if wait > 0.0 {
            self.bins.resize(BINS, 0);
            self.bins[((wait.to_bits() >> 51).saturating_sub(FIRST_BIN) as usize).min(BINS - 1)] +=
                1;
        }
    }

    fn merge(&mut self, other: &Self) {
        self.digest.merge(&other.digest);
        self.bins.resize(self.bins.len().max(other.bins.len()), 0);
        self.bins
            .iter_mut()
            .zip(&other.bins)
            .for_each(|(sum, count)| *sum += count);
    }
}

/// One replication.
#[derive(Debug, Clone)]
pub(super) struct Replication {
    pub(super) classes: Vec<ClassWaits>,
    /// The sum and the number of the waits in each half of the measured period.
    pub(super) halves: [(f64, f64); 2],
}

impl Replication {
    pub(super) fn new(classes: usize) -> Self {
        Self {
            classes: vec![ClassWaits::default(); classes],
            halves: Default::default(),
        }
    }
}

/// What is kept of the waits of a class: enough to see how replications differ.
#[derive(Debug, Clone)]
struct Totals {
    jobs: f64,
    sum: f64,
    bins: Box<[(u8, f32)]>,
}

impl Totals {
    /// About how many waits exceed `time`.
    fn above(&self, time: f64) -> f64 {
        let share = |bin: usize| {
            ((bin_edge(bin + 1) - time) / (bin_edge(bin + 1) - bin_edge(bin))).clamp(0.0, 1.0)
        };
        self.bins
            .iter()
            .map(|&(bin, count)| f64::from(count) * share(bin.into()))
            .sum()
    }
}

#[derive(Debug, Clone, Default)]
struct Series {
    pooled: Digest,
    replications: Vec<Totals>,
}

impl Series {
    fn add(&mut self, waits: &ClassWaits) {
        self.pooled.merge(&waits.digest);
        let used = (0..).zip(&waits.bins).filter(|(_, count)| **count > 0);
        let bins = used.map(|(bin, &count)| (bin, count as f32)).collect();
        self.replications.push(Totals {
            jobs: waits.digest.count() as f64,
            sum: waits.digest.sum(),
            bins,
        });
    }

    /// The half-width for the ratio of the sum of `amount` to the number of jobs.
    fn half_width(&self, amount: impl Fn(&Totals) -> f64, confidence: f64) -> Option<f64> {
        self.replications
            .iter()
            .filter(|totals| totals.jobs > 0.0)
            .nth(1)?;
        let (count, jobs) = (self.replications.len() as f64, self.pooled.count() as f64);
        let ratio = self.replications.iter().map(&amount).sum::<f64>() / jobs;
        let squares: f64 = self
            .replications
            .iter()
            .map(|totals| (amount(totals) - ratio * totals.jobs).powi(2))
            .sum();
        let t = student_t_quantile(0.5 + confidence / 2.0, count - 1.0)?;
        Some(t * (squares * count / (count - 1.0)).sqrt() / jobs)
    }

    fn waits(&self, class: Option<Label>, percentile: f64, confidence: f64) -> Option<Waits> {
        let (jobs, share) = (self.pooled.count(), percentile / 100.0);
        let (mean, quantile) = (self.pooled.mean()?, self.pooled.quantile(share)?);
        let mean_interval = self
            .half_width(|totals| totals.sum, confidence)
            .map(|half| ((mean - half).max(0.0), mean + half));
        // Woodruff's interval: that of the share of waits above the percentile, read back as waits.
        let at = |share: f64| self.pooled.quantile(share.clamp(0.0, 1.0));
        let half = self.half_width(|totals| totals.above(quantile), confidence);
        Some(Waits {
            class,
            jobs,
            waited_pct: 100.0 * (jobs - self.pooled.zeros()) as f64 / jobs as f64,
            mean: Estimate {
                value_s: mean,
                interval_s: mean_interval,
            },
            percentile: Estimate {
                value_s: quantile,
                interval_s: half.and_then(|half| at(share - half).zip(at(share + half))),
            },
        })
    }
}

/// All the replications on one pool.
#[derive(Debug, Clone, Default)]
pub(super) struct Sample {
    classes: Vec<Series>,
    overall: Series,
    halves: Vec<[f64; 2]>,
}

impl Sample {
    pub(super) fn len(&self) -> usize {
        self.halves.len()
    }

    pub(super) fn add(&mut self, replication: &Replication) {
        self.classes
            .resize_with(replication.classes.len(), Series::default);
        let mut all = ClassWaits::default();
        for (series, waits) in self.classes.iter_mut().zip(&replication.classes) {
            series.add(waits);
            all.merge(waits);
        }
        self.overall.add(&all);
        self.halves
            .push(replication.halves.map(|(sum, jobs)| sum / jobs.max(1.0)));
    }

    pub(super) fn overall(&self, percentile: f64, confidence: f64) -> Option<Waits> {
        self.overall.waits(None, percentile, confidence)
    }

    pub(super) fn classes(
        &self,
        names: &[Option<Label>],
        percentile: f64,
        confidence: f64,
    ) -> Vec<Waits> {
        if names == [None] {
            return Vec::new();
        }
        let waits = |(series, name): (&Series, &Option<Label>)| {
            series.waits(name.clone(), percentile, confidence)
        };
        self.classes.iter().zip(names).filter_map(waits).collect()
    }

    /// Whether the runs' second halves waited clearly longer than their first. Waits that are
    /// short beside `mean_run_time` come from rare bursts, and never count.
    pub(super) fn is_growing(&self, mean_run_time: f64) -> bool {
        let [first, second] = [0, 1].map(|half| {
            self.halves
                .iter()
                .map(|means| means[half])
                .collect::<Vec<_>>()
        });
        let [early, late] =
            [&first, &second].map(|means| means.iter().sum::<f64>() / means.len() as f64);
        let growth = gridloom_stats::Interval::of_paired_difference(&second, &first, 0.99);
        late > 1.3 * early
            && late > mean_run_time
            && growth.is_some_and(|growth| !growth.contains(0.0))
    }
}
