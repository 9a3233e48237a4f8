//! A checked model, in the form that a simulator runs on.

use std::collections::HashSet;
use std::ops::Range;

use gridloom_core::{Label, Severity};

use crate::{Error, Load, Model, Problem, Receivers, Schedule};

mod build;
mod checker;
mod given;
mod hierarchy;
mod paths;
mod router;
mod values;

pub use router::Router;

/// A model without errors: clusters are expanded, names are indices, and routes are known.
///
/// It takes time and memory in proportion to the model, plus the length of its routes.
#[derive(Debug, Clone, PartialEq)]
pub struct Platform {
    workers: Vec<Worker>,
    masters: Vec<Master>,
    elements: Vec<Element>,
    hops: Vec<u32>,
    topology: router::Topology,
    owners: Vec<Label>,
    outages: Vec<Outage>,
    load: Option<Load>,
    receivers: Receivers,
    receiving: Vec<u32>,
    warnings: Vec<Problem>,
}

impl Platform {
    /// Checks `model` and finds its routes.
    ///
    /// # Errors
    /// Lists everything that is wrong with it.
    pub fn new(model: &Model) -> Result<Self, Error> {
        build::build(model, Severity::Error)
    }

    /// As [`new`](Self::new), but a model without a master only gets a warning. Such a platform has
    /// hosts and links to describe or to convert, and nothing to simulate: its lists of masters are
    /// empty.
    ///
    /// # Errors
    /// Lists everything else that is wrong with the model.
    pub fn allowing_no_master(model: &Model) -> Result<Self, Error> {
        build::build(model, Severity::Warning)
    }

    /// The errors of a model that a reader could only read in part, where `unread` names the icons
    /// that it had to skip. Errors that those gaps could cause, such as a missing route, are left out.
    pub fn check_partial(model: &Model, unread: &HashSet<String>) -> Vec<Problem> {
        build::check_partial(model, unread)
    }

    /// The hosts that compute: machines in the model's order, then each cluster's nodes.
    #[inline]
    pub fn workers(&self) -> &[Worker] {
        &self.workers
    }

    /// The masters in iSPD's order: machines, then cluster heads. No master is its own slave,
    /// directly or through others.
    #[inline]
    pub fn masters(&self) -> &[Master] {
        &self.masters
    }

    /// The network: links, then internet nodes, then the clusters' switches.
    #[inline]
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The [elements](Self::elements) that a route crosses, in order. There is at least one.
    ///
    /// # Panics
    /// May panic if `route` comes from another platform.
    #[inline]
    pub fn route(&self, route: RouteId) -> &[u32] {
        &self.hops[route.start as usize..route.end as usize]
    }

    /// Finds routes between any two hosts, where [`Slave`] has only those to and from a master.
    pub fn router(&self) -> Router<'_> {
        Router::new(self)
    }

    /// Every owner, in the order of [`Model::all_owners`].
    pub fn owners(&self) -> &[Label] {
        &self.owners
    }

    /// The outages. No worker is in two of them.
    pub fn outages(&self) -> &[Outage] {
        &self.outages
    }

    /// The model's own load.
    pub fn load(&self) -> Option<&Load> {
        self.load.as_ref()
    }

    /// How a random or trace load is split.
    pub fn receivers(&self) -> &Receivers {
        &self.receivers
    }

    /// The masters that [`receivers`](Self::receivers) stands for, in order. Never empty.
    pub fn receiving_masters(&self) -> &[u32] {
        &self.receiving
    }

    /// The masters that are nobody's slave. There is at least one.
    pub fn top_masters(&self) -> impl Iterator<Item = u32> + '_ {
        (0..)
            .zip(&self.masters)
            .filter(|(_, master)| master.top)
            .map(|(index, _)| index)
    }

    /// The index of the master, or of the head of the cluster, with this name.
    pub fn master_named(&self, name: &str) -> Option<u32> {
        let name = Label::from(name);
        (0..)
            .zip(&self.masters)
            .find(|(_, master)| master.name == name)
            .map(|(index, _)| index)
    }

    /// The machines, masters among them, plus the nodes of every cluster.
    pub fn host_count(&self) -> usize {
        self.workers.len() + self.masters.iter().filter(|master| !master.head).count()
    }

    /// The mean nominal power of a worker, in MFlop/s. It turns a trace's seconds into work.
    pub fn mean_power(&self) -> f64 {
        self.workers.iter().map(|worker| worker.power).sum::<f64>() / self.workers.len() as f64
    }

    /// What is allowed, but may not be meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

/// A host that computes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Worker {
    /// The machine's name, or `c#2` for a node of cluster `c`.
    pub name: Label,
    /// The nominal speed of one core, in MFlop/s.
    pub power: f64,
    /// The fraction of that speed taken by other work.
    pub load: f64,
    /// How many tasks it runs at once.
    pub cores: u32,
    /// An index into [`Platform::owners`].
    pub owner: u32,
}

impl Worker {
    /// The MFlop/s that one task gets.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.power * (1.0 - self.load)
    }
}

/// A machine or a cluster's head that schedules tasks.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Master {
    /// The machine's or the cluster's name.
    pub name: Label,
    /// The power that its own master sees, in MFlop/s. For a head, that of one node.
    pub power: f64,
    /// The background load that its own master sees.
    pub load: f64,
    /// An index into [`Platform::owners`].
    pub owner: u32,
    /// The name of its policy, or the path of a rule file, as the model spells it.
    pub policy: String,
    /// Its slaves, in order. There is at least one.
    pub slaves: Vec<Slave>,
    /// Whether it is a cluster's head.
    pub head: bool,
    /// Whether it is nobody's slave.
    pub top: bool,
}

/// One slave of one master. Several masters may share a slave.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slave {
    /// Who it is.
    pub node: Node,
    /// The route from the master to it.
    pub down: RouteId,
    /// The route from it to the master.
    pub up: RouteId,
}

/// A worker or a master, by its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// An index into [`Platform::workers`].
    Worker(u32),
    /// An index into [`Platform::masters`].
    Master(u32),
}

/// A handle for [`Platform::route`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RouteId {
    start: u32,
    end: u32,
}

/// A part of the network that takes time to cross.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Element {
    /// The icon's name. A split link `l` is two elements: `l`, and `l:back` for the way back.
    pub name: Label,
    /// What it is.
    pub kind: ElementKind,
    /// The nominal bandwidth, in Mbit/s.
    pub bandwidth: f64,
    /// In seconds.
    pub latency: f64,
    /// The fraction of the bandwidth taken by other traffic.
    pub load: f64,
    /// Whether transfers compete for it. They never do in an internet node.
    pub contended: bool,
}

impl Element {
    /// The Mbit/s that are left for tasks.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.bandwidth * (1.0 - self.load)
    }

    /// The seconds that `data` Mbit take to cross it alone.
    #[inline]
    pub fn transfer_time(&self, data: f64) -> f64 {
        data / self.speed() + self.latency
    }
}

/// The kinds of network element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementKind {
    /// A link, or one direction of a split link.
    Link,
    /// An internet node.
    Internet,
    /// A cluster's switch.
    Switch,
}

/// The outages of some workers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outage {
    /// Indices into [`Platform::workers`].
    pub workers: Range<u32>,
    /// When each of them is down.
    pub schedule: Schedule,
}
