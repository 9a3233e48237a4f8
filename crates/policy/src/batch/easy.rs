//! EASY backfilling.

use std::collections::BTreeMap;

use super::queue::{Entry, Hole};
use super::ranking::Ranking;
use super::releases::Releases;
use super::{Arrival, Decisions, Order, Policy, Pool, Predicted, Predictor, Request, Ticket};

/// EASY backfilling: jobs may overtake the first in the queue if they do not delay it.
///
/// The *shadow time* is the earliest expected end at which the first job fits. The *extra* nodes
/// are those that it leaves free then. A later job starts if it fits now and either ends by the
/// shadow time or needs no more than the extra nodes, which only the second case uses up.
#[derive(Debug, Clone, Default)]
pub struct Easy<O = Arrival, B = Arrival> {
    jobs: Ranking<O>,
    backfill: Option<Box<Backfill<B>>>,
    releases: Releases,
    /// What the last pass left, with the nodes freed since. It holds until its shadow time.
    hole: Hole,
    attached: bool,
    /// Whether a queued job has a new estimate, so that the queue must be read again.
    is_stale: bool,
}

/// The queued jobs again, in the order in which they may overtake.
#[derive(Debug, Clone)]
struct Backfill<B> {
    jobs: Ranking<B>,
    /// Each job's rank in the main order and in this one, to remove it from both when it starts.
    ranks: BTreeMap<Ticket, (f64, f64)>,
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
        Self::of(Ranking::new(order), None)
    }

    /// Considers the jobs that may overtake in `order`. The main order still picks the job that
    /// gets the reservation.
    ///
    /// ```
    /// use gridloom_policy::batch::{Easy, Shortest};
    ///
    /// let shortest_backfilled_first = Easy::new().with_backfill_order(Shortest);
    /// ```
    #[must_use]
    pub fn with_backfill_order<B: Order>(mut self, order: B) -> Easy<O, B> {
        let (jobs, ranks) = (Ranking::new(order), BTreeMap::new());
        self.jobs.clear();
        Easy::of(self.jobs, Some(Box::new(Backfill { jobs, ranks })))
    }
}

impl<O: Order, B: Order> Easy<O, B> {
    /// Plans with the run times that `predictor` gives, as [`Predicted`] describes.
    ///
    /// ```
    /// use gridloom_policy::batch::{Easy, MeanOfLastTwo};
    ///
    /// let policy = Easy::new().with_predictor(MeanOfLastTwo::new());
    /// ```
    #[must_use]
    pub fn with_predictor<R: Predictor>(self, predictor: R) -> Predicted<Self, R> {
        Predicted::new(self, predictor)
    }

    fn of(jobs: Ranking<O>, backfill: Option<Box<Backfill<B>>>) -> Self {
        Self {
            jobs,
            backfill,
            releases: Releases::default(),
            hole: Hole::default(),
            attached: false,
            is_stale: false,
        }
    }

    /// Whether the same job still has the reservation that the last pass made.
    #[inline]
    fn hole_holds(&self, now: f64, free: u32) -> bool {
        // A policy that wraps this one may have taken or freed nodes unseen.
        let is_unchanged = now < self.hole.shadow && free == self.hole.free;
        is_unchanged && self.jobs.is_fixed() && self.backfill.is_none()
    }

    /// Starts jobs from the head while they fit, and gives the room that the next one leaves.
    #[inline]
    fn reserve(&mut self, pool: &Pool, decisions: &mut Decisions) -> Option<Hole> {
        let free = decisions.free();
        if !self.jobs.begin_pass(pool, free)
            || (self.backfill.as_mut())
                .is_some_and(|backfill| !backfill.jobs.begin_pass(pool, free))
        {
            return None;
        }
        loop {
            let head = self.jobs.head(pool)?;
            if head.width > decisions.free() {
                return Some(
                    self.releases
                        .hole_before(head.width, pool.now(), decisions.free()),
                );
            }
            self.jobs.pop_head(pool);
            if let Some(backfill) = &mut self.backfill
                && let (Some(job), Some((_, rank))) =
                    (pool.job(head.ticket), backfill.ranks.remove(&head.ticket))
            {
                backfill.jobs.remove(job, rank);
            }
            self.start(&head, pool.now(), decisions);
        }
    }

    /// Starts the jobs that `hole` admits, and keeps what is left of it.
    #[inline]
    fn fill(&mut self, mut hole: Hole, pool: &Pool, decisions: &mut Decisions) {
        while let Some(job) = self.take(&hole, pool) {
            self.start(&job, hole.now, decisions);
            hole.free -= job.width;
            hole.extra -= job.width * u32::from(!hole.ends_in_time(job.estimate));
        }
        self.hole = hole;
    }

    /// Removes the first job that may overtake into `hole`.
    #[inline]
    fn take(&mut self, hole: &Hole, pool: &Pool) -> Option<Entry> {
        let Some(backfill) = &mut self.backfill else {
            return self.jobs.take(hole, pool);
        };
        let taken = backfill.jobs.take(hole, pool)?;
        if let (Some(job), Some((rank, _))) =
            (pool.job(taken.ticket), backfill.ranks.remove(&taken.ticket))
        {
            self.jobs.remove(job, rank);
        }
        Some(taken)
    }

    #[inline]
    fn start(&mut self, job: &Entry, now: f64, decisions: &mut Decisions) {
        decisions.start(job.ticket, job.width);
        self.releases.add(now + job.estimate, job.width);
    }

    fn tell_orders_of_start(&mut self, job: &Request, start: f64) {
        self.jobs.on_start(job, start);
        if let Some(backfill) = &mut self.backfill {
            backfill.jobs.on_start(job, start);
        }
    }

    /// Learns the queued and running jobs afresh. The orders keep what they know.
    #[cold]
    fn read(&mut self, pool: &Pool) {
        (self.releases, self.is_stale) = (Releases::default(), false);
        self.hole.expire_if(true);
        self.jobs.clear();
        if let Some(backfill) = &mut self.backfill {
            backfill.jobs.clear();
            backfill.ranks.clear();
        }
        for job in pool.running() {
            self.releases
                .add(job.expected_end().unwrap_or(pool.now()), job.width);
        }
        pool.queue().for_each(|job| self.on_submit(pool, job));
    }
}

impl<O: Order, B: Order> Policy for Easy<O, B> {
    #[inline]
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        if self.is_stale {
            self.read(pool);
        }
        let now = pool.now();
        if self.hole_holds(now, decisions.free()) {
            self.fill(Hole { now, ..self.hole }, pool, decisions);
        } else if let Some(hole) = self.reserve(pool, decisions) {
            self.fill(hole, pool, decisions);
        }
        if !self.jobs.is_fixed() || self.backfill.is_some() {
            for job in decisions
                .starts()
                .iter()
                .filter_map(|&ticket| pool.job(ticket))
            {
                self.tell_orders_of_start(job, now);
            }
        }
    }

    #[inline]
    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        let rank = self.jobs.push(job, pool.now());
        // The head may be another.
        self.hole.expire_if(!self.jobs.queue.has_refused());
        if let Some(backfill) = &mut self.backfill {
            let ranks = (rank, backfill.jobs.push(job, pool.now()));
            backfill.ranks.insert(job.ticket, ranks);
        }
    }

    #[inline]
    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.hole.free = self.hole.free.wrapping_add(job.width);
        if let Some(end) = job.expected_end() {
            self.releases.remove(end, job.width);
            // The reservation has already counted on the nodes that were due before it.
            self.hole.expire_if(end >= self.hole.shadow);
        }
        self.jobs.on_release(job, pool.now());
        if let Some(backfill) = &mut self.backfill {
            backfill.jobs.on_release(job, pool.now());
        }
    }

    fn on_revise(&mut self, _: &Pool, job: &Request, old_estimate: f64) {
        self.hole.expire_if(true);
        if let Some(start) = job.start {
            self.releases.remove(start + old_estimate, job.width);
            self.releases.add(start + job.estimate, job.width);
        } else {
            self.is_stale = true;
        }
    }

    fn attach(&mut self, pool: &Pool) {
        if std::mem::replace(&mut self.attached, true) {
            self.jobs.reset();
            if let Some(backfill) = &mut self.backfill {
                backfill.jobs.reset();
            }
        }
        for job in pool.running() {
            self.tell_orders_of_start(job, job.start.unwrap_or(pool.now()));
        }
        self.read(pool);
    }

    #[inline]
    fn is_attached(&self) -> bool {
        self.attached
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        let backfill = match &self.backfill {
            Some(backfill) => Some(Box::new(Backfill {
                jobs: backfill.jobs.fork()?,
                ranks: backfill.ranks.clone(),
            })),
            None => None,
        };
        Some(Box::new(Easy {
            jobs: self.jobs.fork()?,
            backfill,
            releases: self.releases.clone(),
            hole: self.hole,
            attached: self.attached,
            is_stale: self.is_stale,
        }))
    }
}
