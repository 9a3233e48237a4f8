//! What is free on each node, and whether a job fits there.

use std::ops::Range;

use crate::Share;
use crate::layout::TypeLayout;
use crate::node_set::{NodeSet, words};
use crate::site::NodeType;

/// A count for each model of GPU of a node type, in the order of their names.
pub(crate) type GpuCounts = [u8; NodeType::MAX_GPU_MODELS];

/// What is free on one node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Room {
    pub(crate) cores: u32,
    pub(crate) memory_mb: u32,
    pub(crate) gpus: GpuCounts,
}

impl Room {
    pub(crate) fn of(node: &NodeType) -> Self {
        let mut gpus = GpuCounts::default();
        (gpus.iter_mut().zip(node.gpus.values())).for_each(|(free, &count)| *free = count as u8);
        Self {
            cores: node.cores,
            memory_mb: node.memory_mb.map_or(u32::MAX, |size| size as u32),
            gpus,
        }
    }

    /// The free GPUs of the models whose bits are set.
    pub(crate) fn gpus_of(&self, models: u8) -> u32 {
        let allowed = self
            .gpus
            .iter()
            .enumerate()
            .filter(|(model, _)| models >> model & 1 == 1);
        allowed.map(|(_, &count)| u32::from(count)).sum()
    }
}

/// How a job's resources lie on its nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) cores: u32,
    /// The number of nodes, if it is fixed.
    pub(crate) nodes: Option<u32>,
    /// With fixed nodes, the cores on each. Otherwise each node gives a multiple of this.
    pub(crate) step: u32,
    pub(crate) memory_per_core: u32,
    pub(crate) memory_per_node: u32,
    pub(crate) gpus_per_node: u32,
    pub(crate) whole_nodes: bool,
}

impl Shape {
    /// The cores that a node with `room` can give.
    #[inline]
    pub(crate) fn cores_in(&self, room: &Room, gpu_models: u8) -> u32 {
        if room.memory_mb < self.memory_per_node
            || (self.gpus_per_node > 0 && room.gpus_of(gpu_models) < self.gpus_per_node)
        {
            return 0;
        }
        let mut cores = room.cores;
        if u64::from(cores) * u64::from(self.memory_per_core) > room.memory_mb.into() {
            cores = room.memory_mb / self.memory_per_core;
        }
        match self.nodes {
            _ if cores < self.step => 0,
            Some(_) => self.step,
            None if self.step == 1 => cores,
            None => cores - cores % self.step,
        }
    }

    /// The memory that it holds on a node of its own: what it asks for, or else all there is.
    pub(crate) fn memory_of_whole(&self, node: &TypeLayout) -> u64 {
        let per_core = u64::from(self.memory_per_core) * u64::from(node.room.cores);
        match u64::from(self.memory_per_node) + per_core {
            0 => node.memory_mb,
            asked => asked.min(node.memory_mb),
        }
    }

    /// The cores that its nodes must be able to give together.
    #[inline]
    pub(crate) fn cores_needed(&self) -> u64 {
        (self.nodes).map_or(self.cores.into(), |nodes| {
            u64::from(nodes) * u64::from(self.step)
        })
    }
}

/// A type of node that a job can run on.
#[derive(Debug, Clone)]
pub(crate) struct Host {
    pub(crate) node_type: usize,
    pub(crate) layout: TypeLayout,
    /// A bit for each of the type's models of GPU that the job accepts.
    pub(crate) gpu_models: u8,
}

/// A node is idle, or open (in use, with cores to spare), or full.
#[derive(Debug, Default)]
pub(crate) struct Occupancy {
    idle: NodeSet,
    open: NodeSet,
    /// What is free, by node. Backfill copies these often, so each ends at the last node that can
    /// be shared and has that resource. A job that takes all the cores of its nodes changes only
    /// their bits, so that its cost does not grow with its width.
    cores: Vec<u32>,
    memory_mb: Vec<u32>,
    gpus: Vec<GpuCounts>,
    /// By type.
    free_cores: Vec<u32>,
}

impl Clone for Occupancy {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.idle.clone_from(&source.idle);
        self.open.clone_from(&source.open);
        self.cores.clone_from(&source.cores);
        self.memory_mb.clone_from(&source.memory_mb);
        self.gpus.clone_from(&source.gpus);
        self.free_cores.clone_from(&source.free_cores);
    }
}

impl Occupancy {
    pub(crate) fn new(types: &[TypeLayout], size: u32) -> Self {
        let rooms = |has: fn(&TypeLayout) -> bool| {
            let last = types
                .iter()
                .rposition(|kind| kind.room.cores > 1 && has(kind));
            let kinds = &types[..last.map_or(0, |last| last + 1)];
            kinds
                .iter()
                .flat_map(|kind| kind.nodes.clone().map(|_| kind.room))
        };
        Self {
            idle: NodeSet::new(size, std::iter::once(0..size)),
            open: NodeSet::new(size, []),
            cores: rooms(|_| true).map(|room| room.cores).collect(),
            memory_mb: rooms(|kind| kind.memory_mb > 0)
                .map(|room| room.memory_mb)
                .collect(),
            gpus: rooms(|kind| kind.room.gpus_of(u8::MAX) > 0)
                .map(|room| room.gpus)
                .collect(),
            free_cores: types
                .iter()
                .map(|kind| kind.nodes.len() as u32 * kind.room.cores)
                .collect(),
        }
    }

    pub(crate) fn free_cores(&self) -> u32 {
        self.free_cores.iter().sum()
    }

    /// Whether any of `nodes` has a free core.
    pub(crate) fn has_room_on(&self, nodes: &NodeSet) -> bool {
        self.idle.meets(nodes) || self.open.meets(nodes)
    }

    /// What is free on a node that is idle or open.
    #[inline]
    pub(crate) fn room(&self, node: u32, host: &Host) -> Room {
        let (node, idle) = (node as usize, &host.layout.room);
        Room {
            cores: *self.cores.get(node).unwrap_or(&idle.cores),
            memory_mb: *self.memory_mb.get(node).unwrap_or(&idle.memory_mb),
            gpus: *self.gpus.get(node).unwrap_or(&idle.gpus),
        }
    }

    pub(crate) fn take(&mut self, shares: &[Share], types: &[TypeLayout]) {
        for share in shares {
            self.free_cores[share.node_type] -= share.count * share.cores;
            self.idle.remove(share.nodes());
            if share.cores == types[share.node_type].room.cores {
                continue;
            }
            for node in share.nodes() {
                self.cores[node as usize] -= share.cores;
                if let Some(free) = self.memory_mb.get_mut(node as usize) {
                    *free -= share.memory_mb as u32;
                }
                if let Some(free) = self.gpus.get_mut(node as usize) {
                    (free.iter_mut().zip(share.gpus_by_model))
                        .for_each(|(free, held)| *free -= held);
                }
                self.open.set(node, self.cores[node as usize] > 0);
            }
        }
    }

    pub(crate) fn give_back(&mut self, shares: &[Share], types: &[TypeLayout]) {
        for share in shares {
            self.free_cores[share.node_type] += share.count * share.cores;
            let all_cores = types[share.node_type].room.cores;
            if share.cores == all_cores {
                self.idle.insert(share.nodes());
                continue;
            }
            for node in share.nodes() {
                self.cores[node as usize] += share.cores;
                if let Some(free) = self.memory_mb.get_mut(node as usize) {
                    *free += share.memory_mb as u32;
                }
                if let Some(free) = self.gpus.get_mut(node as usize) {
                    (free.iter_mut().zip(share.gpus_by_model))
                        .for_each(|(free, held)| *free += held);
                }
                let is_idle = self.cores[node as usize] == all_cores;
                self.open.set(node, !is_idle);
                self.idle.set(node, is_idle);
            }
        }
    }

    /// Whether a job fits on the `usable` nodes.
    pub(crate) fn fits(&self, shape: &Shape, hosts: &[Host], usable: &NodeSet) -> bool {
        let needed = shape.cores_needed();
        if hosts
            .iter()
            .map(|host| u64::from(self.free_cores[host.node_type]))
            .sum::<u64>()
            < needed
        {
            return false;
        }
        // Counting bits settles most cases: idle nodes are enough, or open ones cannot make up the rest.
        let (mut found, mut most_on_open) = (0, 0);
        for host in hosts {
            let (mut idle, mut open) = (0, 0);
            for (word, bits) in words(host.layout.nodes.clone()) {
                let bits = bits & usable.word(word);
                idle += (bits & self.idle.word(word)).count_ones();
                open += (bits & self.open.word(word)).count_ones();
            }
            let each = u64::from(shape.cores_in(&host.layout.room, host.gpu_models));
            found += each * u64::from(idle);
            most_on_open += each * u64::from(open);
        }
        if found >= needed || shape.whole_nodes || found + most_on_open < needed {
            return found >= needed;
        }
        for host in hosts {
            for (word, bits) in words(host.layout.nodes.clone()) {
                let mut open = bits & usable.word(word) & self.open.word(word);
                while open != 0 {
                    let room = &self.room(word as u32 * 64 + open.trailing_zeros(), host);
                    found += u64::from(shape.cores_in(room, host.gpu_models));
                    open &= open - 1;
                }
                if found >= needed {
                    return true;
                }
            }
        }
        false
    }

    /// Visits the `usable` nodes of `host` that have a free core, in order: the idle ones in
    /// stretches, and the open ones singly, unless `idle_only`.
    #[inline]
    pub(crate) fn visit(
        &self,
        host: &Host,
        usable: &NodeSet,
        idle_only: bool,
        mut visit: impl FnMut(Range<u32>, &Room),
    ) {
        for (word, bits) in words(host.layout.nodes.clone()) {
            let bits = bits & usable.word(word);
            let idle = bits & self.idle.word(word);
            let mut left = if idle_only {
                idle
            } else {
                idle | bits & self.open.word(word)
            };
            while left != 0 {
                let bit = left.trailing_zeros();
                let first = word as u32 * 64 + bit;
                let (count, room) = match (idle >> bit).trailing_ones() {
                    0 => (1, self.room(first, host)),
                    count => (count, host.layout.room),
                };
                visit(first..first + count, &room);
                left &= !(u64::MAX >> (64 - count) << bit);
            }
        }
    }
}
