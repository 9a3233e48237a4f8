//! The description of a grid that files hold and people edit.

use std::collections::HashSet;

use crate::{Cluster, Host, Internet, Link, Load, Outage, Receivers, Route, Subject};

/// A grid and its load, as plain data that may be incomplete or wrong.
///
/// [`Platform::new`](crate::Platform::new) checks it.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Model {
    /// Owners declared ahead of their use. See [`all_owners`](Self::all_owners).
    pub owners: Vec<String>,
    /// The machines: workers and masters.
    pub hosts: Vec<Host>,
    /// The clusters.
    pub clusters: Vec<Cluster>,
    /// The internet nodes.
    pub internets: Vec<Internet>,
    /// The links.
    pub links: Vec<Link>,
    /// Routes that are given. All others are shortest paths.
    pub routes: Vec<Route>,
    /// When workers are down.
    pub outages: Vec<Outage>,
    /// The tasks to run.
    pub load: Option<Load>,
    /// Which masters receive a random or trace load.
    pub receivers: Receivers,
}

impl Model {
    /// A model with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares an owner.
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<String>) -> Self {
        self.owners.push(owner.into());
        self
    }

    /// Adds a host.
    #[must_use]
    pub fn with_host(mut self, host: Host) -> Self {
        self.hosts.push(host);
        self
    }

    /// Adds a cluster.
    #[must_use]
    pub fn with_cluster(mut self, cluster: Cluster) -> Self {
        self.clusters.push(cluster);
        self
    }

    /// Adds an internet node.
    #[must_use]
    pub fn with_internet(mut self, internet: Internet) -> Self {
        self.internets.push(internet);
        self
    }

    /// Adds a link.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    /// Adds a given route.
    #[must_use]
    pub fn with_route(mut self, route: Route) -> Self {
        self.routes.push(route);
        self
    }

    /// Adds an outage.
    #[must_use]
    pub fn with_outage(mut self, outage: Outage) -> Self {
        self.outages.push(outage);
        self
    }

    /// Sets [`load`](Self::load).
    #[must_use]
    pub fn with_load(mut self, load: Load) -> Self {
        self.load = Some(load);
        self
    }

    /// Sets [`receivers`](Self::receivers).
    #[must_use]
    pub fn with_receivers(mut self, receivers: Receivers) -> Self {
        self.receivers = receivers;
        self
    }

    /// Every icon with its name: hosts, clusters, internet nodes, then links.
    pub fn icons(&self) -> impl Iterator<Item = (Subject, &str)> {
        let hosts = (0..)
            .map(Subject::Host)
            .zip(self.hosts.iter().map(|icon| &*icon.name));
        let clusters = (0..)
            .map(Subject::Cluster)
            .zip(self.clusters.iter().map(|icon| &*icon.name));
        let internets = (0..)
            .map(Subject::Internet)
            .zip(self.internets.iter().map(|icon| &*icon.name));
        let links = (0..)
            .map(Subject::Link)
            .zip(self.links.iter().map(|icon| &*icon.name));
        hosts.chain(clusters).chain(internets).chain(links)
    }

    /// The machines, masters among them, plus the nodes of every cluster.
    pub fn host_count(&self) -> u64 {
        let nodes = self.clusters.iter().map(|cluster| cluster.nodes);
        nodes.fold(self.hosts.len() as u64, u64::saturating_add)
    }

    /// Every owner once: the declared ones, then those that hosts, clusters and loads name.
    pub fn all_owners(&self) -> Vec<&str> {
        let loads = match &self.load {
            Some(Load::Machine(loads)) => loads.as_slice(),
            _ => &[],
        };
        let mut seen = HashSet::new();
        (self.owners.iter())
            .chain(self.hosts.iter().map(|host| &host.owner))
            .chain(self.clusters.iter().map(|cluster| &cluster.owner))
            .chain(loads.iter().map(|load| &load.owner))
            .map(String::as_str)
            .filter(|owner| seen.insert(*owner))
            .collect()
    }
}
