//! The tasks of a job array that have not started, which share one row such as `70_[3-6,9%2]`.

use std::iter::StepBy;
use std::ops::RangeInclusive;

use super::values::Parsed;
use crate::Label;

/// The largest `MaxArraySize` that Slurm accepts.
const MOST_TASKS: usize = 4_000_001;

/// Yields the identifier of each task, such as `70_3`.
pub(super) struct Tasks {
    array: String,
    /// The ranges still to come, last first.
    ranges: Vec<StepBy<RangeInclusive<u32>>>,
    /// Whether Slurm cut the list off, so that the array has more tasks than these.
    pub(super) is_shortened: bool,
}

impl Tasks {
    /// The tasks that `id` lists, or `None` if it names one job.
    pub(super) fn of(id: &str) -> Parsed<Self> {
        let Some((array, list)) = id.split_once("_[") else {
            return Ok(None);
        };
        // After `%` comes the number of tasks that may run at once.
        let list = list.split(['%', ']']).next().unwrap_or_default();
        let is_shortened = list.ends_with(['.', '+']);
        let mut items: Vec<_> = list.split(',').collect();
        if is_shortened {
            // The cut may fall inside a number.
            items.pop();
        }
        let ranges: Option<Vec<_>> = items.into_iter().rev().map(range).collect();
        let tasks = ranges.map(|ranges| Self {
            array: array.to_owned(),
            ranges,
            is_shortened,
        });
        let tasks = tasks.filter(|tasks| tasks.len() <= MOST_TASKS);
        (tasks.map(Some)).ok_or("a list such as 12_[1-9,15], of at most 4,000,001 tasks")
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.iter().map(|range| range.size_hint().0).sum()
    }
}

/// `7`, `1-9`, or `1-9:2` for every second task.
fn range(item: &str) -> Option<StepBy<RangeInclusive<u32>>> {
    let (ends, step) = item.split_once(':').unwrap_or((item, "1"));
    let (first, last) = ends.split_once('-').unwrap_or((ends, ends));
    let (first, last, step) = (first.parse().ok()?, last.parse().ok()?, step.parse().ok()?);
    (first <= last && step > 0).then(|| (first..=last).step_by(step))
}

impl Iterator for Tasks {
    type Item = Label;

    fn next(&mut self) -> Option<Label> {
        loop {
            match self.ranges.last_mut()?.next() {
                Some(task) => return Some(format!("{}_{task}", self.array).into()),
                None => self.ranges.pop(),
            };
        }
    }
}
