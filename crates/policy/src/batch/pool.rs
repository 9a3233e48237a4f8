//! The state that a policy sees: the clock, the queue and the running jobs.

use std::iter::FusedIterator;

use gridloom_core::Fate;

use super::rings::{Ring, Rings, Walk};
use super::slots::Slots;
use super::{Decisions, Error, Policy, Preemption, Request, Ticket};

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
    slots: Slots,
    rings: Rings,
    /// The misuse of a method that returns no error, for the next pass to report.
    misuse: Option<Error>,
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
            slots: Slots::default(),
            rings: Rings::new(),
            misuse: None,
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

    /// The queued jobs, oldest first. Suspended jobs are among them.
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
        self.slots.get(ticket)
    }

    /// A length that suffices for a table by [`Ticket::index`]. It falls again after a long queue.
    #[inline]
    pub fn table_len(&self) -> usize {
        self.slots.as_slice().len()
    }

    /// Moves the clock. Until the first job is submitted, it can also go back.
    ///
    /// # Errors
    /// If `now` is in the past or is not a number. The clock then stays as it was.
    #[inline]
    pub fn advance_to(&mut self, now: f64) -> Result<(), Error> {
        if now >= self.now || (self.submitted == 0 && !now.is_nan()) {
            self.now = now;
            Ok(())
        } else {
            Err(Error::ClockWentBack)
        }
    }

    /// Like [`advance_to`](Self::advance_to), but leaves any error for the next
    /// [`schedule`](Self::schedule) to return.
    #[inline]
    pub fn set_time(&mut self, now: f64) {
        if let Err(error) = self.advance_to(now) {
            self.misuse = Some(error);
        }
    }

    /// Hands the pool to another policy, which learns the jobs in it. The estimates that the last
    /// policy revised go back to what the jobs asked for.
    pub fn attach(&mut self, policy: &mut (impl Policy + ?Sized)) {
        let tickets: Vec<_> = self
            .queue()
            .chain(self.running())
            .map(|job| job.ticket)
            .collect();
        for ticket in tickets {
            if let Some(job) = self.slots.get_mut(ticket) {
                job.estimate = job.unrevised_estimate();
            }
        }
        // Otherwise the first submission attaches it.
        if self.submitted > 0 {
            policy.attach(self);
        }
    }

    /// Queues `job` now, and tells the policy. A job wider than the pool never starts, and
    /// may block the queue: reject it instead.
    #[inline]
    pub fn submit(&mut self, mut job: Request, policy: &mut (impl Policy + ?Sized)) -> Ticket {
        if self.submitted == 0 {
            policy.attach(self);
        }
        let (serial, slot) = (self.submitted, self.slots.claim());
        let ticket = Ticket { serial, slot };
        (job.ticket, job.submit, job.start) = (ticket, self.now, None);
        (job.requested_time, job.held) = (job.estimate, 0.0);
        self.slots.put(job);
        self.submitted += 1;
        self.ask_estimate(ticket, policy);
        self.rings.resize(self.table_len());
        self.rings.append(Ring::Queued, slot);
        self.announce(ticket, policy);
        ticket
    }

    #[inline]
    fn ask_estimate(&mut self, ticket: Ticket, policy: &mut (impl Policy + ?Sized)) {
        let estimate = self
            .job(ticket)
            .map_or(0.0, |job| policy.estimate(self, job));
        match self.slots.get_mut(ticket) {
            Some(job) if estimate >= 0.0 => job.estimate = estimate,
            _ => self.misuse = Some(Error::InvalidEstimate),
        }
    }

    #[inline]
    fn announce(&mut self, queued: Ticket, policy: &mut (impl Policy + ?Sized)) {
        self.queued += 1;
        if let Some(job) = self.job(queued) {
            policy.on_submit(self, job);
        }
    }

    /// Runs one pass of the policy and carries out what it decided, which `decisions` then lists.
    ///
    /// # Errors
    /// If the policy decided something impossible, or the pool was given a time or an estimate
    /// that cannot be.
    #[inline]
    pub fn schedule(
        &mut self,
        policy: &mut (impl Policy + ?Sized),
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        decisions.reset(self.now, self.free);
        if self.misuse.is_some() {
            return self.misuse.take().map_or(Ok(()), Err);
        }
        if self.queued == 0 {
            return Ok(());
        }
        if !policy.is_attached() {
            policy.attach(self);
        }
        policy.schedule(self, decisions);
        if decisions.wake().is_some()
            || !decisions.revisions.is_empty()
            || !decisions.preemptions().is_empty()
        {
            self.revise_and_preempt(policy, decisions)?;
        }
        // A job that does not fit is the graver fault, so a wrong width is reported last.
        let mut wrong_width = None;
        for (&ticket, &chosen) in decisions.starts().iter().zip(&decisions.widths) {
            let job = self.slots.get_mut(ticket).filter(|job| job.start.is_none());
            let Some(job) = job else {
                return Err(Error::NotQueued);
            };
            if !job.settle_on(chosen) {
                wrong_width = Some((job.width, chosen));
            }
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
        }
        wrong_width.map_or(Ok(()), |(width, chosen)| {
            Err(Error::WrongWidth { width, chosen })
        })
    }

    #[cold]
    fn revise_and_preempt(
        &mut self,
        policy: &mut (impl Policy + ?Sized),
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        let only_revises = !decisions.revisions.is_empty()
            && decisions.starts().is_empty()
            && decisions.preemptions().is_empty();
        self.revise(policy, decisions)?;
        if only_revises {
            policy.schedule(self, decisions);
            self.revise(policy, decisions)?;
        }
        for &(ticket, how) in decisions.preemptions() {
            self.preempt(ticket, how, policy)?;
        }
        if decisions.wake().is_some_and(f64::is_nan) {
            return Err(Error::InvalidWake);
        }
        self.misuse.take().map_or(Ok(()), Err)
    }

    fn revise(
        &mut self,
        policy: &mut (impl Policy + ?Sized),
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        for (ticket, estimate) in decisions.revisions.drain(..) {
            let job = self.slots.get_mut(ticket).ok_or(Error::NotInPool)?;
            if estimate.is_nan() || estimate < 0.0 {
                return Err(Error::InvalidEstimate);
            }
            let old_estimate = std::mem::replace(&mut job.estimate, estimate);
            if let Some(job) = self.job(ticket).filter(|_| estimate != old_estimate) {
                policy.on_revise(self, job, old_estimate);
            }
        }
        Ok(())
    }

    fn preempt(
        &mut self,
        ticket: Ticket,
        how: Preemption,
        policy: &mut (impl Policy + ?Sized),
    ) -> Result<(), Error> {
        self.stop(ticket).ok_or(Error::NotRunning)?;
        let mut job = self.job(ticket).ok_or(Error::NotRunning)?.clone();
        policy.on_release(self, &job);
        let elapsed = job.start.take().map_or(0.0, |start| self.now - start);
        match how {
            Preemption::Suspend => {
                job.held += elapsed;
                job.estimate = (job.estimate - elapsed).max(0.0);
            }
            Preemption::Requeue => (job.held, job.estimate) = (0.0, job.requested_time),
        }
        self.slots.put(job);
        if how == Preemption::Requeue {
            self.ask_estimate(ticket, policy);
        }
        match self
            .queue()
            .map(|job| job.ticket)
            .find(|&later| later > ticket)
        {
            Some(later) => self.rings.insert_before(later.slot, ticket.slot),
            None => self.rings.append(Ring::Queued, ticket.slot),
        }
        self.announce(ticket, policy);
        Ok(())
    }

    /// Frees the nodes of a running job that has ended, tells the policy its fate and run time,
    /// and hands the job back. `None` if no running job has this ticket.
    #[inline]
    pub fn end(
        &mut self,
        ticket: Ticket,
        fate: Fate,
        run_time: f64,
        policy: &mut (impl Policy + ?Sized),
    ) -> Option<Request> {
        self.stop(ticket)?;
        let job = self.slots.take(ticket.index());
        if self.slots.shrink() {
            self.rings.resize(self.table_len());
        }
        if let Some(job) = &job {
            policy.on_end(self, job, fate, run_time);
        }
        job
    }

    /// Like [`end`](Self::end), for a job that completed and ran for as long as it held its nodes.
    #[inline]
    pub fn release(
        &mut self,
        ticket: Ticket,
        policy: &mut (impl Policy + ?Sized),
    ) -> Option<Request> {
        let job = self.job(ticket)?;
        self.end(
            ticket,
            Fate::Completed,
            job.held + (self.now - job.start?),
            policy,
        )
    }

    /// Takes its nodes from a job, if it is running.
    #[inline]
    fn stop(&mut self, ticket: Ticket) -> Option<()> {
        self.free += self.job(ticket).filter(|job| job.start.is_some())?.width;
        self.rings.unlink(ticket.slot);
        self.running -= 1;
        Some(())
    }

    #[inline]
    fn ring(&self, ring: Ring, len: usize) -> Jobs<'_> {
        Jobs {
            slots: self.slots.as_slice(),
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
