//! Turns a written date into an instant.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use super::spelling::{self, MonthAndDay};
use super::{DateError, TimeZone};
use crate::units::DAY;

/// Spreadsheets count days from 1899-12-30; these are the years 1982 to 2064.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 30_000.0..60_000.0;
/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLISECONDS: f64 = 1e11;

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
/// | numbers | Unix seconds, Unix milliseconds, a spreadsheet's day numbers |
///
/// A date with no offset is local to the parser's zone. A local time that occurs twice, as clocks
/// go back, is the earlier one; one that is skipped is read by the clock before the change.
#[derive(Debug, Clone, Default)]
pub struct DateParser {
    zone: TimeZone,
    order: Option<DateOrder>,
    numbers_are_days: bool,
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

    /// Learns from other dates of the same column: the order of day and month, unless it is set,
    /// and whether numbers are a spreadsheet's days (all from 30,000 to 60,000, some with a fraction).
    #[must_use]
    pub fn with_examples<'a>(mut self, examples: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut all_days, mut any_fraction) = (true, false);
        for example in examples.into_iter().map(str::trim) {
            if let Some(number) = number(example) {
                all_days &= SPREADSHEET_DAYS.contains(&number);
                any_fraction |= number.fract() != 0.0;
            } else if self.order.is_none()
                && let Some(MonthAndDay::Either(first, second)) =
                    spelling::take_apart(example).map(|date| date.month_and_day)
            {
                self.order = evident_order(first, second);
            }
        }
        self.numbers_are_days = all_days && any_fraction;
        self
    }

    /// The instant that `text` names, in seconds since 1970-01-01 UTC.
    ///
    /// # Errors
    /// If the spelling is unknown or ambiguous, or there is no such date.
    pub fn parse(&self, text: &str) -> Result<f64, DateError> {
        let text = text.trim();
        let impossible = || DateError::new(format!("there is no such date as `{text}`"));
        if let Some(number) = number(text) {
            return self.instant_of_number(number).ok_or_else(impossible);
        }
        let Some(date) = spelling::take_apart(text) else {
            return Err(DateError::new(format!(
                "expected a date such as 2024-01-31T09:30:00Z, found `{text}`"
            )));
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
                        message: format!(
                            "`{text}` is ambiguous: the day or the month may come first; write dates as 2024-01-31"
                        ),
                        ambiguous: true,
                    });
                }
            },
        };
        let clock = date.clock;
        let local = DateTime::new(
            date.year,
            month,
            day,
            clock.hour,
            clock.minute,
            clock.second,
            0,
        )
        .map_err(|_| impossible())?;
        let instant = match date.offset {
            Some(offset) => offset.to_timestamp(local),
            None => self.zone.0.to_timestamp(local),
        };
        Ok(instant.map_err(|_| impossible())?.as_second() as f64 + clock.fraction)
    }

    fn instant_of_number(&self, number: f64) -> Option<f64> {
        if !self.numbers_are_days {
            return Some(if number.abs() >= LEAST_MILLISECONDS {
                number / 1e3
            } else {
                number
            });
        }
        let elapsed = SignedDuration::from_secs((number * DAY).round() as i64);
        let local = civil::date(1899, 12, 30)
            .at(0, 0, 0, 0)
            .checked_add(elapsed)
            .ok()?;
        Some(self.zone.0.to_timestamp(local).ok()?.as_second() as f64)
    }
}

fn number(text: &str) -> Option<f64> {
    let number = if text.contains(',') {
        text.replace(',', ".").parse()
    } else {
        text.parse()
    };
    number.ok().filter(|number: &f64| number.is_finite())
}

fn evident_order(first: i8, second: i8) -> Option<DateOrder> {
    match (first, second) {
        (13.., _) => Some(DateOrder::DayFirst),
        (_, 13..) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}
