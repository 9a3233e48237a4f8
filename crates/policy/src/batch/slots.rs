//! Where a pool keeps its jobs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Request, Ticket};

/// Jobs by ticket index. A new job takes the lowest vacant index, so the table shrinks again after
/// a long queue, and a copy of it costs what the jobs in the pool cost.
#[derive(Debug, Clone, Default)]
pub(super) struct Slots {
    jobs: Vec<Option<Request>>,
    /// A bit for each vacant index below 64, which is all that a small pool uses.
    low_vacant: u64,
    /// The other vacant indices. Some may lie past the end of `jobs`.
    high_vacant: BinaryHeap<Reverse<u32>>,
}

impl Slots {
    #[inline]
    pub(super) fn as_slice(&self) -> &[Option<Request>] {
        &self.jobs
    }

    #[inline]
    pub(super) fn get(&self, ticket: Ticket) -> Option<&Request> {
        let job = self.jobs.get(ticket.index())?.as_ref()?;
        (job.ticket.serial == ticket.serial).then_some(job)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, ticket: Ticket) -> Option<&mut Request> {
        let job = self.jobs.get_mut(ticket.index())?.as_mut()?;
        (job.ticket.serial == ticket.serial).then_some(job)
    }

    /// Claims the lowest vacant index, for [`put`](Self::put) to fill.
    #[inline]
    pub(super) fn claim(&mut self) -> u32 {
        if self.low_vacant != 0 {
            let index = self.low_vacant.trailing_zeros();
            self.low_vacant &= self.low_vacant - 1;
            return index;
        }
        match self.high_vacant.pop() {
            Some(Reverse(index)) => index,
            None => u32::try_from(self.jobs.len()).expect("memory runs out before 2^32 jobs"),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, job: Request) {
        match self.jobs.get_mut(job.ticket.index()) {
            Some(vacant) => *vacant = Some(job),
            None => self.jobs.push(Some(job)),
        }
    }

    #[inline(always)]
    pub(super) fn take(&mut self, index: u32) -> Option<Request> {
        if index >= u64::BITS {
            return self.take_high(index);
        }
        self.low_vacant |= 1 << index;
        self.jobs[index as usize].take()
    }

    fn take_high(&mut self, index: u32) -> Option<Request> {
        let job = self.jobs[index as usize].take();
        self.high_vacant.push(Reverse(index));
        while self.jobs.len() > u64::BITS as usize
            && self.jobs.pop_if(|job| job.is_none()).is_some()
        {}
        if self.high_vacant.len() > 2 * self.jobs.len() {
            self.high_vacant
                .retain(|&Reverse(index)| (index as usize) < self.jobs.len());
        }
        job
    }
}
