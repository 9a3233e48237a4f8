//! Turns a written date into an instant.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::numbers::{Meaning, Numbers, number};
use super::spelling::{self, MonthAndDay};
use super::{DateError, TimeZone};

/// Which comes first in a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// Reads dates in the usual spellings.
///
/// | Kind | Examples |
/// |---|---|
/// | year first | `2024-01-31T09:30:00Z`, `2024-01-31 09:30:00.25+01:00`, `2024/01/31 9:30` |
/// | year last | `31.01.2024 09:30`, `31/01/2024`, `1/31/24 9:30 AM` |
/// | English names | `31-Jan-2024 09:30`, `January 31, 2024`, `Wed Jan 31 09:30:00 UTC 2024` |
/// | numbers | `20240131093000`, Unix times in seconds or smaller units, a spreadsheet's day numbers |
///
/// A date with no offset is local to the parser's zone. A local time that occurs twice, as clocks
/// go back, is the earlier one; one that is skipped is read by the clock before the change.
#[derive(Debug, Clone, Default)]
pub struct DateParser {
    zone: TimeZone,
    order: Option<DateOrder>,
    numbers: Numbers,
    /// What the examples were taken for, if they could be something else.
    guess: Option<&'static str>,
    format: Option<String>,
}

/// An instant, with what its spelling left open.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Seconds since 1970-01-01 UTC.
    pub instant: f64,
    /// The later instant at which the clocks, having gone back, showed the same time again.
    pub again: Option<f64>,
    /// Whether the text gave no offset, so that the parser's zone was used.
    pub is_local: bool,
}

impl Reading {
    pub(crate) fn absolute(instant: f64) -> Self {
        Self {
            instant,
            again: None,
            is_local: false,
        }
    }
}

impl DateParser {
    /// A parser for dates that are local to `zone` unless they say otherwise.
    pub fn new(zone: TimeZone) -> Self {
        Self {
            zone,
            ..Self::default()
        }
    }

    /// Settles dates such as `01/02/2024`, which are otherwise refused as ambiguous.
    #[must_use]
    pub fn with_order(mut self, order: DateOrder) -> Self {
        self.order = Some(order);
        self
    }

    /// Reads only this spelling: a `strftime` pattern, in which `%s` alone means seconds, or the
    /// word `spreadsheet` for a spreadsheet's day numbers.
    #[must_use]
    pub fn with_format(mut self, format: impl Into<String>) -> Self {
        let format = format.into();
        self.numbers = match format.eq_ignore_ascii_case("spreadsheet") {
            true => Numbers::SpreadsheetDays,
            false => Numbers::Seconds,
        };
        (self.format, self.guess) = (Some(format), None);
        self
    }

    /// Learns from other dates of the same column: the order of day and month, unless it is set,
    /// and what numbers mean. They are a spreadsheet's days if all lie from 30,000 to 60,000 and
    /// some have a fraction, and dates if all are such as `20240131`.
    #[must_use]
    pub fn with_examples<'a>(mut self, examples: impl IntoIterator<Item = &'a str>) -> Self {
        let mut numbers = Vec::new();
        for example in examples.into_iter().map(str::trim) {
            if let Some(number) = number(example) {
                numbers.extend((number != -1.0).then_some(number));
            } else if self.order.is_none()
                && let Some(MonthAndDay::Either(first, second)) =
                    spelling::take_apart(example).map(|date| date.month_and_day)
            {
                self.order = evident_order(first, second);
            }
        }
        if self.format.is_none() {
            (self.numbers, self.guess) = Numbers::judge(&numbers);
        }
        self
    }

    /// A sentence for the user, if the examples were numbers that could be read in another way.
    /// `subject` names them, as in "the dump's times".
    pub fn assumption(&self, subject: &str) -> Option<String> {
        Some(format!("{subject} are taken for {}", self.guess?))
    }

    /// The instant that `text` names, in seconds since 1970-01-01 UTC.
    ///
    /// # Errors
    /// If the spelling is unknown or ambiguous, or there is no such date.
    pub fn parse(&self, text: &str) -> Result<f64, DateError> {
        self.read(text).map(|reading| reading.instant)
    }

    /// As [`parse`](Self::parse), for a caller that can choose between the two meanings of a time
    /// in an hour that came twice.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn read(&self, text: &str) -> Result<Reading, DateError> {
        let text = text.trim();
        let is_pattern = |format: &&str| self.numbers == Numbers::Seconds && *format != "%s";
        let reading = match (self.format.as_deref().filter(is_pattern), number(text)) {
            (Some(pattern), _) => return self.read_as(pattern, text),
            (None, None) => self.read_spelling(text)?,
            (None, Some(number)) => self.numbers.meaning(number).and_then(|it| match it {
                Meaning::Instant(instant) => Some(Reading::absolute(instant)),
                Meaning::Local(local) => self.in_zone(local),
            }),
        };
        reading.ok_or_else(|| DateError::new(format!("there is no such date as `{text}`")))
    }

    fn read_as(&self, pattern: &str, text: &str) -> Result<Reading, DateError> {
        let parts = jiff::fmt::strtime::parse(pattern, text).ok();
        let reading = parts.and_then(|parts| match parts.to_timestamp() {
            Ok(instant) => Some(Reading::absolute(seconds(instant))),
            Err(_) => self.in_zone(parts.to_datetime().ok()?),
        });
        let expected = || format!("expected a date in the format {pattern}, found `{text}`");
        reading.ok_or_else(|| DateError::new(expected()))
    }

    /// `None` if there is no such date.
    fn read_spelling(&self, text: &str) -> Result<Option<Reading>, DateError> {
        let Some(date) = spelling::take_apart(text) else {
            let numbers = text.split(|c: char| !c.is_ascii_digit() && c != ':');
            let beside_clock = numbers.filter(|part| !part.is_empty() && !part.contains(':'));
            return Err(DateError {
                undated: text.contains(':') && beside_clock.map(str::len).sum::<usize>() <= 2,
                ..DateError::new(format!(
                    "expected a date such as 2024-01-31T09:30:00Z, found `{text}`"
                ))
            });
        };
        let (month, day) = match date.month_and_day {
            MonthAndDay::Known { month, day } => (month, day),
            MonthAndDay::Either(first, second) => match self.order.or(evident_order(first, second))
            {
                Some(DateOrder::DayFirst) => (second, first),
                Some(DateOrder::MonthFirst) => (first, second),
                None if first == second => (first, second),
                None => {
                    return Err(DateError {
                        ambiguous: true,
                        ..DateError::new(format!(
                            "`{text}` is ambiguous: the day or the month may come first; write dates as 2024-01-31"
                        ))
                    });
                }
            },
        };
        let local = Date::new(date.year, month, day).map(|day| day.to_datetime(date.clock));
        Ok(local.ok().and_then(|local| match date.offset {
            Some(offset) => Some(Reading::absolute(seconds(offset.to_timestamp(local).ok()?))),
            None => self.in_zone(local),
        }))
    }

    fn in_zone(&self, local: DateTime) -> Option<Reading> {
        let meanings = self.zone.0.to_ambiguous_timestamp(local);
        let (first, last) = (meanings.compatible().ok()?, meanings.later().ok()?);
        Some(Reading {
            instant: seconds(first),
            again: (last > first).then(|| seconds(last)),
            is_local: true,
        })
    }
}

fn seconds(instant: Timestamp) -> f64 {
    instant.as_duration().as_secs_f64()
}

fn evident_order(first: i8, second: i8) -> Option<DateOrder> {
    match (first, second) {
        (13.., _) => Some(DateOrder::DayFirst),
        (_, 13..) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}
