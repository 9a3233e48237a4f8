//! Progress reports, and the detection of runs that will never end.

use std::ops::ControlFlow;

use super::{Run, Step};
use crate::{Error, Progress};

#[derive(Debug, Default)]
pub(super) struct Watchdog {
    /// The attempts made since the last look.
    pub(super) sends: u64,
    /// The tasks read plus those completed, at the last look.
    milestones: u64,
    /// Events since a task was last read or completed.
    fruitless: u64,
    /// Those of them during which no task was out of its master's hands.
    empty_handed: u64,
}

impl Watchdog {
    /// The events between two looks.
    pub(super) const INTERVAL: u32 = 1 << 15;
    const MAX_FRUITLESS: u64 = 200_000_000;
    /// Polls, timers and repairs may yet move a policy that holds all the remaining tasks.
    const MAX_EMPTY_HANDED: u64 = 250_000;
    const EMPTY_HANDED_PER_SLAVE: u64 = 64;
}

impl Run<'_> {
    #[cold]
    pub(super) fn watch(
        &mut self,
        more_tasks: bool,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Step {
        let (time, read, completed) = (self.now, self.tally.read, self.tally.completed);
        if progress(&Progress {
            time,
            read,
            completed,
        })
        .is_break()
        {
            return Err(Box::new(Error::Cancelled));
        }
        if self.overflowed {
            return Err(Box::new(Error::Overflow));
        }
        let events = u64::from(Watchdog::INTERVAL);
        let fruitless =
            std::mem::replace(&mut self.watchdog.milestones, read + completed) == read + completed;
        let sent = std::mem::take(&mut self.watchdog.sends) > 0;
        let empty_handed = fruitless && !sent && !more_tasks && self.all_at_masters();
        let dog = &mut self.watchdog;
        dog.fruitless = if fruitless { dog.fruitless + events } else { 0 };
        dog.empty_handed = if empty_handed {
            dog.empty_handed + events
        } else {
            0
        };
        if dog.empty_handed
            > Watchdog::MAX_EMPTY_HANDED
                + Watchdog::EMPTY_HANDED_PER_SLAVE * self.channels.len() as u64
        {
            return Err(self.stalled());
        }
        if dog.fruitless > Watchdog::MAX_FRUITLESS {
            let cause = format!(
                "no task has arrived or finished in {} events",
                Watchdog::MAX_FRUITLESS
            );
            return Err(Box::new(Error::NoProgress { time, cause }));
        }
        Ok(())
    }

    /// Whether every task waits for some policy to send it, so that none travels or runs.
    fn all_at_masters(&self) -> bool {
        let queued: usize = self
            .masters
            .iter()
            .map(|master| master.visits.queued())
            .sum();
        queued as u64 >= self.tally.read - self.tally.completed
    }

    /// Blames the master that holds the most tasks.
    #[cold]
    pub(super) fn stalled(&self) -> Box<Error> {
        let holders = self.masters.iter().zip(self.platform.masters());
        let worst = holders
            .map(|(master, model)| (master.visits.queued(), master, model))
            .max_by_key(|&(queued, ..)| queued);
        Box::new(match worst {
            Some((tasks, master, model)) if !self.overflowed => Error::Stalled {
                policy: master.policy.name().to_owned(),
                master: model.name.clone(),
                tasks: tasks as u64,
            },
            _ => Error::Overflow,
        })
    }
}
