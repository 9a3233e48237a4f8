//! The state that a policy sees: the clock, the queue and the running jobs.

use std::iter::FusedIterator;

use super::rings::{Ring, Rings, Walk};
use super::{Decisions, Error, Policy, Request, Ticket};

#[derive(Debug, Clone)]
struct Slot {
    job: Request,
    /// The list that the job is in; `None` once it has been released.
    ring: Option<Ring>,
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
    /// By ticket index.
    slots: Vec<Slot>,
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
        let Slot { job, ring } = self.slots.get(ticket.index())?;
        (job.ticket == ticket && ring.is_some()).then_some(job)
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
        self.submit_in_place(|stored| *stored = job, policy)
    }

    /// [`submit`](Self::submit) without a copy, for gridloom-batch alone. `describe` is given a
    /// job that has left, and must set its width, estimate, user and class.
    #[doc(hidden)]
    #[inline(always)]
    pub fn submit_in_place(
        &mut self,
        describe: impl FnOnce(&mut Request),
        policy: &mut (impl Policy + ?Sized),
    ) -> Ticket {
        let slot = self.vacant.pop().unwrap_or_else(|| self.grow());
        let ticket = Ticket {
            serial: self.submitted,
            slot,
        };
        self.submitted += 1;
        let Slot { job, ring } = &mut self.slots[slot as usize];
        describe(job);
        (job.ticket, job.submit, job.start) = (ticket, self.now, None);
        *ring = Some(Ring::Queued);
        self.rings.append(Ring::Queued, slot);
        self.queued += 1;
        policy.on_submit(self, &self.slots[slot as usize].job);
        ticket
    }

    /// Runs one pass of the policy and starts the jobs that it chose, which `decisions` then lists.
    ///
    /// # Errors
    /// If the policy chose a job that is not queued or does not fit.
    #[inline(always)]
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
        self.job(ticket)?;
        let job = self.release_in_place(ticket.index(), policy)?;
        Some(std::mem::replace(job, Request::new(0, 0.0)))
    }

    /// [`release`](Self::release) without a copy and by [`Ticket::index`], for gridloom-batch alone.
    #[doc(hidden)]
    #[inline(always)]
    pub fn release_in_place(
        &mut self,
        index: usize,
        policy: &mut (impl Policy + ?Sized),
    ) -> Option<&mut Request> {
        let Slot { job, ring } = self.slots.get_mut(index)?;
        ring.take_if(|ring| *ring == Ring::Running)?;
        self.free += job.width;
        self.rings.unlink(index as u32);
        self.running -= 1;
        self.vacant.push(index as u32);
        policy.on_release(self, &self.slots[index].job);
        Some(&mut self.slots[index].job)
    }

    #[inline(always)]
    fn start(&mut self, ticket: Ticket) -> Result<(), Error> {
        let slot = self.slots.get_mut(ticket.index());
        let is_queued = |slot: &&mut Slot| {
            slot.job.ticket.serial == ticket.serial && slot.ring == Some(Ring::Queued)
        };
        let Some(slot) = slot.filter(is_queued) else {
            return Err(Error::NotQueued);
        };
        let width = slot.job.width;
        if width > self.free {
            return Err(Error::DoesNotFit {
                width,
                free: self.free,
            });
        }
        self.free -= width;
        (slot.job.start, slot.ring) = (Some(self.now), Some(Ring::Running));
        self.rings.unlink(ticket.slot);
        self.rings.append(Ring::Running, ticket.slot);
        self.queued -= 1;
        self.running += 1;
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        let job = Request::new(0, 0.0);
        self.slots.push(Slot { job, ring: None });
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
    slots: &'a [Slot],
    walk: Walk<'a>,
    len: usize,
}

impl<'a> Iterator for Jobs<'a> {
    type Item = &'a Request;

    #[inline]
    fn next(&mut self) -> Option<&'a Request> {
        self.len = self.len.checked_sub(1)?;
        Some(&self.slots[self.walk.take_first()].job)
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
        Some(&self.slots[self.walk.take_last()].job)
    }
}

impl ExactSizeIterator for Jobs<'_> {}
impl FusedIterator for Jobs<'_> {}
