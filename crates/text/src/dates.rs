//! Dates as people and programs spell them. An instant is seconds since 1970-01-01 UTC.
//!
//! ```
//! use gridloom_text::dates::{DateParser, TimeZone};
//!
//! let paris: TimeZone = "Europe/Paris".parse()?;
//! let instant = DateParser::new(paris.clone()).parse("31.01.2024 09:30")?;
//! assert_eq!(instant, 1_706_689_800.0);
//! let local = paris.local_time(instant).unwrap();
//! assert_eq!((local.weekday, local.hour, local.iso_week), (3, 9, 5));
//! # Ok::<(), gridloom_text::dates::DateError>(())
//! ```

mod numbers;
mod parser;
mod spelling;
mod zone;

pub use parser::{DateOrder, DateParser, Reading};
pub use zone::{LocalTime, TimeZone};

/// A date or a time zone that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DateError {
    message: String,
    ambiguous: bool,
    undated: bool,
}

impl DateError {
    pub(crate) fn new(message: String) -> Self {
        Self {
            message,
            ambiguous: false,
            undated: false,
        }
    }

    /// Whether the day or the month may come first, which a [`DateOrder`] settles.
    pub fn is_ambiguous(&self) -> bool {
        self.ambiguous
    }

    /// Whether it is a time of day without a whole date, such as `Ystday 14:05`, which no setting
    /// can make up for.
    pub fn lacks_date(&self) -> bool {
        self.undated
    }
}
