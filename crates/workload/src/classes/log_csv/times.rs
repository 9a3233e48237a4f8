//! Cells that hold instants and durations.

use gridloom_core::dates::DateParser;
use gridloom_core::table::{Error, Row};
use gridloom_core::units::parse_duration;

use super::Source;

/// A column of instants.
pub(super) struct Clock {
    pub(super) source: Source,
    pub(super) parser: DateParser,
}

impl Clock {
    pub(super) fn read(&self, row: &Row<'_>) -> Result<Option<f64>, Error> {
        let Source { column, unit } = self.source;
        let text = row.text(column);
        if row.is_missing(column) || text.eq_ignore_ascii_case("unknown") || text == "-1" {
            return Ok(None);
        }
        // The table knows its own decimal mark, so numbers go through it first.
        let instant = match row.number(column) {
            Ok(Some(number)) if unit != 1.0 => return Ok(Some(number * unit)),
            Ok(Some(number)) => self.parser.parse(&number.to_string()),
            Err(error) if text.matches([',', '.']).count() == 1 && !text.contains([':', ' ']) => {
                return Err(error);
            }
            _ => self.parser.parse(&text),
        };
        instant.map(Some).map_err(|error| row.error(column, error))
    }
}

/// Reads a number in the column's unit, `1h30m`, or `[days-]hours:minutes:seconds`.
pub(super) fn duration(
    row: &Row<'_>,
    Source { column, unit }: Source,
) -> Result<Option<f64>, Error> {
    let text = row.text(column);
    if ["unknown", "unlimited"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
    {
        return Ok(None);
    }
    if !text.contains(':') {
        return match row.number(column) {
            Ok(number) => Ok(number
                .filter(|&number| number >= 0.0)
                .map(|number| number * unit)),
            Err(error) if !text.ends_with(char::is_alphabetic) => Err(error),
            Err(_) => parse_duration(&text)
                .map(Some)
                .map_err(|error| row.error(column, error)),
        };
    }
    let (days, clock) = text.split_once('-').unwrap_or(("0", &text));
    let seconds = match clock.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => {
            parse_duration(&format!("{days}d{hours}h{minutes}m{seconds}s").replace(',', ".")).ok()
        }
        [_, _] => {
            let message = format!(
                "`{text}` may be hours and minutes, or minutes and seconds; write all three"
            );
            return Err(row.error(column, message));
        }
        _ => None,
    };
    let unlike = || {
        row.error(
            column,
            format!("expected a duration such as 90, 1h30m or 01:30:00, found `{text}`"),
        )
    };
    seconds.map(Some).ok_or_else(unlike)
}
