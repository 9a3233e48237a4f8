//! Free nodes as a step function of the time to come.

/// The end of a hold. One of no length still takes an instant, or nothing would keep its nodes.
pub(super) fn hold_end(start: f64, length: f64) -> f64 {
    let end = start + length;
    if end > start { end } else { start.next_up() }
}

#[derive(Debug, Clone, Copy)]
struct Step {
    from: f64,
    free: i64,
}

/// Steps by time. The first reaches back to the present, and the last never ends.
#[derive(Debug, Clone)]
pub(super) struct Profile {
    steps: Vec<Step>,
}

impl Profile {
    pub(super) fn new(now: f64, nodes: u32) -> Self {
        Self {
            steps: vec![Step {
                from: now,
                free: nodes.into(),
            }],
        }
    }

    /// Forgets what lies before `now`.
    pub(super) fn advance(&mut self, now: f64) {
        let past = self.steps[1..].partition_point(|step| step.from <= now);
        self.steps.drain(..past);
        self.steps[0].from = now;
    }

    pub(super) fn hold(&mut self, from: f64, to: f64, width: u32) {
        self.change(from, to, -i64::from(width));
    }

    pub(super) fn give_back(&mut self, from: f64, to: f64, width: u32) {
        self.change(from, to, width.into());
    }

    /// The earliest start, not before `from`, for `width` nodes during `length`. The job is known
    /// to have its nodes from `held` on, which is the answer if there is none better.
    pub(super) fn earliest(&self, from: f64, width: u32, length: f64, held: f64) -> f64 {
        let width = i64::from(width);
        let first = self.steps[1..].partition_point(|step| step.from <= from);
        let mut steps = self.steps[first..]
            .iter()
            .take_while(|step| step.from < held);
        while let Some(opening) = steps.find(|step| step.free >= width) {
            let start = opening.from.max(from);
            let end = hold_end(start, length);
            let stop = steps.find(|step| step.from >= end || step.free < width);
            if stop.is_none_or(|step| step.from >= end) {
                return start.min(held);
            }
        }
        held
    }

    fn change(&mut self, from: f64, to: f64, nodes: i64) {
        let from = from.max(self.steps[0].from);
        if from >= to {
            return;
        }
        let (first, last) = (self.cut(from), self.cut(to));
        for step in &mut self.steps[first..last] {
            step.free += nodes;
        }
        for edge in [last, first] {
            if edge > 0 && self.steps[edge].free == self.steps[edge - 1].free {
                self.steps.remove(edge);
            }
        }
    }

    /// The index of the step that starts at `time`, which is made if need be.
    fn cut(&mut self, time: f64) -> usize {
        let place = self.steps.partition_point(|step| step.from < time);
        if self.steps.get(place).is_none_or(|step| step.from != time) {
            self.steps.insert(
                place,
                Step {
                    from: time,
                    ..self.steps[place - 1]
                },
            );
        }
        place
    }
}
