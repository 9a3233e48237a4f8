//! The future as one cycle of backfill sees it: when nodes come free, and who has booked them.

use super::preemption::may_preempt;
use super::queue::Entry;
use crate::Share;
use crate::admission::Demand;
use crate::node_set::NodeSet;
use crate::state::{Cluster, Occupancy, Placer, Request};

/// Slurm looks for a start after a group of running jobs has ended, and not after each. The first
/// group ends within this many seconds, and each later one within twice the time of the last
/// (see `bf_window_linear` in its manual).
const FIRST_GROUP: f64 = 30.0;

/// The nodes of one partition after each group of running jobs has reached its time limit.
#[derive(Debug, Clone, Default)]
struct Forecast {
    /// A partition and, for jobs that preempt, their QOS.
    whose: (usize, Option<Option<usize>>),
    /// When each stage begins. The first is now, without the jobs that could be preempted.
    times: Vec<f64>,
    /// By stage. Those beyond `times` are kept for their memory.
    stages: Vec<Occupancy>,
    /// The expected end of the last job that the stages have seen off.
    reached: f64,
    group: f64,
}

impl Forecast {
    fn restart(&mut self, cluster: &Cluster, demand: &Demand) {
        self.times.clear();
        self.times.push(cluster.now);
        self.stages
            .resize_with(self.stages.len().max(1), Occupancy::default);
        self.stages[0].clone_from(&cluster.occupancy);
        if demand.preempts {
            for victim in cluster
                .running()
                .filter(|job| may_preempt(cluster, demand, job))
            {
                self.stages[0].give_back(victim.shares(), &cluster.layout.types);
            }
        }
        (self.reached, self.group) = (f64::NEG_INFINITY, FIRST_GROUP);
    }

    /// Adds the stages that begin by `time`.
    fn extend(&mut self, cluster: &Cluster, demand: &Demand, time: f64) {
        if self.reached > time {
            return;
        }
        let (layout, site) = (&cluster.layout, cluster.site());
        let nodes = &layout.partitions[demand.partition].nodes;
        let matters = |job: &&Request| {
            (job.demand().partition == demand.partition
                || job
                    .shares()
                    .iter()
                    .any(|share| nodes.has_any(share.nodes())))
                && !(demand.preempts && may_preempt(cluster, demand, job))
        };
        let mut runs = cluster
            .ending_after(self.reached)
            .filter(matters)
            .filter_map(|job| job.run.as_ref())
            .peekable();
        while let Some(first) = runs
            .peek()
            .map(|run| run.expected_end)
            .filter(|&end| end <= time)
        {
            let last = self.times.len() - 1;
            self.stages
                .resize_with(self.stages.len().max(last + 2), Occupancy::default);
            let (before, after) = self.stages.split_at_mut(last + 1);
            after[0].clone_from(&before[last]);
            // With whole nodes Slurm looks after every job, and only the resolution groups them.
            let until = match site.scheduler.whole_nodes {
                true => (first / site.backfill.resolution).ceil() * site.backfill.resolution,
                false => first.max(cluster.now) + self.group,
            };
            while let Some(run) = runs.next_if(|run| run.expected_end <= until.max(first)) {
                after[0].give_back(&run.shares, &layout.types);
                self.reached = run.expected_end;
            }
            // A job that has outlasted its limit is expected to end at any moment.
            self.times.push(self.reached.max(cluster.now + 1.0));
            self.group *= 2.0;
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Plan {
    horizon: f64,
    /// Each stretch of time, by its start, with the nodes that are booked throughout it.
    slices: Vec<(f64, NodeSet)>,
    /// When bookings end, in order.
    openings: Vec<f64>,
    forecasts: Vec<Forecast>,
    /// Those beyond this number are outdated, and kept for their memory.
    forecasts_in_use: usize,
    /// The kind of the last job that was planned. Another of that kind cannot start before it.
    last: Option<((u64, u16), f64)>,
    /// The stage at which that job found room.
    last_stage: usize,
    usable: NodeSet,
}

impl Plan {
    pub(super) fn reset(&mut self, cluster: &Cluster) {
        self.horizon = cluster.now + cluster.site().backfill.window;
        self.slices.clear();
        self.openings.clear();
        self.last = None;
        self.forget_forecasts();
    }

    pub(super) fn forget_forecasts(&mut self) {
        (self.forecasts_in_use, self.last_stage) = (0, 0);
    }

    /// Sets `usable` to the nodes that are open and not booked, for a job that starts at `start`.
    pub(super) fn usable(
        &self,
        cluster: &Cluster,
        demand: &Demand,
        start: f64,
        usable: &mut NodeSet,
    ) {
        cluster.usable(demand, start, usable);
        let first = self
            .slices
            .partition_point(|slice| slice.0 <= start)
            .saturating_sub(1);
        let during = self.slices[first..]
            .iter()
            .take_while(|slice| slice.0 <= start + demand.estimate);
        during.for_each(|(_, booked)| usable.subtract(booked));
    }

    /// The nodes as they would be without the jobs that one with `demand` may preempt.
    pub(super) fn after_preemption(&mut self, cluster: &Cluster, demand: &Demand) -> &Occupancy {
        let index = self.forecast(cluster, demand);
        &self.forecasts[index].stages[0]
    }

    fn forecast(&mut self, cluster: &Cluster, demand: &Demand) -> usize {
        let whose = (demand.partition, demand.preempts.then_some(demand.qos));
        let in_use = &self.forecasts[..self.forecasts_in_use];
        in_use
            .iter()
            .position(|forecast| forecast.whose == whose)
            .unwrap_or_else(|| {
                let index = self.forecasts_in_use;
                self.forecasts_in_use += 1;
                self.forecasts
                    .resize_with(self.forecasts.len().max(index + 1), Forecast::default);
                self.forecasts[index].whose = whose;
                self.forecasts[index].restart(cluster, demand);
                index
            })
    }

    /// Books nodes for a job's earliest start, if that is within the window. Says whether the
    /// cycle can go on, which it cannot once the table of bookings is full.
    pub(super) fn book(&mut self, cluster: &Cluster, entry: &Entry, placer: &mut Placer) -> bool {
        let mut from = match self.last {
            Some((kind, from)) if kind == entry.kind() => from,
            _ => {
                self.last_stage = 0;
                cluster.now
            }
        };
        let mut usable = std::mem::take(&mut self.usable);
        let found = self.earliest(
            cluster,
            entry.look_up(cluster),
            &mut from,
            &mut usable,
            placer,
        );
        (self.usable, self.last) = (usable, Some((entry.kind(), from)));
        let Some((start, shares)) = found else {
            return true;
        };

        let settings = &cluster.site().backfill;
        if self.slices.len() >= settings.max_slices.unwrap_or(settings.max_jobs) as usize {
            return false;
        }
        if self.slices.is_empty() {
            self.slices
                .push((cluster.now, NodeSet::new(cluster.layout.size, [])));
        }
        let round = |time: f64| {
            ((time / settings.resolution).floor() * settings.resolution).max(cluster.now)
        };
        let end = round(start + entry.look_up(cluster).1.estimate)
            .max(round(start) + settings.resolution);
        let first = self.split(round(start));
        let last = if end < self.horizon {
            self.split(end)
        } else {
            self.slices.len()
        };
        for (_, booked) in &mut self.slices[first..last] {
            shares.iter().for_each(|share| booked.insert(share.nodes()));
        }
        let place = self.openings.partition_point(|&time| time < end);
        if end < self.horizon && self.openings.get(place) != Some(&end) {
            self.openings.insert(place, end);
        }
        true
    }

    /// The slice that begins at `time`, which is made if there is none.
    fn split(&mut self, time: f64) -> usize {
        let after = self.slices.partition_point(|slice| slice.0 <= time);
        let (begin, booked) = &self.slices[after - 1];
        if *begin == time {
            return after - 1;
        }
        self.slices.insert(after, (time, booked.clone()));
        after
    }

    /// A job's earliest start and its nodes. The search begins at `from`, and moves that on.
    fn earliest(
        &mut self,
        cluster: &Cluster,
        (job, demand): (&Request, &Demand),
        from: &mut f64,
        usable: &mut NodeSet,
        placer: &mut Placer,
    ) -> Option<(f64, Vec<Share>)> {
        while *from <= self.horizon {
            let opening = self
                .openings
                .get(self.openings.partition_point(|&time| time <= *from));
            let next = cluster
                .calendar
                .next_opening(demand.reservation.as_ref(), *from);
            let next = opening.map_or(next, |&opening| opening.min(next));
            self.usable(cluster, demand, *from, usable);
            if !demand.fits(&cluster.layout.empty, usable) {
                (*from, self.last_stage) = (next, 0);
                continue;
            }
            let (index, until) = (self.forecast(cluster, demand), next.min(self.horizon));
            self.forecasts[index].extend(cluster, demand, until);
            let Forecast { times, stages, .. } = &self.forecasts[index];
            let stages = &stages[..times.partition_point(|&time| time <= until)];
            // Stages only gain nodes, and one kind of job only loses them to its own bookings.
            let first = self.last_stage.min(stages.len() - 1);
            let stage = if first > 0 && demand.fits(&stages[first], usable) {
                first
            } else if demand.fits(&stages[stages.len() - 1], usable) {
                first
                    + stages[first..stages.len() - 1]
                        .partition_point(|stage| !demand.fits(stage, usable))
            } else {
                (*from, self.last_stage) = (next, 0);
                continue;
            };
            self.last_stage = stage;
            let shares = cluster.choose(placer, (job, demand), &stages[stage], usable);
            let start = times[stage].max(*from);
            // A later start reaches further, perhaps into a booking of the nodes just chosen.
            self.usable(cluster, demand, start, usable);
            if shares
                .iter()
                .all(|share| usable.count(share.nodes()) == share.count)
            {
                return Some((start, shares));
            }
            (*from, self.last_stage) = (start, 0);
        }
        None
    }
}
