//! Finding the slave that would finish a task first, without looking at every slave.

use super::View;
use super::ranking::Rank;

/// The slaves from the fastest to the slowest, each with a time at which it is ready.
///
/// They are the leaves of a binary tree. A node knows the earliest time, the highest speed and the
/// first slave beneath it, so a search can pass over every node whose best case cannot win.
#[derive(Debug, Clone, Default)]
pub(super) struct SpeedTree {
    nodes: Vec<Node>,
    /// The node of each member.
    leaves: Vec<u32>,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    ready: f64,
    speed: f64,
    first: usize,
}

const EMPTY: Node = Node {
    ready: f64::INFINITY,
    speed: 0.0,
    first: usize::MAX,
};

impl SpeedTree {
    /// Up to this many slaves, looking at each is faster.
    const FEW: usize = 16;

    /// Members with these speeds, numbered from 0 and all ready at `ready`.
    pub(super) fn new(speeds: &[f64], ready: f64) -> Self {
        let width = speeds.len().next_power_of_two();
        let mut order: Vec<_> = (0..speeds.len()).collect();
        order.sort_by_key(|&member| Rank::of(speeds[member].recip()));
        let (mut nodes, mut leaves) = (vec![EMPTY; 2 * width], vec![0; speeds.len()]);
        for (leaf, first) in (width..).zip(order) {
            nodes[leaf] = Node {
                ready,
                speed: speeds[first],
                first,
            };
            leaves[first] = leaf as u32;
        }
        for node in (1..width).rev() {
            let (left, right) = (nodes[2 * node], nodes[2 * node + 1]);
            nodes[node] = Node {
                ready: left.ready.min(right.ready),
                speed: left.speed.max(right.speed),
                first: left.first.min(right.first),
            };
        }
        Self { nodes, leaves }
    }

    #[inline]
    pub(super) fn ready(&self, member: usize) -> f64 {
        self.nodes[self.leaves[member] as usize].ready
    }

    #[inline]
    pub(super) fn speed(&self, member: usize) -> f64 {
        self.nodes[self.leaves[member] as usize].speed
    }

    pub(super) fn set_ready(&mut self, member: usize, mut ready: f64) {
        let mut node = self.leaves[member] as usize;
        while node > 0 && self.nodes[node].ready != ready {
            self.nodes[node].ready = ready;
            ready = ready.min(self.nodes[node ^ 1].ready);
            node /= 2;
        }
    }

    /// What [`View::best_index`] gives for the `cost` of a ready time and a speed, when the members
    /// are the slaves. A cost must not fall with a later time or a lower speed.
    pub(super) fn best_slave(&self, view: &View, cost: impl Fn(f64, f64) -> f64) -> usize {
        let best = (self.leaves.len() > Self::FEW)
            .then(|| self.least(&cost, |slave| view.slaves()[slave].up));
        match best.flatten() {
            Some((_, slave)) => slave,
            None => view.best_index(|slave| cost(self.ready(slave), self.speed(slave))),
        }
    }

    /// The least finite `cost` among the members that `count`, and the first member that has it.
    pub(super) fn least(
        &self,
        cost: &impl Fn(f64, f64) -> f64,
        counts: impl Fn(usize) -> bool,
    ) -> Option<(f64, usize)> {
        self.least_below(f64::INFINITY, cost, counts)
    }

    /// The same for costs of any kind that are below `limit`.
    pub(super) fn least_below<Cost: PartialOrd + Copy>(
        &self,
        limit: Cost,
        cost: &impl Fn(f64, f64) -> Cost,
        counts: impl Fn(usize) -> bool,
    ) -> Option<(Cost, usize)> {
        let best_case = |node: usize| {
            let Node {
                ready,
                speed,
                first,
            } = self.nodes[node];
            (node, (cost(ready, speed), first))
        };
        let (mut best, mut next) = ((limit, 0), best_case(1));
        // The search takes the better child first, and leaves the other here.
        let (mut pending, mut depth) = ([next; u32::BITS as usize], 0);
        loop {
            let (node, case) = next;
            if case < best && 2 * node < self.nodes.len() {
                let (left, right) = (best_case(2 * node), best_case(2 * node + 1));
                (next, pending[depth]) = if right.1 < left.1 {
                    (right, left)
                } else {
                    (left, right)
                };
                depth += 1;
                continue;
            }
            if case < best && counts(case.1) {
                best = case;
            }
            if depth == 0 {
                return (best.0 < limit).then_some(best);
            }
            depth -= 1;
            next = pending[depth];
        }
    }

    /// Shows `visit` each member that is ready before `limit`, fastest first, with its time.
    /// Each call returns the limit for the rest.
    pub(super) fn for_each_before(&self, mut limit: f64, mut visit: impl FnMut(usize, f64) -> f64) {
        let mut node = 1;
        while node > 0 {
            let Node { ready, first, .. } = self.nodes[node];
            if ready < limit && 2 * node < self.nodes.len() {
                node *= 2;
                continue;
            }
            if ready < limit {
                limit = visit(first, ready);
            }
            // Climb while this is a right child, and then go on with the sibling.
            node >>= node.trailing_ones();
            node += usize::from(node > 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use gridloom_random::Seed;

    use super::*;

    #[test]
    fn searches_equal_a_look_at_every_member() {
        for seed in 0..60 {
            let mut random = Seed::new(seed).stream("tree");
            // Few different values, so that costs tie.
            let (count, values) = (1 + random.index(90), [2, 5, 1000][random.index(3)]);
            let speeds: Vec<_> = (0..count)
                .map(|_| 1.0 + random.index(values) as f64)
                .collect();
            let (mut tree, mut ready) = (SpeedTree::new(&speeds, 0.0), vec![0.0; count]);
            for _ in 0..100 {
                let member = random.index(count);
                ready[member] = random.index(values) as f64;
                tree.set_ready(member, ready[member]);
                let (now, work, absent) = (
                    random.index(values) as f64,
                    random.index(9 * values) as f64,
                    random.index(7),
                );
                let cost = |ready: f64, speed: f64| ready.max(now) + work / speed;
                let counts = |member: usize| member % 5 != absent;
                let costs = (0..count)
                    .filter(|&it| counts(it))
                    .map(|it| (cost(ready[it], speeds[it]), it));
                assert_eq!(
                    tree.least(&cost, counts),
                    costs.min_by(|a, b| a.0.total_cmp(&b.0))
                );

                let mut expected: Vec<_> = (0..count).filter(|&it| ready[it] < now).collect();
                expected.sort_by(|&a, &b| speeds[b].total_cmp(&speeds[a]));
                let mut found = Vec::new();
                tree.for_each_before(now, |member, _| {
                    found.push(member);
                    now
                });
                assert_eq!(found, expected);
            }
        }
    }
}
