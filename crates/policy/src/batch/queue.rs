//! A ranked queue that finds the first job to fit a hole without scanning all of them.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::backlog::Backlog;
use super::shapes::Shape;
use super::{Request, Ticket};

/// What a policy needs at hand of a queued job.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub(super) rank: f64,
    pub(super) ticket: Ticket,
    pub(super) estimate: f64,
    pub(super) width: u32,
}

impl Entry {
    #[inline]
    pub(super) fn new(job: &Request, rank: f64) -> Self {
        // Adding zero turns -0.0 into 0.0, so that the two tie.
        Self {
            rank: rank + 0.0,
            ticket: job.ticket,
            estimate: job.estimate,
            width: job.width,
        }
    }

    #[inline]
    pub(super) fn with_rank(self, rank: f64) -> Self {
        Self {
            rank: rank + 0.0,
            ..self
        }
    }

    #[inline]
    pub(super) fn order(&self, other: &Self) -> Ordering {
        self.rank
            .total_cmp(&other.rank)
            .then(self.ticket.cmp(&other.ticket))
    }

    #[inline]
    pub(super) fn precedes(&self, other: &Self) -> bool {
        // Ranks often tie, and equal bits are quicker to spot than their order.
        if self.rank.to_bits() == other.rank.to_bits() {
            self.ticket.serial < other.ticket.serial
        } else {
            self.rank.total_cmp(&other.rank).is_lt()
        }
    }
}

/// Room for a job: `free` nodes until `shadow`, of which `extra` stay free after it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hole {
    pub(super) now: f64,
    pub(super) shadow: f64,
    pub(super) free: u32,
    pub(super) extra: u32,
}

impl Hole {
    /// `free` nodes for as long as a job likes.
    #[inline]
    pub(super) fn endless(free: u32) -> Self {
        Self {
            now: 0.0,
            shadow: f64::INFINITY,
            free,
            extra: u32::MAX,
        }
    }

    /// Moves the shadow time into the past, so that the hole is worked out afresh.
    #[inline]
    pub(super) fn expire_if(&mut self, is_stale: bool) {
        self.shadow = select_unpredictable(is_stale, f64::NEG_INFINITY, self.shadow);
    }

    #[inline]
    pub(super) fn ends_in_time(&self, estimate: f64) -> bool {
        self.now + estimate <= self.shadow
    }

    #[inline]
    pub(super) fn admits(&self, width: u32, estimate: f64) -> bool {
        // One branch instead of three, each of which would often be mispredicted.
        let in_time = self.ends_in_time(estimate);
        width <= select_unpredictable(in_time, self.free, self.free.min(self.extra))
    }
}

/// Up to this many jobs, a scan beats the index.
const FRONT: usize = 96;

/// The first jobs sit in a sorted list, and any others in an index.
#[derive(Debug, Clone, Default)]
pub(super) struct Queue {
    /// Empty only if the backlog is.
    front: Vec<Entry>,
    backlog: Backlog,
    /// How many jobs at the start of the front have been refused.
    refused: usize,
}

impl Queue {
    #[inline]
    pub(super) fn push(&mut self, entry: Entry) {
        if self.front.last().is_some_and(|last| entry.precedes(last)) {
            self.push_ahead(entry);
        } else if self.front.len() < FRONT && self.backlog.is_empty() {
            self.front.push(entry);
        } else {
            self.backlog.insert(entry);
        }
    }

    fn push_ahead(&mut self, entry: Entry) {
        let place = self.front.partition_point(|other| other.precedes(&entry));
        self.front.insert(place, entry);
        self.reopen();
        if self.front.len() > FRONT
            && let Some(last) = self.front.pop()
        {
            self.backlog.insert(last);
        }
    }

    /// Replaces the content for the length of one pass, for which an index would not pay. Of the
    /// jobs that are wider than `free`, only the first matters.
    pub(super) fn refill(&mut self, entries: impl Iterator<Item = Entry>, free: u32) {
        debug_assert!(self.backlog.is_empty());
        self.front.clear();
        self.reopen();
        let mut first_wide = None;
        for entry in entries {
            if entry.width <= free {
                self.front.push(entry);
            } else if first_wide.is_none_or(|first| entry.precedes(&first)) {
                first_wide = Some(entry);
            }
        }
        self.front.extend(first_wide);
        self.front.sort_unstable_by(Entry::order);
    }

    /// The shape of each job, or of one that is as wide and no longer.
    pub(super) fn shapes(&self) -> impl Iterator<Item = Shape> {
        let front = self.front.iter().map(|job| (job.width, job.estimate));
        front.chain(self.backlog.shapes())
    }

    /// Removes a job, and says whether it was here.
    pub(super) fn remove(&mut self, job: &Entry) -> bool {
        self.reopen();
        match self
            .front
            .iter()
            .position(|other| other.ticket == job.ticket)
        {
            Some(place) => self.remove_from_front(place).ticket == job.ticket,
            None => self.backlog.remove(job),
        }
    }

    /// The first job that `hole` admits.
    pub(super) fn find(&self, hole: &Hole) -> Option<Entry> {
        let admitted = self
            .front
            .iter()
            .find(|entry| hole.admits(entry.width, entry.estimate));
        admitted.copied().or_else(|| self.backlog.find(hole))
    }

    /// Forgets the refusals, because the next hole may be larger.
    #[inline]
    pub(super) fn reopen(&mut self) {
        self.refused = 0;
    }

    /// Whether a job has been refused since the queue was reopened. If so, the head is the same.
    #[inline]
    pub(super) fn has_refused(&self) -> bool {
        self.refused > 0
    }

    #[inline]
    fn remove_from_front(&mut self, place: usize) -> Entry {
        let entry = self.front[place];
        if place + 1 == self.front.len() {
            self.front.pop();
        } else {
            self.front.remove(place);
        }
        if self.front.is_empty() && !self.backlog.is_empty() {
            self.promote();
        }
        entry
    }

    /// Brings the head forward, or the whole backlog once it is small.
    #[cold]
    fn promote(&mut self) {
        let count = if self.backlog.len() <= FRONT / 2 {
            FRONT
        } else {
            1
        };
        let all = Hole::endless(u32::MAX);
        self.front
            .extend(std::iter::from_fn(|| self.backlog.take(&all)).take(count));
    }

    #[inline]
    pub(super) fn head(&self) -> Option<Entry> {
        self.front.first().copied()
    }

    #[inline]
    pub(super) fn pop_head(&mut self) {
        self.reopen();
        self.remove_from_front(0);
    }

    /// Removes the first job that `hole` admits. Refusals are remembered, so holes must only shrink
    /// until the queue is [reopened](Self::reopen).
    #[inline]
    pub(super) fn take(&mut self, hole: &Hole) -> Option<Entry> {
        let unseen = self.front.get(self.refused..).unwrap_or_default();
        let admitted = unseen
            .iter()
            .position(|job| hole.admits(job.width, job.estimate));
        let place = admitted.map_or(self.front.len(), |place| self.refused + place);
        self.refused = place;
        if place < self.front.len() {
            Some(self.remove_from_front(place))
        } else if self.backlog.is_empty() {
            None
        } else {
            self.backlog.take(hole)
        }
    }
}
