//! The best timeout of a sample that grows, without going over the whole of it each time.
//!
//! It gives what [`TimeoutModel`](crate::TimeoutModel) gives for the sample's
//! [`Empirical`](crate::Empirical) law, from running sums over the times that will ever be added.

use std::collections::BTreeMap;

use crate::Retry;
use crate::law::{MAX_WEIGHT, Sample};
use crate::timeout::first_least;

/// A number of probes, which may be weighted, and the sum of their times.
#[derive(Debug, Clone, Copy, Default)]
struct Mass {
    count: f64,
    time: f64,
}

impl Mass {
    fn plus(self, weight: f64, other: Self) -> Self {
        Self {
            count: self.count + weight * other.count,
            time: self.time + weight * other.time,
        }
    }
}

/// A Fenwick tree over times that are known beforehand.
#[derive(Debug)]
struct PrefixSums {
    times: Vec<f64>,
    tree: Vec<Mass>,
    latest: f64,
    count: f64,
}

impl PrefixSums {
    fn new(mut times: Vec<f64>) -> Self {
        times.dedup();
        Self {
            tree: vec![Mass::default(); times.len()],
            times,
            latest: -1.0,
            count: 0.0,
        }
    }

    /// How many of the known times are at most `time`.
    fn passed(&self, time: f64) -> usize {
        self.times.partition_point(|&known| known <= time)
    }

    fn add(&mut self, time: f64) {
        (self.latest, self.count) = (self.latest.max(time), self.count + 1.0);
        let mut index = self.passed(time) - 1;
        while let Some(node) = self.tree.get_mut(index) {
            *node = node.plus(1.0, Mass { count: 1.0, time });
            index |= index + 1;
        }
    }

    fn up_to(&self, time: f64) -> Mass {
        let (mut sum, mut end) = (Mass::default(), self.passed(time));
        while end > 0 {
            sum = sum.plus(1.0, self.tree[end - 1]);
            end &= end - 1;
        }
        sum
    }
}

/// The time from one cancellation to the next, in which all probes have one Kaplan-Meier weight.
#[derive(Debug, Clone, Copy)]
struct Stretch {
    after: f64,
    weight: f64,
    /// The completed and the failed probes up to its start: as counted, and as weighted.
    counted: [Mass; 2],
    weighted: [Mass; 2],
}

#[derive(Debug)]
pub(super) struct GrowingSample {
    /// The completed probes and the failed ones.
    ended: [PrefixSums; 2],
    /// How many were cancelled at each time, by the time's bits.
    cancelled: BTreeMap<u64, f64>,
    probes: f64,
    retry: Retry,
}

impl GrowingSample {
    /// An empty sample, to which any part of `whole` can be added.
    pub(super) fn within(whole: Sample, retry: Retry) -> Self {
        let ended = [whole.completed, whole.failed].map(PrefixSums::new);
        Self {
            ended,
            cancelled: BTreeMap::new(),
            probes: 0.0,
            retry,
        }
    }

    pub(super) fn add(&mut self, part: &Sample) {
        self.probes += part.len() as f64;
        for (sums, times) in self.ended.iter_mut().zip([&part.completed, &part.failed]) {
            times.iter().for_each(|&time| sums.add(time));
        }
        for time in &part.cancelled {
            *self.cancelled.entry(time.to_bits()).or_default() += 1.0;
        }
    }

    /// The best timeout, if any probe completed.
    pub(super) fn best_timeout(&self) -> Option<f64> {
        let (stretches, end) = self.stretches();
        let (completed, cost) = (&self.ended[0], self.retry.cost());
        let at = |index: usize| {
            let time = completed.times[index];
            let stretch = &stretches[stretches.partition_point(|stretch| stretch.after < time) - 1];
            self.attempt(self.weighted(stretch, self.counted(time)), time)
        };
        // The bound is that of `TimeoutModel::floor`.
        let bound = |first, last| {
            let ((from, time), (to, _)) = (at(first), at(last));
            if to > 0.0 {
                (time - cost * (to - from)) / to
            } else {
                f64::INFINITY
            }
        };
        let end = end.min(completed.latest);
        (completed.up_to(end).count > 0.0)
            .then(|| completed.times[first_least(completed.passed(end), bound)])
    }

    fn counted(&self, time: f64) -> [Mass; 2] {
        self.ended.each_ref().map(|sums| sums.up_to(time))
    }

    fn weighted(&self, stretch: &Stretch, counted: [Mass; 2]) -> [Mass; 2] {
        [0, 1].map(|kind| {
            stretch.weighted[kind].plus(
                stretch.weight,
                counted[kind].plus(-1.0, stretch.counted[kind]),
            )
        })
    }

    /// The chance that an attempt starts by `timeout`, and the mean time that an attempt takes.
    fn attempt(&self, [completed, failed]: [Mass; 2], timeout: f64) -> (f64, f64) {
        let share = |count: f64| {
            if count > self.probes - 0.5 {
                1.0
            } else {
                count / self.probes
            }
        };
        let ended = completed.plus(self.retry.is_immediate().into(), failed);
        let (started, timed_out) = (share(completed.count), 1.0 - share(ended.count));
        (
            started,
            ended.time / self.probes + timed_out * timeout + (1.0 - started) * self.retry.cost(),
        )
    }

    /// The stretches in which the best timeout can lie, and the time at which the last ends.
    fn stretches(&self) -> (Vec<Stretch>, f64) {
        let mut last = Stretch {
            after: -1.0,
            weight: 1.0,
            counted: Default::default(),
            weighted: Default::default(),
        };
        let (mut stretches, mut cancelled, mut best) = (vec![last], 0.0, f64::INFINITY);
        for (&bits, &tied) in &self.cancelled {
            let after = f64::from_bits(bits);
            let counted = self.counted(after);
            let weighted = self.weighted(&last, counted);
            cancelled += tied;
            let watched = self.probes - cancelled - counted[0].count - counted[1].count;
            let weight = last.weight * ((watched + tied) / watched);
            let (started, time) = self.attempt(weighted, after);
            best = best.min(time / started);
            // No longer timeout can give less than the time that one attempt has taken by now.
            let is_beaten = time - (1.0 - started) * self.retry.cost() > best;
            if weight > MAX_WEIGHT || is_beaten || counted[0].count == self.ended[0].count {
                return (stretches, after);
            }
            last = Stretch {
                after,
                weight,
                counted,
                weighted,
            };
            stretches.push(last);
        }
        (stretches, f64::INFINITY)
    }
}

#[cfg(test)]
mod tests {
    use gridloom_random::Seed;

    use super::*;
    use crate::{Outcome, TimeoutModel};

    #[test]
    fn it_finds_what_a_fresh_law_finds() {
        for case in 0..300_u32 {
            let mut stream = Seed::new(case.into()).stream("probes");
            let (cancelling, failing) = (stream.between(-0.2, 0.8), stream.between(-0.1, 0.3));
            let outcomes: Vec<_> = (0..120)
                .map(|_| {
                    let time = 20.0 * stream.standard_normal().exp();
                    let time = if case % 2 == 0 { time.floor() } else { time };
                    match stream.uniform() {
                        draw if draw < cancelling => Outcome::Cancelled(time),
                        draw if draw > 1.0 - failing / 4.0 => Outcome::Lost,
                        draw if draw > 1.0 - failing => Outcome::Failed(time),
                        _ => Outcome::Completed(time),
                    }
                })
                .collect();
            let retry = Retry::new()
                .with_cost(f64::from(case % 5) * 3.0)
                .unwrap()
                .with_immediate(case % 3 == 0);
            let sample = |outcomes: &[Outcome]| Sample::new(outcomes.iter().copied()).unwrap();
            let mut growing = GrowingSample::within(sample(&outcomes), retry);
            for end in (4..=outcomes.len()).step_by(4) {
                growing.add(&sample(&outcomes[end - 4..end]));
                let law = sample(&outcomes[..end]).into_law().ok();
                let plain = law.and_then(|law| {
                    TimeoutModel::new(&law)
                        .with_retry(retry)
                        .optimum()
                        .timeout_s
                });
                assert_eq!(growing.best_timeout(), plain, "case {case}, {end} probes");
            }
        }
    }
}
