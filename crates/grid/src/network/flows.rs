//! Flows that share bandwidth max-min fairly.
//!
//! All flows on one route have the same rate, so a route keeps one odometer of the Mbit that each
//! has been served, and a heap of the readings at which they end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Element;
use crate::slab::Key;

mod rating;

use rating::Limit;

/// The event at which the first flow of a route should end.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FlowEnd {
    route: u32,
    pass: u32,
}

#[derive(Debug, Clone, Default)]
struct Route {
    /// Its contended links, as positions in [`Flows::crossings`].
    crossings: Range<u32>,
    latency: f64,
    /// A flow's claim on a link, relative to other flows.
    weight: f64,
    /// The rate of a flow that is alone.
    top_rate: f64,
    rate: f64,
    odometer: f64,
    read_at: f64,
    /// Each flow's final reading (as bits, which sort alike), its order of entry and its name.
    flows: BinaryHeap<Reverse<(u64, u64, Key)>>,
    /// The last pass that reached it. An event from an earlier pass is void.
    pass: u32,
    rated: bool,
}

#[derive(Debug, Clone, Copy)]
struct Crossing {
    route: u32,
    link: u32,
    /// Its place in the link's `busy` list, while the route has flows.
    place: u32,
}

#[derive(Debug, Clone, Default)]
struct Link {
    speed: f64,
    /// The crossings of the routes that have flows.
    busy: Vec<u32>,
    /// The weight of the announced flows.
    expected: f64,
    pass: u32,
    spare: f64,
    /// The weight and number of the crossings that have no rate yet.
    claim: f64,
    claimants: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Flows {
    routes: Vec<Route>,
    crossings: Vec<Crossing>,
    links: Vec<Link>,
    /// The routes whose flows have changed at this instant.
    changed: Vec<u32>,
    entered: u64,
    pass: u32,
    group: Vec<u32>,
    group_links: Vec<u32>,
    limits: Vec<Reverse<(u64, Limit)>>,
}

impl Route {
    fn crossings(&self) -> Range<usize> {
        self.crossings.start as usize..self.crossings.end as usize
    }

    fn advance(&mut self, now: f64) {
        self.odometer += self.rate * (now - self.read_at);
        self.read_at = now;
    }

    fn next_end(&self) -> f64 {
        self.flows
            .peek()
            .map_or(f64::INFINITY, |&Reverse((reading, ..))| {
                self.read_at + (f64::from_bits(reading) - self.odometer).max(0.0) / self.rate
            })
    }
}

impl Flows {
    pub(super) fn new(elements: &[Element]) -> Self {
        let link = |element: &Element| Link {
            speed: element.speed,
            ..Link::default()
        };
        Self {
            links: elements.iter().map(link).collect(),
            ..Self::default()
        }
    }

    pub(super) fn add_route(&mut self, elements: &[Element], hops: &[u32]) {
        let (route, first) = (self.routes.len() as u32, self.crossings.len() as u32);
        let contended = (hops.iter()).filter(|&&link| elements[link as usize].contended);
        self.crossings.extend(contended.map(|&link| Crossing {
            route,
            link,
            place: 0,
        }));
        let crossed = || hops.iter().map(|&link| &elements[link as usize]);
        let latency: f64 = crossed().map(|element| element.latency).sum();
        self.routes.push(Route {
            crossings: first..self.crossings.len() as u32,
            latency,
            // SimGrid weighs a route without latency as one of a second.
            weight: match latency > 0.0 {
                true => latency.max(1e-100).recip(),
                false => 1.0,
            },
            top_rate: crossed().fold(f64::INFINITY, |least, element| least.min(element.speed)),
            ..Route::default()
        });
    }

    /// Notes a flow that will enter `route` after its latency, and returns that latency.
    pub(super) fn announce(&mut self, route: u32) -> f64 {
        let route = &self.routes[route as usize];
        for crossing in &self.crossings[route.crossings()] {
            self.links[crossing.link as usize].expected += route.weight;
        }
        route.latency
    }

    pub(super) fn time_alone(&self, route: u32, data: f64) -> f64 {
        let route = &self.routes[route as usize];
        route.latency + data / route.top_rate
    }

    /// The time that `data` would take if the announced flows all went on for as long.
    pub(super) fn estimate(&self, route: u32, data: f64) -> f64 {
        let route = &self.routes[route as usize];
        let shares = self.crossings[route.crossings()].iter().map(|crossing| {
            let link = &self.links[crossing.link as usize];
            link.speed * route.weight / (route.weight + link.expected.max(0.0))
        });
        route.latency + data / shares.fold(route.top_rate, f64::min)
    }

    /// Starts the flow called `name`. If it meets no other, returns its end.
    pub(super) fn enter(
        &mut self,
        now: f64,
        index: u32,
        name: Key,
        data: f64,
    ) -> Option<(f64, FlowEnd)> {
        let mut alone = false;
        let route = &mut self.routes[index as usize];
        if route.flows.is_empty() {
            (route.odometer, route.rate, alone) = (0.0, 0.0, true);
            for position in route.crossings() {
                let crossing = &mut self.crossings[position];
                let busy = &mut self.links[crossing.link as usize].busy;
                alone &= busy.is_empty();
                crossing.place = busy.len() as u32;
                busy.push(position as u32);
            }
        }
        route.advance(now);
        self.entered += 1;
        route.flows.push(Reverse((
            (route.odometer + data).to_bits(),
            self.entered,
            name,
        )));
        if alone {
            self.pass = self.pass.wrapping_add(1);
            (route.rate, route.pass) = (route.top_rate, self.pass);
            let end = FlowEnd {
                route: index,
                pass: self.pass,
            };
            return Some((now + data / route.rate, end));
        }
        self.changed.push(index);
        None
    }

    /// Ends the flow that an event of [`rate`](Self::rate) foretold, unless the event is void.
    pub(super) fn leave(&mut self, now: f64, end: FlowEnd) -> Option<Key> {
        let FlowEnd { route: index, pass } = end;
        let route = self
            .routes
            .get_mut(index as usize)
            .filter(|route| route.pass == pass)?;
        let Reverse((reading, _, name)) = route.flows.pop()?;
        // The exact reading keeps equal flows from ending a rounding error apart.
        (route.odometer, route.read_at) = (f64::from_bits(reading).max(route.odometer), now);
        let mut others = !route.flows.is_empty();
        for position in route.crossings() {
            let Crossing { link, place, .. } = self.crossings[position];
            let link = &mut self.links[link as usize];
            link.expected -= route.weight;
            if route.flows.is_empty() {
                link.busy.swap_remove(place as usize);
                others |= !link.busy.is_empty();
                if let Some(&moved) = link.busy.get(place as usize) {
                    self.crossings[moved as usize].place = place;
                }
            }
        }
        if others {
            self.changed.push(index);
        }
        Some(name)
    }
}
