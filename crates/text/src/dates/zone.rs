//! Time zones, and the calendar time of an instant in one.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;

use super::{DateError, spelling};

/// A time zone: `UTC` (the default), an IANA name such as `Europe/Paris`, or an offset such as `+05:30`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TimeZone(pub(super) jiff::tz::TimeZone);

/// An instant as the calendar and the clock of a time zone show it. It prints as `2024-01-31T09:30:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalTime {
    /// The year.
    pub year: i16,
    /// The month, from 1.
    pub month: u8,
    /// The day of the month, from 1.
    pub day: u8,
    /// The hour, from 0 to 23.
    pub hour: u8,
    /// The minute.
    pub minute: u8,
    /// The whole second.
    pub second: u8,
    /// From 1 for Monday to 7 for Sunday.
    pub weekday: u8,
    /// The year that the ISO week belongs to.
    pub iso_year: i16,
    /// The ISO week, from 1.
    pub iso_week: u8,
}

fn timestamp(instant: f64) -> Option<Timestamp> {
    instant
        .is_finite()
        .then(|| Timestamp::from_second(instant.floor() as i64).ok())?
}

impl TimeZone {
    /// Coordinated Universal Time.
    pub const fn utc() -> Self {
        Self(jiff::tz::TimeZone::UTC)
    }

    /// The seconds by which local clocks are ahead of UTC at `instant`, or `None` outside the
    /// years -9999 to 9999.
    pub fn offset_at(&self, instant: f64) -> Option<i32> {
        Some(self.0.to_offset(timestamp(instant)?).seconds())
    }

    /// The local time at `instant`, or `None` outside the years -9999 to 9999.
    pub fn local_time(&self, instant: f64) -> Option<LocalTime> {
        let local = self.0.to_datetime(timestamp(instant)?);
        let week = local.date().iso_week_date();
        Some(LocalTime {
            year: local.year(),
            month: local.month().unsigned_abs(),
            day: local.day().unsigned_abs(),
            hour: local.hour().unsigned_abs(),
            minute: local.minute().unsigned_abs(),
            second: local.second().unsigned_abs(),
            weekday: local.weekday().to_monday_one_offset().unsigned_abs(),
            iso_year: week.year(),
            iso_week: week.week().unsigned_abs(),
        })
    }
}

impl Default for TimeZone {
    fn default() -> Self {
        Self::utc()
    }
}

impl FromStr for TimeZone {
    type Err = DateError;

    fn from_str(name: &str) -> Result<Self, DateError> {
        spelling::offset(name.trim())
            .map(jiff::tz::TimeZone::fixed)
            .or_else(|| jiff::tz::TimeZone::get(name.trim()).ok())
            .map(Self)
            .ok_or_else(|| {
                DateError::new(format!(
                    "expected a time zone such as UTC, Europe/Paris or +05:30, found `{name}`"
                ))
            })
    }
}

impl fmt::Display for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.iana_name() {
            Some(name) => f.write_str(name),
            None => self.0.to_offset(Timestamp::UNIX_EPOCH).fmt(f),
        }
    }
}

impl fmt::Display for LocalTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            year,
            month,
            day,
            hour,
            minute,
            second,
            ..
        } = self;
        write!(
            f,
            "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"
        )
    }
}
