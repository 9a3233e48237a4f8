//! A queue for orders in which all the jobs of an account share a rank that changes.

use std::collections::HashMap;

use gridloom_core::Label;

use super::queue::{Candidates, Entry, Hole, Queue};
use super::{Request, Ticket};

#[derive(Debug, Clone, Default)]
struct Lane {
    rank: f64,
    jobs: Queue,
}

/// One queue per account, so that a pass ranks accounts rather than jobs.
#[derive(Debug, Clone, Default)]
pub(super) struct Lanes {
    by_account: HashMap<Option<Label>, usize>,
    lanes: Vec<Lane>,
    /// The lanes that hold a job.
    busy: Vec<usize>,
}

impl Lanes {
    pub(super) fn push(&mut self, job: &Request) {
        let index = *self
            .by_account
            .entry(job.account().cloned())
            .or_insert(self.lanes.len());
        if index == self.lanes.len() {
            self.lanes.push(Lane::default());
        }
        let jobs = &mut self.lanes[index].jobs;
        if jobs.head().is_none() {
            self.busy.push(index);
        }
        jobs.push(Entry::new(job, 0.0));
    }

    /// Whether any job is at most `free` wide.
    pub(super) fn any_fits(&self, free: u32) -> bool {
        (self.busy.iter()).any(|&index| self.lanes[index].jobs.any_fits(free))
    }

    /// Gives each lane the rank of its first job.
    pub(super) fn rank(&mut self, mut rank: impl FnMut(Ticket) -> f64) {
        for &index in &self.busy {
            let lane = &mut self.lanes[index];
            if let Some(head) = lane.jobs.head() {
                lane.rank = rank(head.ticket) + 0.0;
            }
        }
    }

    /// The first of the jobs that `pick` offers, one per lane, with its lane's place in `busy`.
    fn first(&self, pick: impl Fn(&Queue) -> Option<Entry>) -> Option<(usize, Entry)> {
        let mut best: Option<(usize, Entry)> = None;
        for (place, &index) in self.busy.iter().enumerate() {
            let lane = &self.lanes[index];
            if best.is_some_and(|(_, best)| best.rank < lane.rank) {
                continue;
            }
            if let Some(entry) = pick(&lane.jobs).map(|entry| Entry {
                rank: lane.rank,
                ..entry
            }) && best.is_none_or(|(_, best)| entry.precedes(&best))
            {
                best = Some((place, entry));
            }
        }
        best
    }
}

impl Candidates for Lanes {
    fn head(&self) -> Option<Entry> {
        self.first(Queue::head).map(|(_, entry)| entry)
    }

    fn pop_head(&mut self) {
        self.take(&Hole::endless(u32::MAX));
    }

    fn take(&mut self, hole: &Hole) -> Option<Entry> {
        let (place, _) = self.first(|jobs| jobs.find(hole))?;
        let jobs = &mut self.lanes[self.busy[place]].jobs;
        jobs.reopen();
        let entry = jobs.take(hole);
        if jobs.head().is_none() {
            self.busy.swap_remove(place);
        }
        entry
    }
}
