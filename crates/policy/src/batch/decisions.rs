//! What a policy answers.

use super::{Request, Ticket};

/// What becomes of the work of a job that is made to give its nodes back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preemption {
    /// It is lost, and the job will run again from its beginning.
    Requeue,
    /// It is kept, and the job will go on from where it stopped.
    Suspend,
}

/// The decisions of one scheduling pass.
///
/// They take effect when the pass ends: first the revisions, then the preemptions, then the starts.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    starts: Vec<Ticket>,
    /// The nodes that each of the starts takes.
    pub(super) widths: Vec<u32>,
    preemptions: Vec<(Ticket, Preemption)>,
    pub(super) revisions: Vec<(Ticket, f64)>,
    now: f64,
    free: u32,
    wake: Option<f64>,
}

impl Decisions {
    /// An empty set, for [`Pool::schedule`](super::Pool::schedule) to fill. It can be used again.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts `job` if it fits in the nodes still free, and says whether it did. A suspended job
    /// resumes.
    #[inline]
    pub fn try_start(&mut self, job: &Request) -> bool {
        self.try_start_on(job, job.width)
    }

    /// Like [`try_start`](Self::try_start), on `width` nodes. That must be one of the job's
    /// [`widths`](Request::widths).
    #[inline]
    pub fn try_start_on(&mut self, job: &Request, width: u32) -> bool {
        let fits = width <= self.free;
        if fits {
            self.start(job.ticket, width);
        }
        fits
    }

    /// Stops a running job and throws its work away. Its nodes are free for this pass, and it
    /// returns to its old place in the queue.
    pub fn requeue(&mut self, job: &Request) {
        self.preempt(job, Preemption::Requeue);
    }

    /// Like [`requeue`](Self::requeue), but the job keeps its work, and its estimate becomes what
    /// was left of it. Start the job to resume it.
    pub fn suspend(&mut self, job: &Request) {
        self.preempt(job, Preemption::Suspend);
    }

    /// Gives a queued or running job a new [`estimate`](Request::estimate). Its time limit stays.
    ///
    /// If a pass does nothing but revise estimates, one more pass follows at once and sees them.
    pub fn revise(&mut self, job: &Request, estimate: f64) {
        self.revisions.push((job.ticket, estimate));
    }

    /// The nodes that stay free after the decisions so far.
    #[inline]
    pub fn free(&self) -> u32 {
        self.free
    }

    /// Asks for a pass at `time`, should nothing happen before it. The request lasts until the
    /// next pass; the earliest of several counts, and a time that is not in the future is ignored.
    pub fn wake_at(&mut self, time: f64) {
        // A time that is not a number is kept, for the pool to report.
        if time.is_nan() || (time > self.now && time < self.wake.unwrap_or(f64::INFINITY)) {
            self.wake = Some(time);
        }
    }

    /// The jobs that start, in the order decided.
    #[inline]
    pub fn starts(&self) -> &[Ticket] {
        &self.starts
    }

    /// The jobs that are preempted, in the order decided. They keep their tickets.
    #[inline]
    pub fn preemptions(&self) -> &[(Ticket, Preemption)] {
        &self.preemptions
    }

    /// When the policy asked for its next pass.
    #[inline]
    pub fn wake(&self) -> Option<f64> {
        self.wake
    }

    /// Starts a job that is known to fit.
    #[inline]
    pub(super) fn start(&mut self, ticket: Ticket, width: u32) {
        self.free -= width;
        self.starts.push(ticket);
        self.widths.push(width);
    }

    fn preempt(&mut self, job: &Request, how: Preemption) {
        self.free = self.free.saturating_add(job.width);
        self.preemptions.push((job.ticket, how));
    }

    #[inline]
    pub(super) fn reset(&mut self, now: f64, free: u32) {
        self.starts.clear();
        self.widths.clear();
        self.preemptions.clear();
        self.revisions.clear();
        (self.now, self.free, self.wake) = (now, free, None);
    }
}
