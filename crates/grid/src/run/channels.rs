//! The ways from each master to each of its slaves.

use std::ops::{Index, IndexMut, Range};

use gridloom_model::platform::Node;
use gridloom_policy::dispatch::{Request, Traffic};

use super::dedicated::{Dedicated, Forecast};
use crate::network::Links;
use crate::{Network, Simulator};

/// Routes are numbered in pairs, one pair for each channel.
pub(super) fn route_down(channel: u32) -> u32 {
    2 * channel
}

pub(super) fn route_up(channel: u32) -> u32 {
    2 * channel + 1
}

/// One slave of one master.
#[derive(Debug, Clone)]
pub(super) struct Channel {
    pub(super) master: u32,
    /// Its index among the master's slaves.
    pub(super) slave: u32,
    /// Workers come first among the sites, then masters.
    pub(super) site: u32,
    /// How many attempts and messages are on it.
    pub(super) traffic: u32,
    /// Whether its slave held any task at the last poll.
    pub(super) answered_busy: bool,
    pub(super) dedicated: Option<Dedicated>,
    pub(super) forecast: Option<Forecast>,
}

impl Channel {
    /// The result of `task` leaves the channel.
    #[inline]
    pub(super) fn deliver(&mut self, task: &Request) {
        self.traffic -= 1;
        if let (Some(_), Some(dedicated)) = (self.forecast.take(), &mut self.dedicated) {
            dedicated.count(task);
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Channels {
    channels: Vec<Channel>,
    /// Whether attempts on dedicated channels may be forecast.
    pub(super) forecasting: bool,
}

impl Channels {
    /// Also adds their routes to `links`.
    pub(super) fn new(simulator: &Simulator, links: &mut Links) -> Self {
        let platform = simulator.platform;
        let mut dedicated = (simulator.network == Network::StoreAndForward)
            .then(|| Dedicated::find(platform, simulator.result_size));
        let mut channels = Vec::new();
        for (master, model) in (0..).zip(platform.masters()) {
            channels.extend((0..).zip(&model.slaves).map(|(index, slave)| {
                links.add_route(platform.route(slave.down));
                links.add_route(platform.route(slave.up));
                Channel {
                    master,
                    slave: index,
                    site: match slave.node {
                        Node::Worker(worker) => worker,
                        Node::Master(lower) => platform.workers().len() as u32 + lower,
                    },
                    traffic: 0,
                    answered_busy: false,
                    dedicated: dedicated.as_mut().and_then(Iterator::next).flatten(),
                    forecast: None,
                }
            }));
        }
        Self {
            channels,
            forecasting: false,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.channels.len()
    }

    /// The channels of one master, in the order of its slaves.
    pub(super) fn of(&self, master: u32) -> Range<u32> {
        let before = |master| self.channels.partition_point(|it| it.master < master) as u32;
        before(master)..before(master + 1)
    }

    /// The dedicated channels on which forecasts came true: each one's index, host and totals.
    pub(super) fn forecast_totals(&self) -> impl Iterator<Item = (u32, u32, &Dedicated)> {
        (0..).zip(&self.channels).filter_map(|(index, channel)| {
            let totals = channel
                .dedicated
                .as_ref()
                .filter(|totals| totals.tasks > 0)?;
            Some((index, channel.site, totals))
        })
    }
}

impl Index<u32> for Channels {
    type Output = Channel;

    fn index(&self, channel: u32) -> &Channel {
        &self.channels[channel as usize]
    }
}

impl IndexMut<u32> for Channels {
    fn index_mut(&mut self, channel: u32) -> &mut Channel {
        &mut self.channels[channel as usize]
    }
}

/// The traffic on the channels of one master, as its policy may ask about it.
pub(super) struct MasterTraffic<'a> {
    pub(super) links: &'a Links,
    pub(super) channels: &'a Channels,
    pub(super) own: &'a Range<u32>,
}

impl Traffic for MasterTraffic<'_> {
    fn route_class(&self, slave: usize) -> usize {
        let channel = self.own.start + slave as u32;
        self.links.route_class(channel).unwrap_or(channel) as usize
    }

    fn busy_routes(&self, visit: &mut dyn FnMut(usize)) {
        for channel in self.links.busy_routes().filter(|it| self.own.contains(it)) {
            visit((channel - self.own.start) as usize);
        }
    }

    fn transfer_time(&self, now: f64, slave: usize, data: f64) -> f64 {
        let index = self.own.start + slave as u32;
        let route = route_down(index);
        if !self.channels.forecasting {
            return self.links.estimate(now, route, data);
        }
        let channel = &self.channels[index];
        match (&channel.dedicated, &channel.forecast) {
            (Some(dedicated), Some(forecast)) => {
                dedicated.free_at(now, forecast) + self.links.time_alone(route, data) - now
            }
            _ => self.links.estimate(now, route, data),
        }
    }
}
