//! Max-min fair rates. A change re-rates only the routes that are joined to it through busy links,
//! and only the first of them to end a flow gets an event.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{FlowEnd, Flows};

/// What stops rates from rising further.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Limit {
    Link(u32),
    Route(u32),
}

impl Flows {
    pub(crate) fn needs_rating(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Gives new rates to all routes that a change may affect, and gives `schedule` each next end.
    pub(crate) fn rate(&mut self, now: f64, mut schedule: impl FnMut(f64, FlowEnd)) {
        let first_pass = self.next_pass();
        while let Some(changed) = self.changed.pop() {
            let route = &self.routes[changed as usize];
            if !route.flows.is_empty() {
                self.rate_group((now, first_pass), changed, &mut schedule);
                continue;
            }
            // The routes that it joined may now be apart, and each group needs its own event.
            for position in route.crossings() {
                if let Some(&other) = self.links[self.crossings[position].link as usize]
                    .busy
                    .first()
                {
                    self.rate_group(
                        (now, first_pass),
                        self.crossings[other as usize].route,
                        &mut schedule,
                    );
                }
            }
        }
    }

    fn rate_group(
        &mut self,
        (now, first_pass): (f64, u32),
        member: u32,
        schedule: &mut impl FnMut(f64, FlowEnd),
    ) {
        let since_first = |pass: u32| pass.wrapping_sub(first_pass);
        if since_first(self.routes[member as usize].pass) <= since_first(self.pass) {
            return;
        }
        self.gather(now, member);
        self.fill();
        let mut count = 1;
        while self.has_hubs && self.split_bundles(now, count) {
            let mut members = self.group.iter().copied();
            let member = members.find(|&it| self.routes[it as usize].is_rated_itself());
            self.next_pass();
            self.gather(now, member.unwrap_or_default());
            self.fill();
            count *= 2;
        }
        self.form_bundles(now);
        let ends = self
            .group
            .iter()
            .map(|&route| (self.routes[route as usize].next_end(), route));
        let first = ends
            .clone()
            .fold(f64::INFINITY, |first, (end, _)| first.min(end));
        // Ends that tie all happen before the next pass, which spares a pass for each.
        for (end, route) in ends.filter(|&(end, _)| end <= first) {
            schedule(
                end,
                FlowEnd {
                    route,
                    pass: self.pass,
                },
            );
        }
    }

    /// Finds the routes that are joined to `member` through busy links, and each link's claims.
    fn gather(&mut self, now: f64, member: u32) {
        self.group.clear();
        self.group_links.clear();
        self.group.push(member);
        self.routes[member as usize].pass = self.pass;
        let mut next = 0;
        while let Some(&index) = self.group.get(next) {
            next += 1;
            let route = &mut self.routes[index as usize];
            route.advance(now);
            route.rated = false;
            let claim = route.weight * route.load();
            for crossing in &self.crossings[route.crossings()] {
                let link = &mut self.links[crossing.link as usize];
                if link.pass != self.pass {
                    (link.pass, link.spare, link.claim, link.claimants) =
                        (self.pass, link.speed, 0.0, 0);
                    self.group_links.push(crossing.link);
                    for &other in &link.busy {
                        let other = self.crossings[other as usize].route;
                        if std::mem::replace(&mut self.routes[other as usize].pass, self.pass)
                            != self.pass
                        {
                            self.group.push(other);
                        }
                    }
                }
                link.claim += claim;
                link.claimants += 1;
            }
        }
    }

    /// Progressive filling: the rate per unit of weight rises until a limit is met, which fixes
    /// the routes behind it. A link's limit only ever rises, so a stale one is simply put back.
    fn fill(&mut self) {
        if let [only] = self.group[..] {
            let route = &mut self.routes[only as usize];
            let links = self
                .group_links
                .iter()
                .map(|&link| &self.links[link as usize]);
            let shares = links.map(|link| link.speed / (f64::from(link.claimants) * route.load()));
            route.rate = shares.fold(route.top_rate, f64::min);
            return;
        }
        let mut limits = std::mem::take(&mut self.limits);
        limits.clear();
        // A link with one claimant is a limit of that route alone, and needs no entry of its own.
        for &index in &self.group {
            let route = &self.routes[index as usize];
            let links = self.crossings[route.crossings()]
                .iter()
                .map(|crossing| &self.links[crossing.link as usize]);
            let own = links
                .filter(|link| link.claimants == 1)
                .map(|link| link.speed / link.claim);
            let level = own.fold(route.top_rate / route.weight, f64::min);
            limits.push(Reverse((level.to_bits(), Limit::Route(index))));
        }
        for &index in &self.group_links {
            let link = &self.links[index as usize];
            if link.claimants > 1 {
                limits.push(Reverse((
                    (link.spare / link.claim).to_bits(),
                    Limit::Link(index),
                )));
            }
        }
        let mut limits = BinaryHeap::from(limits);
        let mut unrated = self.group.len();
        while unrated > 0
            && let Some(Reverse((bits, limit))) = limits.pop()
        {
            let level = f64::from_bits(bits);
            match limit {
                Limit::Route(route) => unrated -= self.fix(route, level),
                Limit::Link(index) => {
                    let link = &self.links[index as usize];
                    if link.claimants == 0 {
                        continue;
                    }
                    if link.spare / link.claim > level {
                        limits.push(Reverse(((link.spare / link.claim).to_bits(), limit)));
                        continue;
                    }
                    for place in 0..link.busy.len() {
                        let crossing = self.links[index as usize].busy[place];
                        unrated -= self.fix(self.crossings[crossing as usize].route, level);
                    }
                }
            }
        }
        self.limits = limits.into_vec();
    }

    /// Rates a route that has no rate yet, and returns how many routes that made: 1 or 0.
    #[inline]
    fn fix(&mut self, route: u32, level: f64) -> usize {
        let route = &mut self.routes[route as usize];
        if std::mem::replace(&mut route.rated, true) {
            return 0;
        }
        route.rate = level * route.weight;
        let flows = route.load();
        for crossing in &self.crossings[route.crossings()] {
            let link = &mut self.links[crossing.link as usize];
            link.spare -= route.rate * flows;
            link.claim -= route.weight * flows;
            link.claimants -= 1;
        }
        1
    }
}
