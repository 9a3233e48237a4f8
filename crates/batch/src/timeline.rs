//! The pool's state over time, in bounded memory.

use gridloom_core::JobOutcome;
use gridloom_core::units::HOUR;

/// The state of a pool, averaged over each step of a [`Timeline`].
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Levels {
    /// Jobs waiting for nodes.
    pub queued: Vec<f64>,
    /// Jobs running.
    pub running: Vec<f64>,
    /// Nodes that no job holds. Negative where a recorded schedule exceeds the pool.
    pub free_nodes: Vec<f64>,
}

/// Queue length, running jobs and free nodes over equal steps of time.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Timeline {
    /// When the first step starts: when the first job joins the queue.
    pub start_s: f64,
    /// The length of a step: an hour, doubled or halved as often as needed.
    pub step_s: f64,
    /// What the simulation did.
    pub simulated: Levels,
    /// What the recorded machine did, with those simulated jobs whose wait the trace gives.
    pub measured: Option<Levels>,
}

impl Timeline {
    /// When each step starts.
    pub fn times(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.simulated.queued.len()).map(|step| self.start_s + step as f64 * self.step_s)
    }
}

/// The changes to one level during one step. They add up in any order.
#[derive(Debug, Clone, Copy, Default)]
struct Changes {
    sum: f64,
    /// Each change times the time by which it follows the start of the step.
    moment: f64,
}

/// A time, as a step and the seconds by which it follows the start of that step.
#[derive(Debug, Clone, Copy)]
struct Place {
    step: usize,
    offset: f64,
}

const QUEUED: usize = 0;
const RUNNING: usize = 1;
const BUSY: usize = 2;
/// Added to the three above for the recorded machine.
const MEASURED: usize = 3;

/// Takes outcomes in any order, and doubles its step whenever they outgrow it.
#[derive(Debug, Clone)]
pub(crate) struct TimelineBuilder {
    start: f64,
    step: f64,
    steps_per_second: f64,
    max_steps: usize,
    length: f64,
    steps: Vec<[Changes; 6]>,
    has_measured: bool,
}

impl TimelineBuilder {
    pub(crate) fn new(start: f64, max_steps: usize) -> Self {
        let step = HOUR / f64::from(1 << 22);
        Self {
            start,
            step,
            steps_per_second: step.recip(),
            max_steps,
            length: 0.0,
            steps: Vec::new(),
            has_measured: false,
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, outcome: &JobOutcome, measured_wait: Option<f64>) {
        let (Some(run), Some(width)) = (&outcome.execution, outcome.width.map(f64::from)) else {
            return;
        };
        self.reach(run.released);
        let measured = (measured_wait.zip(outcome.measured_run_time))
            .map(|(wait, run_time)| (outcome.queued() + wait, outcome.queued() + wait + run_time));
        if let Some((_, end)) = measured {
            self.reach(end);
        }
        let [submit, allocated, released] =
            [outcome.queued(), run.allocated, run.released].map(|time| self.locate(time));
        let (start, end) = if run.start == run.allocated && run.end == run.released {
            (allocated, released)
        } else {
            (self.locate(run.start), self.locate(run.end))
        };
        self.hold(QUEUED, submit, allocated, 1.0);
        self.hold(RUNNING, start, end, 1.0);
        self.hold(BUSY, allocated, released, width);
        for run in &outcome.preempted {
            let (from, to) = (self.locate(run.allocated), self.locate(run.released));
            for (level, amount) in [(QUEUED, -1.0), (RUNNING, 1.0), (BUSY, width)] {
                self.hold(level, from, to, amount);
            }
        }
        if let Some((start, end)) = measured {
            let (start, end) = (self.locate(start), self.locate(end));
            self.has_measured = true;
            self.hold(MEASURED + QUEUED, submit, start, 1.0);
            self.hold(MEASURED + RUNNING, start, end, 1.0);
            self.hold(MEASURED + BUSY, start, end, width);
        }
    }

    #[inline]
    fn locate(&self, time: f64) -> Place {
        let time = time - self.start;
        let index = ((time * self.steps_per_second) as u32).min(self.steps.len() as u32 - 1);
        Place {
            step: index as usize,
            offset: time - f64::from(index) * self.step,
        }
    }

    #[inline]
    fn hold(&mut self, level: usize, from: Place, to: Place, amount: f64) {
        for (place, change) in [(from, amount), (to, -amount)] {
            let changes = &mut self.steps[place.step][level];
            changes.sum += change;
            changes.moment += change * place.offset;
        }
    }

    #[inline]
    fn reach(&mut self, time: f64) {
        let length = time - self.start;
        if length > self.length || self.steps.is_empty() {
            self.length = length;
            if length >= self.steps.len() as f64 * self.step {
                self.grow();
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        while self.length > self.max_steps as f64 * self.step {
            let len = self.steps.len();
            for first in (0..len).step_by(2) {
                self.steps[first / 2] = join(&self.steps[first..len.min(first + 2)], self.step);
            }
            self.steps.truncate(len.div_ceil(2));
            self.step *= 2.0;
        }
        self.steps_per_second = self.step.recip();
        let needed = ((self.length / self.step).ceil() as usize).max(1);
        self.steps
            .resize(needed.max(self.steps.len()), Default::default());
    }

    pub(crate) fn finish(&self, nodes: u32) -> Timeline {
        let levels = |offset: usize| Levels {
            queued: self.means(offset + QUEUED).collect(),
            running: self.means(offset + RUNNING).collect(),
            free_nodes: self
                .means(offset + BUSY)
                .map(|busy| f64::from(nodes) - busy)
                .collect(),
        };
        let mut simulated = levels(0);
        simulated
            .free_nodes
            .iter_mut()
            .for_each(|free| *free = free.max(0.0));
        Timeline {
            start_s: self.start,
            step_s: self.step,
            simulated,
            measured: self.has_measured.then(|| levels(MEASURED)),
        }
    }

    fn means(&self, level: usize) -> impl Iterator<Item = f64> {
        self.steps.iter().scan(0.0, move |at_end, step| {
            *at_end += step[level].sum;
            Some((*at_end - step[level].moment / self.step).max(0.0))
        })
    }
}

/// One step in place of one or two steps of length `step`.
fn join(pair: &[[Changes; 6]], step: f64) -> [Changes; 6] {
    let mut joined = pair[0];
    for (first, second) in joined.iter_mut().zip(pair.get(1).into_iter().flatten()) {
        first.sum += second.sum;
        first.moment += second.moment + second.sum * step;
    }
    joined
}
