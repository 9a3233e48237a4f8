//! The state that a policy sees: the clock, the queue and the running jobs.

use std::iter::FusedIterator;

use super::rings::{Ring, Rings, Walk};
use super::{Decisions, Error, Policy, Request, Ticket};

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
    /// By ticket index.
    slots: Vec<Option<Request>>,
    rings: Rings,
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
            slots: Vec::new(),
            rings: Rings::new(),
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
        self.ring(Ring::Queued, self.queued)
    }

    /// The jobs that hold nodes, in the order in which they started.
    #[inline]
    pub fn running(&self) -> Jobs<'_> {
        self.ring(Ring::Running, self.running)
    }

    /// The job with this ticket, unless it has been released.
    #[inline]
    pub fn job(&self, ticket: Ticket) -> Option<&Request> {
        let job = self.slots.get(ticket.index())?.as_ref()?;
        (job.ticket == ticket).then_some(job)
    }

    /// Moves the clock.
    #[inline]
    pub fn set_time(&mut self, now: f64) {
        self.now = now;
    }

    /// Queues `job` now, and tells the policy. A job wider than the pool never starts, and
    /// may block the queue: reject it instead.
    #[inline]
    pub fn submit(&mut self, mut job: Request, policy: &mut (impl Policy + ?Sized)) -> Ticket {
        let (serial, slot) = (
            self.submitted,
            self.vacant.pop().unwrap_or_else(|| self.grow()),
        );
        let ticket = Ticket { serial, slot };
        (job.ticket, job.submit, job.start) = (ticket, self.now, None);
        self.slots[ticket.index()] = Some(job);
        self.rings.append(Ring::Queued, slot);
        self.submitted += 1;
        self.queued += 1;
        if let Some(job) = &self.slots[ticket.index()] {
            policy.on_submit(self, job);
        }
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
        for &ticket in decisions.starts() {
            self.start(ticket)?;
        }
        Ok(())
    }

    /// Frees the nodes of a running job, tells the policy, and hands the job back.
    /// `None` if no running job has this ticket.
    #[inline]
    pub fn release(
        &mut self,
        ticket: Ticket,
        policy: &mut (impl Policy + ?Sized),
    ) -> Option<Request> {
        let is_running = |job: &mut Request| job.ticket == ticket && job.start.is_some();
        let job = self.slots.get_mut(ticket.index())?.take_if(is_running)?;
        self.free += job.width;
        self.rings.unlink(ticket.slot);
        self.running -= 1;
        self.vacant.push(ticket.slot);
        policy.on_release(self, &job);
        Some(job)
    }

    #[inline]
    fn start(&mut self, ticket: Ticket) -> Result<(), Error> {
        let job = self.slots.get_mut(ticket.index()).and_then(Option::as_mut);
        let Some(job) = job.filter(|job| job.ticket == ticket && job.start.is_none()) else {
            return Err(Error::NotQueued);
        };
        let (width, free) = (job.width, self.free);
        if width > free {
            return Err(Error::DoesNotFit { width, free });
        }
        job.start = Some(self.now);
        self.free -= width;
        self.rings.unlink(ticket.slot);
        self.rings.append(Ring::Running, ticket.slot);
        self.queued -= 1;
        self.running += 1;
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.slots.push(None);
        self.rings.grow()
    }

    #[inline]
    fn ring(&self, ring: Ring, len: usize) -> Jobs<'_> {
        Jobs {
            slots: &self.slots,
            walk: self.rings.walk(ring),
            len,
        }
    }
}

/// The queued or the running jobs of a [`Pool`]. Its `len` takes constant time.
#[derive(Debug, Clone)]
pub struct Jobs<'a> {
    slots: &'a [Option<Request>],
    walk: Walk<'a>,
    len: usize,
}

impl<'a> Iterator for Jobs<'a> {
    type Item = &'a Request;

    #[inline]
    fn next(&mut self) -> Option<&'a Request> {
        self.len = self.len.checked_sub(1)?;
        self.slots[self.walk.take_first()].as_ref()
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
        self.slots[self.walk.take_last()].as_ref()
    }
}

impl ExactSizeIterator for Jobs<'_> {}
impl FusedIterator for Jobs<'_> {}
