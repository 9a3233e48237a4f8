//! Flows that share bandwidth max-min fairly.
//!
//! All flows on one route have the same rate, so a route keeps one odometer of the Mbit that each
//! has been served, and a heap of the readings at which they end.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

use super::Element;
use crate::slab::Key;

mod bundles;
mod rating;

use bundles::{Bundle, Membership};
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
    /// Present if it is a bundle of other routes, with no flows of its own.
    bundle: Option<Box<Bundle>>,
    membership: Option<Membership>,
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
    /// The crossings of the routes that have flows. On a hub, a bundle stands for its members.
    busy: Vec<u32>,
    hub: bool,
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
    /// The network's routes and the bundles, in the order in which they came.
    routes: Vec<Route>,
    /// The place there of each of the network's routes.
    places: Vec<u32>,
    /// The place of each bundle, by its hubs, the magnitude of its weights, and its cap or else 0.
    bundles: HashMap<Vec<u64>, u32>,
    key: Vec<u64>,
    has_hubs: bool,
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

    /// The exact reading keeps equal flows from ending a rounding error apart.
    fn arrive_at(&mut self, now: f64, reading: f64) {
        (self.odometer, self.read_at) = (reading.max(self.odometer), now);
    }

    /// How many times its weight it claims.
    fn load(&self) -> f64 {
        (self.bundle.as_ref()).map_or(self.flows.len() as f64, |bundle| bundle.weight)
    }

    /// What its first flow has left to do.
    fn left(&self) -> Option<f64> {
        let reading = match &self.bundle {
            Some(bundle) => bundle.first()?.0,
            None => f64::from_bits(self.flows.peek()?.0.0),
        };
        Some((reading - self.odometer).max(0.0))
    }

    fn is_busy(&self) -> bool {
        self.load() > 0.0
    }

    fn is_rated_itself(&self) -> bool {
        self.is_busy() && self.membership.is_none()
    }

    fn next_end(&self) -> f64 {
        (self.left()).map_or(f64::INFINITY, |left| self.read_at + left / self.rate)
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
        self.places.push(route);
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
        let route = &self.routes[self.places[route as usize] as usize];
        for crossing in &self.crossings[route.crossings()] {
            self.links[crossing.link as usize].expected += route.weight;
        }
        route.latency
    }

    /// Whether no flow has been announced on `link` and not yet ended.
    pub(super) fn expects_none(&self, link: u32) -> bool {
        self.links[link as usize].expected <= 0.0
    }

    pub(super) fn time_alone(&self, route: u32, data: f64) -> f64 {
        let route = &self.routes[self.places[route as usize] as usize];
        route.latency + data / route.top_rate
    }

    /// The time that `data` would take if the announced flows all went on for as long.
    pub(super) fn estimate(&self, route: u32, data: f64) -> f64 {
        let route = &self.routes[self.places[route as usize] as usize];
        let shares = self.crossings[route.crossings()].iter().map(|crossing| {
            let link = &self.links[crossing.link as usize];
            link.speed * route.weight / (route.weight + link.expected.max(0.0))
        });
        route.latency + data / shares.fold(route.top_rate, f64::min)
    }

    fn next_pass(&mut self) -> u32 {
        self.pass = self.pass.wrapping_add(1);
        self.pass
    }

    /// Adds a route to the busy lists of its `chosen` links. Says whether they were all empty.
    #[inline]
    fn list(&mut self, route: u32, chosen: impl Fn(&Link) -> bool) -> bool {
        let mut alone = true;
        for position in self.routes[route as usize].crossings() {
            let crossing = &mut self.crossings[position];
            let link = &mut self.links[crossing.link as usize];
            if chosen(link) {
                alone &= link.busy.is_empty();
                crossing.place = link.busy.len() as u32;
                link.busy.push(position as u32);
            }
        }
        alone
    }

    /// Takes a route off the busy lists of its `chosen` links. Says whether they are now all empty.
    #[inline]
    fn unlist(&mut self, route: u32, chosen: impl Fn(&Link) -> bool) -> bool {
        let mut alone = true;
        for position in self.routes[route as usize].crossings() {
            let Crossing { link, place, .. } = self.crossings[position];
            let link = &mut self.links[link as usize];
            if chosen(link) {
                link.busy.swap_remove(place as usize);
                alone &= link.busy.is_empty();
                if let Some(&moved) = link.busy.get(place as usize) {
                    self.crossings[moved as usize].place = place;
                }
            }
        }
        alone
    }

    /// Starts the flow called `name`. If it meets no other, returns its end.
    pub(super) fn enter(
        &mut self,
        now: f64,
        route: u32,
        name: Key,
        data: f64,
    ) -> Option<(f64, FlowEnd)> {
        let index = self.places[route as usize];
        if self.has_hubs {
            self.make_way(now, index);
        }
        let first = self.routes[index as usize].flows.is_empty();
        let alone = first && self.list(index, |_| true);
        let route = &mut self.routes[index as usize];
        if first {
            (route.odometer, route.rate) = (0.0, 0.0);
        }
        route.advance(now);
        self.entered += 1;
        route.flows.push(Reverse((
            (route.odometer + data).to_bits(),
            self.entered,
            name,
        )));
        if !alone {
            self.changed.push(index);
            return None;
        }
        self.pass = self.pass.wrapping_add(1);
        (route.rate, route.pass) = (route.top_rate, self.pass);
        Some((
            now + data / route.rate,
            FlowEnd {
                route: index,
                pass: self.pass,
            },
        ))
    }

    /// Ends the flow that `end` foretold, unless the event is void. Returns its name, and whether
    /// the event must come again at once, for another member of a bundle.
    pub(super) fn leave(&mut self, now: f64, end: FlowEnd) -> Option<(Key, bool)> {
        let (mut index, mut again) = (end.route, false);
        let route =
            Some(&mut self.routes[index as usize]).filter(|route| route.pass == end.pass)?;
        if let Some(bundle) = &route.bundle {
            let (reading, member) = bundle.first()?;
            route.arrive_at(now, reading);
            self.detach(now, member);
            again = self.routes[index as usize].left() == Some(0.0);
            index = member;
        }
        let route = &mut self.routes[index as usize];
        let Reverse((reading, _, name)) = route.flows.pop()?;
        route.arrive_at(now, f64::from_bits(reading));
        for crossing in &self.crossings[route.crossings()] {
            self.links[crossing.link as usize].expected -= route.weight;
        }
        if !(route.flows.is_empty() && self.unlist(index, |_| true)) {
            self.changed.push(index);
        }
        Some((name, again))
    }
}
