//! What a bare number means in a column of times.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use crate::number::parse_real;
use crate::units::DAY;

/// Spreadsheets count days from 1899-12-30; these are the years 1982 to 2064.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 30_000.0..60_000.0;
/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLISECONDS: f64 = 1e11;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Numbers {
    /// Seconds, or a smaller unit if the number is too large for seconds.
    #[default]
    UnixTimes,
    Seconds,
    SpreadsheetDays,
    /// `20240131` or `2024013109`, which could also be seconds.
    ShortDates,
}

/// What a number names.
pub(super) enum Meaning {
    Instant(f64),
    Local(DateTime),
}

pub(super) fn number(text: &str) -> Option<f64> {
    let with_comma = || parse_real(text.replace(',', ".").as_bytes());
    parse_real(text.as_bytes()).or_else(|| text.contains(',').then(with_comma)?)
}

/// The date of `20240131`, which hours, minutes and seconds may follow.
fn run_together(number: f64) -> Option<DateTime> {
    let digits = number.to_string();
    let whole = matches!(digits.len(), 8 | 10 | 12 | 14).then(|| format!("{digits:0<14}"))?;
    let date = DateTime::strptime("%Y%m%d%H%M%S", whole).ok()?;
    (1970..2100).contains(&date.year()).then_some(date)
}

impl Numbers {
    /// The likeliest meaning of these numbers and, if they could have another, words for it.
    pub(super) fn judge(numbers: &[f64]) -> (Self, Option<&'static str>) {
        let all =
            |test: &dyn Fn(f64) -> bool| !numbers.is_empty() && numbers.iter().all(|&n| test(n));
        let is_date = |number| run_together(number).is_some();
        let are_days = all(&|number| SPREADSHEET_DAYS.contains(&number));
        if are_days && all(&|number| number.fract() == 0.0) {
            let words = "seconds; if they are a spreadsheet's day numbers, give the setting \
                         `time-format` spreadsheet";
            (Self::UnixTimes, Some(words))
        } else if are_days {
            let words = "a spreadsheet's day numbers; if they are seconds, give the setting \
                         `time-format` %s";
            (Self::SpreadsheetDays, Some(words))
        } else if all(&|number| number < LEAST_MILLISECONDS && is_date(number)) {
            let words = "dates such as 20240131; if they are seconds, give the setting \
                         `time-format` %s";
            (Self::ShortDates, Some(words))
        } else if all(&|number| number >= LEAST_MILLISECONDS && !is_date(number)) {
            let words = "Unix times in milliseconds or a smaller unit, by their size; the setting \
                         `time-format` takes any other pattern";
            (Self::UnixTimes, Some(words))
        } else {
            (Self::UnixTimes, None)
        }
    }

    /// `None` if there is no such date.
    pub(super) fn meaning(self, number: f64) -> Option<Meaning> {
        Some(match self {
            Self::SpreadsheetDays => {
                let elapsed = SignedDuration::from_secs((number * DAY).round() as i64);
                let first = civil::date(1899, 12, 30).at(0, 0, 0, 0);
                Meaning::Local(first.checked_add(elapsed).ok()?)
            }
            Self::ShortDates if number != 0.0 => Meaning::Local(run_together(number)?),
            Self::UnixTimes if number.abs() >= LEAST_MILLISECONDS => {
                let per_second = [1e3, 1e6]
                    .into_iter()
                    .find(|n| number / n < LEAST_MILLISECONDS);
                let instant = Meaning::Instant(number / per_second.unwrap_or(1e9));
                run_together(number).map_or(instant, Meaning::Local)
            }
            _ => Meaning::Instant(number),
        })
    }
}
