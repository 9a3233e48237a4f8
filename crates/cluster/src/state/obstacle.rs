//! What stands between a queued job and its start.

use super::{Cluster, Placer, Run, Shape, Ticket};
use crate::Cause;
use crate::admission::{Demand, Needs};
use crate::node_set::NodeSet;

impl Cluster {
    /// Why a queued job is not running. [`Cause::Priority`] means that it could start now.
    pub fn obstacle(&self, ticket: Ticket) -> Option<Cause> {
        self.is_queued(ticket)
            .then(|| self.obstacle_to(&self.request(ticket).needs))
    }

    pub(crate) fn obstacle_to(&self, needs: &Needs) -> Cause {
        // Causes are in the order of how near they leave a job to starting.
        let causes = needs
            .demands
            .iter()
            .map(|demand| self.obstacle_in_partition(demand));
        causes.min().unwrap_or(Cause::Priority)
    }

    /// The run that a queued job would have, if it can start now on the `usable` nodes.
    pub(crate) fn run_within(
        &self,
        ticket: Ticket,
        demand: usize,
        usable: &NodeSet,
        placer: &mut Placer,
    ) -> Option<Run> {
        let job = self.request(ticket);
        let needs = &job.needs.demands[demand];
        let shares = (needs.fits(&self.occupancy, usable))
            .then(|| self.choose(placer, (job, needs), &self.occupancy, usable))?;
        self.run_on(job, demand, shares)
    }

    /// Whether a queued job can start now, in any of its partitions.
    pub(crate) fn can_start(&self, ticket: Ticket) -> bool {
        let (mut usable, mut placer) = (NodeSet::default(), Placer::default());
        self.request(ticket)
            .needs
            .demands
            .iter()
            .enumerate()
            .any(|(index, demand)| {
                self.usable(demand, self.now, &mut usable);
                self.run_within(ticket, index, &usable, &mut placer)
                    .is_some()
            })
    }

    /// Whether a limit keeps a job from starting now.
    #[inline]
    pub(crate) fn is_limited(&self, demand: &Demand) -> bool {
        if demand.charges.is_empty() {
            return false;
        }
        let (charges, amounts) = (&demand.charges, &demand.amounts);
        !self
            .counters
            .allow(charges, amounts, demand.estimate, self.now)
            || (self
                .counters
                .confinement(charges, amounts, self.layout.size))
            .is_some_and(|own| !demand.fits(&self.occupancy, &own))
    }

    fn obstacle_in_partition(&self, demand: &Demand) -> Cause {
        if self.is_limited(demand) {
            return Cause::Limit;
        }
        let (up, all) = (&self.calendar.up, &self.layout.all_nodes);
        let mut usable = NodeSet::default();
        self.calendar.usable(
            demand.reservation.as_ref(),
            self.now,
            demand.estimate,
            &mut usable,
        );
        if demand.fits(&self.occupancy, &usable) {
            return Cause::Priority;
        }
        // Closed nodes are the cause if they alone are in the way, now or even on an idle site.
        for (occupancy, is_now) in [(&self.occupancy, true), (&self.layout.empty, false)] {
            if usable == *all || (!is_now && demand.fits(occupancy, &usable)) {
                break;
            } else if demand.fits(occupancy, up) {
                return Cause::Reservation;
            } else if !is_now || demand.fits(occupancy, &self.calendar.present) {
                return Cause::Outage;
            }
        }
        let fits = |shape| self.occupancy.fits(&shape, &demand.hosts, &usable);
        let no_memory = Shape {
            memory_per_core: 0,
            memory_per_node: 0,
            ..demand.shape
        };
        let has_memory = no_memory != demand.shape;
        if has_memory && fits(no_memory) {
            Cause::Memory
        } else if demand.shape.gpus_per_node > 0
            && (fits(Shape {
                gpus_per_node: 0,
                ..no_memory
            }) || self.free_gpus(demand) < demand.amounts.gpus)
        {
            Cause::Gpus
        } else {
            Cause::Cores
        }
    }

    /// The GPUs that no job holds, on the types of node that could run a job.
    fn free_gpus(&self, demand: &Demand) -> f64 {
        let free = demand.hosts.iter().map(|host| {
            let all = host.layout.nodes.len() as u64 * u64::from(host.layout.room.gpus_of(u8::MAX));
            all - self.gpus_held[host.node_type]
        });
        free.sum::<u64>() as f64
    }
}
