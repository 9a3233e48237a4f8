//! The clock, and the events that wait for it.

use gridloom_engine::Engine;
use gridloom_policy::dispatch::TaskId;

use super::Step;
use super::attempts::AttemptId;
use crate::Error;
use crate::network::FlowEnd;
use crate::slab::{Key, Slab};

#[derive(Debug, Clone, Copy)]
pub(super) enum Event {
    /// An attempt is due for its next step, unless it has ended since.
    Attempt(AttemptId),
    FlowEnd(FlowEnd),
    /// A control message has reached a queue on its route, or the route's end.
    Message(Key),
    Timer(Key),
    /// A host fails or is repaired. It is counted among those that can fail.
    Outage(u32),
}

/// A call that a master's dispatcher is to get later. It would make every [`Event`] larger.
#[derive(Debug, Clone, Copy)]
pub(super) enum Timer {
    Wake {
        master: u32,
        token: u64,
    },
    /// A lower master has sent a task that its own master no longer wants.
    Withdraw {
        master: u32,
        task: TaskId,
    },
    /// The wake-up of a policy that has been replaced.
    Dropped,
}

#[derive(Debug, Clone)]
pub(super) struct Agenda {
    /// Submissions and polls are not events, so this may be ahead of the engine's clock.
    pub(super) now: f64,
    engine: Engine<Event>,
    timers: Slab<Timer>,
    overflowed: bool,
}

impl Agenda {
    pub(super) fn new() -> Self {
        Self {
            now: 0.0,
            engine: Engine::new(),
            timers: Slab::new(),
            overflowed: false,
        }
    }

    #[inline(always)]
    pub(super) fn schedule(&mut self, time: f64, event: Event) {
        // No time is in the past, so only an infinite one can be refused.
        if self.engine.schedule_at(time, event).is_err() {
            self.overflowed = true;
        }
    }

    pub(super) fn set_timer(&mut self, delay: f64, timer: Timer) {
        let timer = self.timers.insert(timer);
        self.schedule(self.now + delay, Event::Timer(timer));
    }

    pub(super) fn drop_wake_ups(&mut self) {
        for timer in self.timers.values_mut() {
            if matches!(timer, Timer::Wake { .. }) {
                *timer = Timer::Dropped;
            }
        }
    }

    pub(super) fn take_timer(&mut self, timer: Key) -> Timer {
        self.timers.remove(timer)
    }

    /// Infinite if no event is pending.
    #[inline]
    pub(super) fn next_time(&self) -> f64 {
        self.engine.peek().map_or(f64::INFINITY, |(time, _)| time)
    }

    /// Takes the next event, and moves the clock to it.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<Event> {
        let (time, event) = self.engine.step()?;
        self.now = time;
        Some(event)
    }

    /// Fails if an event was lost because its time was infinite.
    pub(super) fn check(&self) -> Step {
        match self.overflowed {
            true => Err(Box::new(Error::Overflow)),
            false => Ok(()),
        }
    }
}
