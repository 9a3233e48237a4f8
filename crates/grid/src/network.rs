//! The links, switches and internet nodes, and the routes across them.

use std::ops::Range;

use gridloom_core::units::percent_of;
use gridloom_model::Platform;

use crate::slab::Key;
use crate::{LinkUse, Network};

mod flows;
mod watch;

pub(crate) use flows::FlowEnd;
use flows::Flows;
use watch::Watch;

/// The Mbit in a control message, as in iSPD.
const MESSAGE_SIZE: f64 = 12_000.0 / (1 << 20) as f64;

/// A first-come, first-served server, whose queue is known by the time at which it ends.
#[derive(Debug, Clone, Default)]
struct Element {
    speed: f64,
    latency: f64,
    contended: bool,
    /// Whether the [`Watch`] must be told of its next traffic.
    watched_idle: bool,
    free_at: f64,
    /// When the tasks that are still upstream should have passed.
    booked_until: f64,
    /// When the latest control message starts and ends.
    last_message: Option<Range<f64>>,
    data: f64,
    transfers: u64,
    messages: u64,
}

impl Element {
    fn time_for(&self, data: f64) -> f64 {
        data / self.speed + self.latency
    }

    /// Counts a transfer, and returns the time that it takes.
    fn carry(&mut self, data: f64) -> f64 {
        self.transfers += 1;
        self.data += data;
        self.time_for(data)
    }

    /// When `data` that arrives at `time` should be through.
    fn expect_to_pass(&self, time: f64, data: f64) -> f64 {
        let start = match self.contended {
            true => later(later(time, self.free_at), self.booked_until),
            false => time,
        };
        start + data / self.speed + self.latency
    }
}

/// `f64::max` for times, which are never NaN.
fn later(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Data on its way along a route.
#[derive(Debug, Clone, Default)]
pub(crate) struct Transfer {
    data: f64,
    /// What is left of its route, as positions in [`Links::hops`].
    hops: Range<u32>,
    /// When it would end as a flow that meets no other.
    due_alone: f64,
}

/// The seconds that transfers have taken, in two parts.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TransferTimes {
    /// What they would take on an idle network.
    pub(crate) alone: f64,
    /// What other traffic has added.
    pub(crate) wait: f64,
}

impl Transfer {
    /// Accounts for a flow that ends `now`.
    pub(crate) fn end_flow(&self, now: f64, times: &mut TransferTimes) {
        // A flow that was alone ends on time but for rounding.
        let delay = now - self.due_alone;
        if delay > 4.0 * f64::EPSILON * now {
            times.wait += delay;
        }
    }
}

/// What comes of advancing a transfer.
pub(crate) enum Advance {
    /// It must be advanced again at this time.
    Due(f64),
    /// It is a flow. If it meets no other its end is known, and otherwise rating will tell.
    Flowing(Option<(f64, FlowEnd)>),
    Arrived,
}

/// What can be said of control messages that all set out at once, and are answered on arrival.
#[derive(Debug, Clone, Default)]
pub(crate) struct RoundTrip {
    /// No answer takes longer than this many seconds, if no other message is under way.
    pub(crate) longest: f64,
    /// The hops of all the messages and answers together.
    pub(crate) hops: usize,
    /// Whether, on their way out, they can meet each other only on the first element.
    pub(crate) queues_at_first_hop_only: bool,
}

#[derive(Debug, Clone, Copy)]
struct Hop {
    element: u32,
    /// Whether the route goes on to an element at which no queue can form.
    runs_on: bool,
}

/// The state of the network. Its owner keeps the clock and the events.
#[derive(Debug, Clone)]
pub(crate) struct Links {
    elements: Vec<Element>,
    /// The elements of all routes, one route after another.
    hops: Vec<Hop>,
    routes: Vec<Range<u32>>,
    flows: Option<Box<Flows>>,
    watch: Watch,
}

impl Links {
    pub(crate) fn new(platform: &Platform, network: Network) -> Self {
        let elements: Vec<_> = (platform.elements().iter())
            .map(|element| Element {
                speed: element.speed(),
                latency: element.latency,
                contended: element.contended,
                ..Element::default()
            })
            .collect();
        Self {
            flows: (network == Network::Flow).then(|| Box::new(Flows::new(&elements))),
            elements,
            hops: Vec::new(),
            routes: Vec::new(),
            watch: Watch::default(),
        }
    }

    /// Routes are numbered in the order in which they are added.
    pub(crate) fn add_route(&mut self, elements: &[u32]) -> u32 {
        let start = self.hops.len() as u32;
        self.hops
            .extend(elements.iter().enumerate().map(|(at, &element)| {
                Hop {
                    element,
                    runs_on: (elements.get(at + 1))
                        .is_some_and(|&next| !self.elements[next as usize].contended),
                }
            }));
        self.routes.push(start..self.hops.len() as u32);
        if let Some(flows) = &mut self.flows {
            flows.add_route(&self.elements, elements);
        }
        self.routes.len() as u32 - 1
    }

    /// The positions of a route's hops, for [`forward_message`](Self::forward_message).
    pub(crate) fn hops(&self, route: u32) -> Range<u32> {
        self.routes[route as usize].clone()
    }

    fn element(&self, hop: u32) -> &Element {
        &self.elements[self.hops[hop as usize].element as usize]
    }

    /// The element of a hop that is given traffic.
    #[inline]
    fn element_mut(&mut self, hop: u32) -> &mut Element {
        self.take(&mut (hop..hop + 1)).0
    }

    /// Takes the next of `hops`. Returns its element, and whether the route runs on without a queue.
    #[inline(always)]
    fn take(&mut self, hops: &mut Range<u32>) -> (&mut Element, bool) {
        let hop = self.hops[hops.start as usize];
        hops.start += 1;
        let element = &mut self.elements[hop.element as usize];
        self.watch.note(hop.element, element);
        (element, hop.runs_on)
    }

    /// Starts `transfer` with `data` along `route`, and returns when to advance it.
    #[inline(always)]
    pub(crate) fn depart(
        &mut self,
        now: f64,
        (route, data): (u32, f64),
        transfer: &mut Transfer,
        times: &mut TransferTimes,
    ) -> f64 {
        (transfer.data, transfer.hops) = (data, self.hops(route));
        let Some(flows) = &mut self.flows else {
            return self.forward(now, transfer, times);
        };
        let (latency, alone) = (flows.announce(route), flows.time_alone(route, data));
        self.count(route, 1, data);
        transfer.due_alone = now + alone;
        times.alone += alone;
        now + latency
    }

    /// Counts `transfers` of `data` each over a whole route.
    pub(crate) fn count(&mut self, route: u32, transfers: u64, data: f64) {
        for hop in self.hops(route) {
            let element = self.element_mut(hop);
            element.transfers += transfers;
            element.data += transfers as f64 * data;
        }
    }

    /// Moves on a transfer that is due. `name` is what [`end_flow`](Self::end_flow) will call it.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        now: f64,
        (route, name): (u32, Key),
        transfer: &mut Transfer,
        times: &mut TransferTimes,
    ) -> Advance {
        match &mut self.flows {
            Some(flows) => Advance::Flowing(flows.enter(now, route, name, transfer.data)),
            None if transfer.hops.is_empty() => Advance::Arrived,
            None => Advance::Due(self.forward(now, transfer, times)),
        }
    }

    /// Queues a transfer at its next element, and carries it on for as long as it can meet no queue.
    #[inline(always)]
    fn forward(&mut self, now: f64, transfer: &mut Transfer, times: &mut TransferTimes) -> f64 {
        let (element, mut runs_on) = self.take(&mut transfer.hops);
        let (start, mut service) = (later(element.free_at, now), element.carry(transfer.data));
        let mut end = start + service;
        if element.contended {
            element.free_at = end;
        }
        while runs_on {
            let element;
            (element, runs_on) = self.take(&mut transfer.hops);
            let time = element.carry(transfer.data);
            (end, service) = (end + time, service + time);
        }
        times.wait += start - now;
        times.alone += service;
        end
    }

    /// The name of the flow that ends, unless a later rating has made `end` void, and whether `end`
    /// must be scheduled again for `now`.
    pub(crate) fn end_flow(&mut self, now: f64, end: FlowEnd) -> Option<(Key, bool)> {
        self.flows.as_mut()?.leave(now, end)
    }

    /// Whether flows have come or gone, so that [`rate`](Self::rate) is due before time passes.
    pub(crate) fn needs_rating(&self) -> bool {
        self.flows
            .as_ref()
            .is_some_and(|flows| flows.needs_rating())
    }

    /// Shares the bandwidth out anew, and gives `schedule` the next ends of flows.
    pub(crate) fn rate(&mut self, now: f64, schedule: impl FnMut(f64, FlowEnd)) {
        if let Some(flows) = &mut self.flows {
            flows.rate(now, schedule);
        }
    }

    /// Carries a control message over the next of `hops`, and returns when it is through. It never
    /// waits behind a task. As in iSPD, it waits for other messages only if the last of them has
    /// not started. Among flows, it takes the time of a lone flow over the whole route.
    pub(crate) fn forward_message(&mut self, now: f64, hops: &mut Range<u32>) -> f64 {
        if self.flows.is_some() {
            let (mut latency, mut speed) = (0.0, f64::INFINITY);
            for hop in hops {
                let element = self.element(hop);
                (latency, speed) = (latency + element.latency, speed.min(element.speed));
            }
            return now + latency + MESSAGE_SIZE / speed;
        }
        let (element, mut runs_on) = self.take(hops);
        let start = match &element.last_message {
            Some(last) if element.contended && now <= last.start => last.end,
            _ => now,
        };
        let mut end = start + element.time_for(MESSAGE_SIZE);
        element.last_message = Some(start..end);
        while runs_on {
            let element;
            (element, runs_on) = self.take(hops);
            end += element.time_for(MESSAGE_SIZE);
        }
        end
    }

    /// `routes` are those of each message and of its answer.
    pub(crate) fn round_trip(&self, routes: &[[u32; 2]]) -> RoundTrip {
        let elements = |route| {
            self.hops(route)
                .map(|hop| self.hops[hop as usize].element as usize)
        };
        let both = |[out, back]: [u32; 2]| elements(out).chain(elements(back));
        let mut crossings = vec![0_usize; self.elements.len()];
        (routes.iter().flat_map(|&pair| both(pair))).for_each(|element| crossings[element] += 1);
        let queues = |index: usize| self.elements[index].contended && self.flows.is_none();
        let time = |index: usize| {
            let ahead = if queues(index) { crossings[index] } else { 1 };
            ahead as f64 * self.elements[index].time_for(MESSAGE_SIZE)
        };
        let meets_none_later = |&pair: &[u32; 2]| {
            let own = |index| both(pair).filter(|&other| other == index).count();
            (elements(pair[0]).skip(1))
                .all(|index| !queues(index) || crossings[index] == own(index))
        };
        RoundTrip {
            longest: (routes.iter().map(|&pair| both(pair).map(time).sum())).fold(0.0, f64::max),
            hops: crossings.iter().sum(),
            queues_at_first_hop_only: routes.iter().all(meets_none_later),
        }
    }

    /// Counts `count` control messages as traffic on `route`.
    pub(crate) fn count_messages(&mut self, route: u32, count: u64) {
        for hop in self.hops(route) {
            let element = self.element_mut(hop);
            element.messages = element.messages.saturating_add(count);
        }
    }

    /// Notes at each element of `route` a task that is about to set out, for the sake of estimates.
    pub(crate) fn book(&mut self, now: f64, route: u32, data: f64) {
        if self.flows.is_none() {
            self.hops(route).fold(now, |time, hop| {
                let element = self.element_mut(hop);
                element.booked_until = element.expect_to_pass(time, data);
                element.booked_until
            });
        }
    }

    /// The seconds that `data` sent at `now` should take, given the present traffic.
    pub(crate) fn estimate(&self, now: f64, route: u32, data: f64) -> f64 {
        if let Some(flows) = &self.flows {
            return flows.estimate(route, data);
        }
        let pass = |time, hop| self.element(hop).expect_to_pass(time, data);
        self.hops(route).fold(now, pass) - now
    }

    /// The seconds that `data` takes over an idle network.
    pub(crate) fn time_alone(&self, route: u32, data: f64) -> f64 {
        match &self.flows {
            Some(flows) => flows.time_alone(route, data),
            None => (self.hops(route).map(|hop| self.element(hop).time_for(data))).sum(),
        }
    }

    pub(crate) fn uses(&self, platform: &Platform, time: f64) -> Vec<LinkUse> {
        (self.elements.iter().zip(platform.elements()))
            .map(|(element, described)| {
                let transfers = element.transfers.saturating_add(element.messages);
                let data = element.data + element.messages as f64 * MESSAGE_SIZE;
                let mut busy = data / element.speed;
                // Latency occupies an element only when transfers are stored and forwarded.
                if self.flows.is_none() {
                    busy += transfers as f64 * element.latency;
                }
                LinkUse {
                    name: described.name.clone(),
                    transfers,
                    data_mbit: data,
                    busy_s: busy,
                    utilisation_pct: percent_of(busy, time).filter(|_| element.contended),
                }
            })
            .collect()
    }
}
