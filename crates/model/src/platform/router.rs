//! Routes between any two hosts, found when they are asked for.

use std::collections::HashMap;

use super::paths::{Edge, Search};
use super::{Node, Platform, Slave};
use crate::Model;

/// The graph of the network. Its vertices are hosts, then clusters, then internet nodes.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Topology {
    junctions: Vec<Option<u32>>,
    edges: Vec<Edge>,
    given: HashMap<(u32, u32), Vec<u32>>,
    worker_vertices: Vec<u32>,
    master_vertices: Vec<u32>,
    clusters: std::ops::Range<u32>,
}

impl Topology {
    pub(super) fn new(
        model: &Model,
        junctions: Vec<Option<u32>>,
        edges: Vec<Edge>,
        given: HashMap<(u32, u32), Vec<u32>>,
    ) -> Self {
        let (mut worker_vertices, mut master_vertices) = (Vec::new(), Vec::new());
        for (vertex, host) in (0..).zip(&model.hosts) {
            match host.master {
                Some(_) => master_vertices.push(vertex),
                None => worker_vertices.push(vertex),
            }
        }
        let first = model.hosts.len() as u32;
        for (vertex, cluster) in (first..).zip(&model.clusters) {
            master_vertices.extend(cluster.head.then_some(vertex));
            worker_vertices.extend((0..cluster.nodes).map(|_| vertex));
        }
        let clusters = first..first + model.clusters.len() as u32;
        Self {
            junctions,
            edges,
            given,
            worker_vertices,
            master_vertices,
            clusters,
        }
    }
}

/// Finds the route between any two hosts of a [`Platform`]. It keeps no route, so keep those that
/// you need again.
///
/// Nodes of one cluster are joined by its switch. Other hosts use the route that the model gives
/// for them, or else the shortest path, which crosses no host. Where there is neither, as between
/// slaves that are linked only to their master, data is relayed by the masters above them.
#[derive(Debug, Clone)]
pub struct Router<'a> {
    platform: &'a Platform,
    search: Search<'a>,
    /// Each slave's first master, and its routes to and from that master.
    masters: HashMap<Node, (Node, Slave)>,
}

impl<'a> Router<'a> {
    pub(super) fn new(platform: &'a Platform) -> Self {
        let Topology {
            junctions, edges, ..
        } = &platform.topology;
        let mut masters = HashMap::new();
        for (index, master) in (0..).zip(&platform.masters) {
            for &slave in &master.slaves {
                masters
                    .entry(slave.node)
                    .or_insert((Node::Master(index), slave));
            }
        }
        let search = Search::new(&platform.elements, junctions, edges.clone());
        Self {
            platform,
            search,
            masters,
        }
    }

    /// The [elements](Platform::elements) that data crosses from `from` to `to`, in order. There
    /// are none from a host to itself. `None` if nothing joins them, or the platform lacks one.
    pub fn route(&mut self, from: Node, to: Node) -> Option<Vec<u32>> {
        self.direct(from, to).or_else(|| self.relayed(from, to))
    }

    /// A number that the nodes of one cluster share, and no other workers. Their routes to and
    /// from any other host are the same.
    pub fn site(&self, node: Node) -> Option<u32> {
        let topology = &self.platform.topology;
        match node {
            Node::Worker(index) => topology.worker_vertices.get(index as usize).copied(),
            Node::Master(index) => topology.master_vertices.get(index as usize).copied(),
        }
    }

    /// The switch that lies between a cluster's node and the cluster's links.
    fn switch(&self, node: Node) -> Option<u32> {
        let (clusters, vertex) = (&self.platform.topology.clusters, self.site(node)?);
        // The switches are the last elements.
        (matches!(node, Node::Worker(_)) && clusters.contains(&vertex))
            .then(|| self.platform.elements.len() as u32 - (clusters.end - vertex))
    }

    fn direct(&mut self, from: Node, to: Node) -> Option<Vec<u32>> {
        let (source, target) = (self.site(from)?, self.site(to)?);
        let (first, last) = (self.switch(from), self.switch(to));
        if source == target {
            return Some(first.or(last).filter(|_| from != to).into_iter().collect());
        }
        let mut hops = Vec::new();
        if let Some(given) = self.platform.topology.given.get(&(source, target)) {
            hops.extend(given);
        } else {
            self.search.run(source, std::iter::once(target));
            self.search.trace_back(target, &mut hops).then_some(())?;
            hops.reverse();
        }
        // A path to a headless cluster already ends in its switch.
        hops.extend(last.filter(|switch| hops.last() != Some(switch)));
        hops.splice(..0, first);
        Some(hops)
    }

    /// Climbs from both hosts to their lowest common master, or to two top masters with a route.
    fn relayed(&mut self, from: Node, to: Node) -> Option<Vec<u32>> {
        let [mut up, mut down] = [from, to].map(|node| {
            let above = |(master, _): &(Node, Slave)| self.masters.get(master).copied();
            std::iter::successors(self.masters.get(&node).copied(), above).collect::<Vec<_>>()
        });
        let top = |chain: &[(Node, Slave)], node| chain.last().map_or(node, |&(master, _)| master);
        let between = self.direct(top(&up, from), top(&down, to))?;
        while up.last().is_some_and(|step| down.last() == Some(step)) {
            up.pop();
            down.pop();
        }
        let platform = self.platform;
        let up = up.iter().flat_map(|(_, slave)| platform.route(slave.up));
        let down = down
            .iter()
            .rev()
            .flat_map(|(_, slave)| platform.route(slave.down));
        Some(up.chain(&between).chain(down).copied().collect())
    }
}
