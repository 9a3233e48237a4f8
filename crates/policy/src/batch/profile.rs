//! Free nodes as a step function of the time to come.

use std::collections::BTreeMap;

/// The end of a hold. One of no length still takes an instant, or nothing would keep its nodes.
pub(super) fn hold_end(start: f64, length: f64) -> f64 {
    let end = start + length;
    if end > start { end } else { start.next_up() }
}

/// The most steps in a block.
const BLOCK: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Step {
    from: f64,
    /// Less the `offset` of its block.
    free: i64,
}

/// Some steps in a row, which a search or a change can pass over as one. It is never empty.
#[derive(Debug, Clone)]
struct Block {
    from: f64,
    offset: i64,
    least: i64,
    most: i64,
    steps: Vec<Step>,
}

impl Block {
    fn new(offset: i64, steps: Vec<Step>) -> Self {
        let mut block = Self {
            from: 0.0,
            offset,
            least: 0,
            most: 0,
            steps,
        };
        block.summarise();
        block
    }

    fn summarise(&mut self) {
        self.from = self.steps[0].from;
        (self.least, self.most) = (self.steps.iter())
            .fold((i64::MAX, i64::MIN), |(least, most), step| {
                (least.min(step.free), most.max(step.free))
            });
    }
}

/// A step, by its block and its place in that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(usize, usize);

impl Place {
    pub(super) const NOW: Self = Self(0, 0);
}

/// Steps by time. The first reaches back to the present, and the last never ends.
#[derive(Debug, Clone)]
pub(super) struct Profile {
    blocks: Vec<Block>,
    /// What searches have found since nodes last came free, by width and then by the bits of the
    /// length. A job of the same width that is no shorter cannot start sooner.
    found: BTreeMap<(u32, u64), f64>,
}

impl Profile {
    pub(super) fn new(now: f64, nodes: u32) -> Self {
        let steps = vec![Step {
            from: now,
            free: nodes.into(),
        }];
        Self {
            blocks: vec![Block::new(0, steps)],
            found: BTreeMap::new(),
        }
    }

    /// Forgets what lies before `now`.
    pub(super) fn advance(&mut self, now: f64) {
        let Place(block, step) = self.place_of(now, Place::NOW);
        self.blocks.drain(..block);
        let first = &mut self.blocks[0];
        first.steps.drain(..step);
        first.steps[0].from = now;
        first.summarise();
    }

    /// The step that covers `time`, which is not before `start`.
    pub(super) fn place_of(&self, time: f64, start: Place) -> Place {
        let is_past = |step: &Step| step.from <= time;
        let Place(block, step) = start;
        // Most jobs move a short way, so the next step or two are worth trying first.
        let mut near = self.blocks[block].steps[step + 1..].iter().take(3);
        if let Some(passed) = near.position(|step| !is_past(step)) {
            return Place(block, step + passed);
        }
        let block = block + self.blocks[block + 1..].partition_point(|block| block.from <= time);
        Place(
            block,
            self.blocks[block].steps[1..].partition_point(is_past),
        )
    }

    pub(super) fn time_at(&self, place: Place) -> f64 {
        self.blocks[place.0].steps[place.1].from
    }

    fn free_at(&self, place: Place) -> i64 {
        let block = &self.blocks[place.0];
        block.offset + block.steps[place.1].free
    }

    /// The earliest start for `width` nodes during `length`, with its step. There is known to be
    /// none before `from`.
    pub(super) fn earliest(&mut self, from: f64, width: u32, length: f64) -> Option<(Place, f64)> {
        let shape = (width, (length + 0.0).to_bits());
        let shorter = self.found.range((width, 0)..=shape).next_back();
        let from = shorter.map_or(from, |(_, &start)| from.max(start));
        let mut place = self.place_of(from, Place::NOW);
        loop {
            let opening = self.next_with(place, width, f64::INFINITY)?;
            let start = self.time_at(opening).max(from);
            match self.last_without(opening, width, hold_end(start, length)) {
                Some(blocked) => place = blocked,
                None => {
                    self.remember(shape, start);
                    return Some((opening, start));
                }
            }
        }
    }

    fn remember(&mut self, shape: (u32, u64), start: f64) {
        // A short profile is quicker to search again.
        if self.blocks.len() > 4 {
            let longer = shape..=(shape.0, u64::MAX);
            while let Some((&outdone, _)) =
                (self.found.range(longer.clone()).next()).filter(|&(_, &other)| other <= start)
            {
                self.found.remove(&outdone);
            }
            self.found.insert(shape, start);
        }
    }

    /// The first step from `start` on that begins before `limit` and has `width` nodes free.
    pub(super) fn next_with(&self, start: Place, width: u32, limit: f64) -> Option<Place> {
        self.find(
            start,
            limit,
            |block| block.most,
            |free| free >= width.into(),
        )
    }

    /// The first step from `start` on that begins before `limit` and has too few nodes for `width`.
    pub(super) fn next_without(&self, start: Place, width: u32, limit: f64) -> Option<Place> {
        self.find(
            start,
            limit,
            |block| block.least,
            |free| free < width.into(),
        )
    }

    /// Like [`next_without`](Self::next_without), but the last such step. No job can start before it
    /// and last until `limit`, so a search can leap over all the openings in between.
    pub(super) fn last_without(&self, start: Place, width: u32, limit: f64) -> Option<Place> {
        let later = self.blocks[start.0 + 1..]
            .iter()
            .take_while(|block| block.from < limit)
            .count();
        (start.0..start.0 + later + 1).rev().find_map(|index| {
            let block = &self.blocks[index];
            let needed = i64::from(width) - block.offset;
            if block.least >= needed {
                return None;
            }
            let skip = if index == start.0 { start.1 } else { 0 };
            let blocks = |step: &Step| (step.free < needed) & (step.from < limit);
            Some(Place(
                index,
                skip + block.steps[skip..].iter().rposition(blocks)?,
            ))
        })
    }

    /// `extreme` gives the step of a block that is the most likely to be `wanted`.
    #[inline]
    fn find(
        &self,
        start: Place,
        limit: f64,
        extreme: impl Fn(&Block) -> i64,
        wanted: impl Fn(i64) -> bool,
    ) -> Option<Place> {
        let Place(first, mut skip) = start;
        for (index, block) in (first..).zip(&self.blocks[first..]) {
            if block.from >= limit {
                break;
            }
            if wanted(block.offset + extreme(block))
                && let Some(step) = block.steps[skip..]
                    .iter()
                    .position(|step| wanted(block.offset + step.free))
            {
                return (block.steps[skip + step].from < limit)
                    .then_some(Place(index, skip + step));
            }
            skip = 0;
        }
        None
    }

    /// How many jobs of `width` nodes, up to `most`, fit side by side from `start` until `end`.
    pub(super) fn room(&self, start: Place, end: f64, width: u32, most: usize) -> usize {
        let (mut jobs, mut place) = (most, start);
        while jobs > 1
            && let Some(lower) = self.find(
                place,
                end,
                |block| block.least,
                |free| free < jobs as i64 * i64::from(width),
            )
        {
            (jobs, place) = (
                (self.free_at(lower) / i64::from(width.max(1))).max(0) as usize,
                lower,
            );
        }
        jobs
    }

    /// Adds `nodes` to those that are free from `from` until `to`.
    pub(super) fn change(&mut self, from: f64, to: f64, nodes: i64) {
        self.change_after(Place::NOW, from, to, nodes);
    }

    /// Like [`change`](Self::change), where `from` is known not to be before `start`.
    pub(super) fn change_after(&mut self, start: Place, from: f64, to: f64, nodes: i64) {
        let from = from.max(self.blocks[0].from);
        if from >= to {
            return;
        }
        if nodes > 0 && !self.found.is_empty() {
            self.found.clear();
        }
        let first = self.cut(from, start);
        let last = self.cut(to, first);
        for index in first.0..=last.0 {
            let block = &mut self.blocks[index];
            if index == first.0 || index == last.0 {
                let start = if index == first.0 { first.1 } else { 0 };
                let end = if index == last.0 {
                    last.1
                } else {
                    block.steps.len()
                };
                block.steps[start..end]
                    .iter_mut()
                    .for_each(|step| step.free += nodes);
            } else {
                block.offset += nodes;
            }
        }
        self.join(last);
        if last.0 > first.0 {
            self.tidy(last.0);
        }
        self.join(first);
        self.tidy(first.0);
    }

    /// The step that begins at `time`, which is made if need be.
    fn cut(&mut self, time: f64, start: Place) -> Place {
        let Place(block, step) = self.place_of(time, start);
        let steps = &mut self.blocks[block].steps;
        if steps[step].from == time {
            return Place(block, step);
        }
        steps.insert(
            step + 1,
            Step {
                from: time,
                ..steps[step]
            },
        );
        Place(block, step + 1)
    }

    /// Removes a step if it is level with the one before.
    fn join(&mut self, place: Place) {
        let before = match place {
            Place::NOW => return,
            Place(block, 0) => Place(block - 1, self.blocks[block - 1].steps.len() - 1),
            Place(block, step) => Place(block, step - 1),
        };
        if self.free_at(before) == self.free_at(place) {
            self.blocks[place.0].steps.remove(place.1);
        }
    }

    /// Keeps a block that has changed from being too long or too short, and its summary true.
    fn tidy(&mut self, index: usize) {
        let len = self.blocks[index].steps.len();
        if len == 0 {
            self.blocks.remove(index);
            return;
        }
        if len > BLOCK {
            let block = &mut self.blocks[index];
            let later = Block::new(block.offset, block.steps.split_off(len / 2));
            self.blocks.insert(index + 1, later);
        } else if (self.blocks.get(index + 1))
            .is_some_and(|next| len + next.steps.len() <= BLOCK / 2)
        {
            let next = self.blocks.remove(index + 1);
            let block = &mut self.blocks[index];
            let shift = next.offset - block.offset;
            (block.steps).extend(next.steps.iter().map(|&step| Step {
                free: step.free + shift,
                ..step
            }));
        }
        self.blocks[index].summarise();
    }
}
