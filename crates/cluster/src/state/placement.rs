//! Which of the nodes that have room a job gets.

use std::cmp::Reverse;
use std::ops::Range;

use super::{GpuCounts, Host, Occupancy, Request, Shape};
use crate::Share;
use crate::node_set::NodeSet;

/// Consecutive nodes of one type that are equally free, and could each take part of a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// The type's place in [`Site::node_types`](crate::Site::node_types).
    pub node_type: usize,
    /// The first node, numbered from 0 through the site.
    pub first: u32,
    /// How many nodes.
    pub count: u32,
    /// Their weight.
    pub weight: u32,
    /// The free cores of each.
    pub free_cores: u32,
    /// The cores that each could give this job.
    pub cores: u32,
    /// `u32::MAX` if it is unknown.
    free_memory_mb: u32,
}

impl Offer {
    /// The free memory of each, in megabytes, if their memory is known.
    pub fn free_memory_mb(&self) -> Option<u64> {
        (self.free_memory_mb < u32::MAX).then_some(self.free_memory_mb.into())
    }

    fn total(&self) -> u64 {
        u64::from(self.count) * u64::from(self.cores)
    }
}

/// A way to choose a job's nodes, in place of Slurm's best fit. A closure is one.
///
/// ```
/// use gridloom_cluster::policy::{Offer, Request};
/// use gridloom_cluster::{NodeType, Simulator, Site};
///
/// let site = Site::new("small").with_node_type(NodeType::new("cpu", 8, 32).with_memory(64_000));
/// let least_memory = |_: &Request, offer: &Offer| offer.free_memory_mb().unwrap_or(0) as f64;
/// let simulator = Simulator::new(&site)?.with_node_choice(least_memory);
/// # Ok::<(), gridloom_cluster::Error>(())
/// ```
pub trait NodeChoice: Send + Sync {
    /// Nodes of lower cost are taken first, and of equal cost in the order of their numbers.
    fn cost(&self, job: &Request, offer: &Offer) -> f64;
}

impl<F: Fn(&Request, &Offer) -> f64 + Send + Sync> NodeChoice for F {
    fn cost(&self, job: &Request, offer: &Offer) -> f64 {
        self(job, offer)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Order<'a> {
    BestFit,
    LeastLoaded,
    Own(&'a dyn NodeChoice, &'a Request),
}

/// Offers of one weight with no gap between them.
#[derive(Debug, Clone)]
struct Stretch {
    weight: u32,
    cores: u64,
    offers: Range<usize>,
}

/// Chooses nodes. It keeps only its buffers from one job to the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct Placer {
    offers: Vec<Offer>,
    stretches: Vec<Stretch>,
    chosen: Vec<Offer>,
}

impl Placer {
    /// The shares of a job that fits on the `usable` nodes.
    pub(crate) fn place(
        &mut self,
        occupancy: &Occupancy,
        (shape, hosts): (&Shape, &[Host]),
        usable: &NodeSet,
        order: Order<'_>,
    ) -> Vec<Share> {
        self.gather(occupancy, shape, hosts, usable);
        match order {
            Order::BestFit => self.best_fit(shape.cores_needed()),
            Order::LeastLoaded => {
                std::mem::swap(&mut self.chosen, &mut self.offers);
                self.chosen
                    .sort_by_key(|offer| (offer.weight, Reverse(offer.free_cores)));
            }
            Order::Own(choice, job) => {
                let mut costs: Vec<_> = self
                    .offers
                    .iter()
                    .map(|offer| (choice.cost(job, offer), *offer))
                    .collect();
                costs.sort_by(|a, b| a.0.total_cmp(&b.0));
                self.chosen
                    .extend(costs.into_iter().map(|(_, offer)| offer));
            }
        }
        self.divide(occupancy, shape, hosts)
    }

    fn gather(&mut self, occupancy: &Occupancy, shape: &Shape, hosts: &[Host], usable: &NodeSet) {
        self.offers.clear();
        self.chosen.clear();
        for host in hosts {
            occupancy.visit(host, usable, shape.whole_nodes, |nodes, room| {
                let cores = shape.cores_in(room, host.gpu_models);
                let is_idle = room.cores == host.layout.room.cores;
                match self.offers.last_mut() {
                    _ if cores == 0 => {}
                    Some(last)
                        if is_idle
                            && (last.node_type, last.free_cores)
                                == (host.node_type, room.cores)
                            && last.first + last.count == nodes.start =>
                    {
                        last.count += nodes.len() as u32;
                    }
                    _ => self.offers.push(Offer {
                        node_type: host.node_type,
                        first: nodes.start,
                        count: nodes.len() as u32,
                        weight: host.layout.weight,
                        free_cores: room.cores,
                        free_memory_mb: match host.layout.memory_mb {
                            0 => u32::MAX,
                            _ => room.memory_mb,
                        },
                        cores,
                    }),
                }
            });
        }
    }

    /// Slurm sees the nodes as a row. Among those of the lowest weight it takes the smallest
    /// stretch that is enough for the rest of the job or, if none is, the largest, and so on.
    fn best_fit(&mut self, mut needed: u64) {
        self.stretches.clear();
        let mut end = None;
        for (index, offer) in self.offers.iter().enumerate() {
            match self.stretches.last_mut() {
                Some(last) if end == Some(offer.first) && last.weight == offer.weight => {
                    last.cores += offer.total();
                    last.offers.end += 1;
                }
                _ => self.stretches.push(Stretch {
                    weight: offer.weight,
                    cores: offer.total(),
                    offers: index..index + 1,
                }),
            }
            end = Some(offer.first + offer.count);
        }
        let last = loop {
            let rank = |stretch: &Stretch| {
                let is_short = stretch.cores < needed;
                let size = if is_short {
                    u64::MAX - stretch.cores
                } else {
                    stretch.cores
                };
                u128::from(stretch.weight) << 96
                    | u128::from(size) << 32
                    | stretch.offers.start as u128
            };
            let best = self
                .stretches
                .iter()
                .enumerate()
                .min_by_key(|(_, stretch)| rank(stretch));
            let Some((index, _)) = best else { break None };
            let best = self.stretches.swap_remove(index);
            if best.cores >= needed {
                break Some(best);
            }
            needed -= best.cores;
            self.chosen.extend_from_slice(&self.offers[best.offers]);
            if needed > 8 * best.cores {
                self.take_largest(&mut needed);
            }
        };
        let last = last.map_or(&[][..], |stretch| &self.offers[stretch.offers]);
        let alone = last.iter().filter(|offer| u64::from(offer.cores) >= needed);
        match alone.min_by_key(|offer| offer.free_cores) {
            Some(&fullest) => self.chosen.push(fullest),
            None => self.chosen.extend_from_slice(last),
        }
    }

    /// For a job of many stretches: takes at once all those that are too short for its rest.
    fn take_largest(&mut self, needed: &mut u64) {
        (self.stretches).sort_unstable_by_key(|each| {
            Reverse((each.weight, Reverse(each.cores), each.offers.start))
        });
        while let Some(largest) = self.stretches.pop_if(|largest| largest.cores < *needed) {
            *needed -= largest.cores;
            self.chosen.extend_from_slice(&self.offers[largest.offers]);
        }
    }

    /// Spreads the job over the first of the chosen nodes.
    fn divide(&self, occupancy: &Occupancy, shape: &Shape, hosts: &[Host]) -> Vec<Share> {
        let mut shares = Vec::new();
        let (mut cores_left, mut nodes_left) = (shape.cores, shape.nodes);
        for offer in &self.chosen {
            let Some(host) = hosts.iter().find(|host| host.node_type == offer.node_type) else {
                continue;
            };
            let mut nodes = offer.first..offer.first + offer.count;
            while cores_left > 0 && !nodes.is_empty() {
                let (cores, count) = match nodes_left {
                    // Where the cores do not divide evenly, the first nodes get one more.
                    Some(left) if cores_left % left > 0 => {
                        (cores_left / left + 1, cores_left % left)
                    }
                    Some(left) => (cores_left / left, left),
                    None => (
                        offer.cores.min(cores_left),
                        (cores_left / offer.cores).max(1),
                    ),
                };
                let taken = nodes.start..nodes.end.min(nodes.start.saturating_add(count));
                let count = taken.len() as u32;
                nodes.start = taken.end;
                cores_left -= cores * count;
                nodes_left = nodes_left.map(|left| left - count);
                shares.push(share(occupancy, shape, host, taken, cores));
            }
            if cores_left == 0 {
                break;
            }
        }
        shares
    }
}

fn share(
    occupancy: &Occupancy,
    shape: &Shape,
    host: &Host,
    nodes: Range<u32>,
    cores: u32,
) -> Share {
    let mut share = Share {
        node_type: host.node_type,
        first: nodes.start,
        count: nodes.len() as u32,
        cores,
        memory_mb: u64::from(shape.memory_per_node)
            + u64::from(shape.memory_per_core) * u64::from(cores),
        gpus: shape.gpus_per_node,
        gpus_by_model: GpuCounts::default(),
    };
    if shape.whole_nodes {
        let all = &host.layout.room;
        (share.cores, share.memory_mb, share.gpus) = (
            all.cores,
            shape.memory_of_whole(&host.layout),
            all.gpus_of(u8::MAX),
        );
    } else if shape.gpus_per_node > 0 {
        let mut wanted = shape.gpus_per_node;
        let free = occupancy.room(nodes.start, host).gpus;
        for model in (0..free.len()).filter(|model| host.gpu_models >> model & 1 == 1) {
            let taken = wanted.min(free[model].into());
            share.gpus_by_model[model] = taken as u8;
            wanted -= taken;
        }
    }
    share
}
