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
    /// By node, up to the last that can be shared. A job that takes all the cores of its nodes
    /// changes only their bits, so that its cost does not grow with its width.
    rooms: Vec<Room>,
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
        self.rooms.clone_from(&source.rooms);
        self.free_cores.clone_from(&source.free_cores);
    }
}

impl Occupancy {
    pub(crate) fn new(types: &[TypeLayout], size: u32) -> Self {
        let shared = types
            .iter()
            .rposition(|kind| kind.room.cores > 1)
            .map_or(0, |last| last + 1);
        let rooms = types[..shared]
            .iter()
            .flat_map(|kind| kind.nodes.clone().map(|_| kind.room));
        Self {
            idle: NodeSet::new(size, std::iter::once(0..size)),
            open: NodeSet::new(size, []),
            rooms: rooms.collect(),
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
    pub(crate) fn room<'a>(&'a self, node: u32, host: &'a Host) -> &'a Room {
        self.rooms.get(node as usize).unwrap_or(&host.layout.room)
    }

    pub(crate) fn take(&mut self, shares: &[Share], types: &[TypeLayout]) {
        for share in shares {
            self.free_cores[share.node_type] -= share.count * share.cores;
            self.idle.remove(share.nodes());
            if share.cores == types[share.node_type].room.cores {
                continue;
            }
            for node in share.nodes() {
                let room = &mut self.rooms[node as usize];
                room.cores -= share.cores;
                room.memory_mb -= share.memory_mb as u32;
                (room.gpus.iter_mut().zip(share.gpus_by_model))
                    .for_each(|(free, held)| *free -= held);
                self.open.set(node, room.cores > 0);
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
                let room = &mut self.rooms[node as usize];
                room.cores += share.cores;
                room.memory_mb += share.memory_mb as u32;
                (room.gpus.iter_mut().zip(share.gpus_by_model))
                    .for_each(|(free, held)| *free += held);
                self.open.set(node, room.cores < all_cores);
                self.idle.set(node, room.cores == all_cores);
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
        let mut found = 0;
        for host in hosts {
            let each = u64::from(shape.cores_in(&host.layout.room, host.gpu_models));
            for (word, bits) in words(host.layout.nodes.clone()) {
                let bits = bits & usable.word(word);
                found += each * u64::from((bits & self.idle.word(word)).count_ones());
                let mut open = if shape.whole_nodes {
                    0
                } else {
                    bits & self.open.word(word)
                };
                while open != 0 && found < needed {
                    let room = &self.rooms[word * 64 + open.trailing_zeros() as usize];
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
                    0 => (1, &self.rooms[first as usize]),
                    count => (count, &host.layout.room),
                };
                visit(first..first + count, room);
                left &= !(u64::MAX >> (64 - count) << bit);
            }
        }
    }
}
