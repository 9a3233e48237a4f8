//! The policies that reserve nothing.

use super::queue::{Candidates, Entry, Hole, Queue};
use super::{Decisions, Policy, Pool, Request};

/// Strict first come, first served: jobs start from the head of the queue while they fit.
/// Lu et al. call it SFCFS.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Fcfs;

impl Fcfs {
    /// The policy.
    pub fn new() -> Self {
        Self
    }
}

impl Policy for Fcfs {
    #[inline]
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        for job in pool.queue() {
            if !decisions.try_start(job) {
                break;
            }
        }
    }
}

/// Starts every job that fits, oldest first. Wide jobs can starve. Lu et al. call it FCFS-fillin.
#[derive(Debug, Clone, Default)]
pub struct FillIn {
    queue: Queue,
}

impl FillIn {
    /// The policy, before any job.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for FillIn {
    #[inline]
    fn schedule(&mut self, _: &Pool, decisions: &mut Decisions) {
        while let Some(job) = self.queue.take(&Hole::endless(decisions.free())) {
            decisions.start(job.ticket, job.width);
        }
    }

    #[inline]
    fn on_submit(&mut self, _: &Pool, job: &Request) {
        self.queue.push(Entry::new(job, 0.0));
    }

    #[inline]
    fn on_release(&mut self, _: &Pool, _: &Request) {
        self.queue.reopen();
    }
}

/// Shortest job first: jobs start in the order of their estimates while they fit.
#[derive(Debug, Clone, Default)]
pub struct ShortestFirst {
    queue: Queue,
}

impl ShortestFirst {
    /// The policy, before any job.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Policy for ShortestFirst {
    fn schedule(&mut self, _: &Pool, decisions: &mut Decisions) {
        while let Some(job) = self
            .queue
            .head()
            .filter(|job| job.width <= decisions.free())
        {
            self.queue.pop_head();
            decisions.start(job.ticket, job.width);
        }
    }

    fn on_submit(&mut self, _: &Pool, job: &Request) {
        self.queue.push(Entry::new(job, job.estimate));
    }
}
