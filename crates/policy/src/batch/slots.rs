//! Where a pool keeps its jobs.

use super::{Request, Ticket};

/// A table of up to this many jobs is not worth shrinking.
const SMALL: usize = 256;

/// Jobs by ticket index. A new job takes the lowest vacant index, so the table shrinks again after
/// a long queue, and a copy of it costs what the jobs in the pool cost.
#[derive(Debug, Clone, Default)]
pub(super) struct Slots {
    jobs: Vec<Option<Request>>,
    vacant: usize,
    /// A bit for each vacant index.
    bits: Vec<u64>,
    /// A bit for each word of `bits` that is not zero.
    words: Vec<u64>,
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
        if self.vacant == 0 {
            return self.grow();
        }
        let group = self.words.iter().take_while(|&&words| words == 0).count();
        let word = 64 * group + self.words[group].trailing_zeros() as usize;
        let index = 64 * word + self.bits[word].trailing_zeros() as usize;
        self.unmark(index);
        index as u32
    }

    #[inline]
    pub(super) fn put(&mut self, job: Request) {
        let index = job.ticket.index();
        self.jobs[index] = Some(job);
    }

    #[inline]
    pub(super) fn take(&mut self, index: usize) -> Option<Request> {
        self.vacant += 1;
        self.bits[index / 64] |= 1 << (index % 64);
        self.words[index / 64 / 64] |= 1 << (index / 64 % 64);
        self.jobs[index].take()
    }

    /// Drops the vacant indices at the end, and says whether there were any.
    #[inline]
    pub(super) fn shrink(&mut self) -> bool {
        let len = self.jobs.len();
        while self.jobs.len() > SMALL && self.jobs.pop_if(|job| job.is_none()).is_some() {
            self.unmark(self.jobs.len());
            self.fit_bits();
        }
        self.jobs.len() < len
    }

    #[inline]
    fn unmark(&mut self, index: usize) {
        let word = index / 64;
        self.vacant -= 1;
        self.bits[word] &= !(1 << (index % 64));
        self.words[word / 64] &= !(u64::from(self.bits[word] == 0) << (word % 64));
    }

    fn grow(&mut self) -> u32 {
        let index = u32::try_from(self.jobs.len()).expect("memory runs out before 2^32 jobs");
        self.jobs.push(None);
        self.fit_bits();
        index
    }

    fn fit_bits(&mut self) {
        self.bits.resize(self.jobs.len().div_ceil(64), 0);
        self.words.resize(self.bits.len().div_ceil(64), 0);
    }
}
