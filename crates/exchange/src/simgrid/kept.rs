//! The routes that an imported model keeps.

use std::collections::HashSet;

use gridloom_model::{Hop, Route};

use super::reader::PlatformReader;
use super::zones::{Kind, Routing, Step};

/// The routes of the model, and the ordered pairs of hosts that they join.
#[derive(Default)]
pub(super) struct Routes {
    pub(super) routes: Vec<Route>,
    joined: HashSet<(usize, usize)>,
}

impl Routes {
    /// Adds the routes between two hosts, as one if the second retraces the first.
    pub(super) fn add(
        &mut self,
        platform: &PlatformReader<'_>,
        (from, to): (usize, usize),
        there: &[Step],
        back: Option<&[Step]>,
    ) {
        let model = &platform.reader.draft.model;
        if from == to || there.is_empty() || !self.joined.insert((from, to)) {
            return;
        }
        let retraced = back.is_some_and(|back| {
            there
                .iter()
                .rev()
                .map(|&step| platform.opposite(step))
                .eq(back.iter().copied())
        });
        let hops = there.iter().map(|&(link, reversed)| {
            Hop::new(&model.links[link as usize].name).with_reversed(reversed)
        });
        let route = Route::new(&model.hosts[from].name, &model.hosts[to].name, hops);
        self.routes
            .push(route.with_two_way(retraced && self.joined.insert((to, from))));
        if let Some(back) = back {
            self.add(platform, (to, from), back, None);
        }
    }

    /// Adds the routes that the file gives from host to host, so that none is lost.
    pub(super) fn add_declared(&mut self, platform: &PlatformReader<'_>) {
        let zones = &platform.zones;
        for zone in zones
            .zones
            .iter()
            .filter(|zone| zone.routing == Routing::Full)
        {
            for leg in &zone.legs {
                if let [Kind::Host(from), Kind::Host(to)] =
                    [leg.from, leg.to].map(|point| zones.points[point].kind)
                {
                    let back = zone
                        .leg_between
                        .get(&(leg.to, leg.from))
                        .map(|&index| zone.legs[index].steps.as_slice());
                    self.add(platform, (from, to), &leg.steps, back);
                }
            }
        }
    }
}
