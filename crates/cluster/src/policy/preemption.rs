//! Finding room for a job now, by preempting others if it may.

use std::cmp::Reverse;

use super::Decisions;
use super::queue::Entry;
use crate::Share;
use crate::admission::Demand;
use crate::node_set::NodeSet;
use crate::site::{PreemptBy, PreemptMode};
use crate::state::{Cluster, Placer, Request, Ticket, Time};

/// Nodes for a job, and the jobs that must first leave them.
pub(super) struct Room {
    shares: Vec<Share>,
    pub(super) victims: Vec<Ticket>,
}

impl Room {
    /// Starts the job there, unless it never starts or would pass a limit, and says whether it did.
    pub(super) fn start(self, entry: &Entry, decisions: &mut Decisions<'_>) -> bool {
        let job = decisions.request(entry.ticket);
        let run = decisions.run_on(job, entry.demand_index(), self.shares);
        let Some(run) = run.filter(|_| !job.never_starts) else {
            return false;
        };
        for victim in self.victims {
            decisions.preempt(victim);
        }
        decisions.start(entry.ticket, run);
        true
    }
}

/// Whether a job with `demand` may preempt the running job `victim` now.
pub(super) fn may_preempt(cluster: &Cluster, demand: &Demand, victim: &Request) -> bool {
    let (layout, site, held) = (&cluster.layout, cluster.site(), victim.demand());
    let tier = |demand: &Demand| layout.partitions[demand.partition].settings.tier;
    let outranks = match site.preemption.by {
        Some(PreemptBy::Partition) => tier(demand) > tier(held),
        Some(PreemptBy::Qos) => demand
            .qos
            .zip(held.qos)
            .is_some_and(|(own, other)| layout.preempts[own].contains(&other)),
        None => false,
    };
    let exempt = || {
        held.qos
            .and_then(|qos| site.qos[qos].preempt_exempt_time)
            .unwrap_or(site.preemption.exempt_time)
    };
    outranks
        && layout.preempt_mode(held.partition, held.qos) != PreemptMode::Off
        && victim
            .start()
            .is_some_and(|start| cluster.now >= start + exempt())
}

/// Room for a job on the `usable` nodes, with as little preemption as Slurm would look for.
pub(super) fn make_room(
    cluster: &Cluster,
    (job, demand): (&Request, &Demand),
    usable: &NodeSet,
    placer: &mut Placer,
) -> Option<Room> {
    if demand.fits(&cluster.occupancy, usable) {
        let shares = cluster.choose(placer, (job, demand), &cluster.occupancy, usable);
        return Some(Room {
            shares,
            victims: Vec::new(),
        });
    }
    if !demand.preempts {
        return None;
    }
    let is_on = |victim: &Request, nodes: &NodeSet| {
        victim
            .shares()
            .iter()
            .any(|share| nodes.has_any(share.nodes()))
    };
    let mut candidates: Vec<&Request> = (cluster.running())
        .filter(|victim| may_preempt(cluster, demand, victim))
        .filter(|victim| is_on(victim, &cluster.layout.partitions[demand.partition].nodes))
        .collect();
    let site = cluster.site();
    if site.preemption.youngest_first {
        candidates.sort_by_key(|victim| (Reverse(victim.start().map(Time)), victim.ticket));
    } else {
        candidates.sort_by_key(|victim| {
            let standing = match site.preemption.by {
                Some(PreemptBy::Qos) => victim.demand().qos.map_or(0, |qos| site.qos[qos].priority),
                _ => {
                    cluster.layout.partitions[victim.demand().partition]
                        .settings
                        .tier
                }
            };
            (standing, victim.resources().nodes, victim.ticket)
        });
    }

    // Takes candidates off their nodes, in order, until the job fits, and keeps only those.
    let mut clear = |candidates: &mut Vec<&Request>| {
        let mut occupancy = cluster.occupancy.clone();
        let last = candidates.iter().position(|victim| {
            occupancy.give_back(victim.shares(), &cluster.layout.types);
            demand.fits(&occupancy, usable)
        })?;
        candidates.truncate(last + 1);
        let shares = cluster.choose(placer, (job, demand), &occupancy, usable);
        let nodes = NodeSet::new(cluster.layout.size, shares.iter().map(Share::nodes));
        candidates.retain(|victim| is_on(victim, &nodes));
        Some(shares)
    };
    clear(&mut candidates)?;
    // The last one was needed. With it gone first, some of the others may be spared.
    candidates.rotate_right(1);
    let shares = clear(&mut candidates)?;
    Some(Room {
        shares,
        victims: candidates.iter().map(|victim| victim.ticket).collect(),
    })
}
