//! The grid as a diagram.

use std::collections::HashMap;

use gridloom_core::units::format_count;
use gridloom_model::{Model, Platform, Point, platform};

use super::Run;
use crate::chart::{Edge, Graph, Node, Shape, Svg};

/// The icons and links of `model`, of which `platform` is the checked form. With a run, each is
/// shaded by how busy it was. A cluster is one icon, and a given route over links without ends is
/// one line.
pub fn topology(model: &Model, platform: &Platform, run: Option<&Run>) -> Svg {
    let icons = Icons::new(model);
    let mut busy = vec![(0.0, 0_u32); icons.nodes.len()];
    for (&icon, host) in icons
        .of_worker
        .iter()
        .zip(run.iter().flat_map(|run| &run.summary.hosts))
    {
        if let Some(percent) = host.utilisation_pct {
            busy[icon] = (busy[icon].0 + percent, busy[icon].1 + 1);
        }
    }
    // The mean of no hosts is NaN, which leaves an icon unshaded.
    let shaded = |(node, (sum, hosts)): (&Node, (f64, u32))| {
        node.clone().with_percent(sum / f64::from(hosts))
    };
    let graph = Graph::new("Topology")
        .with_nodes(icons.nodes.iter().zip(busy).map(shaded))
        .with_edges(icons.edges(model, platform, run))
        .with_shade_name("Busy");
    match run {
        Some(run) => graph.with_subtitle(format!("Use of hosts and links under {}", run.name)),
        None => graph,
    }
    .render()
}

#[derive(Default)]
struct Icons<'a> {
    nodes: Vec<Node>,
    by_name: HashMap<&'a str, usize>,
    /// The icon of each of the platform's workers.
    of_worker: Vec<usize>,
}

impl<'a> Icons<'a> {
    /// Masters and junctions come first, since a diagram of a huge model shows only its first icons.
    fn new(model: &'a Model) -> Self {
        let mut icons = Self::default();
        let (masters, workers): (Vec<_>, Vec<_>) =
            model.hosts.iter().partition(|host| host.master.is_some());
        for host in masters {
            let node = Node::new(&host.name).with_kind("master", Shape::Square);
            icons.add(&host.name, node.with_root(true), host.position);
        }
        for net in &model.internets {
            let node = Node::new(&net.name).with_kind("internet", Shape::Diamond);
            icons.add(&net.name, node, net.position);
        }
        let mut of_node = Vec::new();
        for cluster in &model.clusters {
            let node = Node::new(format!("{} ×{}", cluster.name, format_count(cluster.nodes)));
            let icon = icons.add(
                &cluster.name,
                node.with_kind("cluster", Shape::Triangle),
                cluster.position,
            );
            of_node.extend(std::iter::repeat_n(icon, cluster.nodes as usize));
        }
        for host in workers {
            let node = Node::new(&host.name).with_kind("host", Shape::Circle);
            let icon = icons.add(&host.name, node, host.position);
            icons.of_worker.push(icon);
        }
        icons.of_worker.extend(of_node);
        icons
    }

    fn add(&mut self, name: &'a str, node: Node, position: Option<Point>) -> usize {
        self.by_name.insert(name, self.nodes.len());
        self.nodes.push(match position {
            Some(Point { x, y }) => node.with_position(x.into(), y.into()),
            None => node,
        });
        self.nodes.len() - 1
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    fn of(&self, node: platform::Node, platform: &Platform) -> Option<usize> {
        match node {
            platform::Node::Worker(index) => self.of_worker.get(index as usize).copied(),
            platform::Node::Master(index) => {
                self.named(&platform.masters()[index as usize].name.to_string())
            }
        }
    }

    fn edges(&self, model: &Model, platform: &Platform, run: Option<&Run>) -> Vec<Edge> {
        let links: HashMap<_, _> = model
            .links
            .iter()
            .map(|link| (link.name.as_str(), link))
            .collect();
        let edge = |from: usize, to: usize, element: usize| {
            let percent = run.and_then(|run| run.summary.links.get(element)?.utilisation_pct);
            (from != to).then(|| Edge::new(from, to).with_percent(percent.unwrap_or(f64::NAN)))
        };
        let (mut edges, mut loose) = (Vec::new(), vec![false; platform.elements().len()]);
        for (at, element) in platform.elements().iter().enumerate() {
            let name = element.name.to_string();
            let link = links
                .get(&*name)
                .or_else(|| links.get(name.strip_suffix(":back")?));
            match link.map(|link| &link.ends) {
                Some(Some(ends)) => {
                    let ends = self.named(&ends.from).zip(self.named(&ends.to));
                    edges.extend(ends.and_then(|(from, to)| edge(from, to, at)));
                }
                Some(None) => loose[at] = true,
                None => {}
            }
        }
        for (index, master) in (0..).zip(platform.masters()) {
            let from = self.of(platform::Node::Master(index), platform);
            for slave in &master.slaves {
                let ends = from.zip(self.of(slave.node, platform));
                let hops = platform.route(slave.down).iter().map(|&hop| hop as usize);
                let lines = hops
                    .filter(|&hop| loose[hop])
                    .filter_map(|hop| edge(ends?.0, ends?.1, hop));
                edges.extend(lines);
            }
        }
        edges
    }
}
