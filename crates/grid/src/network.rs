//! The links, switches and internet nodes, and the routes across them.

use std::cell::Cell;
use std::ops::Range;

use gridloom_core::units::percent_of;
use gridloom_model::Platform;
use gridloom_policy::dispatch;

use crate::{LinkUse, Network};

mod flows;

pub(crate) use flows::Flows;

/// Routes are numbered in pairs, one pair for each slave of each master: its *channel*.
#[inline]
pub(crate) fn route_down(channel: u32) -> u32 {
    2 * channel
}

#[inline]
pub(crate) fn route_up(channel: u32) -> u32 {
    2 * channel + 1
}

/// One element: a first-come, first-served server whose queue is only the time it ends at.
#[derive(Debug)]
pub(crate) struct Element {
    pub(crate) speed: f64,
    pub(crate) latency: f64,
    free_at: f64,
    /// When the tasks that are still upstream should have passed.
    booked_until: f64,
    data: f64,
    transfers: u64,
    pub(crate) contended: bool,
}

/// The last control message to be given a start on one element.
#[derive(Debug, Clone)]
struct Lane {
    start: f64,
    end: f64,
}

/// The stretch of a route that a transfer covers before its next event.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) end: f64,
    pub(crate) wait: f64,
    pub(crate) service: f64,
}

#[derive(Debug)]
pub(crate) struct Links {
    pub(crate) elements: Vec<Element>,
    lanes: Vec<Lane>,
    /// The elements of all routes, one route after another.
    hops: Vec<u32>,
    /// Where each route starts in `hops`, and where the last ends.
    starts: Vec<u32>,
    pub(crate) flows: Option<Box<Flows>>,
    /// Whether any policy has asked about traffic. Until then, tasks are not booked ahead.
    pub(crate) watched: Cell<bool>,
}

impl Links {
    pub(crate) fn new(platform: &Platform, network: Network) -> Self {
        let (mut hops, mut starts) = (Vec::new(), vec![0]);
        for slave in platform.masters().iter().flat_map(|master| &master.slaves) {
            for route in [slave.down, slave.up] {
                hops.extend_from_slice(platform.route(route));
                starts.push(hops.len() as u32);
            }
        }
        let elements: Vec<_> = (platform.elements().iter())
            .map(|element| Element {
                speed: element.speed(),
                latency: element.latency,
                free_at: 0.0,
                booked_until: 0.0,
                data: 0.0,
                transfers: 0,
                contended: element.contended,
            })
            .collect();
        let routes = starts
            .windows(2)
            .map(|ends| &hops[ends[0] as usize..ends[1] as usize]);
        let flows = (network == Network::Flow).then(|| Box::new(Flows::new(&elements, routes)));
        let lanes = vec![
            Lane {
                start: -1.0,
                end: 0.0
            };
            elements.len()
        ];
        Self {
            elements,
            lanes,
            hops,
            starts,
            flows,
            watched: Cell::new(false),
        }
    }

    /// The positions of a route's hops, which [`forward`](Self::forward) consumes.
    #[inline]
    pub(crate) fn hops(&self, route: u32) -> Range<u32> {
        self.starts[route as usize]..self.starts[route as usize + 1]
    }

    pub(crate) fn route(&self, route: u32) -> &[u32] {
        let hops = self.hops(route);
        &self.hops[hops.start as usize..hops.end as usize]
    }

    /// Queues `data` at the first of `hops`, and carries it on for as long as it cannot meet a queue.
    #[inline(always)]
    pub(crate) fn forward(&mut self, hops: &mut Range<u32>, now: f64, data: f64) -> Stretch {
        let element = &mut self.elements[self.hops[hops.start as usize] as usize];
        let service = element.carry(data);
        let start = if element.free_at > now {
            element.free_at
        } else {
            now
        };
        if element.contended {
            element.free_at = start + service;
        }
        hops.start += 1;
        let mut stretch = Stretch {
            end: start + service,
            wait: start - now,
            service,
        };
        if hops.start < hops.end
            && !self.elements[self.hops[hops.start as usize] as usize].contended
        {
            self.skim(hops, data, &mut stretch);
        }
        stretch
    }

    /// Like [`forward`](Self::forward) for a control message, which never waits behind a task. As
    /// in iSPD, it waits for other messages only if the last of them has not started.
    pub(crate) fn forward_message(&mut self, hops: &mut Range<u32>, now: f64, data: f64) -> f64 {
        if self.flows.is_some() {
            let (mut latency, mut speed) = (0.0, f64::INFINITY);
            for hop in hops {
                let element = &mut self.elements[self.hops[hop as usize] as usize];
                element.carry(data);
                latency += element.latency;
                speed = speed.min(element.speed);
            }
            return now + latency + data / speed;
        }
        let index = self.hops[hops.start as usize] as usize;
        let (element, lane) = (&mut self.elements[index], &mut self.lanes[index]);
        let service = element.carry(data);
        let start = if element.contended && now <= lane.start {
            lane.end
        } else {
            now
        };
        *lane = Lane {
            start,
            end: start + service,
        };
        hops.start += 1;
        let mut stretch = Stretch {
            end: lane.end,
            wait: 0.0,
            service,
        };
        self.skim(hops, data, &mut stretch);
        stretch.end
    }

    #[inline(never)]
    fn skim(&mut self, hops: &mut Range<u32>, data: f64, stretch: &mut Stretch) {
        while hops.start < hops.end {
            let element = &mut self.elements[self.hops[hops.start as usize] as usize];
            if element.contended {
                break;
            }
            let service = element.carry(data);
            stretch.end += service;
            stretch.service += service;
            hops.start += 1;
        }
    }

    /// Notes at each element of `route` a task that is about to set out, for the sake of estimates.
    pub(crate) fn book(&mut self, route: u32, now: f64, data: f64) {
        self.hops(route).fold(now, |time, hop| {
            let element = &mut self.elements[self.hops[hop as usize] as usize];
            element.booked_until = element.expect_to_pass(time, data);
            element.booked_until
        });
    }

    /// Counts `transfers` of `data` each over a whole route, without timing them.
    pub(crate) fn count(&mut self, route: u32, transfers: u64, data: f64) {
        for hop in self.hops(route) {
            let element = &mut self.elements[self.hops[hop as usize] as usize];
            element.transfers = element.transfers.saturating_add(transfers);
            element.data += transfers as f64 * data;
        }
    }

    pub(crate) fn uses(&self, platform: &Platform, time: f64) -> Vec<LinkUse> {
        (self.elements.iter().zip(platform.elements()))
            .map(|(element, described)| {
                // Latency occupies an element only when transfers are stored and forwarded.
                let latency = if self.flows.is_some() {
                    0.0
                } else {
                    element.latency
                };
                let busy = element.data / element.speed + element.transfers as f64 * latency;
                LinkUse {
                    name: described.name.clone(),
                    transfers: element.transfers,
                    data_mbit: element.data,
                    busy_s: busy,
                    utilisation_pct: percent_of(busy, time).filter(|_| element.contended),
                }
            })
            .collect()
    }
}

impl Element {
    /// When `data` that arrives at `time` should be through.
    #[inline]
    fn expect_to_pass(&self, time: f64, data: f64) -> f64 {
        let start = if self.contended {
            time.max(self.free_at).max(self.booked_until)
        } else {
            time
        };
        start + data / self.speed + self.latency
    }

    /// Counts a transfer, and returns the time it takes.
    #[inline]
    fn carry(&mut self, data: f64) -> f64 {
        self.transfers = self.transfers.saturating_add(1);
        self.data += data;
        data / self.speed + self.latency
    }
}

/// The routes to one master's slaves, as its policy may ask about them.
pub(crate) struct Outlook<'a> {
    pub(crate) links: &'a Links,
    pub(crate) first_channel: u32,
}

impl dispatch::Traffic for Outlook<'_> {
    fn transfer_time(&self, now: f64, slave: usize, data: f64) -> f64 {
        let route = route_down(self.first_channel + slave as u32);
        if let Some(flows) = &self.links.flows {
            return flows.estimate(route, data);
        }
        self.links.watched.set(true);
        let elements = self.links.route(route).iter();
        let arrival = elements.fold(now, |time, &index| {
            self.links.elements[index as usize].expect_to_pass(time, data)
        });
        arrival - now
    }
}
