//! The most processors that a recorded schedule uses at once.

/// How many starts and ends are gathered before the settled ones are swept.
const BATCH: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Occupancy {
    /// Times, and the processors taken or freed then.
    events: Vec<(f64, i64)>,
    left_over: usize,
    swept_until: f64,
    busy: i64,
    peak: Option<u64>,
    /// Whether a job started in time that had been swept, as in a large unsorted trace.
    spoilt: bool,
}

impl Occupancy {
    pub(super) fn add(&mut self, submit: f64, wait: f64, run_time: f64, width: u32) {
        let (start, width) = (submit + wait, i64::from(width));
        self.spoilt |= start < self.swept_until;
        if self.spoilt {
            return;
        }
        self.events
            .extend([(start, width), (start + run_time, -width)]);
        if self.events.len() >= BATCH + 2 * self.left_over {
            self.sweep(submit);
        }
    }

    fn sweep(&mut self, until: f64) {
        // At equal times, ends come before starts.
        (self.events).sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let settled = self.events.partition_point(|&(time, _)| time < until);
        for (_, change) in self.events.drain(..settled) {
            self.busy += change;
            self.peak = self.peak.max(u64::try_from(self.busy).ok());
        }
        self.left_over = self.events.len();
        self.swept_until = self.swept_until.max(until);
    }

    pub(super) fn peak(mut self) -> Option<u64> {
        self.sweep(f64::INFINITY);
        self.peak.filter(|&peak| peak > 0 && !self.spoilt)
    }
}
