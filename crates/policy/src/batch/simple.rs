//! The policies that reserve nothing.

use super::queue::{Entry, Hole, Queue};
use super::{Decisions, Policy, Pool, Request};

/// Starts nothing, for a run in which the caller takes the decisions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Manual;

impl Policy for Manual {
    fn schedule(&mut self, _: &Pool, _: &mut Decisions) {}

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(Self))
    }
}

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

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(Self))
    }
}

/// Starts every job that fits, oldest first. Wide jobs can starve. Lu et al. call it FCFS-fillin.
#[derive(Debug, Clone, Default)]
pub struct FillIn {
    queue: Queue,
    attached: bool,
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

    fn attach(&mut self, pool: &Pool) {
        *self = Self {
            attached: true,
            ..Self::new()
        };
        pool.queue().for_each(|job| self.on_submit(pool, job));
    }

    #[inline]
    fn is_attached(&self) -> bool {
        self.attached
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}

/// Shortest job first: jobs start in the order of their estimates while they fit.
#[derive(Debug, Clone, Default)]
pub struct ShortestFirst {
    queue: Queue,
    attached: bool,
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

    fn on_revise(&mut self, pool: &Pool, job: &Request, estimate: f64) {
        let old = Entry {
            estimate,
            ..Entry::new(job, estimate)
        };
        if job.start.is_none() && self.queue.remove(&old) {
            self.on_submit(pool, job);
        }
    }

    fn attach(&mut self, pool: &Pool) {
        *self = Self {
            attached: true,
            ..Self::new()
        };
        pool.queue().for_each(|job| self.on_submit(pool, job));
    }

    #[inline]
    fn is_attached(&self) -> bool {
        self.attached
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}
