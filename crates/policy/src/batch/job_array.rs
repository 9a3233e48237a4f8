//! The promises to jobs of one shape that follow each other in the queue.
//!
//! Long queues are mostly such arrays. When one job ends early, each job of an array may move up
//! to the start of the one before it. Seen as a set of starts that is one change, not thousands.

use std::collections::VecDeque;

use super::profile::{Place, Profile, hold_end};
use super::{Request, Ticket};

#[derive(Debug, Clone)]
pub(super) struct JobArray {
    pub(super) width: u32,
    pub(super) estimate: f64,
    /// Oldest first. An older job never starts later.
    pub(super) tickets: VecDeque<Ticket>,
    /// Soonest first, each with the number of jobs that start then.
    pub(super) starts: VecDeque<(f64, usize)>,
}

impl JobArray {
    pub(super) fn of(job: &Request) -> Self {
        Self {
            width: job.width,
            estimate: job.estimate,
            tickets: [job.ticket].into(),
            starts: VecDeque::new(),
        }
    }

    pub(super) fn first_start(&self) -> f64 {
        self.starts
            .front()
            .map_or(f64::INFINITY, |&(start, _)| start)
    }

    fn last_start(&self) -> f64 {
        self.starts
            .back()
            .map_or(f64::NEG_INFINITY, |&(start, _)| start)
    }

    /// Takes over the jobs of `next`, which follows in the queue, if the two make one array.
    pub(super) fn absorb(&mut self, next: &mut Self) -> bool {
        let alike = (self.width, self.estimate) == (next.width, next.estimate);
        if !alike || self.last_start() > next.first_start() {
            return false;
        }
        self.tickets.append(&mut next.tickets);
        next.starts
            .drain(..)
            .for_each(|(start, jobs)| self.add_start(start, jobs));
        true
    }

    /// Gives the next `jobs` that have no start the earliest that are open.
    pub(super) fn book(&mut self, mut jobs: usize, profile: &mut Profile) {
        while jobs > 0 {
            let Some((opening, start)) =
                profile.earliest(self.last_start(), self.width, self.estimate)
            else {
                return self.add_start(f64::INFINITY, jobs);
            };
            let end = hold_end(start, self.estimate);
            let count = profile.room(opening, end, self.width, jobs);
            profile.change_after(opening, start, end, -self.nodes(count));
            self.add_start(start, count);
            jobs -= count;
        }
    }

    /// Moves each job in turn to its earliest start, and says whether any moved.
    ///
    /// The jobs are alike, so an opening may as well go to the latest job that can take it. That
    /// gives the same starts as passing it down the array, job by job.
    pub(super) fn move_up(&mut self, profile: &mut Profile, now: f64) -> bool {
        let (mut from, mut place, mut moved) = (now, Place::NOW, false);
        while let Some(opening) = profile.next_with(place, self.width, self.last_start()) {
            let start = profile.time_at(opening).max(from);
            let end = hold_end(start, self.estimate);
            // A job can take an opening that is too short if its own nodes carry on from there.
            let next = self.starts[self.started_by(start)].0;
            if let Some(blocked) = profile.last_without(opening, self.width, end.min(next)) {
                place = blocked;
                continue;
            }
            let latest = match profile.next_without(opening, self.width, end.min(self.last_start()))
            {
                Some(blocked) => self.started_by(profile.time_at(blocked)) - 1,
                None => self.starts.len() - 1,
            };
            let (held, jobs) = self.starts[latest];
            let count = profile.room(opening, end.min(held), self.width, jobs);
            profile.change_after(opening, start, end.min(held), -self.nodes(count));
            profile.change(
                end.max(held),
                hold_end(held, self.estimate),
                self.nodes(count),
            );
            self.remove_start(latest, count);
            self.add_start(start, count);
            if start == self.last_start() {
                return true;
            }
            (from, place, moved) = (start, profile.place_of(start, Place::NOW), true);
        }
        moved
    }

    /// Removes the oldest job, if it is due to start by `now`.
    pub(super) fn pop_due(&mut self, now: f64) -> Option<Ticket> {
        if self.first_start() > now {
            return None;
        }
        self.remove_start(0, 1);
        self.tickets.pop_front()
    }

    /// How many of the starts are no later than `time`.
    fn started_by(&self, time: f64) -> usize {
        self.starts.partition_point(|&(start, _)| start <= time)
    }

    fn nodes(&self, jobs: usize) -> i64 {
        jobs as i64 * i64::from(self.width)
    }

    fn add_start(&mut self, start: f64, jobs: usize) {
        let place = self.starts.partition_point(|&(other, _)| other < start);
        match self.starts.get_mut(place) {
            Some((other, count)) if *other == start => *count += jobs,
            _ => self.starts.insert(place, (start, jobs)),
        }
    }

    fn remove_start(&mut self, place: usize, jobs: usize) {
        self.starts[place].1 -= jobs;
        if self.starts[place].1 == 0 {
            self.starts.remove(place);
        }
    }
}
