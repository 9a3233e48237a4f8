//! Times that the clock refuses.

use std::fmt;

/// A time at which nothing can be scheduled.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum TimeError {
    /// The time is NaN or infinite.
    #[non_exhaustive]
    NotFinite {
        /// The time asked for.
        time: f64,
    },
    /// The clock has already passed the time.
    #[non_exhaustive]
    Past {
        /// The time asked for.
        time: f64,
        /// The clock's time.
        now: f64,
    },
    /// The clock cannot move to the time, because an event is due before it.
    #[non_exhaustive]
    SkipsEvent {
        /// The time asked for.
        time: f64,
        /// The time of the next event.
        next: f64,
    },
}

impl TimeError {
    #[inline]
    pub(crate) fn check(time: f64, now: f64) -> Result<(), Self> {
        if time >= now && time < f64::INFINITY {
            Ok(())
        } else {
            Err(Self::refuse(time, now))
        }
    }

    #[cold]
    pub(crate) fn refuse(time: f64, now: f64) -> Self {
        if time.is_finite() {
            Self::Past { time, now }
        } else {
            Self::NotFinite { time }
        }
    }
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite { time } => write!(f, "expected a finite time, found {time}"),
            Self::Past { time, now } => {
                write!(f, "time {time} is in the past: the clock is at {now}")
            }
            Self::SkipsEvent { time, next } => {
                write!(
                    f,
                    "the clock cannot move to {time}: an event is due at {next}"
                )
            }
        }
    }
}

impl std::error::Error for TimeError {}
