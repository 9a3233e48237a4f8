//! What a policy that watches the network is told: which routes are alike, and which are busy.

use std::collections::HashMap;

use super::{Element, Links};

#[derive(Debug, Clone, Default)]
pub(super) struct Watch {
    /// For each watched route, the first that is like it.
    classes: Vec<u32>,
    /// For each element that only one watched route crosses, that route's place among them.
    owners: Vec<Option<u32>>,
    /// Those of these elements that may have traffic on them or coming.
    busy: Vec<u32>,
}

impl Watch {
    /// Call this whenever `element` is given traffic.
    #[inline]
    pub(super) fn note(&mut self, index: u32, element: &mut Element) {
        if element.watched_idle {
            element.watched_idle = false;
            self.busy.push(index);
        }
    }
}

impl Links {
    /// Begins to watch `routes`, which are known from now on by their places in that list.
    pub(crate) fn watch(&mut self, routes: &[u32]) {
        let elements = |route| {
            self.hops(route)
                .map(|hop| self.hops[hop as usize].element as usize)
        };
        let mut crossings = vec![(0, 0); self.elements.len()];
        for (place, &route) in (0..).zip(routes) {
            elements(route).for_each(|index| crossings[index] = (crossings[index].0 + 1, place));
        }
        let owners: Vec<_> = (crossings
            .iter()
            .map(|&(count, place)| (count == 1).then_some(place)))
        .collect();
        let mut known = HashMap::new();
        let classes = (0..).zip(routes).map(|(place, &route)| {
            let shape = elements(route).map(|index| {
                let Element {
                    speed,
                    latency,
                    contended,
                    ..
                } = self.elements[index];
                let shared = (contended && owners[index].is_none()).then_some(index);
                (shared, speed.to_bits(), latency.to_bits(), contended)
            });
            *known.entry(shape.collect::<Vec<_>>()).or_insert(place)
        });
        self.watch = Watch {
            classes: classes.collect(),
            busy: (0..)
                .zip(&owners)
                .filter_map(|(index, owner)| owner.and(Some(index)))
                .collect(),
            owners,
        };
        self.elements
            .iter_mut()
            .for_each(|element| element.watched_idle = false);
    }

    /// Forgets the elements that have fallen idle.
    pub(crate) fn update_watch(&mut self, now: f64) {
        self.watch.busy.retain(|&index| {
            let element = &mut self.elements[index as usize];
            element.watched_idle = match &self.flows {
                Some(flows) => flows.expects_none(index),
                None => !element.contended || element.free_at.max(element.booked_until) <= now,
            };
            !element.watched_idle
        });
    }

    /// The first watched route that is like the one at `place`, if routes are watched.
    pub(crate) fn route_class(&self, place: u32) -> Option<u32> {
        self.watch.classes.get(place as usize).copied()
    }

    /// The places of the watched routes whose own elements may be busy. Some may come twice.
    pub(crate) fn busy_routes(&self) -> impl Iterator<Item = u32> {
        (self.watch.busy.iter()).filter_map(|&index| self.watch.owners[index as usize])
    }
}
