//! Slurm's queue: an entry for each job in each of its partitions, in the order of priority.

use std::cmp::{Ordering, Reverse};
use std::collections::VecDeque;

use super::priority::Priorities;
use crate::admission::Demand;
use crate::site::PreemptBy;
use crate::state::{Cluster, Request, Ticket};

/// It repeats what a pass needs to turn most jobs down without looking them up.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    /// What goes before priority: how few QOS can preempt it, a reservation, and its tier.
    rank: u64,
    pub(super) priority: f64,
    pub(super) ticket: Ticket,
    /// The job's place in the cluster's queue. The entry is outdated once that has changed.
    place: u64,
    needs: u64,
    pub(super) cores: u32,
    pub(super) partition: u16,
    demand: u16,
}

impl Entry {
    #[inline]
    pub(super) fn demand_index(&self) -> usize {
        self.demand.into()
    }

    #[inline]
    pub(super) fn look_up<'a>(&self, cluster: &'a Cluster) -> (&'a Request, &'a Demand) {
        let job = cluster.request(self.ticket);
        (job, &job.needs.demands[self.demand_index()])
    }

    /// Equal for entries that have the same demand.
    #[inline]
    pub(super) fn kind(&self) -> (u64, u16) {
        (self.needs, self.demand)
    }

    /// Whether nodes are kept for this job when it cannot start.
    pub(super) fn may_hold_nodes(&self, cluster: &Cluster) -> bool {
        let settings = &cluster.site().backfill;
        cluster.now - cluster.request(self.ticket).eligible >= settings.min_age
            && settings
                .min_priority
                .is_none_or(|least| self.priority >= least.into())
    }

    fn order(&self, other: &Self) -> Ordering {
        (Reverse(self.rank).cmp(&Reverse(other.rank)))
            .then(other.priority.total_cmp(&self.priority))
            .then((self.ticket, self.demand).cmp(&(other.ticket, other.demand)))
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Queue {
    entries: VecDeque<Entry>,
    /// The length at which outdated entries are next swept out.
    sweep_at: usize,
}

impl Queue {
    pub(super) fn insert(&mut self, cluster: &Cluster, job: &Request, priorities: &mut Priorities) {
        if self.entries.len() > self.sweep_at {
            self.sweep(cluster);
        }
        let layout = &cluster.layout;
        for (index, demand) in job.needs.demands.iter().enumerate() {
            let by_qos = demand
                .qos
                .filter(|_| layout.site.preemption.by == Some(PreemptBy::Qos));
            let preemptors = by_qos.map_or(0, |qos| {
                layout
                    .preempts
                    .iter()
                    .filter(|list| list.contains(&qos))
                    .count()
            });
            let entry = Entry {
                rank: u64::from(u16::MAX - preemptors as u16) << 33
                    | u64::from(demand.reservation.is_some()) << 32
                    | u64::from(layout.partitions[demand.partition].settings.tier),
                priority: priorities.of(cluster, job, demand),
                ticket: job.ticket,
                place: cluster.place(job.ticket),
                needs: job.needs.id,
                cores: demand.shape.cores,
                partition: demand.partition as u16,
                demand: index as u16,
            };
            let place = match self.entries.back() {
                Some(last) if last.order(&entry).is_gt() => self
                    .entries
                    .partition_point(|other| other.order(&entry).is_le()),
                _ => self.entries.len(),
            };
            self.entries.insert(place, entry);
        }
    }

    fn sweep(&mut self, cluster: &Cluster) {
        self.entries
            .retain(|entry| cluster.place(entry.ticket) == entry.place);
        self.sweep_at = 2 * self.entries.len() + 1024;
    }

    /// Calculates every priority again, and says whether the order changed.
    pub(super) fn reorder(&mut self, cluster: &Cluster, priorities: &mut Priorities) -> bool {
        self.sweep(cluster);
        let entries = self.entries.make_contiguous();
        for entry in entries.iter_mut() {
            let (job, demand) = entry.look_up(cluster);
            entry.priority = priorities.of(cluster, job, demand);
        }
        let changed = !entries.is_sorted_by(|a, b| a.order(b).is_le());
        if changed {
            entries.sort_by(Entry::order);
        }
        changed
    }

    /// The first entry from `cursor` on whose job is still queued. The cursor moves past it.
    #[inline]
    pub(super) fn next(&mut self, cursor: &mut usize, cluster: &Cluster) -> Option<Entry> {
        loop {
            let entry = *self.entries.get(*cursor)?;
            if cluster.place(entry.ticket) == entry.place {
                *cursor += 1;
                return Some(entry);
            }
            self.entries.remove(*cursor);
        }
    }
}
