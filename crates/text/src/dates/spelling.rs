//! Takes a written date apart. jiff reads each part; this module chooses the pattern for it.

use jiff::civil::Time;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Patterns for a date whose separators have become spaces. jiff lets a space match none, too.
const YEAR_FIRST: [&str; 2] = ["%Y %m %d", "%Y %b %d"];
const YEAR_LAST: [&str; 4] = ["%d %m ", "%m %d ", "%d %b ", "%b %d "];
const CLOCKS: [&str; 2] = ["%H:%M:%S", "%H:%M"];

#[derive(Debug, Clone, Copy)]
pub(super) enum MonthAndDay {
    Known {
        month: i8,
        day: i8,
    },
    /// As in `01/02/2024`, in the order written.
    Either(i8, i8),
}

#[derive(Debug)]
pub(super) struct Spelling {
    pub(super) year: i16,
    pub(super) month_and_day: MonthAndDay,
    pub(super) clock: Time,
    pub(super) offset: Option<Offset>,
}

pub(super) fn take_apart(text: &str) -> Option<Spelling> {
    iso_8601(text).or_else(|| other_spelling(&simplify(text)))
}

/// The spelling of nearly every log.
fn iso_8601(text: &str) -> Option<Spelling> {
    let pieces = Pieces::parse(text).ok()?;
    let (date, clock) = (pieces.date(), pieces.time().unwrap_or_default());
    let offset = pieces.offset().map(|offset| offset.to_numeric_offset());
    // A zone named in brackets would be ignored, unless an offset says the same.
    (offset.is_some() || pieces.time_zone_annotation().is_none()).then_some(Spelling {
        year: date.year(),
        month_and_day: MonthAndDay::Known {
            month: date.month(),
            day: date.day(),
        },
        clock,
        offset,
    })
}

fn other_spelling(text: &str) -> Option<Spelling> {
    // `date` prints the year after the time and the zone: `Jan 31 09:30:00 UTC 2024`.
    let (front, year) = text.split_at_checked(text.len().saturating_sub(4))?;
    let (year, month_and_day, rest) = date(text).or_else(|| {
        let (parts, rest) = prefix("%b %d", front)?;
        let (month, day) = (parts.month()?, parts.day()?);
        let stands_apart = front.ends_with(|c: char| c == ' ' || c.is_alphabetic());
        let year = year
            .parse()
            .ok()
            .filter(|&year| stands_apart && year >= 1000)?;
        Some((year, MonthAndDay::Known { month, day }, rest))
    })?;
    let time = rest.trim_start_matches(is_separator);
    let time = time.strip_prefix(['t', '_']).unwrap_or(time);
    let (clock, zone) = clock(time).unwrap_or((Time::midnight(), rest));
    let offset = match zone.trim() {
        "" => None,
        zone => Some(offset(zone)?),
    };
    Some(Spelling {
        year,
        month_and_day,
        clock,
        offset,
    })
}

/// `text` in lower case, with no weekday, and with a month's name cut to the three letters that
/// jiff knows.
fn simplify(text: &str) -> String {
    let text = text.to_lowercase().replace(char::is_whitespace, " ");
    let mut simple = Vec::new();
    let same_kind = |a: &u8, b: &u8| a.is_ascii_alphabetic() == b.is_ascii_alphabetic();
    for word in text.as_bytes().chunk_by(same_kind) {
        let starts = |name: &str| word.len() >= 3 && name.as_bytes().starts_with(word);
        if MONTHS.split(' ').any(starts) {
            simple.extend(&word[..3]);
        } else if !(simple.is_empty() && WEEKDAYS.split(' ').any(starts)) {
            simple.extend(word);
        }
    }
    let simple = String::from_utf8_lossy(&simple);
    let after_weekday = text.starts_with(char::is_alphabetic);
    simple
        .trim_start_matches(|c| after_weekday && is_separator(c))
        .to_owned()
}

fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '-' | '/' | '.' | ',')
}

/// What `pattern` reads at the start of `text`, and the rest.
fn prefix<'t>(pattern: &str, text: &'t str) -> Option<(BrokenDownTime, &'t str)> {
    let (parts, length) =
        BrokenDownTime::parse_prefix(pattern, text.replace(is_separator, " ")).ok()?;
    Some((parts, &text[length..]))
}

fn date(text: &str) -> Option<(i16, MonthAndDay, &str)> {
    let (leading, after) = split_digits(text);
    if leading.len() >= 4 {
        let (parts, rest) = YEAR_FIRST
            .iter()
            .find_map(|pattern| prefix(pattern, text))?;
        let (month, day) = (parts.month()?, parts.day()?);
        return Some((parts.year()?, MonthAndDay::Known { month, day }, rest));
    }
    // Points come after the day. Slashes and hyphens leave the order open.
    let is_either = after.starts_with(['/', '-']);
    let patterns = YEAR_LAST.iter().filter(|pattern| match **pattern {
        "%d %m " => is_either || after.starts_with('.'),
        "%m %d " => is_either,
        _ => true,
    });
    let (pattern, (parts, rest)) = patterns
        .filter_map(|p| Some((*p, prefix(p, text)?)))
        .next()?;
    let (year, rest) = match split_digits(rest) {
        (_, rest) if rest.starts_with(':') => return None,
        (digits, _) if digits.len() == 2 => prefix("%y", rest)?,
        (digits, _) if digits.len() == 4 => prefix("%Y", rest)?,
        _ => return None,
    };
    let (month, day) = (parts.month()?, parts.day()?);
    let month_and_day = match pattern {
        "%d %m " if is_either => MonthAndDay::Either(day, month),
        "%m %d " => MonthAndDay::Either(month, day),
        _ => MonthAndDay::Known { month, day },
    };
    Some((year.year()?, month_and_day, rest))
}

fn clock(text: &str) -> Option<(Time, &str)> {
    let (parts, mut rest) = CLOCKS.iter().find_map(|pattern| prefix(pattern, text))?;
    let mut clock = parts.to_time().ok()?.with();
    if let Some((digits, after)) = rest.strip_prefix(['.', ',']).map(split_digits)
        && !digits.is_empty()
    {
        clock = clock.subsec_nanosecond(format!("{digits:0<9.9}").parse().ok()?);
        rest = after;
    }
    for (half_day, first_hour) in [("am", 0), ("pm", 12)] {
        if let Some(after) = rest.trim_start_matches(is_separator).strip_prefix(half_day) {
            let hour = parts.hour().filter(|hour| (1..=12).contains(hour))?;
            return Some((clock.hour(hour % 12 + first_hour).build().ok()?, after));
        }
    }
    Some((clock.build().ok()?, rest))
}

/// `Z`, `UTC`, `GMT`, or a signed offset with or without one of those before it.
pub(super) fn offset(text: &str) -> Option<Offset> {
    let text = text.to_ascii_lowercase();
    let shift = ["utc", "gmt", "z"]
        .iter()
        .find_map(|name| text.strip_prefix(name));
    if shift == Some("") {
        return Some(Offset::UTC);
    }
    let (sign, size) = shift.unwrap_or(&text).split_at_checked(1)?;
    let read = |pattern| BrokenDownTime::parse(pattern, size).ok();
    let parts = ["%H:%M", "%H%M", "%H"].into_iter().find_map(read)?;
    let seconds = i32::from(parts.hour()?) * 3600 + i32::from(parts.minute().unwrap_or(0)) * 60;
    match sign {
        "+" => Offset::from_seconds(seconds).ok(),
        "-" => Offset::from_seconds(-seconds).ok(),
        _ => None,
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
