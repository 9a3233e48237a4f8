//! CSV as spreadsheets save it, and CSV that is safe to open in one.
//!
//! The [`Reader`] takes any of the usual separators, encodings and line ends, decimal commas,
//! grouped thousands, title lines above the header, empty rows and `#` comments. Column names
//! match whatever their case, spacing and punctuation. Where a value is ambiguous, it says so.
//!
//! ```
//! use gridloom_text::table::Reader;
//!
//! let file = "Peak hours\n\nClass;Arrivals per hour\nA;29,5\n";
//! let mut reader = Reader::new(file.as_bytes(), &["class", "arrivals_per_hour"])?;
//! let rate = reader.require(&["arrivals_per_hour", "rate"])?;
//! let row = reader.read_row()?.unwrap();
//! assert_eq!((row.line(), row.number(rate)?), (4, Some(29.5)));
//! # Ok::<(), gridloom_text::table::Error>(())
//! ```
//!
//! The layout is judged from the first 1 MiB. A row may be 1 MiB long.

mod align;
mod columns;
mod layout;
mod number;
mod reader;
mod records;
mod times;
mod totals;
mod writer;

use std::{fmt, io};

pub use align::align;
pub use columns::{Column, with_units};
pub use layout::fold;
pub use number::DecimalMark;
pub use reader::{Reader, Row};
pub use totals::{Totalling, Totals};
pub use writer::Writer;

/// A table that cannot be read, with the place and the cause.
#[derive(Debug)]
pub struct Error {
    line: Option<u64>,
    column: Option<String>,
    message: String,
    mismatch: Option<Box<(String, String)>>,
    ambiguous: bool,
}

impl Error {
    /// A fault of the table as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            line: None,
            column: None,
            message: message.into(),
            mismatch: None,
            ambiguous: false,
        }
    }

    fn at(line: u64, message: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            ..Self::new(message)
        }
    }

    fn misshapen_row(line: u64, expected: String, found: String) -> Self {
        let message = format!("expected {expected}, found {found}");
        Self {
            mismatch: Some(Box::new((expected, found))),
            ..Self::at(line, message)
        }
    }

    /// The cause, without its place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What was expected and what was found, if a row does not fit the header. That is the one
    /// fault of [`Reader::read_row`] after which the table can be read on.
    pub fn row_mismatch(&self) -> Option<(&str, &str)> {
        self.mismatch
            .as_deref()
            .map(|(expected, found)| (expected.as_str(), found.as_str()))
    }

    /// Whether a number may be either of two, which a [`DecimalMark`] settles.
    pub fn is_ambiguous_number(&self) -> bool {
        self.ambiguous
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The name of the column.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column `{column}`: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            _ => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string())
    }
}
