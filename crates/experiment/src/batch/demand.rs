//! The load that a trace offers.

use gridloom_batch::Rules;
use gridloom_core::Job;

/// What the usable jobs of a trace ask for, summed as they pass in order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Demand {
    node_seconds: f64,
    first: Option<f64>,
    last: f64,
    pub(crate) widest: u32,
}

impl Demand {
    /// Counts the work of `job`, unless it would be skipped, or rejected by a pool of `nodes`. Every
    /// job counts towards the span, as it does in a trace's summary.
    #[inline]
    pub(crate) fn add(&mut self, job: &Job, rules: &Rules, nodes: u32) {
        self.first.get_or_insert(job.submit);
        self.last = job.submit;
        if let (Some(width), Some(hold)) = (rules.width_of(job), rules.hold_of(job))
            && width <= nodes
        {
            self.node_seconds += f64::from(width) * hold;
            self.widest = self.widest.max(width);
        }
    }

    /// The work over the time from the first submit to the last.
    pub(crate) fn offered_load(&self) -> Option<f64> {
        Some(self.node_seconds / (self.last - self.first?)).filter(|load| load.is_finite())
    }
}
