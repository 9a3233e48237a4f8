//! Slurm's backfill: each job in turn starts now if it delays none before it, or else has whole
//! nodes booked for its earliest start.
//!
//! The bookings are thrown away after each cycle, and matter only to the jobs that could start
//! now. So they are made only when such a job is reached, and only until it is ruled out.

use std::collections::{HashMap, VecDeque};

use gridloom_core::Label;

use super::plan::Plan;
use super::queue::{Entry, Queue};
use super::{Decisions, preemption};
use crate::node_set::NodeSet;
use crate::state::Cluster;

/// A set of jobs of which one cycle tests, or books nodes for, only so many.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Quota {
    User(Option<Label>),
    Association(usize),
    Partition(u16),
    UserAndPartition(Option<Label>, u16),
    ArrayBookings(Label),
    PartitionBookings(u16),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Backfill {
    plan: Plan,
    /// The jobs that cannot start now, and have no booking yet.
    unbooked: VecDeque<Entry>,
    used: HashMap<Quota, u32>,
    usable: NodeSet,
}

impl Backfill {
    pub(super) fn run(&mut self, queue: &mut Queue, decisions: &mut Decisions<'_>) {
        let (site, settings) = (decisions.site(), &decisions.site().backfill);
        let (mut tests_left, mut starts_left) =
            (settings.max_jobs, settings.max_starts.unwrap_or(u32::MAX));
        let has_quotas = (settings
            .max_jobs_per_user
            .or(settings.max_jobs_per_association))
        .or(settings
            .max_jobs_per_partition
            .or(settings.max_jobs_per_user_and_partition))
        .is_some();
        let preempts = site.preemption.by.is_some();
        let free_cores = |cluster: &Cluster| {
            if preempts {
                u32::MAX
            } else {
                cluster.free_cores()
            }
        };
        self.plan.reset(decisions);
        self.unbooked.clear();
        self.used.clear();

        let (mut cursor, mut free) = (0, free_cores(decisions));
        // What was found of the last job holds for the next, if it is of the same kind.
        let (mut limited, mut ruled_out) = (None, None);
        while free > 0
            && tests_left > 0
            && starts_left > 0
            && let Some(entry) = queue.next(&mut cursor, decisions)
        {
            let kind = Some(entry.kind());
            if kind == limited
                || (kind != ruled_out && decisions.is_limited(entry.look_up(decisions).1))
            {
                limited = kind;
                continue;
            }
            if has_quotas && !self.may_test(&entry, decisions) {
                continue;
            }
            tests_left -= 1;
            let mut fits =
                kind != ruled_out && entry.cores <= free && self.fits_now(&entry, decisions);
            while fits && let Some(earlier) = self.unbooked.pop_front() {
                if self.may_book(&earlier, decisions) {
                    if !self
                        .plan
                        .book(decisions.cluster, &earlier, &mut decisions.workspace.placer)
                    {
                        return;
                    }
                    fits = self.fits_now(&entry, decisions);
                }
            }
            if !fits {
                self.unbooked.push_back(entry);
                ruled_out = kind;
                continue;
            }
            let (cluster, placer) = (&*decisions.cluster, &mut decisions.workspace.placer);
            let room = preemption::make_room(cluster, entry.look_up(cluster), &self.usable, placer);
            if room.is_some_and(|room| room.start(&entry, decisions)) {
                starts_left -= 1;
                self.plan.forget_forecasts();
                (free, limited, ruled_out) = (free_cores(decisions), None, None);
            }
        }
    }

    /// Whether a job could start now on nodes that are not booked. It leaves those in `usable`.
    fn fits_now(&mut self, entry: &Entry, cluster: &Cluster) -> bool {
        let (_, demand) = entry.look_up(cluster);
        self.plan
            .usable(cluster, demand, cluster.now, &mut self.usable);
        demand.fits(&cluster.occupancy, &self.usable)
            || (demand.preempts
                && demand.fits(self.plan.after_preemption(cluster, demand), &self.usable))
    }

    /// Takes one from each quota, unless one of them is used up.
    fn take<const N: usize>(&mut self, quotas: [Option<(Quota, u32)>; N]) -> bool {
        let has_room = quotas
            .iter()
            .flatten()
            .all(|(quota, most)| self.used.get(quota).unwrap_or(&0) < most);
        if has_room {
            quotas
                .into_iter()
                .flatten()
                .for_each(|(quota, _)| *self.used.entry(quota).or_default() += 1);
        }
        has_room
    }

    fn may_test(&mut self, entry: &Entry, cluster: &Cluster) -> bool {
        let (settings, (job, demand)) = (&cluster.site().backfill, entry.look_up(cluster));
        self.take([
            settings
                .max_jobs_per_user
                .map(|most| (Quota::User(job.user.clone()), most)),
            settings
                .max_jobs_per_association
                .map(|most| (Quota::Association(demand.member), most)),
            settings
                .max_jobs_per_partition
                .map(|most| (Quota::Partition(entry.partition), most)),
            (settings.max_jobs_per_user_and_partition).map(|most| {
                (
                    Quota::UserAndPartition(job.user.clone(), entry.partition),
                    most,
                )
            }),
        ])
    }

    fn may_book(&mut self, entry: &Entry, cluster: &Cluster) -> bool {
        let (site, (job, demand)) = (cluster.site(), entry.look_up(cluster));
        cluster.is_queued(entry.ticket)
            && entry.may_hold_nodes(cluster)
            && !demand.qos.is_some_and(|qos| site.qos[qos].no_bookings)
            && self.take([
                job.array.clone().map(|array| {
                    (
                        Quota::ArrayBookings(array),
                        site.backfill.max_bookings_per_array,
                    )
                }),
                site.backfill
                    .max_bookings_per_partition
                    .map(|most| (Quota::PartitionBookings(entry.partition), most)),
            ])
    }
}
