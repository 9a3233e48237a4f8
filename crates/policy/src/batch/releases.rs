//! When the running jobs are expected to give their nodes back.

use super::queue::Hole;
use super::time_list::TimeList;

#[derive(Debug, Clone, Default)]
struct Block {
    /// How many nodes come free at each time.
    list: TimeList,
    nodes: u32,
}

impl Block {
    #[inline]
    fn add(&mut self, time: f64, nodes: u32) {
        self.nodes += nodes;
        let place = self.list.place_of(time);
        match self.list.value_at(place, time) {
            Some(released) => *released += nodes,
            None => self.list.insert(place, time, nodes),
        }
    }

    #[inline]
    fn remove(&mut self, time: f64, nodes: u32) {
        let place = self.list.place_of(time);
        if let Some(released) = self
            .list
            .value_at(place, time)
            .filter(|released| **released >= nodes)
        {
            self.nodes -= nodes;
            *released -= nodes;
            if *released == 0 {
                self.list.remove(place);
            }
        }
    }

    /// Moves the earlier half to a block of its own, and gives that with its latest time.
    #[cold]
    fn split_off(&mut self) -> (f64, Box<Self>) {
        let list = self.list.split_off();
        let nodes = list.values().iter().sum();
        self.nodes -= nodes;
        (list.times()[0], Box::new(Self { list, nodes }))
    }

    /// The first time at which `width` nodes are free and how many are free then, given that
    /// `available` are free after the whole block.
    #[inline]
    fn first_with(&self, width: u32, mut available: u32) -> (f64, u32) {
        if available >= width {
            for (&time, &nodes) in self.list.times().iter().zip(self.list.values()) {
                if available - nodes < width {
                    return (time, available);
                }
                available -= nodes;
            }
        }
        (f64::INFINITY, available)
    }
}

/// A sorted list cut into blocks, so that neither a change nor a sum touches all of a large pool.
/// Equal times share one entry.
#[derive(Debug, Clone, Default)]
pub(super) struct Releases {
    /// Soonest first, each with the latest time that belongs in it. A small pool has none.
    earlier: Vec<(f64, Box<Block>)>,
    last: Block,
}

impl Releases {
    /// The index in `earlier` of the block for `time`; one past its end stands for the last block.
    #[inline]
    fn block_of(&self, time: f64) -> usize {
        self.earlier.partition_point(|&(limit, _)| limit < time)
    }

    #[inline]
    fn is_earlier(&self, time: f64) -> bool {
        self.earlier.last().is_some_and(|&(limit, _)| time <= limit)
    }

    #[inline]
    pub(super) fn add(&mut self, time: f64, nodes: u32) {
        if self.is_earlier(time) {
            return self.add_earlier(time, nodes);
        }
        self.last.add(time, nodes);
        if self.last.list.is_full() {
            self.earlier.push(self.last.split_off());
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, time: f64, nodes: u32) {
        if self.is_earlier(time) {
            self.remove_earlier(time, nodes);
        } else {
            self.last.remove(time, nodes);
        }
    }

    fn add_earlier(&mut self, time: f64, nodes: u32) {
        let index = self.block_of(time);
        let (_, block) = &mut self.earlier[index];
        block.add(time, nodes);
        if block.list.is_full() {
            let half = block.split_off();
            self.earlier.insert(index, half);
        }
    }

    fn remove_earlier(&mut self, time: f64, nodes: u32) {
        let index = self.block_of(time);
        let (_, block) = &mut self.earlier[index];
        block.remove(time, nodes);
        if block.list.earliest().is_none() {
            self.earlier.remove(index);
        }
    }

    /// The room that a reservation for a job of `width` nodes leaves, when `free` are free now.
    #[inline]
    pub(super) fn hole_before(&self, width: u32, now: f64, free: u32) -> Hole {
        let (mut shadow, mut available) = self.first_with(width, free);
        if shadow < now {
            // A job that has overrun is expected to end at any moment.
            (shadow, available) = (now, free + self.due_by(now));
        }
        Hole {
            now,
            shadow,
            free,
            extra: available.saturating_sub(width),
        }
    }

    /// The first time at which `width` nodes are free, and how many are free then.
    #[inline]
    fn first_with(&self, width: u32, mut available: u32) -> (f64, u32) {
        for (_, block) in &self.earlier {
            available += block.nodes;
            if available >= width {
                return block.first_with(width, available);
            }
        }
        self.last.first_with(width, available + self.last.nodes)
    }

    /// The nodes that should have come free by `time`.
    fn due_by(&self, time: f64) -> u32 {
        let (whole, rest) = self.earlier.split_at(self.block_of(time));
        let list = &rest.first().map_or(&self.last, |(_, block)| block).list;
        let whole = whole.iter().map(|(_, block)| &block.nodes);
        whole.chain(&list.values()[list.place_of(time)..]).sum()
    }
}
