//! EASY backfilling.

use super::lanes::Lanes;
use super::queue::{Candidates, Entry, Hole, Queue};
use super::releases::Releases;
use super::{Arrival, Decisions, Order, Policy, Pool, Request, Varies};

/// EASY backfilling: jobs may overtake the first in the queue if they do not delay it.
///
/// The *shadow time* is the earliest expected end at which the first job fits. The *extra* nodes
/// are those that it leaves free then. A later job starts if it fits now and either ends by the
/// shadow time or needs no more than the extra nodes, which only the second case uses up.
#[derive(Debug, Clone, Default)]
pub struct Easy<O = Arrival> {
    order: O,
    queue: Queue,
    lanes: Lanes,
    releases: Releases,
    /// What the last pass left, with the nodes freed since. It holds until its shadow time.
    hole: Hole,
}

impl Easy {
    /// Backfilling in the order of submission.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<O: Order> Easy<O> {
    /// Backfilling in `order`, which picks both the job that gets the reservation and those that
    /// may overtake it.
    ///
    /// ```
    /// use gridloom_policy::batch::{Easy, Request};
    ///
    /// // Favours the jobs that have waited longest for their size.
    /// let policy = Easy::with_order(|job: &Request, now: f64| (job.submit - now) / job.estimate.max(10.0));
    /// ```
    pub fn with_order(order: O) -> Self {
        Self {
            order,
            queue: Queue::default(),
            lanes: Lanes::default(),
            releases: Releases::default(),
            hole: Hole::default(),
        }
    }

    /// A pass under ranks that never vary, which goes on from where the last one stopped if it can.
    #[inline]
    fn resume(&mut self, now: f64, decisions: &mut Decisions) {
        let (queue, releases) = (&mut self.queue, &mut self.releases);
        // A policy that wraps this one may have taken or freed nodes unseen.
        let hole = if now < self.hole.shadow && decisions.free() == self.hole.free {
            Hole { now, ..self.hole }
        } else {
            queue.reopen();
            match reserve(queue, releases, now, decisions) {
                Some(hole) => hole,
                None => return,
            }
        };
        self.hole = fill(queue, releases, hole, decisions);
    }

    /// A pass that ranks each account afresh.
    fn rank_accounts(&mut self, pool: &Pool, decisions: &mut Decisions) {
        if self.lanes.any_fits(decisions.free()) {
            let mut rank = |job| self.order.rank(job, pool.now());
            (self.lanes).rank(|ticket| pool.job(ticket).map_or(0.0, &mut rank));
            backfill(&mut self.lanes, &mut self.releases, pool.now(), decisions);
        }
    }

    /// A pass that ranks each job afresh.
    fn rank_jobs(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let (now, free) = (pool.now(), decisions.free());
        if free > 0 && pool.queue().any(|job| job.width <= free) {
            let rank = |job| Entry::new(job, self.order.rank(job, now));
            self.queue.refill(pool.queue().map(rank), free);
            backfill(&mut self.queue, &mut self.releases, now, decisions);
        }
    }
}

impl<O: Order> Policy for Easy<O> {
    #[inline]
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        match self.order.varies() {
            Varies::Never => return self.resume(pool.now(), decisions),
            Varies::ByAccount => self.rank_accounts(pool, decisions),
            Varies::Always => self.rank_jobs(pool, decisions),
        }
        for job in decisions
            .starts()
            .iter()
            .filter_map(|&ticket| pool.job(ticket))
        {
            self.order.on_start(job, pool.now());
        }
    }

    #[inline]
    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        match self.order.varies() {
            Varies::Never => {
                (self.queue).push(Entry::new(job, self.order.rank(job, pool.now())));
                // The head may be another.
                self.hole.expire_if(!self.queue.has_refused());
            }
            Varies::ByAccount => self.lanes.push(job),
            Varies::Always => {}
        }
    }

    #[inline]
    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.queue.reopen();
        self.hole.free = self.hole.free.wrapping_add(job.width);
        if let Some(end) = job.expected_end() {
            self.releases.remove(end, job.width);
            // The reservation has already counted on the nodes that were due before it.
            self.hole.expire_if(end >= self.hole.shadow);
        }
        if self.order.varies() != Varies::Never {
            self.order.on_release(job, pool.now());
        }
    }
}

fn backfill(
    jobs: &mut impl Candidates,
    releases: &mut Releases,
    now: f64,
    decisions: &mut Decisions,
) {
    if let Some(hole) = reserve(jobs, releases, now, decisions) {
        fill(jobs, releases, hole, decisions);
    }
}

/// Starts jobs from the head while they fit, and gives the room that the next leaves, if any is left.
#[inline]
fn reserve(
    jobs: &mut impl Candidates,
    releases: &mut Releases,
    now: f64,
    decisions: &mut Decisions,
) -> Option<Hole> {
    loop {
        let head = jobs.head()?;
        if head.width > decisions.free() {
            return Some(releases.hole_before(head.width, now, decisions.free()));
        }
        jobs.pop_head();
        decisions.start(head.ticket, head.width);
        releases.add(now + head.estimate, head.width);
    }
}

/// Starts the jobs that `hole` admits, and gives what is left of it.
#[inline]
fn fill(
    jobs: &mut impl Candidates,
    releases: &mut Releases,
    mut hole: Hole,
    decisions: &mut Decisions,
) -> Hole {
    while let Some(job) = jobs.take(&hole) {
        decisions.start(job.ticket, job.width);
        releases.add(hole.now + job.estimate, job.width);
        hole.free -= job.width;
        hole.extra -= job.width * u32::from(!hole.ends_in_time(job.estimate));
    }
    hole
}
