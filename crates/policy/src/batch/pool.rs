//! The state that a policy sees: the clock, the queue and the running jobs.

use std::iter::FusedIterator;

use gridloom_core::Label;

use super::{Decisions, Error, Policy};

/// Names a job from its submission to its release. Tickets sort in the order of submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ticket {
    serial: u64,
    slot: u32,
}

impl Ticket {
    pub(super) const NONE: Self = Self {
        serial: u64::MAX,
        slot: 0,
    };

    /// A small index that no other job in the pool has, for tables kept beside the pool.
    /// It is given out again after the job's release.
    #[inline]
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A job as a scheduler knows it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Its name in the pool, set on submission.
    pub ticket: Ticket,
    /// When it was submitted, in seconds; set on submission.
    pub submit: f64,
    /// The nodes that it needs.
    pub width: u32,
    /// How long it is expected to hold them, in seconds.
    pub estimate: f64,
    /// When it was given its nodes; `None` while it is queued.
    pub start: Option<f64>,
    /// Who submitted it.
    pub user: Option<Label>,
    /// Its class.
    pub class: Option<Label>,
}

impl Request {
    /// A request for `width` nodes during `estimate` seconds.
    #[inline]
    pub fn new(width: u32, estimate: f64) -> Self {
        Self {
            ticket: Ticket::NONE,
            submit: 0.0,
            width,
            estimate,
            start: None,
            user: None,
            class: None,
        }
    }

    /// Sets [`user`](Self::user).
    #[must_use]
    pub fn with_user(mut self, user: impl Into<Label>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// Sets [`class`](Self::class).
    #[must_use]
    pub fn with_class(mut self, class: impl Into<Label>) -> Self {
        self.class = Some(class.into());
        self
    }

    /// When a running job should release its nodes. It lies in the past if the job has overrun.
    #[inline]
    pub fn expected_end(&self) -> Option<f64> {
        self.start.map(|start| start + self.estimate)
    }

    /// Whom the job is charged to: its user or, failing that, its class.
    #[inline]
    pub fn account(&self) -> Option<&Label> {
        self.user.as_ref().or(self.class.as_ref())
    }
}

/// Slots 0 and 1 hold no job. They close the rings of queued and running jobs, so that linking
/// needs no branch.
const QUEUED: u32 = 0;
const RUNNING: u32 = 1;

#[derive(Debug, Clone)]
struct Slot {
    job: Request,
    previous: u32,
    next: u32,
}

impl Slot {
    fn alone(index: u32) -> Self {
        Self {
            job: Request::new(0, 0.0),
            previous: index,
            next: index,
        }
    }
}

/// A pool of identical nodes with its queued and running jobs.
///
/// A policy reads it. A simulator changes it, through the methods that take the policy.
#[derive(Debug, Clone)]
pub struct Pool {
    now: f64,
    nodes: u32,
    free: u32,
    queued: usize,
    running: usize,
    submitted: u64,
    slots: Vec<Slot>,
    vacant: Vec<u32>,
}

impl Pool {
    /// An idle pool at time 0.
    pub fn new(nodes: u32) -> Self {
        Self {
            now: 0.0,
            nodes,
            free: nodes,
            queued: 0,
            running: 0,
            submitted: 0,
            slots: vec![Slot::alone(QUEUED), Slot::alone(RUNNING)],
            vacant: Vec::new(),
        }
    }

    /// The time, in seconds.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The size of the pool.
    #[inline]
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The nodes that no job holds.
    #[inline]
    pub fn free(&self) -> u32 {
        self.free
    }

    /// The queued jobs, oldest first.
    #[inline]
    pub fn queue(&self) -> Jobs<'_> {
        self.ring(QUEUED, self.queued)
    }

    /// The jobs that hold nodes, in the order in which they started.
    #[inline]
    pub fn running(&self) -> Jobs<'_> {
        self.ring(RUNNING, self.running)
    }

    /// The job with this ticket, unless it has been released.
    #[inline]
    pub fn job(&self, ticket: Ticket) -> Option<&Request> {
        let job = &self.slots.get(ticket.index())?.job;
        (job.ticket == ticket && ticket.slot > RUNNING).then_some(job)
    }

    /// Moves the clock.
    #[inline]
    pub fn set_time(&mut self, now: f64) {
        self.now = now;
    }

    /// Queues `job` now, and tells the policy. A job wider than the pool never starts, and
    /// may block the queue: reject it instead.
    #[inline]
    pub fn submit(&mut self, job: Request, policy: &mut (impl Policy + ?Sized)) -> Ticket {
        let slot = self.vacant.pop().unwrap_or_else(|| self.grow());
        let ticket = Ticket {
            serial: self.submitted,
            slot,
        };
        self.submitted += 1;
        // Field by field: a copy of the whole value would stall on the stores that just built it.
        let stored = &mut self.slots[slot as usize].job;
        let Request {
            width,
            estimate,
            user,
            class,
            ticket: _,
            submit: _,
            start: _,
        } = job;
        (stored.ticket, stored.submit, stored.start) = (ticket, self.now, None);
        (stored.width, stored.estimate) = (width, estimate);
        if user.is_some() {
            stored.user = user;
        }
        if class.is_some() {
            stored.class = class;
        }
        self.append(QUEUED, slot);
        self.queued += 1;
        policy.on_submit(self, &self.slots[slot as usize].job);
        ticket
    }

    /// Runs one pass of the policy and starts the jobs that it chose, which `decisions` then lists.
    ///
    /// # Errors
    /// If the policy chose a job that is not queued or does not fit.
    #[inline]
    pub fn schedule(
        &mut self,
        policy: &mut (impl Policy + ?Sized),
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        decisions.reset(self.free);
        if self.queued > 0 {
            policy.schedule(self, decisions);
        }
        decisions
            .starts()
            .iter()
            .try_for_each(|&ticket| self.start(ticket))
    }

    /// Frees the nodes of a running job, tells the policy, and hands the job back.
    /// `None` if no running job has this ticket.
    #[inline]
    pub fn release(
        &mut self,
        ticket: Ticket,
        policy: &mut (impl Policy + ?Sized),
    ) -> Option<Request> {
        self.job(ticket)?.start?;
        self.unlink(ticket.slot);
        self.running -= 1;
        self.vacant.push(ticket.slot);
        let stored = &mut self.slots[ticket.index()].job;
        let job = Request {
            user: stored.user.take(),
            class: stored.class.take(),
            ..*stored
        };
        stored.ticket = Ticket::NONE;
        self.free += job.width;
        policy.on_release(self, &job);
        Some(job)
    }

    #[inline]
    fn start(&mut self, ticket: Ticket) -> Result<(), Error> {
        let Some(&Request {
            width, start: None, ..
        }) = self.job(ticket)
        else {
            return Err(Error::NotQueued);
        };
        if width > self.free {
            return Err(Error::DoesNotFit {
                width,
                free: self.free,
            });
        }
        self.free -= width;
        self.slots[ticket.index()].job.start = Some(self.now);
        self.unlink(ticket.slot);
        self.append(RUNNING, ticket.slot);
        self.queued -= 1;
        self.running += 1;
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        let slot = u32::try_from(self.slots.len()).expect("memory runs out before 2^32 slots");
        self.slots.push(Slot::alone(slot));
        slot
    }

    #[inline]
    fn ring(&self, ring: u32, len: usize) -> Jobs<'_> {
        let ends = &self.slots[ring as usize];
        Jobs {
            slots: &self.slots,
            first: ends.next,
            last: ends.previous,
            len,
        }
    }

    #[inline]
    fn append(&mut self, ring: u32, slot: u32) {
        let last = std::mem::replace(&mut self.slots[ring as usize].previous, slot);
        self.slots[last as usize].next = slot;
        let added = &mut self.slots[slot as usize];
        (added.previous, added.next) = (last, ring);
    }

    #[inline]
    fn unlink(&mut self, slot: u32) {
        let Slot { previous, next, .. } = self.slots[slot as usize];
        self.slots[previous as usize].next = next;
        self.slots[next as usize].previous = previous;
    }
}

/// The queued or the running jobs of a [`Pool`]. Its `len` takes constant time.
#[derive(Debug, Clone)]
pub struct Jobs<'a> {
    slots: &'a [Slot],
    first: u32,
    last: u32,
    len: usize,
}

impl<'a> Iterator for Jobs<'a> {
    type Item = &'a Request;

    #[inline]
    fn next(&mut self) -> Option<&'a Request> {
        self.len = self.len.checked_sub(1)?;
        let slot = &self.slots[self.first as usize];
        self.first = slot.next;
        Some(&slot.job)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl DoubleEndedIterator for Jobs<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        let slot = &self.slots[self.last as usize];
        self.last = slot.previous;
        Some(&slot.job)
    }
}

impl ExactSizeIterator for Jobs<'_> {}
impl FusedIterator for Jobs<'_> {}
