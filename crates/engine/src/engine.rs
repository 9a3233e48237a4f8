//! The clock, and the events that wait for it.

use std::fmt;

use crate::TimeError;
use crate::calendar::Calendar;
use crate::entry::{Entry, Key};
use crate::ticket::{Ticket, Ticketed};

#[cfg(feature = "serde")]
mod checkpoint;

/// A clock with a list of pending events of type `E`. See the [crate page](crate) for an example.
///
/// A clone is a fork: it has the same pending events, and shares nothing with the original.
#[derive(Clone)]
pub struct Engine<E> {
    now: f64,
    /// `None` holds the place of an event that has a ticket. The earliest is never cancelled.
    calendar: Calendar<Option<E>>,
    last_serial: u64,
    ticketed: Ticketed<E>,
    /// How many cancelled events are still in the calendar.
    cancelled: usize,
}

impl<E> Engine<E> {
    /// An engine with no events, whose clock is at zero.
    pub fn new() -> Self {
        Self {
            now: 0.0,
            calendar: Calendar::new(),
            last_serial: 0,
            ticketed: Ticketed::new(),
            cancelled: 0,
        }
    }

    /// An engine whose clock starts at `time`, which may be negative.
    ///
    /// # Errors
    /// If `time` is not finite.
    pub fn starting_at(time: f64) -> Result<Self, TimeError> {
        TimeError::check(time, f64::MIN)?;
        Ok(Self {
            now: time,
            ..Self::new()
        })
    }

    /// The clock's time.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The number of pending events. Cancelled ones do not count.
    #[inline]
    pub fn len(&self) -> usize {
        self.calendar.len() - self.cancelled
    }

    /// Whether no event is pending.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Schedules `event` at `time`, behind any events already scheduled for that time.
    ///
    /// # Errors
    /// If `time` is in the past or not finite.
    #[inline(always)]
    pub fn schedule_at(&mut self, time: f64, event: E) -> Result<(), TimeError> {
        self.insert(time, Some(event)).map(drop)
    }

    /// Schedules `event` for `delay` from now.
    ///
    /// # Errors
    /// If that time is in the past or not finite.
    #[inline(always)]
    pub fn schedule_in(&mut self, delay: f64, event: E) -> Result<(), TimeError> {
        self.schedule_at(self.now + delay, event)
    }

    /// Like [`schedule_at`](Self::schedule_at), with a ticket for [`cancel`](Self::cancel).
    ///
    /// # Errors
    /// If `time` is in the past or not finite.
    pub fn schedule_cancellable_at(&mut self, time: f64, event: E) -> Result<Ticket, TimeError> {
        let key = self.insert(time, None)?;
        Ok(self.ticketed.insert(key, event))
    }

    /// Like [`schedule_in`](Self::schedule_in), with a ticket for [`cancel`](Self::cancel).
    ///
    /// # Errors
    /// If that time is in the past or not finite.
    pub fn schedule_cancellable_in(&mut self, delay: f64, event: E) -> Result<Ticket, TimeError> {
        self.schedule_cancellable_at(self.now + delay, event)
    }

    #[inline(always)]
    fn insert(&mut self, time: f64, event: Option<E>) -> Result<Key, TimeError> {
        TimeError::check(time, self.now)?;
        self.last_serial += 1;
        let serial = self.last_serial;
        let key = Key { time, serial };
        self.calendar.push(Entry { key, event });
        Ok(key)
    }

    /// The time at which a ticket's event is due, if it is still pending in this engine.
    pub fn time_of(&self, ticket: Ticket) -> Option<f64> {
        self.ticketed.time_of(ticket)
    }

    /// Cancels an event, and says whether it was still pending.
    pub fn cancel(&mut self, ticket: Ticket) -> bool {
        self.take(ticket).is_some()
    }

    /// Cancels an event and gives it back, if it is still pending in this engine.
    ///
    /// The places of cancelled events are freed once they outnumber the pending events, so
    /// memory follows what is pending, however much is cancelled.
    ///
    /// ```
    /// let mut engine = gridloom_engine::Engine::new();
    /// let ticket = engine.schedule_cancellable_in(30.0, "repair")?;
    /// assert_eq!(engine.time_of(ticket), Some(30.0));
    /// assert_eq!(engine.take(ticket), Some("repair"));
    /// assert_eq!(engine.take(ticket), None);
    /// # Ok::<(), gridloom_engine::TimeError>(())
    /// ```
    pub fn take(&mut self, ticket: Ticket) -> Option<E> {
        const SMALLEST_BATCH: usize = 64;
        self.ticketed.time_of(ticket)?;
        let event = self.ticketed.remove(ticket.serial);
        self.cancelled += 1;
        if self.cancelled > self.len() + SMALLEST_BATCH {
            self.calendar
                .rebuild(|key, event| event.is_some() || self.ticketed.get(key.serial).is_some());
            self.cancelled = 0;
        } else {
            self.drop_leading_cancelled();
        }
        event
    }

    #[inline(never)]
    fn drop_leading_cancelled(&mut self) {
        while let Some((key, None)) = self.calendar.peek()
            && self.ticketed.get(key.serial).is_none()
        {
            self.calendar.pop();
            self.cancelled -= 1;
        }
    }

    /// The next event and its time, without taking it.
    #[inline]
    pub fn peek(&self) -> Option<(f64, &E)> {
        let (key, event) = self.calendar.peek()?;
        let event = event.as_ref().or_else(|| self.ticketed.get(key.serial))?;
        Some((key.time, event))
    }

    /// Takes the next event, moves the clock to its time, and returns both.
    #[inline(always)]
    pub fn step(&mut self) -> Option<(f64, E)> {
        let Entry { key, event } = self.calendar.pop()?;
        self.now = key.time;
        let event = event.or_else(|| self.ticketed.remove(key.serial))?;
        if self.cancelled > 0 {
            self.drop_leading_cancelled();
        }
        Some((key.time, event))
    }

    /// Like [`step`](Self::step), but only if the next event is due at or before `limit`.
    #[inline]
    pub fn step_until(&mut self, limit: f64) -> Option<(f64, E)> {
        if self.calendar.peek()?.0.time <= limit {
            self.step()
        } else {
            None
        }
    }

    /// Moves the clock to `time`, for something that happens outside the event list.
    ///
    /// # Errors
    /// If `time` is in the past or not finite, or if an event is due before it.
    pub fn advance_to(&mut self, time: f64) -> Result<(), TimeError> {
        TimeError::check(time, self.now)?;
        if let Some((Key { time: next, .. }, _)) = self.calendar.peek()
            && next < time
        {
            return Err(TimeError::SkipsEvent { time, next });
        }
        self.now = time;
        Ok(())
    }

    /// Gives `handle` every event, until none is left. The clock stays at the last.
    ///
    /// ```
    /// # use gridloom_engine::{Engine, TimeError};
    /// let mut engine = Engine::new();
    /// engine.schedule_at(0.0, 3)?;
    /// engine.run(|engine, left| match left {
    ///     0 => Ok(()),
    ///     _ => engine.schedule_in(10.0, left - 1),
    /// })?;
    /// assert_eq!((engine.now(), engine.len()), (30.0, 0));
    /// # Ok::<(), TimeError>(())
    /// ```
    ///
    /// # Errors
    /// With the first error of `handle`.
    pub fn run<Failure>(
        &mut self,
        mut handle: impl FnMut(&mut Self, E) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while let Some((_, event)) = self.step() {
            handle(self, event)?;
        }
        Ok(())
    }

    /// Gives `handle` every event due at or before `limit`, then moves the clock to `limit`.
    /// With an infinite limit it is [`run`](Self::run).
    ///
    /// ```
    /// # use gridloom_engine::{Engine, TimeError};
    /// let mut engine = Engine::new();
    /// engine.schedule_at(0.0, 1)?;
    /// engine.run_until(25.0, |engine, tick| engine.schedule_in(10.0, tick + 1))?;
    /// assert_eq!((engine.now(), engine.peek()), (25.0, Some((30.0, &4))));
    /// # Ok::<(), TimeError>(())
    /// ```
    ///
    /// # Errors
    /// If `limit` is in the past or NaN, or with the first error of `handle`.
    pub fn run_until<Failure: From<TimeError>>(
        &mut self,
        limit: f64,
        mut handle: impl FnMut(&mut Self, E) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if limit != f64::INFINITY {
            TimeError::check(limit, self.now)?;
        }
        while let Some((_, event)) = self.step_until(limit) {
            handle(self, event)?;
        }
        if limit.is_finite() {
            // The handler may itself have stepped past the limit.
            self.now = self.now.max(limit);
        }
        Ok(())
    }
}

impl<E> Default for Engine<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: fmt::Debug> fmt::Debug for Engine<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("now", &self.now)
            .field("len", &self.len())
            .field("next", &self.peek())
            .finish_non_exhaustive()
    }
}
