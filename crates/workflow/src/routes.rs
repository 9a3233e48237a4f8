//! A platform's hosts and routes, as workflows use them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gridloom_grid::Network;
use gridloom_model::Platform;
use gridloom_model::platform::{Node, Router};

use crate::Error;
use crate::plan::{Host, Hosts, Link, Place};

/// Past so many sites, a table of the links between them would take too much memory.
const MAX_TABULATED_SITES: usize = 2048;

/// Hosts that share their routes are one *site*: a machine, the nodes of a cluster, or the storage.
#[derive(Debug)]
pub(crate) struct Routes<'a> {
    platform: &'a Platform,
    network: Network,
    storage: Node,
    /// It keeps nothing between searches that could change a result, so forks may share it.
    router: Mutex<Router<'a>>,
    site_of_host: Vec<usize>,
    /// The first and the last place of each site. The storage is site 0.
    sites: Vec<[Place; 2]>,
    links_from: Vec<OnceLock<Box<[Link]>>>,
}

impl<'a> Routes<'a> {
    pub(crate) fn new(
        platform: &'a Platform,
        network: Network,
        storage: u32,
    ) -> Result<Self, Error> {
        let masters = platform.masters().len();
        if storage as usize >= masters {
            return Err(Error::Setting(format!(
                "the storage is at master {storage}, but the platform has only {masters}, counted from 0"
            )));
        }
        let (router, mut numbers, mut sites) =
            (platform.router(), HashMap::new(), vec![[Place::Storage; 2]]);
        let number = |host: usize| {
            let site = *numbers
                .entry(router.site(Node::Worker(host as u32)))
                .or_insert(sites.len());
            sites.resize(sites.len().max(site + 1), [Place::Host(host); 2]);
            sites[site][1] = Place::Host(host);
            site
        };
        Ok(Self {
            site_of_host: (0..platform.workers().len()).map(number).collect(),
            links_from: vec![
                OnceLock::new();
                if sites.len() <= MAX_TABULATED_SITES {
                    sites.len()
                } else {
                    0
                }
            ],
            storage: Node::Master(storage),
            router: Mutex::new(router),
            platform,
            network,
            sites,
        })
    }

    #[inline]
    pub(crate) fn site(&self, place: Place) -> usize {
        match place {
            Place::Storage => 0,
            Place::Host(host) => self.site_of_host.get(host).copied().unwrap_or(0),
        }
    }

    /// The elements between two places. Hosts that only the storage joins use it as a relay.
    pub(crate) fn route(&self, from: Place, to: Place) -> Option<Vec<u32>> {
        let [from, to] = [from, to].map(|place| match place {
            Place::Storage => self.storage,
            Place::Host(host) => Node::Worker(host as u32),
        });
        let mut router = self.router.lock().unwrap_or_else(PoisonError::into_inner);
        router.route(from, to).or_else(|| {
            Some(
                [
                    router.route(from, self.storage)?,
                    router.route(self.storage, to)?,
                ]
                .concat(),
            )
        })
    }

    fn measure(&self, from: Place, to: Place) -> Link {
        let Some(route) = self.route(from, to) else {
            return Link::new(1.0, f64::INFINITY);
        };
        let elements = || {
            route
                .iter()
                .map(|&index| &self.platform.elements()[index as usize])
        };
        let speeds = elements().map(|element| element.speed());
        let bandwidth = match self.network {
            Network::StoreAndForward => {
                speeds.fold(0.0, |time, speed| time + speed.recip()).recip()
            }
            _ => speeds.fold(f64::INFINITY, f64::min),
        };
        Link::new(bandwidth, elements().map(|element| element.latency).sum())
            .with_shared(elements().any(|element| element.contended))
    }

    #[inline]
    fn link(&self, from: Place, to: Place) -> Link {
        let site = self.site(from);
        let Some(row) = self.links_from.get(site) else {
            return self.measure(from, to);
        };
        let measure = |&[_, last]: &[Place; 2]| self.measure(self.sites[site][0], last);
        row.get_or_init(|| self.sites.iter().map(measure).collect())[self.site(to)]
    }

    /// The platform's workers. Those that cannot reach the storage have no cores.
    pub(crate) fn hosts(
        self: &Arc<Self>,
        memory: impl Fn(usize) -> f64,
    ) -> Result<Hosts<'a>, Error> {
        let is_joined = |&[place, _]: &[Place; 2]| {
            self.route(Place::Storage, place)
                .and(self.route(place, Place::Storage))
                .is_some()
        };
        let joined: Vec<_> = self.sites.iter().map(is_joined).collect();
        let list = self
            .platform
            .workers()
            .iter()
            .enumerate()
            .map(|(host, worker)| {
                let cores = if joined[self.site_of_host[host]] {
                    worker.cores
                } else {
                    0
                };
                Host::new(&worker.name, worker.speed())
                    .with_cores(cores)
                    .with_memory(memory(host))
            });
        let routes = Arc::clone(self);
        Hosts::with_links(list.collect(), move |from, to| routes.link(from, to))
    }
}
