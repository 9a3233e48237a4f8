//! How each master sees its slaves.

use gridloom_model::Platform;
use gridloom_model::platform::{self, Node};
use gridloom_policy::dispatch::Slave;

use crate::Network;

/// The cores and MFlop/s beneath a master.
#[derive(Clone, Copy, Default)]
struct Resources {
    cores: usize,
    capacity: f64,
}

impl Resources {
    fn of(worker: &platform::Worker) -> Self {
        Self {
            cores: worker.cores as usize,
            capacity: worker.speed() * f64::from(worker.cores),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            cores: self.cores.saturating_add(other.cores),
            capacity: self.capacity + other.capacity,
        }
    }
}

/// Walks without recursion, since masters may be nested to any depth.
fn resources_beneath(platform: &Platform) -> Vec<Resources> {
    let (masters, workers) = (platform.masters(), platform.workers());
    let all = workers
        .iter()
        .map(Resources::of)
        .fold(Resources::default(), Resources::plus);
    let mut known: Vec<Option<Resources>> = vec![None; masters.len()];
    let mut pending: Vec<usize> = (0..masters.len()).collect();
    while let Some(&master) = pending.last() {
        let depth = pending.len();
        if known[master].is_none() {
            let mut sum = Resources::default();
            for slave in &masters[master].slaves {
                match slave.node {
                    Node::Worker(worker) => {
                        sum = sum.plus(Resources::of(&workers[worker as usize]))
                    }
                    Node::Master(lower) => match known[lower as usize] {
                        Some(resources) => sum = sum.plus(resources),
                        None => pending.push(lower as usize),
                    },
                }
            }
            if pending.len() > depth {
                continue;
            }
            // A host that is reached by several paths has been counted several times.
            known[master] = Some(if sum.cores > all.cores { all } else { sum });
        }
        pending.pop();
    }
    known.into_iter().flatten().collect()
}

/// The slaves of each master in turn. Owners are the first users, in the platform's order.
pub(crate) fn describe(platform: &Platform, network: Network) -> impl Iterator<Item = Vec<Slave>> {
    let beneath = resources_beneath(platform);
    let describe_one = move |slave: &platform::Slave| {
        let mut seen = match slave.node {
            Node::Worker(index) => {
                let worker = &platform.workers()[index as usize];
                Slave::new(&worker.name, worker.power)
                    .with_load(worker.load)
                    .with_cores(worker.cores as usize)
                    .with_owner(worker.owner as usize)
            }
            Node::Master(index) => {
                let master = &platform.masters()[index as usize];
                let mut seen = Slave::new(&master.name, master.power)
                    .with_load(master.load)
                    .with_owner(master.owner as usize);
                Resources {
                    cores: seen.cores,
                    capacity: seen.capacity,
                } = beneath[index as usize];
                seen.is_master = true;
                seen
            }
        };
        let route = platform.route(slave.down);
        let elements = || {
            route
                .iter()
                .map(|&element| &platform.elements()[element as usize])
        };
        seen.latency = elements().map(|element| element.latency).sum();
        seen.mean_bandwidth =
            elements().map(|element| element.bandwidth).sum::<f64>() / route.len() as f64;
        seen.bandwidth = match network {
            Network::StoreAndForward => elements()
                .map(|element| element.speed().recip())
                .sum::<f64>()
                .recip(),
            Network::Flow => elements()
                .map(platform::Element::speed)
                .fold(f64::INFINITY, f64::min),
        };
        seen
    };
    platform
        .masters()
        .iter()
        .map(move |master| master.slaves.iter().map(&describe_one).collect())
}
