//! Works out the route between two hosts as SimGrid does: zone by zone, through gateways.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::limits::MAX_STEPS;
use super::zones::{Leg, Routing, Step, Zone, Zones};

/// Gateways lie deeper in the tree at each step, so only faulty ones nest further than zones do.
const MAX_DEPTH: usize = 128;

/// For each point, the leg that joins it to the shortest path from or to one root.
type Tree = HashMap<usize, usize>;

pub(super) struct Router<'z> {
    zones: &'z Zones,
    trees: HashMap<(usize, bool), Tree>,
    work: usize,
}

impl<'z> Router<'z> {
    pub(super) fn new(zones: &'z Zones) -> Self {
        Self {
            zones,
            trees: HashMap::new(),
            work: 0,
        }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.work > MAX_STEPS
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.work += steps;
    }

    /// The routes from host `master` to host `slave` and back, if there are both.
    pub(super) fn both_ways(&mut self, master: usize, slave: usize) -> Option<[Vec<Step>; 2]> {
        let (master, slave) = (self.zones.hosts[master], self.zones.hosts[slave]);
        let (mut down, mut up) = (Vec::new(), Vec::new());
        self.route([master, slave], true, 0, &mut down)?;
        self.route([slave, master], false, 0, &mut up)?;
        (!down.is_empty() && !up.is_empty()).then_some([down, up])
    }

    /// `down` says which end is the master's, from which shortest paths are searched and kept.
    fn route(
        &mut self,
        ends: [usize; 2],
        down: bool,
        depth: usize,
        steps: &mut Vec<Step>,
    ) -> Option<()> {
        if ends[0] == ends[1] {
            return Some(());
        }
        let zones = self.zones;
        let [mut from, mut to] = ends.map(|point| zones.lineage(point));
        self.work += from.len() + to.len();
        if depth > MAX_DEPTH || self.is_exhausted() {
            return None;
        }
        while from.last() == to.last() {
            from.pop()?;
            to.pop();
        }
        let (start, end) = (*from.last()?, *to.last()?);
        let zone = &zones.zones[zones.points[start].parent];

        let mut pairs = from
            .iter()
            .flat_map(|&from| to.iter().map(move |&to| (from, to)));
        let bypass =
            (!zone.bypasses.is_empty()).then(|| pairs.find_map(|pair| zone.bypasses.get(&pair)));
        let legs = match (bypass.flatten(), zone.routing) {
            (Some(bypass), _) => vec![bypass],
            (None, Routing::Full) => vec![&zone.legs[*zone.leg_between.get(&(start, end))?]],
            (None, Routing::Shortest) => self.shortest(zone, start, end, down)?,
            (None, Routing::Star) => {
                steps.extend(zone.spokes.get(&start).iter().flat_map(|spokes| &spokes[0]));
                steps.extend(zone.backbone);
                steps.extend(zone.spokes.get(&end).iter().flat_map(|spokes| &spokes[1]));
                return (ends == [start, end]).then_some(());
            }
        };
        let mut at = ends[0];
        for leg in legs {
            self.route([at, leg.gateways[0]], down, depth + 1, steps)?;
            self.work += leg.steps.len() + 1;
            steps.extend(&leg.steps);
            at = leg.gateways[1];
        }
        self.route([at, ends[1]], down, depth + 1, steps)
    }

    fn shortest(
        &mut self,
        zone: &'z Zone,
        start: usize,
        end: usize,
        down: bool,
    ) -> Option<Vec<&'z Leg>> {
        let (root, mut at) = if down { (start, end) } else { (end, start) };
        let tree = self.trees.entry((root, down)).or_insert_with(|| {
            self.work += zone.legs.len();
            grow_tree(zone, root, down)
        });
        let mut legs = Vec::new();
        while at != root {
            let leg = &zone.legs[*tree.get(&at)?];
            legs.push(leg);
            at = if down { leg.from } else { leg.to };
        }
        if down {
            legs.reverse();
        }
        Some(legs)
    }
}

fn grow_tree(zone: &Zone, root: usize, down: bool) -> Tree {
    let mut leaving: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
    for (index, leg) in zone.legs.iter().enumerate() {
        let (near, far) = if down {
            (leg.from, leg.to)
        } else {
            (leg.to, leg.from)
        };
        leaving.entry(near).or_default().push((far, index));
    }
    let mut tree = Tree::new();
    let mut frontier = BinaryHeap::from([Reverse((0, usize::MAX, root))]);
    while let Some(Reverse((links, via, point))) = frontier.pop() {
        if *tree.entry(point).or_insert(via) == via {
            let onward = leaving.remove(&point).unwrap_or_default();
            frontier.extend(
                onward
                    .into_iter()
                    .map(|(far, leg)| Reverse((links + zone.legs[leg].steps.len(), leg, far))),
            );
        }
    }
    tree
}
