//! Which nodes are closed now, and which are reserved later.

use std::ops::Range;
use std::sync::Arc;

use gridloom_core::Label;

use crate::layout::Layout;
use crate::node_set::NodeSet;
use crate::site::{Closure, ClosureKind, Moment};

/// A [`Closure`] on the trace's clock.
#[derive(Debug)]
struct Closed {
    kind: ClosureKind,
    name: Option<Label>,
    time: Range<f64>,
    nodes: Vec<Range<u32>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Calendar {
    size: u32,
    /// In the order of their starts.
    entries: Arc<[Closed]>,
    /// The start and the end of each entry, in order of time.
    edges: Arc<[(f64, usize)]>,
    edges_passed: usize,
    in_force: Vec<usize>,
    /// The reservations that have not ended, in the order of their starts.
    reservations: Vec<usize>,
    /// The nodes that are not down, drained or absent.
    pub(crate) up: NodeSet,
    /// The nodes that are not absent.
    pub(crate) present: NodeSet,
    /// The nodes that have not closed for ever; `None` if that is all of them.
    pub(crate) lasting: Option<NodeSet>,
}

impl Calendar {
    pub(crate) fn new(layout: &Layout, start_time: f64) -> Self {
        let resolve = |closure: &Closure| {
            let time =
                |moment: Option<Moment>, open| moment.map_or(open, |at| at.on_trace(start_time));
            Closed {
                kind: closure.kind,
                name: closure.name.as_deref().map(Label::from),
                time: time(closure.start, f64::NEG_INFINITY)..time(closure.end, f64::INFINITY),
                nodes: match closure.nodes.is_empty() {
                    true => std::iter::once(0..layout.size).collect(),
                    false => closure
                        .nodes
                        .iter()
                        .map(|nodes| layout.numbers(nodes))
                        .collect(),
                },
            }
        };
        let mut entries: Vec<Closed> = layout.site.calendar.iter().map(resolve).collect();
        entries.retain(|entry| !entry.time.is_empty());
        entries.sort_by(|a, b| a.time.start.total_cmp(&b.time.start));
        let mut edges: Vec<(f64, usize)> = (entries.iter().enumerate())
            .flat_map(|(index, entry)| [(entry.time.start, index), (entry.time.end, index)])
            .filter(|&(time, _)| time < f64::INFINITY)
            .collect();
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            size: layout.size,
            reservations: (0..entries.len())
                .filter(|&index| entries[index].kind == ClosureKind::Reservation)
                .collect(),
            entries: entries.into(),
            edges: edges.into(),
            edges_passed: 0,
            in_force: Vec::new(),
            up: layout.all_nodes.clone(),
            present: layout.all_nodes.clone(),
            lasting: None,
        }
    }

    /// When nodes next close or open.
    pub(crate) fn next_edge(&self) -> f64 {
        self.edges
            .get(self.edges_passed)
            .map_or(f64::INFINITY, |edge| edge.0)
    }

    /// Passes the edges up to `now`, and gives the nodes that have just failed.
    pub(crate) fn advance(&mut self, now: f64) -> NodeSet {
        let entries = &self.entries;
        let mut failed = NodeSet::new(self.size, []);
        while let Some(&(_, index)) = self
            .edges
            .get(self.edges_passed)
            .filter(|edge| edge.0 <= now)
        {
            self.edges_passed += 1;
            if entries[index].time.contains(&now) {
                self.in_force.push(index);
                if entries[index].kind == ClosureKind::Outage {
                    entries[index]
                        .nodes
                        .iter()
                        .for_each(|nodes| failed.insert(nodes.clone()));
                }
            }
        }
        self.in_force.retain(|&index| entries[index].time.end > now);
        self.reservations
            .retain(|&index| entries[index].time.end > now);
        let all_but = |closes: fn(&Closed) -> bool| {
            let mut open = NodeSet::new(self.size, std::iter::once(0..self.size));
            let closed = self
                .in_force
                .iter()
                .map(|&index| &entries[index])
                .filter(|entry| closes(entry));
            closed
                .flat_map(|entry| &entry.nodes)
                .for_each(|nodes| open.remove(nodes.clone()));
            open
        };
        self.up = all_but(|entry| entry.kind != ClosureKind::Reservation);
        self.present = all_but(|entry| entry.kind == ClosureKind::Absent);
        let lasting = all_but(|entry| {
            entry.kind != ClosureKind::Reservation && entry.time.end == f64::INFINITY
        });
        self.lasting = Some(lasting).filter(|nodes| nodes.count(0..self.size) < self.size);
        failed
    }

    pub(crate) fn has_reservation(&self, name: &Label) -> bool {
        let is_named = |entry: &Closed| {
            entry.kind == ClosureKind::Reservation && entry.name.as_ref() == Some(name)
        };
        self.entries.iter().any(is_named)
    }

    /// Sets `usable` to the nodes on which a job may run from `start` for `length` seconds. A job
    /// whose reservation is over is treated like any other.
    #[inline]
    pub(crate) fn usable(
        &self,
        reservation: Option<&Label>,
        start: f64,
        length: f64,
        usable: &mut NodeSet,
    ) {
        usable.clone_from(&self.up);
        if self.reservations.is_empty() {
            return;
        }
        let unfinished = || {
            let entries = self.reservations.iter().map(|&index| &self.entries[index]);
            entries.filter(|entry| entry.time.end > start)
        };
        let is_own = |entry: &&Closed| entry.name.as_ref() == reservation;
        if reservation.is_some() && unfinished().any(|entry| is_own(&entry)) {
            let own = unfinished()
                .filter(is_own)
                .filter(|entry| entry.time.start <= start);
            usable.intersect(&NodeSet::new(
                self.size,
                own.flat_map(|entry| entry.nodes.clone()),
            ));
            return;
        }
        let in_the_way = unfinished()
            .take_while(|entry| entry.time.start <= start || entry.time.start < start + length);
        in_the_way
            .flat_map(|entry| &entry.nodes)
            .for_each(|nodes| usable.remove(nodes.clone()));
    }

    /// The first time after `after` at which a reservation ends, or the job's own begins.
    pub(crate) fn next_opening(&self, reservation: Option<&Label>, after: f64) -> f64 {
        let times = self
            .reservations
            .iter()
            .map(|&index| &self.entries[index])
            .map(|entry| {
                let is_own = reservation.is_some() && entry.name.as_ref() == reservation;
                if is_own && entry.time.start > after {
                    entry.time.start
                } else {
                    entry.time.end
                }
            });
        times
            .filter(|&time| time > after)
            .fold(f64::INFINITY, f64::min)
    }

    /// For each type, the seconds of `span` during which its nodes were present, summed over them.
    /// The calendar must not have been advanced.
    pub(crate) fn node_seconds(mut self, layout: &Layout, span: Range<f64>) -> Vec<f64> {
        let mut seconds = vec![0.0; layout.types.len()];
        let mut now = span.start;
        while now < span.end {
            self.advance(now);
            let mut later = self.edges[self.edges_passed..].iter();
            let change = later.find(|edge| self.entries[edge.1].kind == ClosureKind::Absent);
            let until = change.map_or(span.end, |edge| edge.0.min(span.end));
            for (sum, kind) in seconds.iter_mut().zip(&layout.types) {
                *sum += f64::from(self.present.count(kind.nodes.clone())) * (until - now);
            }
            now = until;
        }
        seconds
    }
}
