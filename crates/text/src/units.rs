//! Durations and quantities as people write and read them.

use crate::number::parse_real;

/// Seconds in a minute.
pub const MINUTE: f64 = 60.0;
/// Seconds in an hour.
pub const HOUR: f64 = 3600.0;
/// Seconds in a day.
pub const DAY: f64 = 86_400.0;

/// Text that is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected a duration such as 90s, 10m, 1h30m or 7d, found `{0}`")]
pub struct DurationError(String);

/// Reads `40us`, `250ms`, `90s`, `10m`, `1.5h`, `1h30m`, `7d` or `2w` as seconds. A bare number is
/// seconds.
///
/// # Errors
/// If the text has another form, or is negative or infinite.
pub fn parse_duration(text: &str) -> Result<f64, DurationError> {
    let seconds = text.trim().parse().ok().or_else(|| sum_parts(text.trim()));
    seconds
        .filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
        .ok_or_else(|| DurationError(text.to_owned()))
}

fn sum_parts(mut rest: &str) -> Option<f64> {
    let mut total = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, tail) = tail.split_at(
            tail.find(|c: char| !c.is_alphabetic())
                .unwrap_or(tail.len()),
        );
        let unit = match unit.to_ascii_lowercase().as_str() {
            "us" | "µs" => 1e-6,
            "ms" => 1e-3,
            "s" | "sec" => 1.0,
            "m" | "min" => MINUTE,
            "h" => HOUR,
            "d" => DAY,
            "w" => 7.0 * DAY,
            _ => return None,
        };
        total += number
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|number| *number >= 0.0)?
            * unit;
        rest = tail;
        if rest.is_empty() {
            return Some(total);
        }
    }
}

/// Reads a duration as Slurm prints one: `[days-]HH:MM:SS`, `MM:SS`, `days-HH` or `days-HH:MM`.
/// Any part may have a fraction.
///
/// ```
/// assert_eq!(gridloom_text::units::parse_clock_duration("1-02:30:00"), Some(95_400.0));
/// ```
pub fn parse_clock_duration(text: &str) -> Option<f64> {
    let amount = |part: &str| {
        let part = part.trim().as_bytes();
        parse_real(part).filter(|&value| part[0].is_ascii_digit() && value < 1e18)
    };
    let (days, clock) = text
        .split_once('-')
        .map_or((None, text), |(days, clock)| (Some(days), clock));
    let units: &[f64] = match (days, clock.split(':').count()) {
        (None, 2) => &[MINUTE, 1.0],
        (None, 3) | (Some(_), 1..=3) => &[HOUR, MINUTE, 1.0],
        _ => return None,
    };
    let parts = clock.split(':').zip(units);
    let clock: Option<f64> = parts.map(|(part, unit)| Some(amount(part)? * unit)).sum();
    Some(days.map_or(Some(0.0), amount)? * DAY + clock?)
}

/// Seconds in the unit that reads best, to three significant digits.
///
/// ```
/// use gridloom_text::units::format_duration;
///
/// assert_eq!(format_duration(1.55), "1.55 s");
/// assert_eq!(format_duration(600.0), "10 min");
/// assert_eq!(format_duration(7_953_800.0), "92.1 d");
/// ```
pub fn format_duration(seconds: f64) -> String {
    let (unit, name) = match seconds.abs() {
        size if size >= 2.0 * DAY => (DAY, "d"),
        size if size >= 2.0 * HOUR => (HOUR, "h"),
        size if size >= 2.0 * MINUTE => (MINUTE, "min"),
        size if size > 0.0 && size < 0.1 => (1e-3, "ms"),
        _ => (1.0, "s"),
    };
    format!("{} {name}", format_number(seconds / unit, 3))
}

/// A duration that reads back exactly, in the largest unit up to hours that divides it.
pub fn format_exact_duration(seconds: f64) -> String {
    let whole = |&(unit, _): &(f64, &str)| seconds > 0.0 && seconds % unit == 0.0;
    let (unit, name) = [(3600.0, "h"), (60.0, "m")]
        .into_iter()
        .find(whole)
        .unwrap_or((1.0, "s"));
    format!("{}{name}", seconds / unit)
}

/// A number with at least `digits` significant digits, no trailing zeros and grouped thousands.
///
/// ```
/// use gridloom_text::units::format_number;
///
/// assert_eq!(format_number(7_953_812.4, 4), "7,953,812");
/// assert_eq!(format_number(0.012345, 3), "0.0123");
/// assert_eq!(format_number(2.5, 4), "2.5");
/// ```
pub fn format_number(value: f64, digits: u8) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(1e-6..1e15).contains(&size) {
        return format!("{value:.*e}", usize::from(digits.saturating_sub(1)));
    }
    let decimals = (i32::from(digits) - 1 - size.log10().floor() as i32).max(0) as usize;
    let text = format!("{size:.decimals$}");
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let fraction = fraction.trim_end_matches('0');
    let sign = if value < 0.0 { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{}{point}{fraction}", group_thousands(whole))
}

/// A count with grouped thousands, such as `447,794`.
pub fn format_count(count: u64) -> String {
    group_thousands(&count.to_string())
}

/// A count of something, whose regular plural is used for any count but one.
///
/// ```
/// use gridloom_text::units::format_counted;
///
/// assert_eq!(format_counted(1, "job"), "1 job");
/// assert_eq!(format_counted(2000, "class"), "2,000 classes");
/// ```
pub fn format_counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", format_count(count))
}

/// Seconds as [`format_number`] writes them, however many they are: `7,200 s`.
pub fn format_seconds(seconds: f64, digits: u8) -> String {
    format!("{} s", format_number(seconds, digits))
}

/// A percentage as [`format_number`] writes it: `95%`, `0.0123%`.
pub fn format_percent(percent: f64, digits: u8) -> String {
    format!("{}%", format_number(percent, digits))
}

/// A percentage with exactly so many decimals, so that a column of them lines up.
///
/// ```
/// use gridloom_text::units::format_fixed_percent;
///
/// assert_eq!(format_fixed_percent(95.0, 1), "95.0%");
/// assert_eq!(format_fixed_percent(-0.01, 1), "0.0%");
/// ```
pub fn format_fixed_percent(percent: f64, decimals: u8) -> String {
    let text = format!("{percent:.*}%", usize::from(decimals));
    match text.strip_prefix('-') {
        Some(size) if size.trim_start_matches(['0', '.']) == "%" => size.to_owned(),
        _ => text,
    }
}

/// A value that may be absent, as a cell of a table.
///
/// ```
/// use gridloom_text::units::{format_duration, or_dash};
///
/// assert_eq!(or_dash(Some(600.0), format_duration), "10 min");
/// assert_eq!(or_dash(None, format_duration), "-");
/// ```
pub fn or_dash<T>(value: Option<T>, format: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".to_owned(), format)
}

/// `part` as a percentage of `whole`, if that is above zero.
#[inline]
pub fn percent_of(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

fn group_thousands(digits: &str) -> String {
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}
