//! Slaves behind like routes, among which a few stand for all.
//!
//! A transfer takes the same time to every slave of a group, but for those whose own links are busy.
//! The rest differ only in speed and in when they are ready, so each group can name the slave that
//! would finish a task first, the open one that would, and the closed one that opens first.

use std::collections::{BTreeSet, HashMap};

use crate::dispatch::ranking::Rank;
use crate::dispatch::speed_tree::SpeedTree;
use crate::dispatch::{Request, View};

use super::{Calendar, Transfer};

#[derive(Debug, Clone)]
pub(super) struct Groups {
    groups: Vec<Group>,
    /// The group of each slave, and its place there.
    places: Vec<(usize, usize)>,
    /// Marks the slaves with busy links during one search.
    apart: Vec<bool>,
    down: BTreeSet<usize>,
    /// Whether the simulator told of its network when the groups were formed.
    networked: bool,
}

#[derive(Debug, Clone)]
struct Group {
    slaves: Vec<usize>,
    tree: SpeedTree,
    by_ready: BTreeSet<(Rank, usize)>,
    top_speed: f64,
    /// The capacities in rising order, each with the sum of those before it, and then the total.
    capacities: Vec<(f64, f64)>,
}

impl Groups {
    /// `None` if the slaves are so few or so different that a look at each is as fast.
    pub(super) fn new(view: &View, calendar: &Calendar) -> Option<Self> {
        let (mut known, mut members, mut places) =
            (HashMap::new(), Vec::<Vec<_>>::new(), Vec::new());
        for (index, slave) in view.slaves().iter().enumerate() {
            let class = view.network.map(|network| network.route_class(index));
            let key = (class, slave.latency.to_bits(), slave.bandwidth.to_bits());
            let group = *known.entry(key).or_insert(members.len());
            members.resize_with(known.len(), Vec::new);
            places.push((group, members[group].len()));
            members[group].push(index);
        }
        (16 * members.len() <= places.len()).then(|| Self {
            groups: members
                .into_iter()
                .map(|slaves| Group::new(slaves, view, calendar))
                .collect(),
            apart: vec![false; places.len()],
            down: (0..places.len())
                .filter(|&slave| !view.slaves()[slave].up)
                .collect(),
            places,
            networked: view.network.is_some(),
        })
    }

    pub(super) fn set_ready(&mut self, slave: usize, ready: f64) {
        let (group, member) = self.places[slave];
        let group = &mut self.groups[group];
        group
            .by_ready
            .remove(&(Rank::of(group.tree.ready(member)), member));
        group.by_ready.insert((Rank::of(ready), member));
        group.tree.set_ready(member, ready);
    }

    pub(super) fn set_up(&mut self, slave: usize, up: bool) {
        match up {
            true => self.down.remove(&slave),
            false => self.down.insert(slave),
        };
    }

    /// The least time in which an idle grid would finish `task`.
    pub(super) fn time_alone(&self, task: &Request, view: &View) -> f64 {
        let time = |group: &Group| {
            view.slaves()[group.slaves[0]].transfer_time(task.data) + task.work / group.top_speed
        };
        self.groups.iter().map(time).fold(f64::INFINITY, f64::min)
    }

    /// The slaves that can matter to `task`, in any order, or `None` if each must be looked at.
    pub(super) fn candidates(
        &mut self,
        task: &Request,
        view: &View,
        transfer_to: impl Fn(usize) -> Transfer,
    ) -> Option<Vec<usize>> {
        if self.networked != view.network.is_some() {
            return None;
        }
        let mut found = Vec::with_capacity(128);
        if let Some(network) = view.network {
            network.busy_routes(&mut |slave| {
                if !std::mem::replace(&mut self.apart[slave], true) {
                    found.push(slave);
                }
            });
        }
        let (apart, mut finite, mut all_blocked) = (found.len(), true, true);
        for Group {
            slaves,
            tree,
            by_ready,
            ..
        } in &self.groups
        {
            let counts =
                |member: usize| !self.apart[slaves[member]] && view.slaves()[slaves[member]].up;
            let Some(&any) = slaves.iter().find(|&&slave| !self.apart[slave]) else {
                all_blocked = false;
                continue;
            };
            let transfer = transfer_to(any);
            let end = |ready, speed| transfer.end(ready, task.work / speed);
            let open_end = |ready, speed| {
                if transfer.is_open(ready) {
                    end(ready, speed)
                } else {
                    f64::INFINITY
                }
            };
            let best_open = tree.least(&open_end, counts);
            let best = tree.least(&end, counts);
            let first_closed = match transfer.is_open(f64::NEG_INFINITY) {
                true => Rank::of(transfer.landing),
                false => Rank::of(f64::NEG_INFINITY),
            };
            let closed = (by_ready
                .range((first_closed, 0)..)
                .map(|&(_, member)| member))
            .find(|&member| counts(member) && !transfer.is_open(tree.ready(member)));
            all_blocked &= closed.is_some_and(|member| tree.ready(member) <= view.now());
            finite &= end(f64::NEG_INFINITY, tree.speed(0)).is_finite();
            let members = [best_open, best]
                .into_iter()
                .flatten()
                .map(|(_, member)| member);
            found.extend(members.chain(closed).map(|member| slaves[member]));
        }
        found[..apart]
            .iter()
            .for_each(|&slave| self.apart[slave] = false);
        // A slave that is idle but closed waits only for the shared links, and so does its whole
        // group. One whose own link is busy too cannot open sooner.
        if all_blocked {
            found.drain(..apart);
        }
        finite.then_some(found)
    }

    /// Bounds on how many tasks like `task` the slaves that are up could finish in a second.
    pub(super) fn throughput(&self, task: &Request, view: &View) -> (f64, f64) {
        let of_group = |group: &Group| {
            let link = view.slaves()[group.slaves[0]].bandwidth / task.data;
            let slow =
                (group.capacities).partition_point(|&(capacity, _)| capacity / task.work < link);
            let fast = group.slaves.len().saturating_sub(slow);
            let computing = group.capacities[group.slaves.len() - fast].1 / task.work;
            computing + if fast > 0 { fast as f64 * link } else { 0.0 }
        };
        let all: f64 = self.groups.iter().map(of_group).sum();
        let down = self.down.iter().map(|&slave| &view.slaves()[slave]);
        let lost: f64 =
            (down.map(|slave| (slave.capacity / task.work).min(slave.bandwidth / task.data))).sum();
        let rounding = all * 1e-8;
        ((all - lost - rounding).max(0.0), all - lost + rounding)
    }
}

impl Group {
    fn new(slaves: Vec<usize>, view: &View, calendar: &Calendar) -> Self {
        let speeds: Vec<_> = slaves
            .iter()
            .map(|&slave| calendar.slaves.speed(slave))
            .collect();
        let mut tree = SpeedTree::new(&speeds, f64::NEG_INFINITY);
        let mut by_ready = BTreeSet::new();
        for (member, &slave) in slaves.iter().enumerate() {
            tree.set_ready(member, calendar.ready(slave));
            by_ready.insert((Rank::of(calendar.ready(slave)), member));
        }
        let mut capacities: Vec<_> = slaves
            .iter()
            .map(|&slave| view.slaves()[slave].capacity)
            .collect();
        capacities.sort_by(f64::total_cmp);
        let with_sum =
            |sum: &mut f64, capacity| Some((capacity, std::mem::replace(sum, *sum + capacity)));
        Self {
            slaves,
            tree,
            by_ready,
            top_speed: speeds.into_iter().fold(0.0, f64::max),
            capacities: capacities
                .into_iter()
                .chain([f64::INFINITY])
                .scan(0.0, with_sum)
                .collect(),
        }
    }
}
