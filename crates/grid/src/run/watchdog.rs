//! The detection of runs that will never end.

use super::Step;
use crate::{Error, Progress};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Watchdog {
    /// The events since the last look.
    events: u64,
    /// The tasks read plus those completed, and the latest sending, at the last look.
    milestones: u64,
    sent: u32,
    /// The events since a task was last read or completed.
    without_progress: u64,
    /// Those of them during which policies held every task back.
    held_back: u64,
    max_held_back: u64,
}

impl Watchdog {
    /// The events between two looks.
    const INTERVAL: u64 = 1 << 15;
    const MAX_WITHOUT_PROGRESS: u64 = 200_000_000;

    pub(super) fn new(channels: usize) -> Self {
        Self {
            // Polls, timers and repairs may yet move a policy that holds all the remaining tasks.
            max_held_back: 250_000 + 64 * channels as u64,
            ..Self::default()
        }
    }

    /// Counts an event, and says whether it is time for a look.
    pub(super) fn is_due(&mut self) -> bool {
        self.events += 1;
        self.events == Self::INTERVAL
    }

    /// Whether policies have held every task back for so long that the run has stalled.
    pub(super) fn look(
        &mut self,
        progress: &Progress,
        sent: u32,
        all_held_back: impl FnOnce() -> bool,
    ) -> Step<bool> {
        let milestones = progress.read + progress.completed;
        let stuck = milestones == self.milestones;
        let held_back = stuck && sent == self.sent && all_held_back();
        let count_if = |holds, count| if holds { count + Self::INTERVAL } else { 0 };
        self.without_progress = count_if(stuck, self.without_progress);
        self.held_back = count_if(held_back, self.held_back);
        (self.events, self.milestones, self.sent) = (0, milestones, sent);
        if self.without_progress > Self::MAX_WITHOUT_PROGRESS {
            let (time, limit) = (progress.time, Self::MAX_WITHOUT_PROGRESS);
            let cause = format!("no task has arrived or finished in {limit} events");
            return Err(Box::new(Error::NoProgress { time, cause }));
        }
        Ok(self.held_back > self.max_held_back)
    }
}
