//! The clock, and the events that wait for it.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasherDefault, Hasher};

use crate::TimeError;
use crate::calendar::Calendar;
use crate::entry::{Entry, Key};

/// Set in the serial number of an event that has a ticket, so that other events pay nothing
/// for cancellation.
const TICKETED: u64 = 1;

/// The right to cancel one event, in the engine that gave it or a clone of that engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ticket(u64);

/// A clock with a list of pending events of type `E`. See the [crate page](crate) for an example.
#[derive(Clone)]
pub struct Engine<E> {
    now: f64,
    /// Its earliest event is never a cancelled one.
    calendar: Calendar<E>,
    last_serial: u64,
    /// The serial numbers of the pending events that have tickets.
    tickets: HashSet<u64, BuildHasherDefault<SerialHasher>>,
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
            tickets: HashSet::default(),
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
        self.insert(time, 0, event).map(drop)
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
        let serial = self.insert(time, TICKETED, event)?;
        self.tickets.insert(serial);
        Ok(Ticket(serial))
    }

    /// Like [`schedule_in`](Self::schedule_in), with a ticket for [`cancel`](Self::cancel).
    ///
    /// # Errors
    /// If that time is in the past or not finite.
    pub fn schedule_cancellable_in(&mut self, delay: f64, event: E) -> Result<Ticket, TimeError> {
        self.schedule_cancellable_at(self.now + delay, event)
    }

    #[inline(always)]
    fn insert(&mut self, time: f64, flag: u64, event: E) -> Result<u64, TimeError> {
        TimeError::check(time, self.now)?;
        self.last_serial += 2;
        let serial = self.last_serial | flag;
        self.calendar.push(Entry {
            key: Key { time, serial },
            event,
        });
        Ok(serial)
    }

    /// Cancels an event, and says whether it was still pending.
    ///
    /// Cancelled events are dropped in batches, once they outnumber the pending ones, so
    /// cancelling any number of them takes no more memory than keeping those that are pending.
    pub fn cancel(&mut self, ticket: Ticket) -> bool {
        const SMALLEST_BATCH: usize = 64;
        if !self.tickets.remove(&ticket.0) {
            return false;
        }
        self.cancelled += 1;
        if self.cancelled > self.len() + SMALLEST_BATCH {
            self.calendar
                .rebuild(|key| key.serial & TICKETED == 0 || self.tickets.contains(&key.serial));
            self.cancelled = 0;
        } else {
            self.drop_leading_cancelled();
        }
        true
    }

    #[inline(never)]
    fn drop_leading_cancelled(&mut self) {
        while let Some((key, _)) = self.calendar.peek()
            && key.serial & TICKETED != 0
            && !self.tickets.contains(&key.serial)
        {
            self.calendar.pop();
            self.cancelled -= 1;
        }
    }

    /// The next event and its time, without taking it.
    #[inline]
    pub fn peek(&self) -> Option<(f64, &E)> {
        self.calendar.peek().map(|(key, event)| (key.time, event))
    }

    /// Takes the next event, moves the clock to its time, and returns both.
    #[inline(always)]
    pub fn step(&mut self) -> Option<(f64, E)> {
        let Entry { key, event } = self.calendar.pop()?;
        self.now = key.time;
        if key.serial & TICKETED != 0 {
            self.tickets.remove(&key.serial);
        }
        if self.cancelled > 0 {
            self.drop_leading_cancelled();
        }
        Some((key.time, event))
    }

    /// Like [`step`](Self::step), but only if the next event is due at or before `limit`.
    #[inline]
    pub fn step_until(&mut self, limit: f64) -> Option<(f64, E)> {
        if self.peek()?.0 <= limit {
            self.step()
        } else {
            None
        }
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

/// Serial numbers are our own, so one multiplication spreads them well enough.
#[derive(Default)]
struct SerialHasher(u64);

impl Hasher for SerialHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, serial: u64) {
        self.0 = (self.0 ^ serial)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
