//! When the running jobs are expected to give their nodes back.

use super::queue::Hole;

/// A block is split when it grows past this.
const BLOCK: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Release {
    time: f64,
    nodes: u32,
}

#[derive(Debug, Clone, Default)]
struct Block {
    /// Latest first, since most jobs are short and the end of a list is the cheapest to change.
    releases: Vec<Release>,
    nodes: u32,
}

impl Block {
    #[inline]
    fn ends_before(&self, time: f64) -> bool {
        self.releases
            .first()
            .is_some_and(|latest| latest.time < time)
    }
}

/// A sorted list cut into blocks, so that neither a change nor a sum touches all of a large pool.
/// Equal times share one entry, and only a sole block may be empty.
#[derive(Debug, Clone)]
pub(super) struct Releases {
    blocks: Vec<Block>,
}

impl Default for Releases {
    fn default() -> Self {
        Self {
            blocks: vec![Block::default()],
        }
    }
}

impl Releases {
    /// The block that holds `time`, or should.
    #[inline]
    fn block_of(&self, time: f64) -> usize {
        self.blocks[..self.blocks.len() - 1].partition_point(|block| block.ends_before(time))
    }

    #[inline]
    pub(super) fn add(&mut self, time: f64, nodes: u32) {
        let index = self.block_of(time);
        let block = &mut self.blocks[index];
        block.nodes += nodes;
        let later = block
            .releases
            .iter()
            .rposition(|release| release.time >= time);
        if let Some(release) = later
            .map(|place| &mut block.releases[place])
            .filter(|release| release.time == time)
        {
            release.nodes += nodes;
            return;
        }
        // Most moves are of a few entries, for which a loop beats a call to `memmove`.
        let mut carried = Release { time, nodes };
        for release in &mut block.releases[later.map_or(0, |place| place + 1)..] {
            carried = std::mem::replace(release, carried);
        }
        block.releases.push(carried);
        if block.releases.len() > BLOCK {
            self.split(index);
        }
    }

    #[cold]
    fn split(&mut self, index: usize) {
        let block = &mut self.blocks[index];
        let releases = block.releases.split_off(BLOCK / 2);
        let nodes = releases.iter().map(|release| release.nodes).sum();
        block.nodes -= nodes;
        self.blocks.insert(index, Block { releases, nodes });
    }

    #[inline]
    pub(super) fn remove(&mut self, time: f64, nodes: u32) {
        let index = self.block_of(time);
        let block = &mut self.blocks[index];
        let Some(place) = block
            .releases
            .iter()
            .rposition(|release| release.time == time)
        else {
            return;
        };
        block.nodes -= nodes;
        block.releases[place].nodes -= nodes;
        if block.releases[place].nodes == 0
            && let Some(mut carried) = block.releases.pop()
        {
            for release in block.releases[place..].iter_mut().rev() {
                carried = std::mem::replace(release, carried);
            }
            if block.releases.is_empty() && self.blocks.len() > 1 {
                self.blocks.remove(index);
            }
        }
    }

    /// Whether a job should have ended by `now`.
    #[inline]
    pub(super) fn any_overdue(&self, now: f64) -> bool {
        self.blocks[0]
            .releases
            .last()
            .is_some_and(|soonest| soonest.time <= now)
    }

    /// The room that a reservation for a job of `width` nodes leaves, when `free` are free now.
    #[inline]
    pub(super) fn hole_before(&self, width: u32, now: f64, free: u32) -> Hole {
        let mut available = free;
        let mut shadow = f64::INFINITY;
        'blocks: for block in &self.blocks {
            if available + block.nodes < width {
                available += block.nodes;
                continue;
            }
            for release in block.releases.iter().rev() {
                if release.time > shadow {
                    break 'blocks;
                }
                available += release.nodes;
                if available >= width {
                    // A job that has overrun is expected to end at any moment.
                    shadow = release.time.max(now);
                }
            }
        }
        Hole {
            now,
            shadow,
            free,
            extra: available.saturating_sub(width),
        }
    }
}
