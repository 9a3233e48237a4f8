//! The network as the model gives it: its elements, its links' ends and its given routes.

use std::collections::HashMap;

use gridloom_core::Label;

use super::checker::{Checker, is_host_or_cluster};
use super::paths::Edge;
use super::{Element, ElementKind};
use crate::{Duplex, Field, Hop, Model, Subject};

pub(super) struct Network {
    pub(super) elements: Vec<Element>,
    /// For each vertex, the element that it is, if routes may cross it.
    pub(super) junctions: Vec<Option<u32>>,
    pub(super) edges: Vec<Edge>,
    /// The elements of each given route, by the vertices at its ends.
    pub(super) routes: HashMap<(u32, u32), Vec<u32>>,
    /// Whether every link and route was understood, so that a missing path is really missing.
    pub(super) complete: bool,
    link_elements: Vec<u32>,
    first_internet: u32,
    first_switch: u32,
}

/// Hosts, then clusters, then internet nodes are the vertices of the graph.
pub(super) fn vertex(model: &Model, icon: Subject) -> u32 {
    match icon {
        Subject::Host(index) => index,
        Subject::Cluster(index) => model.hosts.len() as u32 + index,
        Subject::Internet(index) => (model.hosts.len() + model.clusters.len()) as u32 + index,
        _ => unreachable!("only hosts, clusters and internet nodes are vertices"),
    }
}

impl Network {
    pub(super) fn new(checker: &mut Checker<'_>) -> Self {
        let mut network = Self::with_elements(checker.model);
        let errors = checker.errors();
        network.connect(checker);
        network.read_routes(checker);
        network.complete = checker.errors() == errors;
        network
    }

    pub(super) fn switch(&self, cluster: u32) -> u32 {
        self.first_switch + cluster
    }

    fn with_elements(model: &Model) -> Self {
        let element = |name: &str, kind, bandwidth, latency, load| Element {
            name: name.into(),
            kind,
            bandwidth,
            latency,
            load,
            contended: kind != ElementKind::Internet,
        };
        let mut elements = Vec::with_capacity(model.links.len());
        let mut link_elements = Vec::with_capacity(model.links.len());
        for link in &model.links {
            let mut forward = element(
                &link.name,
                ElementKind::Link,
                link.bandwidth,
                link.latency,
                link.load,
            );
            forward.contended = link.contended;
            let back = (link.duplex == Duplex::Split).then(|| Element {
                name: Label::from(format!("{}:back", link.name)),
                ..forward
            });
            link_elements.push(elements.len() as u32);
            elements.push(forward);
            elements.extend(back);
        }
        let first_internet = elements.len() as u32;
        elements.extend(model.internets.iter().map(|node| {
            element(
                &node.name,
                ElementKind::Internet,
                node.bandwidth,
                node.latency,
                node.load,
            )
        }));
        let first_switch = elements.len() as u32;
        elements.extend(model.clusters.iter().map(|cluster| {
            element(
                &cluster.name,
                ElementKind::Switch,
                cluster.bandwidth,
                cluster.latency,
                0.0,
            )
        }));
        let switches = (first_switch..).zip(&model.clusters);
        let junctions = (model.hosts.iter().map(|_| None))
            .chain(switches.map(|(switch, cluster)| (!cluster.head).then_some(switch)))
            .chain((first_internet..first_switch).map(Some))
            .collect();
        Self {
            elements,
            junctions,
            edges: Vec::new(),
            routes: HashMap::new(),
            complete: false,
            link_elements,
            first_internet,
            first_switch,
        }
    }

    /// The element that crosses link `index`, unless it is one-way and crossed backwards.
    fn link_element(&self, model: &Model, index: u32, reversed: bool) -> Option<u32> {
        let forward = self.link_elements[index as usize];
        match (model.links[index as usize].duplex, reversed) {
            (_, false) | (Duplex::Shared, true) => Some(forward),
            (Duplex::Split, true) => Some(forward + 1),
            (Duplex::OneWay, true) => None,
        }
    }

    fn connect(&mut self, checker: &mut Checker<'_>) {
        let model = checker.model;
        for (index, link) in (0..).zip(&model.links) {
            let Some(ends) = &link.ends else { continue };
            let subject = Subject::Link(index);
            let [from, to] =
                [(Field::From, &ends.from), (Field::To, &ends.to)].map(|(field, name)| {
                    let expected = "a host, a cluster or an internet node";
                    checker.resolve((subject, field), name, expected, |icon| {
                        !matches!(icon, Subject::Link(_))
                    })
                });
            let (Some(from), Some(to)) = (from, to) else {
                continue;
            };
            if from == to {
                checker.warning(
                    (subject, Field::To),
                    "ends where it starts, so no route uses it",
                );
                continue;
            }
            let (from, to) = (vertex(model, from), vertex(model, to));
            for (from, to, reversed) in [(from, to, false), (to, from, true)] {
                let element = self.link_element(model, index, reversed);
                self.edges
                    .extend(element.map(|element| Edge { from, to, element }));
            }
        }
    }

    fn read_routes(&mut self, checker: &mut Checker<'_>) {
        let model = checker.model;
        for (subject, route) in (0..).map(Subject::Route).zip(&model.routes) {
            let [from, to] =
                [(Field::From, &route.from), (Field::To, &route.to)].map(|(field, name)| {
                    checker.resolve(
                        (subject, field),
                        name,
                        "a host or a cluster",
                        is_host_or_cluster,
                    )
                });
            if route.hops.is_empty() {
                checker.error((subject, Field::Name), "crosses nothing");
            }
            let (mut there, mut back) = (Vec::new(), Vec::new());
            for (index, hop) in (0..).zip(&route.hops) {
                let place = (subject, Field::Item(index));
                let expected = "a link, an internet node or a cluster";
                let Some(icon) = checker.resolve(place, &hop.name, expected, |icon| {
                    !matches!(icon, Subject::Host(_))
                }) else {
                    continue;
                };
                match self.hop_elements(model, icon, hop) {
                    [Some(forward), Some(backward)] => {
                        there.push(forward);
                        back.push(backward);
                    }
                    [Some(forward), None] if !route.two_way => there.push(forward),
                    _ => checker.error(
                        place,
                        format!("crosses the one-way link `{}` backwards", hop.name),
                    ),
                }
            }
            let (Some(from), Some(to)) = (from, to) else {
                continue;
            };
            let (from, to) = (vertex(model, from), vertex(model, to));
            back.reverse();
            let mut repeated = self.routes.insert((from, to), there).is_some();
            if route.two_way && from != to {
                repeated |= self.routes.insert((to, from), back).is_some();
            }
            if repeated {
                checker.error((subject, Field::Name), "is given twice");
            }
        }
    }

    /// The element that `hop` crosses on the way there, and on the way back.
    fn hop_elements(&self, model: &Model, icon: Subject, hop: &Hop) -> [Option<u32>; 2] {
        match icon {
            Subject::Link(index) => [hop.reversed, !hop.reversed]
                .map(|reversed| self.link_element(model, index, reversed)),
            Subject::Internet(index) => [Some(self.first_internet + index); 2],
            Subject::Cluster(index) => [Some(self.switch(index)); 2],
            _ => [None; 2],
        }
    }
}
