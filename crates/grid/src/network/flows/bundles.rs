//! Routes that are rated as one, so that a change among thousands of flows touches few records.
//!
//! A link becomes a *hub* once many routes have met on it. Routes that cross the same hubs, and have
//! their other links to themselves, differ only in their weights and in their *caps*: the rate per
//! unit of weight at which their own links are full. Max-min fairness gives the same rate per unit
//! of weight to all of them that have the same cap, and to all that the hubs keep below their caps.
//!
//! Each such set is a *bundle*, which takes its members' place on the hubs. It is itself a route of
//! weight 1, whose odometer counts the Mbit served per unit of weight. A member is brought up to date
//! only when it leaves. A group that has never been large is rated route by route.

use std::collections::BTreeSet;

use super::{Crossing, Flows, Route};

/// Links become hubs in a group of more routes than this, if at least `HUB_ROUTES` cross them.
const LARGE_GROUP: usize = 64;
const HUB_ROUTES: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct Bundle {
    /// The sum of the weights of its members' flows.
    pub(super) weight: f64,
    /// Its members, by the bits of the reading at which their first flows end.
    ends: BTreeSet<(u64, u32)>,
    /// Its members by the bits of their caps, unless they all have the same.
    caps: Option<BTreeSet<(u64, u32)>>,
}

impl Bundle {
    /// The reading at which a flow next ends, and its route.
    pub(super) fn first(&self) -> Option<(f64, u32)> {
        (self.ends.first()).map(|&(reading, route)| (f64::from_bits(reading), route))
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Membership {
    bundle: u32,
    /// The bundle's readings when the route joined, and when its first flow ends.
    joined: f64,
    end: f64,
    cap: f64,
}

/// Whether a rate is below its cap by more than rounding.
fn is_below(level: f64, cap: f64) -> bool {
    level < cap * (1.0 - 1e-12)
}

impl Flows {
    /// Bundles the routes of a group that has just been rated. No rate changes.
    pub(super) fn form_bundles(&mut self, now: f64) {
        let large = self.group.len() > LARGE_GROUP;
        if large {
            for &link in &self.group_links {
                let link = &mut self.links[link as usize];
                link.hub |= link.busy.len() >= HUB_ROUTES;
                self.has_hubs |= link.hub;
            }
        }
        if !self.has_hubs {
            return;
        }
        for place in 0..self.group.len() {
            let index = self.group[place];
            let route = &self.routes[index as usize];
            let level = route.rate / route.weight;
            match route.bundle.as_deref() {
                None => self.join(now, index, level, true),
                // Many bundles of different caps, which the hubs all hold back, become one.
                Some(Bundle { caps: None, .. }) if large && is_below(level, route.top_rate) => {
                    while let Some((_, member)) = self.bundle(index).first() {
                        self.detach(now, member);
                        self.join(now, member, level, false);
                    }
                }
                Some(_) => {}
            }
        }
        let routes = &self.routes;
        (self.group).retain(|&index| routes[index as usize].is_rated_itself());
    }

    /// Where the least cap of a mixed bundle has held all its members back, moves at least `count`
    /// of them to bundles of their own caps. If it moves any, the group must be rated again.
    pub(super) fn split_bundles(&mut self, now: f64, count: usize) -> bool {
        let mut moved = false;
        for place in 0..self.group.len() {
            let index = self.group[place];
            let route = &self.routes[index as usize];
            let Some(Bundle {
                caps: Some(caps), ..
            }) = route.bundle.as_deref()
            else {
                continue;
            };
            let held = |&(rank, &(cap, _)): &(usize, &(u64, u32))| {
                route.rate >= route.top_rate && (rank < count || cap == route.top_rate.to_bits())
            };
            let members: Vec<_> = caps
                .iter()
                .enumerate()
                .take_while(held)
                .map(|(_, &it)| it)
                .collect();
            for (cap, member) in members {
                self.detach(now, member);
                self.join(now, member, f64::from_bits(cap), true);
                moved = true;
            }
        }
        moved
    }

    fn bundle(&mut self, index: u32) -> &mut Bundle {
        let bundle = self.routes[index as usize].bundle.as_deref_mut();
        bundle.expect("only a bundle has members")
    }

    /// The cap of a route that can join a bundle. Its hubs are left in `self.key`.
    fn cap(&mut self, index: u32) -> Option<f64> {
        let route = &self.routes[index as usize];
        let mut top_rate = route.top_rate;
        self.key.clear();
        for crossing in &self.crossings[route.crossings()] {
            match &self.links[crossing.link as usize] {
                link if link.hub => self.key.push(crossing.link.into()),
                link if link.busy.len() == 1 => top_rate = top_rate.min(link.speed / route.load()),
                _ => return None,
            }
        }
        (!self.key.is_empty()).then_some(top_rate / route.weight)
    }

    /// Puts a route in a bundle if it can join one. `level` is its rate per unit of weight. Below
    /// its cap it joins the mixed bundle, unless it `prefers_equals` and some share its cap.
    fn join(&mut self, now: f64, index: u32, level: f64, prefers_equals: bool) {
        let Some(cap) = self.cap(index) else {
            return;
        };
        // Weights of very different sizes would lose their digits in one sum.
        let magnitude = self.routes[index as usize].weight.to_bits() >> 55;
        self.key.extend([magnitude, cap.to_bits()]);
        let has_equals =
            || (self.bundles.get(&self.key)).is_some_and(|&it| self.routes[it as usize].is_busy());
        let mixed = is_below(level, cap) && !(prefers_equals && has_equals());
        if mixed && let Some(cap) = self.key.last_mut() {
            *cap = 0;
        }
        let known = self.bundles.get(&self.key).copied();
        let at = known.unwrap_or_else(|| self.add_bundle(mixed, cap));

        let host = &mut self.routes[at as usize];
        if !host.is_busy() {
            (host.odometer, host.read_at, host.rate) = (0.0, now, level);
            if std::mem::replace(&mut host.pass, self.pass) != self.pass {
                self.group.push(at);
            }
            self.list(at, |_| true);
        }
        self.unlist(index, |link| link.hub);
        let joined = self.routes[at as usize].odometer;
        let route = &mut self.routes[index as usize];
        let end = joined + route.left().unwrap_or(0.0) / route.weight;
        route.membership = Some(Membership {
            bundle: at,
            joined,
            end,
            cap,
        });
        let weight = route.weight * route.load();
        let bundle = self.bundle(at);
        bundle.weight += weight;
        bundle.ends.insert((end.to_bits(), index));
        if let Some(caps) = &mut bundle.caps {
            caps.insert((cap.to_bits(), index));
            self.update_cap(at);
        }
    }

    /// Adds the bundle that `self.key` names.
    fn add_bundle(&mut self, mixed: bool, cap: f64) -> u32 {
        let (route, first) = (self.routes.len() as u32, self.crossings.len() as u32);
        let hubs = self.key[..self.key.len() - 2].iter();
        (self.crossings).extend(hubs.map(|&link| Crossing {
            route,
            link: link as u32,
            place: 0,
        }));
        self.routes.push(Route {
            crossings: first..self.crossings.len() as u32,
            weight: 1.0,
            top_rate: cap,
            pass: self.pass.wrapping_sub(1),
            bundle: Some(Box::new(Bundle {
                caps: mixed.then(BTreeSet::new),
                ..Bundle::default()
            })),
            ..Route::default()
        });
        self.bundles.insert(self.key.clone(), route);
        route
    }

    /// A mixed bundle can go no faster than its member with the least cap.
    fn update_cap(&mut self, index: u32) {
        if let Some(&(cap, _)) = self.bundle(index).caps.as_ref().and_then(BTreeSet::first) {
            self.routes[index as usize].top_rate = f64::from_bits(cap);
        }
    }

    /// Takes a route out of its bundle, if it is in one, and brings it up to date. Returns the bundle.
    pub(super) fn detach(&mut self, now: f64, index: u32) -> Option<u32> {
        let Membership {
            bundle: at,
            joined,
            end,
            cap,
        } = self.routes[index as usize].membership.take()?;
        let host = &mut self.routes[at as usize];
        host.advance(now);
        let (served, level) = (host.odometer - joined, host.rate);
        let route = &mut self.routes[index as usize];
        route.odometer += served * route.weight;
        (route.read_at, route.rate) = (now, level * route.weight);
        let weight = route.weight * route.load();
        self.list(index, |link| link.hub);

        let bundle = self.bundle(at);
        bundle.weight -= weight;
        bundle.ends.remove(&(end.to_bits(), index));
        if let Some(caps) = &mut bundle.caps {
            caps.remove(&(cap.to_bits(), index));
        }
        if bundle.ends.is_empty() {
            bundle.weight = 0.0;
            self.unlist(at, |_| true);
        }
        self.update_cap(at);
        Some(at)
    }

    /// Takes out of their bundles a route that is about to get a flow, and those whose own links it
    /// will share.
    pub(super) fn make_way(&mut self, now: f64, index: u32) {
        self.evict(now, index);
        for position in self.routes[index as usize].crossings() {
            let link = &self.links[self.crossings[position].link as usize];
            if let (false, &[other]) = (link.hub, &link.busy[..]) {
                self.evict(now, self.crossings[other as usize].route);
            }
        }
    }

    fn evict(&mut self, now: f64, index: u32) {
        if let Some(bundle) = self.detach(now, index) {
            // The bundle's event may have been for this route, so it becomes void.
            self.routes[bundle as usize].pass = self.next_pass();
        }
    }
}
