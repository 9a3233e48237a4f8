//! Shortest paths from one master at a time.
//!
//! Routes cannot cross hosts, so the search visits junctions only, and each slave then picks the
//! best of its own links. A hub with 100,000 hosts costs a master no more than its own slaves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Element;

/// iSPD ranks routes by the time that this many Mbit take.
const PROBE_DATA: f64 = 10_000.0;

/// One direction of a link.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) element: u32,
}

impl Edge {
    pub(super) fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            ..self
        }
    }
}

/// Edges grouped by vertex, in the order they were declared.
#[derive(Debug, Clone)]
struct Adjacency {
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

impl Adjacency {
    fn new(vertices: usize, mut edges: Vec<Edge>, key: impl Fn(&Edge) -> u32) -> Self {
        edges.sort_by_key(&key);
        let mut starts = vec![0; vertices + 1];
        for edge in &edges {
            starts[key(edge) as usize + 1] += 1;
        }
        for vertex in 0..vertices {
            starts[vertex + 1] += starts[vertex];
        }
        Self { starts, edges }
    }

    fn of(&self, vertex: u32) -> &[Edge] {
        &self.edges[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }
}

/// What the latest search knows of a vertex. Stamps save clearing it between searches.
#[derive(Debug, Clone, Copy, Default)]
struct Visit {
    reached: u32,
    wanted: u32,
    cost: f64,
    via: Option<Edge>,
}

#[derive(Debug, Clone)]
pub(super) struct Search<'a> {
    elements: &'a [Element],
    /// For each vertex, the element that it is, if routes may cross it.
    junctions: &'a [Option<u32>],
    into_junctions: Adjacency,
    arriving: Adjacency,
    visits: Vec<Visit>,
    stamp: u32,
    /// Edges looked at so far.
    pub(super) steps: u64,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        elements: &'a [Element],
        junctions: &'a [Option<u32>],
        edges: Vec<Edge>,
    ) -> Self {
        let vertices = junctions.len();
        let inner = edges
            .iter()
            .filter(|edge| junctions[edge.to as usize].is_some());
        Self {
            elements,
            junctions,
            into_junctions: Adjacency::new(vertices, inner.copied().collect(), |edge| edge.from),
            arriving: Adjacency::new(vertices, edges, |edge| edge.to),
            visits: vec![Visit::default(); vertices],
            stamp: 0,
            steps: 0,
        }
    }

    fn cost(&self, element: u32) -> f64 {
        // A faulty element is reported elsewhere, and must not derail the search.
        self.elements[element as usize]
            .transfer_time(PROBE_DATA)
            .max(0.0)
    }

    /// Searches from `source` until every junction that leads to one of `targets` is settled.
    pub(super) fn run(&mut self, source: u32, targets: impl Iterator<Item = u32>) {
        self.stamp += 1;
        let stamp = self.stamp;
        let mut wanted = 0_usize;
        for target in targets {
            for edge in self.arriving.of(target) {
                self.steps += 1;
                let visit = &mut self.visits[edge.from as usize];
                if self.junctions[edge.from as usize].is_some() && visit.wanted != stamp {
                    visit.wanted = stamp;
                    wanted += 1;
                }
            }
        }
        self.visits[source as usize] = Visit {
            reached: stamp,
            ..Visit::default()
        };
        // Costs are never negative, so their bits sort as they do.
        let mut frontier = BinaryHeap::from([Reverse((0_u64, source))]);
        while let Some(Reverse((bits, vertex))) = frontier.pop() {
            let visit = self.visits[vertex as usize];
            if bits != visit.cost.to_bits() {
                continue;
            }
            wanted -= usize::from(visit.wanted == stamp);
            if wanted == 0 {
                break;
            }
            for &edge in self.into_junctions.of(vertex) {
                self.steps += 1;
                let junction =
                    self.junctions[edge.to as usize].map_or(0.0, |element| self.cost(element));
                let cost = visit.cost + self.cost(edge.element) + junction;
                let next = &mut self.visits[edge.to as usize];
                if next.reached != stamp || cost < next.cost {
                    (next.reached, next.cost, next.via) = (stamp, cost, Some(edge));
                    frontier.push(Reverse((cost.to_bits(), edge.to)));
                }
            }
        }
    }

    /// Appends the elements between `target` and the latest source, nearest `target` first.
    /// Returns whether there is a path.
    pub(super) fn trace_back(&self, target: u32, hops: &mut Vec<u32>) -> bool {
        let cost = |edge: &Edge| self.visits[edge.from as usize].cost + self.cost(edge.element);
        let mut step = (self.arriving.of(target).iter().copied())
            .filter(|edge| {
                edge.from != target && self.visits[edge.from as usize].reached == self.stamp
            })
            .min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let found = step.is_some();
        while let Some(edge) = step {
            hops.extend(self.junctions[edge.to as usize]);
            hops.push(edge.element);
            step = self.visits[edge.from as usize].via;
        }
        found
    }
}
