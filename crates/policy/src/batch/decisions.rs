//! What a policy answers.

use super::{Request, Ticket};

/// The decisions of one scheduling pass.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    starts: Vec<Ticket>,
    free: u32,
    wake: Option<f64>,
}

impl Decisions {
    /// An empty set, for [`Pool::schedule`](super::Pool::schedule) to fill. It can be used again.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts `job` if it fits in the nodes still free, and says whether it did.
    #[inline]
    pub fn try_start(&mut self, job: &Request) -> bool {
        let fits = job.width <= self.free;
        if fits {
            self.start(job.ticket, job.width);
        }
        fits
    }

    /// The nodes that stay free after the starts decided so far.
    #[inline]
    pub fn free(&self) -> u32 {
        self.free
    }

    /// Asks for a pass at `time`, should nothing happen before it. The request lasts until the
    /// next pass; the earliest of several counts, and a time that is not in the future is ignored.
    pub fn wake_at(&mut self, time: f64) {
        self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
    }

    /// The jobs that start, in the order decided.
    #[inline]
    pub fn starts(&self) -> &[Ticket] {
        &self.starts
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
    }

    #[inline]
    pub(super) fn reset(&mut self, free: u32) {
        self.starts.clear();
        self.free = free;
        self.wake = None;
    }
}
