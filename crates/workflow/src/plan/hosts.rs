//! The hosts and the network, as a planner estimates them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use gridloom_core::Label;

use crate::{Data, Error, Task};

/// A machine that runs tasks.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Host {
    /// Its name.
    pub name: Label,
    /// The MFlop/s of one core.
    pub speed: f64,
    /// Its cores. A host that has none runs nothing.
    pub cores: u32,
    /// Its memory, in bytes.
    pub memory: f64,
}

impl Host {
    /// A host with one core of `speed` MFlop/s, and memory without limit.
    pub fn new(name: impl Into<Label>, speed: f64) -> Self {
        Self {
            name: name.into(),
            speed,
            cores: 1,
            memory: f64::INFINITY,
        }
    }

    /// Sets [`cores`](Self::cores).
    #[must_use]
    pub fn with_cores(self, cores: u32) -> Self {
        Self { cores, ..self }
    }

    /// Sets [`memory`](Self::memory).
    #[must_use]
    pub fn with_memory(self, bytes: f64) -> Self {
        Self {
            memory: bytes,
            ..self
        }
    }

    /// The cores that `task` holds here. Each core comes with an equal share of the memory, so a
    /// task that needs much memory holds more cores than it uses.
    #[inline]
    pub fn cores_for(&self, task: &Task) -> u32 {
        if task.memory == 0.0 {
            return task.cores;
        }
        task.cores
            .max((task.memory * f64::from(self.cores) / self.memory).ceil() as u32)
    }
}

/// Somewhere that a file can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Place {
    /// Where a workflow's inputs start and its results end.
    Storage,
    /// An index into [`Hosts::list`].
    Host(usize),
}

/// The way from one place to another, when nothing else uses it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    seconds_per_mbit: f64,
    latency: f64,
    is_shared: bool,
}

impl Link {
    /// A link that takes no time.
    pub const FREE: Self = Self::new(f64::INFINITY, 0.0);

    /// A link of `bandwidth` Mbit/s and `latency` seconds, on which files do not slow each other.
    pub const fn new(bandwidth: f64, latency: f64) -> Self {
        Self {
            seconds_per_mbit: bandwidth.recip(),
            latency,
            is_shared: false,
        }
    }

    /// Sets whether files that travel together share the bandwidth.
    #[must_use]
    pub const fn with_shared(self, is_shared: bool) -> Self {
        Self { is_shared, ..self }
    }

    /// The seconds until all of `data` has arrived.
    #[inline]
    pub fn time(&self, data: Option<Data>) -> f64 {
        let mbit = |data: Data| {
            if self.is_shared {
                data.total
            } else {
                data.largest
            }
        };
        data.map_or(0.0, |data| {
            self.latency + mbit(data) * self.seconds_per_mbit
        })
    }

    fn is_valid(&self) -> bool {
        [self.seconds_per_mbit, self.latency]
            .iter()
            .all(|value| value.is_finite() && *value >= 0.0)
    }
}

type Links<'a> = dyn Fn(Place, Place) -> Link + Send + Sync + 'a;

/// Hosts, and the links between them. It is cheap to clone.
#[derive(Clone)]
pub struct Hosts<'a> {
    list: Arc<[Host]>,
    /// The first of each kind of host, and how many there are. Most platforms have few kinds.
    kinds: Arc<[(usize, usize)]>,
    links: Arc<Links<'a>>,
    mean_link: OnceLock<Link>,
}

impl<'a> Hosts<'a> {
    /// Hosts with the same `link` between any two, and between each and the storage.
    ///
    /// # Errors
    /// As [`with_links`](Self::with_links), or if the link's bandwidth or latency is out of range.
    pub fn new(list: Vec<Host>, link: Link) -> Result<Self, Error> {
        if !link.is_valid() {
            return Err(Error::Setting(
                "a link needs a positive bandwidth, and a finite latency that is not negative"
                    .to_owned(),
            ));
        }
        Self::with_links(list, move |_, _| link)
    }

    /// Hosts with the link that `links` gives from one place to another.
    ///
    /// # Errors
    /// If no host has a core, or a speed or a memory is not positive.
    pub fn with_links(
        list: Vec<Host>,
        links: impl Fn(Place, Place) -> Link + Send + Sync + 'a,
    ) -> Result<Self, Error> {
        let mut kinds = BTreeMap::new();
        for (
            index,
            Host {
                name,
                speed,
                cores,
                memory,
            },
        ) in list.iter().enumerate()
        {
            if !(*speed > 0.0 && speed.is_finite() && *memory > 0.0) {
                return Err(Error::Setting(format!(
                    "host `{name}` needs a positive, finite speed and a positive memory, found {speed} and {memory}"
                )));
            }
            if *cores > 0 {
                kinds
                    .entry((speed.to_bits(), *cores, memory.to_bits()))
                    .or_insert((index, 0))
                    .1 += 1;
            }
        }
        if kinds.is_empty() {
            return Err(Error::Setting(
                "there is no host to run tasks on".to_owned(),
            ));
        }
        Ok(Self {
            list: list.into(),
            kinds: kinds.into_values().collect(),
            links: Arc::new(links),
            mean_link: OnceLock::new(),
        })
    }

    /// The hosts.
    #[inline]
    pub fn list(&self) -> &[Host] {
        &self.list
    }

    pub(super) fn kinds(&self) -> &[(usize, usize)] {
        &self.kinds
    }

    /// The seconds that `data` takes from one place to another. It is zero if they are the same.
    #[inline]
    pub fn transfer_time(&self, from: Place, to: Place, data: Option<Data>) -> f64 {
        if from == to || data.is_none() {
            0.0
        } else {
            (self.links)(from, to).time(data)
        }
    }

    /// The mean of the links between different hosts. Beyond 64 hosts, it is that of an even sample.
    pub fn mean_link(&self) -> Link {
        *self.mean_link.get_or_init(|| {
            let usable: Vec<_> = (0..self.list.len())
                .filter(|&host| self.list[host].cores > 0)
                .collect();
            let sample = || {
                usable
                    .iter()
                    .step_by(usable.len().div_ceil(64))
                    .map(|&host| Place::Host(host))
            };
            let pairs = sample().flat_map(|from| sample().map(move |to| (from, to)));
            let links: Vec<_> = pairs
                .filter(|(from, to)| from != to)
                .map(|(from, to)| (self.links)(from, to))
                .collect();
            let mean = |figure: fn(&Link) -> f64| {
                links.iter().map(figure).sum::<f64>() / links.len().max(1) as f64
            };
            Link {
                seconds_per_mbit: mean(|link| link.seconds_per_mbit),
                latency: mean(|link| link.latency),
                is_shared: mean(|link| link.is_shared.into()) > 0.5,
            }
        })
    }
}

impl fmt::Debug for Hosts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hosts")
            .field("list", &self.list)
            .finish_non_exhaustive()
    }
}
