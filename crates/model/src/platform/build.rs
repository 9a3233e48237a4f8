//! Turns a model into a platform.

use std::collections::{HashMap, HashSet};

use gridloom_core::units::format_count;
use gridloom_core::{Label, Severity};

use super::checker::Checker;
use super::given::{Network, vertex};
use super::hierarchy::Hierarchy;
use super::paths::Search;
use super::router::Topology;
use super::{Master, Node, Platform, RouteId, Slave, Worker};
use crate::limits::{MAX_HOPS, MAX_ROUTING_STEPS};
use crate::{Error, Field, Model, Subject};

const DEFAULT_POLICY: &str = "round-robin";

pub(super) fn check_partial(model: &Model, unread: &HashSet<String>) -> Vec<crate::Problem> {
    let mut checker = Checker::new(model, unread);
    checker.check_values();
    Network::new(&mut checker);
    Hierarchy::new(&mut checker);
    let mut problems = checker.finish();
    problems.retain(crate::Problem::is_error);
    problems
}

pub(super) fn build(model: &Model, no_master: Severity) -> Result<Platform, Error> {
    let unread = HashSet::new();
    let mut checker = Checker::new(model, &unread);
    checker.check_values();
    let network = Network::new(&mut checker);
    let hierarchy = Hierarchy::new(&mut checker);
    hierarchy.check_whole(&mut checker, no_master);
    let mut hops = Vec::new();
    let routes = if network.complete {
        find_routes(&mut checker, &network, &hierarchy, &mut hops)
    } else {
        Vec::new()
    };
    if checker.errors() > 0 {
        return Err(Error {
            problems: checker.finish(),
        });
    }

    let owners = model.all_owners();
    let owner_index: HashMap<&str, u32> = owners.iter().copied().zip(0..).collect();
    let mut masters = Vec::new();
    for ((host_index, slaves), routes) in hierarchy.machines.iter().zip(routes) {
        let host = &model.hosts[*host_index as usize];
        let policy = host
            .master
            .as_ref()
            .and_then(|master| master.policy.as_deref());
        let slaves = slaves.iter().zip(routes).flat_map(|(slave, [down, up])| {
            hierarchy
                .nodes(model, slave.icon)
                .map(move |node| Slave { node, down, up })
        });
        masters.push(Master {
            name: host.name.as_str().into(),
            power: host.power,
            load: host.load,
            owner: owner_index[host.owner.as_str()],
            policy: policy.unwrap_or(DEFAULT_POLICY).to_owned(),
            slaves: slaves.collect(),
            head: false,
            top: hierarchy.is_top(model, Subject::Host(*host_index)),
        });
    }
    for (index, cluster) in (0..)
        .zip(&model.clusters)
        .filter(|(_, cluster)| cluster.head)
    {
        let start = hops.len() as u32;
        hops.push(network.switch(index));
        let route = RouteId {
            start,
            end: start + 1,
        };
        let slaves = hierarchy
            .workers(model, Subject::Cluster(index))
            .map(|worker| Slave {
                node: Node::Worker(worker),
                down: route,
                up: route,
            });
        masters.push(Master {
            name: cluster.name.as_str().into(),
            power: cluster.power,
            load: 0.0,
            owner: owner_index[cluster.owner.as_str()],
            policy: cluster
                .policy
                .as_deref()
                .unwrap_or(DEFAULT_POLICY)
                .to_owned(),
            slaves: slaves.collect(),
            head: true,
            top: hierarchy.is_top(model, Subject::Cluster(index)),
        });
    }
    Ok(Platform {
        workers: workers(model, &owner_index),
        masters,
        elements: network.elements,
        hops,
        topology: Topology::new(model, network.junctions, network.edges, network.routes),
        owners: owners.into_iter().map(Label::from).collect(),
        outages: hierarchy.outages,
        load: model.load.clone(),
        receivers: model.receivers.clone(),
        receiving: hierarchy.receiving,
        warnings: checker.finish(),
    })
}

fn workers(model: &Model, owner_index: &HashMap<&str, u32>) -> Vec<Worker> {
    let mut workers = Vec::with_capacity(model.host_count() as usize);
    workers.extend(
        model
            .hosts
            .iter()
            .filter(|host| host.master.is_none())
            .map(|host| Worker {
                name: host.name.as_str().into(),
                power: host.power,
                load: host.load,
                cores: host.cores,
                owner: owner_index[host.owner.as_str()],
            }),
    );
    for cluster in &model.clusters {
        let owner = owner_index[cluster.owner.as_str()];
        workers.extend((1..=cluster.nodes).map(|node| Worker {
            name: format!("{}#{node}", cluster.name).into(),
            power: cluster.power,
            load: 0.0,
            cores: cluster.cores,
            owner,
        }));
    }
    workers
}

/// For each machine master and each of its slaves, the routes down and up.
fn find_routes(
    checker: &mut Checker<'_>,
    network: &Network,
    hierarchy: &Hierarchy,
    hops: &mut Vec<u32>,
) -> Vec<Vec<[RouteId; 2]>> {
    let model = checker.model;
    let search = |edges| Search::new(&network.elements, &network.junctions, edges);
    // The way up is a search from the master too, over the reversed links.
    let reversed = network.edges.iter().map(|edge| edge.reversed()).collect();
    let mut searches = [search(network.edges.clone()), search(reversed)];
    let mut all = Vec::with_capacity(hierarchy.machines.len());
    for (master, slaves) in &hierarchy.machines {
        let subject = Subject::Host(*master);
        let mut routes = vec![[RouteId { start: 0, end: 0 }; 2]; slaves.len()];
        for (way, search) in searches.iter_mut().enumerate() {
            let down = way == 0;
            let given = |slave| {
                network.routes.get(&if down {
                    (*master, slave)
                } else {
                    (slave, *master)
                })
            };
            let targets = slaves.iter().map(|slave| vertex(model, slave.icon));
            search.run(*master, targets.filter(|&target| given(target).is_none()));
            for (slave, route) in slaves.iter().zip(&mut routes) {
                let target = vertex(model, slave.icon);
                let start = hops.len();
                if let Some(given) = given(target) {
                    let switch = network.junctions[target as usize];
                    hops.extend(switch.filter(|_| !down));
                    hops.extend(given);
                    hops.extend(switch.filter(|_| down));
                } else if !search.trace_back(target, hops) {
                    let name = slave.icon.icon(model).unwrap_or_default();
                    let way = if down { "to" } else { "back from" };
                    checker.error_with_help(
                        (subject, Field::Item(slave.listed_at)),
                        format!("has no route {way} its slave `{name}`"),
                        "a link is one-way unless it says otherwise, and routes cannot cross hosts",
                    );
                } else if down {
                    hops[start..].reverse();
                }
                route[way] = RouteId {
                    start: start as u32,
                    end: hops.len() as u32,
                };
                let limit = if hops.len() > MAX_HOPS {
                    format!("{} hops", format_count(MAX_HOPS as u64))
                } else if search.steps > MAX_ROUTING_STEPS / 2 {
                    format!("{} search steps", format_count(MAX_ROUTING_STEPS))
                } else {
                    continue;
                };
                checker.error(
                    (subject, Field::Name),
                    format!("takes the model's routes past the limit of {limit}"),
                );
                return all;
            }
        }
        all.push(routes);
    }
    all
}
