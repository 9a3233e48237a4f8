//! Conservative backfilling.

use std::mem::take;

use super::job_array::JobArray;
use super::profile::{Profile, hold_end};
use super::promises::Promises;
use super::{Decisions, Policy, Pool, Request, Ticket};

/// Conservative backfilling: every job is promised a start, and none may delay another.
///
/// A new job gets the earliest start that leaves all promises standing. After a release, each
/// queued job in turn, oldest first, moves to the earliest start that is then open to it.
/// A promise is broken only if a job may outlast its estimate; the queue is then planned afresh,
/// in the order of the promises.
///
/// One early end can move every queued job, and each move searches the plan, so long queues are slow.
/// Jobs of the same width and estimate that follow each other count as one.
#[derive(Debug, Clone)]
pub struct Conservative {
    promises: Promises,
    /// The jobs that have come since the last pass.
    new: Vec<JobArray>,
    /// What the running jobs and the promises leave free; `None` if it must be worked out afresh.
    profile: Option<Profile>,
    /// Whether nodes have come free in the profile since every job last tried to move.
    has_slack: bool,
    /// Whether a job has given its nodes back since the last pass.
    has_released: bool,
    /// No running job is expected to end before this.
    next_end: f64,
    attached: bool,
    /// Whether a queued job has a new estimate, which voids the promises.
    is_stale: bool,
}

impl Default for Conservative {
    fn default() -> Self {
        Self::new()
    }
}

impl Conservative {
    /// The policy, before any job.
    pub fn new() -> Self {
        Self {
            promises: Promises::default(),
            new: Vec::new(),
            profile: None,
            has_slack: false,
            has_released: false,
            next_end: f64::NEG_INFINITY,
            attached: false,
            is_stale: false,
        }
    }

    /// The start now promised to each job that the last pass left queued, oldest first.
    pub fn promises(&self) -> impl Iterator<Item = (Ticket, f64)> {
        self.promises.iter()
    }

    /// Whether a running job has outlasted its estimate.
    fn overrun(&mut self, pool: &Pool) -> bool {
        if self.next_end <= pool.now() {
            self.next_end = pool
                .running()
                .filter_map(Request::expected_end)
                .fold(f64::INFINITY, f64::min);
        }
        self.next_end <= pool.now()
    }

    /// Books every job again, in the order of the promises.
    fn plan_afresh(&mut self, pool: &Pool) -> Profile {
        let now = pool.now();
        let mut profile = Profile::new(now, pool.nodes());
        for job in pool.running() {
            let end = job.expected_end().unwrap_or(now).max(now.next_up());
            profile.change(now, end, -i64::from(job.width));
        }
        self.promises.book_again(&mut profile);
        self.has_slack = false;
        profile
    }
}

impl Policy for Conservative {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        if self.is_stale {
            self.attach(pool);
        }
        let (now, overrun) = (pool.now(), self.overrun(pool));
        let mut profile = match self.profile.take() {
            Some(profile) if !overrun => profile,
            _ => self.plan_afresh(pool),
        };
        profile.advance(now);
        if take(&mut self.has_released) && take(&mut self.has_slack) {
            self.has_slack = self.promises.move_up(&mut profile, now);
        }
        for array in self.new.drain(..) {
            self.promises.book(array, &mut profile);
        }
        let shortest = self.promises.start_due(now, decisions);
        self.next_end = self.next_end.min(now + shortest);
        self.profile = (!overrun).then_some(profile);
    }

    fn on_submit(&mut self, _: &Pool, job: &Request) {
        let is_alike =
            |array: &&mut JobArray| (array.width, array.estimate) == (job.width, job.estimate);
        match self.new.last_mut().filter(is_alike) {
            Some(array) => array.tickets.push_back(job.ticket),
            None => self.new.push(JobArray::of(job)),
        }
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.has_released = true;
        let (Some(start), Some(profile)) = (job.start, &mut self.profile) else {
            return;
        };
        let end = hold_end(start, job.estimate);
        if end > pool.now() {
            profile.change(pool.now(), end, job.width.into());
            self.has_slack = true;
        } else if end < pool.now() {
            self.profile = None;
        }
    }

    fn on_revise(&mut self, _: &Pool, job: &Request, _: f64) {
        (self.profile, self.next_end) = (None, f64::NEG_INFINITY);
        self.is_stale |= job.start.is_none();
    }

    fn attach(&mut self, pool: &Pool) {
        *self = Self {
            attached: true,
            ..Self::new()
        };
        pool.queue().for_each(|job| self.on_submit(pool, job));
    }

    fn is_attached(&self) -> bool {
        self.attached
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(self.clone()))
    }
}
