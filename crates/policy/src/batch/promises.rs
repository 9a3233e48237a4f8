//! The starts promised to the queued jobs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::repeat_n;

use super::job_array::JobArray;
use super::profile::Profile;
use super::{Decisions, Ticket};

#[derive(Debug, Clone, Default)]
pub(super) struct Promises {
    /// Oldest first. Those whose jobs have all started are dropped in batches.
    arrays: Vec<JobArray>,
    /// The index of each array that has jobs, by its first start.
    due: BinaryHeap<Reverse<(i64, usize)>>,
}

/// An integer that sorts as `time` does.
fn sortable(time: f64) -> i64 {
    let bits = (time + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl Promises {
    /// Each job with its start, oldest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Ticket, f64)> {
        self.arrays.iter().flat_map(|array| {
            let starts = array
                .starts
                .iter()
                .flat_map(|&(start, jobs)| repeat_n(start, jobs));
            array.tickets.iter().copied().zip(starts)
        })
    }

    /// Gives new jobs the earliest starts that break no promise.
    pub(super) fn book(&mut self, mut array: JobArray, profile: &mut Profile) {
        array.book(array.tickets.len(), profile);
        let last = self
            .arrays
            .last_mut()
            .filter(|last| !last.tickets.is_empty());
        if !last.is_some_and(|last| last.absorb(&mut array)) {
            self.due
                .push(Reverse((sortable(array.first_start()), self.arrays.len())));
            self.arrays.push(array);
        }
    }

    /// Books every job again in a new profile, in the order of the promises.
    pub(super) fn book_again(&mut self, profile: &mut Profile) {
        let mut promises = Vec::new();
        for (index, array) in self.arrays.iter_mut().enumerate() {
            promises.extend(
                array
                    .starts
                    .drain(..)
                    .map(|(start, jobs)| (start, index, jobs)),
            );
        }
        promises.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, index, jobs) in promises {
            self.arrays[index].book(jobs, profile);
        }
        self.tidy();
    }

    /// Moves each job in turn to its earliest start, and says whether any moved.
    pub(super) fn move_up(&mut self, profile: &mut Profile, now: f64) -> bool {
        let moved = (self.arrays.iter_mut())
            .fold(false, |moved, array| moved | array.move_up(profile, now));
        if moved {
            self.tidy();
        }
        moved
    }

    /// Starts the jobs whose time has come, oldest first, and gives their shortest estimate.
    pub(super) fn start_due(&mut self, now: f64, decisions: &mut Decisions) -> f64 {
        let (mut due, mut shortest) = (Vec::new(), f64::INFINITY);
        while self
            .due
            .peek()
            .is_some_and(|next| next.0.0 <= sortable(now))
        {
            due.extend(self.due.pop().map(|Reverse((_, index))| index));
        }
        due.sort_unstable();
        for index in due {
            let array = &mut self.arrays[index];
            while array.width <= decisions.free()
                && let Some(ticket) = array.pop_due(now)
            {
                decisions.start(ticket, array.width);
                shortest = shortest.min(array.estimate);
            }
            if !array.tickets.is_empty() {
                self.due
                    .push(Reverse((sortable(array.first_start()), index)));
            }
        }
        if self.arrays.len() > 2 * self.due.len() {
            self.tidy();
        }
        shortest
    }

    /// Drops the empty arrays, joins neighbours that are alike, and sorts them by first start again.
    fn tidy(&mut self) {
        if self.arrays.len() > self.due.len() {
            self.arrays.retain(|array| !array.tickets.is_empty());
            self.arrays.dedup_by(|next, array| array.absorb(next));
        }
        self.due.clear();
        let starts = self
            .arrays
            .iter()
            .map(|array| sortable(array.first_start()));
        self.due.extend(starts.zip(0..).map(Reverse));
    }
}
