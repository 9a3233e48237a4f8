//! A job's priority.

use std::fmt;
use std::sync::Arc;

use gridloom_core::units::MINUTE;

use super::fair_share;
use crate::admission::Demand;
use crate::layout::resources;
use crate::site::Factor;
use crate::state::{Cluster, Request, Resource};

/// What Slurm weighs in a job's priority. Each factor is from 0 to 1, unless the site says otherwise.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Factors {
    /// The time, in seconds.
    pub now: f64,
    /// How long it has been eligible, against the site's `max_age`.
    pub age: f64,
    /// Its association's priority.
    pub association: f64,
    /// Its user's fair share.
    pub fair_share: f64,
    /// Its size.
    pub size: f64,
    /// Its partition's priority.
    pub partition: f64,
    /// Its QOS's priority.
    pub qos: f64,
    /// The priority that the site's weights give it.
    pub priority: f64,
}

/// A priority for [`Slurm`](super::Slurm) to order its queue by, within each tier. A closure is one.
///
/// ```
/// use gridloom_cluster::policy::{Factors, Request, Slurm};
///
/// let expansion = |job: &Request, factors: &Factors| (factors.now - job.submit) / job.estimate();
/// let policy = Slurm::new().with_priority(expansion);
/// ```
pub trait Priority: Send + Sync {
    /// Higher goes first. It is asked when a job joins the queue, and once in each of the site's
    /// priority periods.
    fn priority(&self, job: &Request, factors: &Factors) -> f64;
}

impl<F: Fn(&Request, &Factors) -> f64 + Send + Sync> Priority for F {
    fn priority(&self, job: &Request, factors: &Factors) -> f64 {
        self(job, factors)
    }
}

#[derive(Clone, Default)]
pub(super) struct Priorities {
    pub(super) own: Option<Arc<dyn Priority>>,
    /// By member, as of the last calculation.
    fair_share: Vec<f64>,
    /// The largest priority of an association, a partition and a QOS.
    largest: [f64; 3],
    /// By partition: what one unit of each resource adds to a priority.
    tres_weights: Vec<Vec<(Resource, f64)>>,
}

impl fmt::Debug for Priorities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Priorities").finish_non_exhaustive()
    }
}

impl Priorities {
    pub(super) fn new(cluster: &Cluster, own: Option<Arc<dyn Priority>>) -> Self {
        let (layout, site) = (&cluster.layout, cluster.site());
        let is_scaled = |factor| !site.priority.unscaled.contains(&factor);
        let scale = |factor, largest: Option<u32>| {
            f64::from(largest.filter(|_| is_scaled(factor)).unwrap_or(1).max(1))
        };
        let tres_weights = (0..layout.partitions.len()).map(|partition| {
            let weights = resources(&site.priority.tres).map(|(resource, weight)| {
                let capacity = if is_scaled(Factor::Tres) {
                    layout.capacity(partition, &resource)
                } else {
                    1.0
                };
                (
                    resource,
                    if capacity > 0.0 {
                        weight / capacity
                    } else {
                        0.0
                    },
                )
            });
            weights.collect()
        });
        Self {
            own,
            fair_share: Vec::new(),
            largest: [
                scale(
                    Factor::Association,
                    site.associations
                        .iter()
                        .filter_map(|entry| entry.priority)
                        .max(),
                ),
                scale(
                    Factor::Partition,
                    site.partitions
                        .iter()
                        .map(|partition| partition.priority)
                        .max(),
                ),
                scale(Factor::Qos, site.qos.iter().map(|qos| qos.priority).max()),
            ],
            tres_weights: tres_weights.collect(),
        }
    }

    pub(super) fn change_with_time(&self, cluster: &Cluster) -> bool {
        let weights = &cluster.site().priority;
        self.own.is_some() || weights.age > 0 || weights.fair_share > 0
    }

    pub(super) fn update_fair_share(&mut self, cluster: &Cluster) {
        if self.own.is_some() || cluster.site().priority.fair_share > 0 {
            self.fair_share = fair_share::factors(cluster);
        }
    }

    pub(super) fn of(&mut self, cluster: &Cluster, job: &Request, demand: &Demand) -> f64 {
        if demand.member >= self.fair_share.len() {
            self.update_fair_share(cluster);
        }
        let (site, now) = (cluster.site(), cluster.now);
        let weights = &site.priority;
        let waited = now
            - if weights.accrue_always {
                job.submit
            } else {
                job.eligible
            };
        let association = cluster
            .accounts
            .line(demand.member, site)
            .find_map(|(_, entry)| entry.priority);
        let mut factors = Factors {
            now,
            age: if waited < weights.max_age {
                waited / weights.max_age
            } else {
                1.0
            },
            association: f64::from(association.unwrap_or(0)) / self.largest[0],
            fair_share: self.fair_share.get(demand.member).copied().unwrap_or(0.0),
            size: size(cluster, demand),
            partition: f64::from(
                cluster.layout.partitions[demand.partition]
                    .settings
                    .priority,
            ) / self.largest[1],
            qos: f64::from(demand.qos.map_or(0, |qos| site.qos[qos].priority)) / self.largest[2],
            priority: 0.0,
        };
        let weighted = [
            (weights.age, factors.age),
            (weights.association, factors.association),
            (weights.fair_share, factors.fair_share),
            (weights.size, factors.size),
            (weights.partition, factors.partition),
            (weights.qos, factors.qos),
        ];
        let tres = self.tres_weights[demand.partition]
            .iter()
            .map(|(resource, weight)| weight * demand.amounts.of(resource));
        let sum: f64 = weighted
            .iter()
            .map(|&(weight, factor)| f64::from(weight) * factor)
            .chain(tres)
            .sum();
        // Slurm's priorities are whole numbers, so jobs that are nearly equal go by age.
        factors.priority = sum.floor() - f64::from(job.nice);
        self.own
            .as_ref()
            .map_or(factors.priority, |own| own.priority(job, &factors))
    }
}

fn size(cluster: &Cluster, demand: &Demand) -> f64 {
    let (layout, weights) = (&cluster.layout, &cluster.site().priority);
    let cores = f64::from(demand.asked_cores) / f64::from(layout.cores);
    let nodes = f64::from(demand.shape.nodes.unwrap_or(1)) / f64::from(layout.size);
    let size = match weights.size_per_minute {
        true => cores / (demand.estimate / MINUTE).max(1.0),
        false => cores.midpoint(nodes),
    };
    if weights.favor_small {
        1.0 - size.min(1.0)
    } else {
        size.min(1.0)
    }
}
