//! When the running jobs are expected to give their nodes back.

use super::queue::Hole;

/// The most times in a block.
const BLOCK: usize = 64;

#[derive(Debug, Clone, Default)]
struct Block {
    /// How many nodes come free at each time, latest first.
    releases: Vec<(f64, u32)>,
    nodes: u32,
}

impl Block {
    /// How many of the times are later than `time`.
    #[inline]
    fn place_of(&self, time: f64) -> usize {
        self.releases.partition_point(|&(other, _)| other > time)
    }
}

/// A sorted list cut into blocks, so that neither a change nor a sum touches all of a large pool.
/// Equal times share one entry.
#[derive(Debug, Clone, Default)]
pub(super) struct Releases {
    /// Soonest first, each with the latest time that belongs in it. A small pool has none.
    earlier: Vec<(f64, Block)>,
    last: Block,
}

impl Releases {
    /// The block for `time`, with its place among the blocks.
    #[inline]
    fn block_of(&mut self, time: f64) -> (usize, &mut Block) {
        let index = self.earlier.partition_point(|&(limit, _)| limit < time);
        let earlier = self.earlier.get_mut(index);
        (index, earlier.map_or(&mut self.last, |(_, block)| block))
    }

    #[inline]
    pub(super) fn add(&mut self, time: f64, nodes: u32) {
        let (index, block) = self.block_of(time);
        let place = block.place_of(time);
        block.nodes += nodes;
        match block.releases.get_mut(place) {
            Some((other, released)) if *other == time => *released += nodes,
            _ => block.releases.insert(place, (time, nodes)),
        }
        if block.releases.len() == BLOCK {
            let releases = block.releases.split_off(BLOCK / 2);
            let (limit, nodes) = (releases[0].0, releases.iter().map(|(_, nodes)| nodes).sum());
            block.nodes -= nodes;
            self.earlier
                .insert(index, (limit, Block { releases, nodes }));
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, time: f64, nodes: u32) {
        let (index, block) = self.block_of(time);
        let place = block.place_of(time);
        if let Some((other, released)) = block.releases.get_mut(place)
            && *other == time
            && *released >= nodes
        {
            block.nodes -= nodes;
            *released -= nodes;
            if *released == 0 {
                block.releases.remove(place);
            }
        }
        if block.releases.is_empty() && index < self.earlier.len() {
            self.earlier.remove(index);
        }
    }

    /// The room that a reservation for a job of `width` nodes leaves, when `free` are free now.
    #[inline]
    pub(super) fn hole_before(&self, width: u32, now: f64, free: u32) -> Hole {
        // A job that has overrun is expected to end at any moment, so it counts as ending now.
        let (mut shadow, mut available) = (now, free);
        let earlier = self.earlier.iter().map(|(limit, block)| (*limit, block));
        'search: for (limit, block) in earlier.chain([(f64::INFINITY, &self.last)]) {
            if limit <= now || available.saturating_add(block.nodes) < width {
                available = available.saturating_add(block.nodes);
                continue;
            }
            for &(time, nodes) in block.releases.iter().rev() {
                if time > now {
                    if available >= width {
                        break 'search;
                    }
                    shadow = time;
                }
                available = available.saturating_add(nodes);
            }
        }
        Hole {
            now,
            shadow: if available < width {
                f64::INFINITY
            } else {
                shadow
            },
            free,
            extra: available.saturating_sub(width),
        }
    }
}
