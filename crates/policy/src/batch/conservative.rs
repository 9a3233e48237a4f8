//! Conservative backfilling.

use super::profile::{Profile, hold_end};
use super::{Decisions, Policy, Pool, Request, Ticket};

#[derive(Debug, Clone, Copy)]
struct Booking {
    ticket: Ticket,
    width: u32,
    estimate: f64,
    /// Infinite until the job has been planned.
    start: f64,
}

/// Conservative backfilling: every job is promised a start, and none may delay another.
///
/// A new job gets the earliest start that leaves all promises standing. After a release, each
/// queued job in turn, oldest first, moves to the earliest start that is then open to it.
/// A promise is broken only if a job may outlast its estimate; the queue is then planned afresh,
/// in the order of the promises.
///
/// A release can take time in proportion to the square of the queue's length.
#[derive(Debug, Clone)]
pub struct Conservative {
    /// Oldest first.
    bookings: Vec<Booking>,
    /// How many of the bookings have been planned.
    planned: usize,
    profile: Option<Profile>,
    /// Whether nodes have come free in the plan since every job last tried to move.
    loose: bool,
    released: bool,
    /// No running job is expected to end before this.
    next_end: f64,
    attached: bool,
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
            bookings: Vec::new(),
            planned: 0,
            profile: None,
            loose: false,
            released: false,
            next_end: f64::NEG_INFINITY,
            attached: false,
        }
    }

    /// The start now promised to each job that the last pass left queued, oldest first.
    pub fn promises(&self) -> impl Iterator<Item = (Ticket, f64)> {
        self.bookings[..self.planned]
            .iter()
            .map(|booking| (booking.ticket, booking.start))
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

    fn plan_afresh(&mut self, pool: &Pool) -> Profile {
        let now = pool.now();
        let mut profile = Profile::new(now, pool.nodes());
        for job in pool.running() {
            profile.hold(
                now,
                job.expected_end().unwrap_or(now).max(now.next_up()),
                job.width,
            );
        }
        let mut by_promise: Vec<_> = self.bookings[..self.planned].iter_mut().collect();
        by_promise.sort_by(|a, b| a.start.total_cmp(&b.start));
        for booking in &mut by_promise {
            booking.start = f64::INFINITY;
        }
        advance(by_promise, &mut profile, now);
        self.loose = false;
        profile
    }
}

/// Moves each booking in turn to its earliest start, and says whether any moved.
fn advance<'a>(
    bookings: impl IntoIterator<Item = &'a mut Booking>,
    profile: &mut Profile,
    now: f64,
) -> bool {
    let mut moved = false;
    let mut last: Option<Booking> = None;
    for booking in bookings {
        let Booking {
            width,
            estimate,
            start: held,
            ..
        } = *booking;
        // Job arrays fill queues with runs of one shape. What was too early for the job before is
        // too early for this one, if this one's own hold, which it may overlap, lies later still.
        let twin = last.filter(|last| last.width == width && last.estimate == estimate);
        let from = twin
            .map(|twin| twin.start)
            .filter(|&start| start < held)
            .unwrap_or(now);
        let start = profile.earliest(from, width, estimate, held);
        if start < held {
            profile.give_back(held, hold_end(held, estimate), width);
            profile.hold(start, hold_end(start, estimate), width);
            booking.start = start;
            moved = true;
        }
        last = Some(*booking);
    }
    moved
}

impl Policy for Conservative {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let now = pool.now();
        let overrun = self.overrun(pool);
        let mut profile = match self.profile.take() {
            Some(profile) if !overrun => profile,
            _ => self.plan_afresh(pool),
        };
        profile.advance(now);
        let (old, new) = self.bookings.split_at_mut(self.planned);
        if std::mem::take(&mut self.released) && self.loose {
            self.loose = advance(old, &mut profile, now);
        }
        advance(new, &mut profile, now);
        self.bookings.retain(|booking| {
            let starts = booking.start <= now && booking.width <= decisions.free();
            if starts {
                decisions.start(booking.ticket, booking.width);
                self.next_end = self.next_end.min(now + booking.estimate);
            }
            !starts
        });
        self.planned = self.bookings.len();
        self.profile = (!overrun).then_some(profile);
    }

    fn on_submit(&mut self, _: &Pool, job: &Request) {
        self.bookings.push(Booking {
            ticket: job.ticket,
            width: job.width,
            estimate: job.estimate,
            start: f64::INFINITY,
        });
    }

    fn on_release(&mut self, pool: &Pool, job: &Request) {
        self.released = true;
        let (Some(start), Some(profile)) = (job.start, &mut self.profile) else {
            return;
        };
        let end = hold_end(start, job.estimate);
        if end > pool.now() {
            profile.give_back(pool.now(), end, job.width);
            self.loose = true;
        } else if end < pool.now() {
            self.profile = None;
        }
    }

    fn on_revise(&mut self, _: &Pool, job: &Request, _: f64) {
        (self.profile, self.next_end) = (None, f64::NEG_INFINITY);
        if let Some(booking) = self
            .bookings
            .iter_mut()
            .find(|booking| booking.ticket == job.ticket)
        {
            booking.estimate = job.estimate;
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
