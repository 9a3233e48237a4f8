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
    /// By time.
    releases: Vec<Release>,
    nodes: u32,
}

impl Block {
    #[inline]
    fn ends_before(&self, time: f64) -> bool {
        self.releases.last().is_some_and(|last| last.time < time)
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
    /// The block that holds `time` or should, and the place in it.
    #[inline]
    fn locate(&self, time: f64) -> (usize, usize) {
        let earlier = &self.blocks[..self.blocks.len() - 1];
        let index = earlier.partition_point(|block| block.ends_before(time));
        let releases = &self.blocks[index].releases;
        (
            index,
            releases.partition_point(|release| release.time < time),
        )
    }

    #[inline]
    pub(super) fn add(&mut self, time: f64, nodes: u32) {
        let (index, place) = self.locate(time);
        let block = &mut self.blocks[index];
        block.nodes += nodes;
        match block.releases.get_mut(place) {
            Some(release) if release.time == time => release.nodes += nodes,
            _ => block.releases.insert(place, Release { time, nodes }),
        }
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
        self.blocks.insert(index + 1, Block { releases, nodes });
    }

    #[inline]
    pub(super) fn remove(&mut self, time: f64, nodes: u32) {
        let (index, place) = self.locate(time);
        let block = &mut self.blocks[index];
        let Some(release) = block.releases.get_mut(place) else {
            return;
        };
        let nodes = nodes.min(release.nodes);
        block.nodes -= nodes;
        release.nodes -= nodes;
        if release.nodes == 0 {
            block.releases.remove(place);
            if block.releases.is_empty() && self.blocks.len() > 1 {
                self.blocks.remove(index);
            }
        }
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
            for release in &block.releases {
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
