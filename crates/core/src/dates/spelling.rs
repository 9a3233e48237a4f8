//! Takes a written date apart, without judging it.

use jiff::tz::Offset;
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_while, take_while_m_n};
use nom::character::complete::{alpha1, char, digit1, one_of, space0};
use nom::combinator::{all_consuming, not, opt, rest, value};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

type Parsed<'a, T> = IResult<&'a str, T, ()>;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

#[derive(Debug, Clone, Copy)]
pub(super) enum MonthAndDay {
    Known {
        month: i8,
        day: i8,
    },
    /// As in `01/02/2024`, in the order written.
    Either(i8, i8),
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Clock {
    pub(super) hour: i8,
    pub(super) minute: i8,
    pub(super) second: i8,
    pub(super) fraction: f64,
}

#[derive(Debug)]
pub(super) struct Spelling {
    pub(super) year: i16,
    pub(super) month_and_day: MonthAndDay,
    pub(super) clock: Clock,
    pub(super) offset: Option<Offset>,
}

fn digits(input: &str, least: usize, most: usize) -> Parsed<'_, i16> {
    take_while_m_n(least, most, |c: char| c.is_ascii_digit())
        .map_opt(|text: &str| text.parse().ok())
        .parse(input)
}

fn small(input: &str) -> Parsed<'_, i8> {
    digits(input, 1, 2).map(|(rest, number)| (rest, number as i8))
}

fn full_year(input: &str) -> Parsed<'_, i16> {
    digits(input, 4, 4)
}

/// Two digits mean 1969 to 2068, as in POSIX.
fn last_year(input: &str) -> Parsed<'_, i16> {
    let short =
        (|input| digits(input, 2, 2)).map(|year| year + if year < 69 { 2000 } else { 1900 });
    terminated(alt((full_year, short)), not(char(':'))).parse(input)
}

fn gap(input: &str) -> Parsed<'_, &str> {
    take_while(|c: char| c.is_whitespace() || matches!(c, '-' | '/' | '.' | ',')).parse(input)
}

/// The number, from 1, of the name that the next word spells or shortens.
fn name_in<'a>(names: &'static [&str]) -> impl Parser<&'a str, Output = i8, Error = ()> {
    alpha1.map_opt(|word: &str| {
        let spelt = |name: &&str| {
            word.len() >= 3
                && name
                    .get(..word.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        names.iter().position(spelt).map(|index| index as i8 + 1)
    })
}

fn date(input: &str) -> Parsed<'_, (i16, MonthAndDay)> {
    let known = |year, month, day| (year, MonthAndDay::Known { month, day });
    alt((
        (full_year, gap, alt((small, name_in(&MONTHS))), gap, small)
            .map(|(year, _, month, _, day)| known(year, month, day)),
        (small, char('.'), small, char('.'), last_year)
            .map(|(day, _, month, _, year)| known(year, month, day)),
        (small, one_of("/-"), small, one_of("/-"), last_year)
            .map(|(first, _, second, _, year)| (year, MonthAndDay::Either(first, second))),
        (small, gap, name_in(&MONTHS), gap, last_year)
            .map(|(day, _, month, _, year)| known(year, month, day)),
        (name_in(&MONTHS), gap, small, gap, last_year)
            .map(|(month, _, day, _, year)| known(year, month, day)),
    ))
    .parse(input)
}

fn clock(input: &str) -> Parsed<'_, Clock> {
    let fraction =
        preceded(one_of(".,"), digit1).map_opt(|digits| format!("0.{digits}").parse().ok());
    let half_day = preceded(
        gap,
        alt((value(0, tag_no_case("am")), value(12, tag_no_case("pm")))),
    );
    (
        small,
        char(':'),
        small,
        opt(preceded(char(':'), small)),
        opt(fraction),
        opt(half_day),
    )
        .map_opt(|(hour, _, minute, second, fraction, half_day)| {
            let hour = half_day.map_or(Some(hour), |start| {
                (1..=12).contains(&hour).then_some(hour % 12 + start)
            })?;
            Some(Clock {
                hour,
                minute,
                second: second.unwrap_or(0),
                fraction: fraction.unwrap_or(0.0),
            })
        })
        .parse(input)
}

/// `Z`, `UTC`, `GMT`, or a signed offset with or without one of those before it.
pub(super) fn offset(text: &str) -> Option<Offset> {
    let utc = opt(alt((
        tag_no_case("utc"),
        tag_no_case("gmt"),
        tag_no_case("z"),
    )));
    let shift = opt((one_of("+-"), small, opt(preceded(opt(char(':')), small))));
    match all_consuming((utc, shift)).parse(text).ok()?.1 {
        (None, None) => None,
        (_, None) => Some(Offset::UTC),
        (_, Some((sign, hours, minutes))) => {
            let minutes = Some(minutes.unwrap_or(0)).filter(|minutes| *minutes < 60)?;
            let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
            Offset::from_seconds(if sign == '-' { -seconds } else { seconds }).ok()
        }
    }
}

pub(super) fn take_apart(text: &str) -> Option<Spelling> {
    let usual = (
        date,
        opt(preceded((gap, opt(one_of("Tt_"))), clock)),
        space0,
        rest,
    )
        .map(|((year, month_and_day), clock, _, zone)| {
            (year, month_and_day, clock.unwrap_or_default(), zone)
        });
    // As `date` prints it: `Jan 31 09:30:00 UTC 2024`.
    let year_last = all_consuming((
        name_in(&MONTHS),
        gap,
        small,
        gap,
        clock,
        space0,
        opt(alpha1),
        space0,
        full_year,
    ))
    .map(|(month, _, day, _, clock, _, zone, _, year)| {
        (
            year,
            MonthAndDay::Known { month, day },
            clock,
            zone.unwrap_or(""),
        )
    });
    let (_, (year, month_and_day, clock, zone)) =
        preceded(opt((name_in(&WEEKDAYS), gap)), alt((usual, year_last)))
            .parse(text)
            .ok()?;
    let offset = if zone.is_empty() {
        None
    } else {
        Some(offset(zone)?)
    };
    Some(Spelling {
        year,
        month_and_day,
        clock,
        offset,
    })
}
