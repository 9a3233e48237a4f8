//! A platform's tree of zones, with the routes that each one declares.

use std::collections::HashMap;

/// A link of the model, by its index, and whether it is crossed backwards.
pub(super) type Step = (u32, bool);

/// A host, a router or a zone.
pub(super) struct Point {
    /// The zone that it is in. The root zone is in itself.
    pub(super) parent: usize,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An index into the model's hosts.
    Host(usize),
    Router,
    Zone(usize),
}

/// A declared route between two points of one zone.
#[derive(Clone)]
pub(super) struct Leg {
    pub(super) from: usize,
    pub(super) to: usize,
    /// Where it really starts and ends: the gateways, between zones.
    pub(super) gateways: [usize; 2],
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Routing {
    /// Only declared routes exist.
    Full,
    /// Declared routes are chained, by the fewest links.
    Shortest,
    /// Each host has its own links, and all share a backbone.
    Star,
}

pub(super) struct Zone {
    pub(super) point: usize,
    pub(super) routing: Routing,
    pub(super) legs: Vec<Leg>,
    /// The index of each leg, by its ends.
    pub(super) leg_between: HashMap<(usize, usize), usize>,
    pub(super) bypasses: HashMap<(usize, usize), Leg>,
    pub(super) backbone: Option<Step>,
    /// In a star, each host's links up and down.
    pub(super) spokes: HashMap<usize, [Vec<Step>; 2]>,
}

/// The zone that holds whatever a file declares outside every zone.
pub(super) const ROOT: usize = 0;

pub(super) struct Zones {
    pub(super) points: Vec<Point>,
    pub(super) zones: Vec<Zone>,
    /// The point of each of the model's hosts.
    pub(super) hosts: Vec<usize>,
}

impl Zones {
    pub(super) fn new() -> Self {
        let mut zones = Self {
            points: Vec::new(),
            zones: Vec::new(),
            hosts: Vec::new(),
        };
        zones.add_zone(ROOT, Routing::Full);
        zones
    }

    pub(super) fn add_point(&mut self, parent: usize, kind: Kind) -> usize {
        self.points.push(Point { parent, kind });
        let point = self.points.len() - 1;
        self.hosts
            .extend(matches!(kind, Kind::Host(_)).then_some(point));
        point
    }

    pub(super) fn add_zone(&mut self, parent: usize, routing: Routing) -> usize {
        let point = self.add_point(parent, Kind::Zone(self.zones.len()));
        self.zones.push(Zone {
            point,
            routing,
            legs: Vec::new(),
            leg_between: HashMap::new(),
            bypasses: HashMap::new(),
            backbone: None,
            spokes: HashMap::new(),
        });
        self.zones.len() - 1
    }

    /// `point`, then each zone around it, up to but without the root.
    pub(super) fn lineage(&self, point: usize) -> Vec<usize> {
        let outer = |&point: &usize| {
            Some(self.points[point].parent)
                .filter(|&zone| zone != ROOT)
                .map(|zone| self.zones[zone].point)
        };
        std::iter::successors(Some(point), outer).collect()
    }
}
