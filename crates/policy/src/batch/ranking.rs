//! The queued jobs in an [`Order`], kept in whichever way suits it.

use super::lanes::Lanes;
use super::queue::{Entry, Hole, Queue};
use super::tournament::Key;
use super::{Order, Pool, Request, Varies};

#[derive(Debug, Clone, Default)]
pub(super) struct Ranking<O> {
    order: O,
    /// For ranks that never vary. For those that always do, it is filled anew in each pass.
    pub(super) queue: Queue,
    /// For the other ranks.
    lanes: Lanes,
}

impl<O: Order> Ranking<O> {
    pub(super) fn new(order: O) -> Self {
        Self {
            order,
            queue: Queue::default(),
            lanes: Lanes::default(),
        }
    }

    #[inline]
    pub(super) fn is_fixed(&self) -> bool {
        self.order.varies() == Varies::Never
    }

    #[inline]
    fn has_lanes(&self) -> bool {
        matches!(self.order.varies(), Varies::ByAccount | Varies::ByEstimate)
    }

    /// Adds a job, and gives the rank that [`remove`](Self::remove) needs to find it again.
    #[inline]
    pub(super) fn push(&mut self, job: &Request, now: f64) -> f64 {
        let mut rank = 0.0;
        if self.is_fixed() {
            rank = self.order.rank(job, now);
            self.queue.push(Entry::new(job, rank));
        } else if self.has_lanes() {
            self.lanes.push(Key::of(job, self.order.varies()), job);
        }
        rank
    }

    pub(super) fn remove(&mut self, job: &Request, rank: f64) {
        if self.has_lanes() {
            self.lanes.remove(&Key::of(job, self.order.varies()), job);
        } else {
            self.queue.remove(&Entry::new(job, rank));
        }
    }

    /// Begins a pass with `free` nodes, unless it is plain that no job can start.
    #[inline]
    pub(super) fn begin_pass(&mut self, pool: &Pool, free: u32) -> bool {
        if self.has_lanes() {
            return self.lanes.begin_pass(free);
        }
        self.queue.reopen();
        if !self.is_fixed() {
            if free == 0 || pool.queue().all(|job| job.width > free) {
                return false;
            }
            let rank = |job| Entry::new(job, self.order.rank(job, pool.now()));
            self.queue.refill(pool.queue().map(rank), free);
        }
        true
    }

    #[inline]
    pub(super) fn head(&mut self, pool: &Pool) -> Option<Entry> {
        if self.has_lanes() {
            self.lanes.head(&mut self.order, pool)
        } else {
            self.queue.head()
        }
    }

    #[inline]
    pub(super) fn pop_head(&mut self, pool: &Pool) {
        if self.has_lanes() {
            self.take(&Hole::endless(u32::MAX), pool);
        } else {
            self.queue.pop_head();
        }
    }

    /// Removes the first job that `hole` admits. Within a pass, holes must only shrink.
    #[inline]
    pub(super) fn take(&mut self, hole: &Hole, pool: &Pool) -> Option<Entry> {
        if self.has_lanes() {
            self.lanes.take(hole, &mut self.order, pool)
        } else {
            self.queue.take(hole)
        }
    }

    #[inline]
    pub(super) fn on_start(&mut self, job: &Request, now: f64) {
        if !self.is_fixed() {
            self.order.on_start(job, now);
            self.rerank(job);
        }
    }

    #[inline]
    pub(super) fn on_release(&mut self, job: &Request, now: f64) {
        self.queue.reopen();
        if !self.is_fixed() {
            self.order.on_release(job, now);
            self.rerank(job);
        }
    }

    fn rerank(&mut self, job: &Request) {
        if self.order.varies() == Varies::ByAccount {
            self.lanes.rerank(&Key::of(job, Varies::ByAccount));
        }
    }

    /// Forgets the jobs.
    pub(super) fn clear(&mut self) {
        (self.queue, self.lanes) = Default::default();
    }

    /// Has the order forget an earlier run.
    pub(super) fn reset(&mut self) {
        self.order.reset();
    }

    pub(super) fn fork(&self) -> Option<Ranking<Box<dyn Order + Send>>> {
        Some(Ranking {
            order: self.order.fork()?,
            queue: self.queue.clone(),
            lanes: self.lanes.clone(),
        })
    }
}
