//! Cells that hold durations and instants.

use super::{Column, Error, Row};
#[cfg(feature = "dates")]
use crate::dates::{DateError, DateParser, Reading};
use crate::units::{parse_clock_duration, parse_duration};

impl Row<'_> {
    fn is_unknown(&self, column: &Column) -> bool {
        let text = self.text(column.index);
        let words = ["unknown", "unlimited", "partition_limit"];
        self.is_missing(column.index) || words.iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    /// The cell's seconds: a number in the column's unit, `1h30m`, or `[days-]hours:minutes:seconds`.
    /// It is `None` if the cell is missing, negative, `unknown` or `unlimited`.
    ///
    /// # Errors
    /// If it is none of these. `05:30` is an error too, since it may be hours or minutes.
    pub fn duration(&self, column: &Column) -> Result<Option<f64>, Error> {
        let (text, unit) = (self.text(column.index), column.unit_s.unwrap_or(1.0));
        let refuse = |cause: String| self.error(column.index, cause);
        match self.number(column.index) {
            Ok(number) => Ok(number.filter(|&n| n >= 0.0).map(|n| n.abs() * unit)),
            Err(_) if self.is_unknown(column) => Ok(None),
            Err(_) if text.matches(':').count() == 1 && !text.contains('-') => {
                Err(refuse(format!(
                    "`{text}` may be hours and minutes, or minutes and seconds; write all three"
                )))
            }
            Err(_) if text.contains(':') => {
                let expected = "expected a duration such as 90, 1h30m or 01:30:00";
                let seconds = parse_clock_duration(&text.replace(',', "."));
                (seconds.map(Some)).ok_or_else(|| refuse(format!("{expected}, found `{text}`")))
            }
            Err(_) if text.ends_with(char::is_alphabetic) => {
                (parse_duration(&text).map(Some)).map_err(|error| refuse(error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    /// The cell's instant: a number in the column's unit, or whatever `dates` reads. It is `None`
    /// if the cell is missing, `-1` or `unknown`.
    ///
    /// # Errors
    /// If it is none of these.
    #[cfg(feature = "dates")]
    pub fn instant(
        &self,
        column: &Column,
        dates: &DateParser,
    ) -> Result<Option<Reading>, DateError> {
        let text = self.text(column.index);
        // The table knows its own decimal mark, so numbers go through it first.
        let reading = match (self.number(column.index), column.unit_s) {
            (Ok(None | Some(-1.0)), _) => return Ok(None),
            (Ok(Some(number)), Some(unit)) => Ok(Reading::absolute(number * unit)),
            (Ok(Some(_)), None) if text.bytes().all(|b| b.is_ascii_digit()) => dates.read(&text),
            (Ok(Some(number)), None) => dates.read(&number.to_string()),
            (Err(error), _) if error.is_ambiguous_number() => Err(DateError::new(error.message)),
            (Err(_), _) if self.is_unknown(column) => return Ok(None),
            (Err(_), _) => dates.read(&text),
        };
        reading.map(Some)
    }
}
