//! EASY backfilling.

use super::lanes::Lanes;
use super::queue::{Entry, Line, Queue};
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
        }
    }
}

impl<O: Order> Policy for Easy<O> {
    #[inline]
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let (now, free) = (pool.now(), decisions.free());
        let Self {
            order,
            queue,
            lanes,
            releases,
        } = self;
        match order.varies() {
            Varies::Never => {
                // Without a release, only a job that overruns can make the hole grow.
                if releases.any_overdue(now) {
                    queue.reopen();
                }
                return backfill(queue, releases, now, decisions);
            }
            Varies::ByAccount => {
                if !lanes.any_fits(free) {
                    return;
                }
                lanes.rank(|ticket| pool.job(ticket).map_or(0.0, |job| order.rank(job, now)));
                backfill(lanes, releases, now, decisions);
            }
            Varies::Always if free > 0 && pool.queue().any(|job| job.width <= free) => {
                // Of the jobs that are too wide to start, only the first matters.
                let ranked = pool
                    .queue()
                    .map(|job| Entry::new(job, order.rank(job, now)));
                let (fitting, wide): (Vec<_>, Vec<_>) =
                    ranked.partition(|entry| entry.width <= free);
                queue.refill(
                    fitting
                        .into_iter()
                        .chain(wide.into_iter().min_by(Entry::order)),
                );
                backfill(queue, releases, now, decisions);
            }
            _ => {}
        }
        for job in decisions
            .starts()
            .iter()
            .filter_map(|&ticket| pool.job(ticket))
        {
            order.on_start(job, now);
        }
    }

    #[inline]
    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        match self.order.varies() {
            Varies::Never => self
                .queue
                .push(Entry::new(job, self.order.rank(job, pool.now()))),
            Varies::ByAccount => self.lanes.push(job),
            Varies::Always => {}
        }
    }

    #[inline]
    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.queue.reopen();
        if let Some(end) = job.expected_end() {
            self.releases.remove(end, job.width);
        }
        if self.order.varies() != Varies::Never {
            self.order.on_release(job, pool.now());
        }
    }
}

#[inline]
fn backfill(line: &mut impl Line, releases: &mut Releases, now: f64, decisions: &mut Decisions) {
    let head = loop {
        let Some(head) = line.head() else { return };
        if head.width > decisions.free() {
            break head;
        }
        line.pop_head();
        decisions.start(head.ticket, head.width);
        releases.add(now + head.estimate, head.width);
    };
    if !line.any_fits(decisions.free()) {
        return;
    }
    let mut hole = releases.hole_before(head.width, now, decisions.free());

    while let Some(job) = line.take(&hole) {
        decisions.start(job.ticket, job.width);
        releases.add(now + job.estimate, job.width);
        hole.free -= job.width;
        if !hole.ends_in_time(job.estimate) {
            hole.extra -= job.width;
        }
    }
}
