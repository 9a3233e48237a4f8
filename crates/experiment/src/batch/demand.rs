//! The load that a trace offers.

use std::ops::Range;

use gridloom_batch::Rules;
use gridloom_core::{Job, Status};

/// What the usable jobs of a trace ask for, summed as they pass in order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Demand {
    node_seconds: f64,
    span: Option<Range<f64>>,
    pub(crate) widest: u32,
    pub(crate) failed: u64,
    pub(crate) cancelled: u64,
}

impl Demand {
    /// Counts the work of `job`, unless it would be skipped, or rejected by a pool of `nodes`. Every
    /// job counts towards the span, as it does in a trace's summary.
    #[inline]
    pub(crate) fn add(&mut self, job: &Job, rules: &Rules, nodes: u32) {
        let span = self.span.get_or_insert(job.submit..job.submit);
        span.end = span
            .end
            .max(job.submit)
            .max(job.eligible.unwrap_or(job.submit));
        if let (Some(width), Some(hold)) = (rules.width_of(job), rules.hold_of(job))
            && width <= nodes
        {
            self.node_seconds += f64::from(width) * hold;
            self.widest = self.widest.max(width);
            self.failed += u64::from(job.status == Status::Failed);
            self.cancelled += u64::from(job.status == Status::Cancelled);
        }
    }

    /// The work over the time from the first submit until the last job joins the queue.
    pub(crate) fn offered_load(&self) -> Option<f64> {
        let span = self.span.as_ref()?;
        Some(self.node_seconds / (span.end - span.start)).filter(|load| load.is_finite())
    }
}
