//! The idle gaps of one core.
//!
//! They are in a treap by time, in which each node knows the longest gap beneath it. So the first
//! gap that a task fits is found in logarithmic time, where a list would make planning quadratic.

const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, Copy)]
struct Gap {
    start: f64,
    end: f64,
    /// No task longer than this fits any gap of the subtree.
    longest: f64,
    children: [u32; 2],
}

#[derive(Debug, Clone)]
pub(super) struct Timeline {
    /// Gaps of no length are kept, since a task of no length fits them.
    gaps: Vec<Gap>,
    root: u32,
    /// When the last task ends.
    free_from: f64,
}

/// A fixed scramble stands in for the treap's random priorities.
fn priority(node: u32) -> u32 {
    let spread = (node + 1).wrapping_mul(0x9e37_79b9);
    (spread ^ (spread >> 15)).wrapping_mul(0x85eb_ca6b)
}

impl Timeline {
    pub(super) fn new(free_from: f64) -> Self {
        Self {
            gaps: Vec::new(),
            root: NONE,
            free_from,
        }
    }

    /// The earliest time from `ready` on at which the core is idle for `duration`.
    pub(super) fn earliest(&self, ready: f64, duration: f64) -> f64 {
        if ready >= self.free_from {
            return ready;
        }
        self.search(self.root, ready, duration)
            .unwrap_or(self.free_from)
    }

    fn search(&self, node: u32, ready: f64, duration: f64) -> Option<f64> {
        let gap = self
            .gaps
            .get(node as usize)
            .filter(|gap| gap.longest >= duration)?;
        let ([earlier, later], start) = (gap.children, gap.start.max(ready));
        (gap.start >= ready + duration)
            .then(|| self.search(earlier, ready, duration))
            .flatten()
            .or_else(|| (start + duration <= gap.end).then_some(start))
            .or_else(|| self.search(later, ready, duration))
    }

    /// Takes the time from `start` to `end`, which must be idle.
    pub(super) fn occupy(&mut self, start: f64, end: f64) {
        let (start, end) = if start >= self.free_from {
            (std::mem::replace(&mut self.free_from, end), start)
        } else {
            (end, self.cut(self.root, start).expect("the time is idle"))
        };
        self.gaps.push(Gap {
            start,
            end,
            longest: 0.0,
            children: [NONE; 2],
        });
        self.root = self.insert(self.root, self.gaps.len() as u32 - 1);
    }

    /// Makes the last gap that starts by `time` end then, and gives the end that it had.
    fn cut(&mut self, node: u32, time: f64) -> Option<f64> {
        let &Gap {
            start,
            children: [earlier, later],
            ..
        } = self.gaps.get(node as usize)?;
        let old_end = if start <= time {
            self.cut(later, time)
                .or_else(|| Some(std::mem::replace(&mut self.gaps[node as usize].end, time)))
        } else {
            self.cut(earlier, time)
        };
        self.refresh(node);
        old_end
    }

    /// Puts `new` beneath `node`, and gives the root of that subtree.
    fn insert(&mut self, node: u32, new: u32) -> u32 {
        let Some(&gap) = self.gaps.get(node as usize) else {
            self.refresh(new);
            return new;
        };
        let added = self.gaps[new as usize];
        let side = usize::from((added.start, added.end) >= (gap.start, gap.end));
        let child = self.insert(gap.children[side], new);
        let rises = priority(child) > priority(node);
        self.gaps[node as usize].children[side] = if rises {
            std::mem::replace(&mut self.gaps[child as usize].children[1 - side], node)
        } else {
            child
        };
        self.refresh(node);
        if rises {
            self.refresh(child);
        }
        if rises { child } else { node }
    }

    fn refresh(&mut self, node: u32) {
        let Gap {
            start,
            end,
            children,
            ..
        } = self.gaps[node as usize];
        let beneath = children
            .iter()
            .filter_map(|&child| self.gaps.get(child as usize));
        // A sum that rounds down to the gap's end fits too.
        self.gaps[node as usize].longest =
            beneath.fold(end.next_up() - start, |most, gap| most.max(gap.longest));
    }
}

#[cfg(test)]
mod tests {
    use gridloom_random::Seed;

    use super::Timeline;

    #[test]
    fn it_finds_the_gap_that_a_list_of_tasks_has() {
        for seed in 0..40 {
            let mut stream = Seed::new(seed).stream("tasks");
            let (mut timeline, mut tasks) = (Timeline::new(1.0), vec![(f64::MIN, 1.0)]);
            for _ in 0..300 {
                let mut draw = |most: f64| {
                    Some(stream.between(0.0, most))
                        .map(|x| if seed % 2 == 0 { x.floor() } else { x })
                        .unwrap()
                };
                let (ready, duration) = (draw(900.0), draw(6.0));
                let clash =
                    |start: f64, &(from, to): &(f64, f64)| start < to && start + duration > from;
                let plain =
                    tasks.iter().fold(
                        ready,
                        |start, task| if clash(start, task) { task.1 } else { start },
                    );
                assert_eq!(timeline.earliest(ready, duration), plain);
                timeline.occupy(plain, plain + duration);
                tasks.push((plain, plain + duration));
                tasks.sort_by(|a, b| a.partial_cmp(b).unwrap());
            }
        }
    }
}
