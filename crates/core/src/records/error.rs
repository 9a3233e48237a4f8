//! What can go wrong with a trace file.

use std::{fmt, io};

use crate::Position;
use crate::text::excerpt;

/// Why a trace could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The underlying stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// One record is malformed. The reader can go on with the next.
    #[error("{0}")]
    Malformed(Box<Malformed>),
    /// The file breaks a rule or a limit, and nothing after this point can be read.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// Where reading stopped.
        line: u64,
        /// What is wrong.
        cause: String,
    },
    /// The format has no way to spell a value. Nothing of the record was written.
    #[error("cannot write {field} `{value}`: {cause}")]
    #[non_exhaustive]
    Unwritable {
        /// The field's name.
        field: String,
        /// The value, shortened.
        value: String,
        /// The rule that it breaks.
        cause: &'static str,
    },
}

impl Error {
    /// An [`Error::Invalid`]: a fault at `line` that ends the reading.
    pub fn invalid(line: u64, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self::Invalid { line, cause }
    }

    /// An [`Error::Unwritable`]: the format cannot hold `value` in `field`.
    pub fn unwritable(field: &str, value: impl fmt::Display, cause: &'static str) -> Self {
        Self::Unwritable {
            field: field.to_owned(),
            value: excerpt(&value.to_string()),
            cause,
        }
    }

    /// Whether only one record is at fault, so that reading can go on.
    pub fn is_malformed(&self) -> bool {
        matches!(self, Self::Malformed(_))
    }
}

/// A record that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Malformed {
    /// Where the fault starts.
    pub position: Position,
    /// The name of the field at fault, unless the fault is the whole record's.
    pub field: Option<String>,
    /// What was expected there.
    pub expected: String,
    /// What was found instead.
    pub found: String,
}

impl Malformed {
    /// A fault of a whole record, which `found` describes.
    pub fn new(position: Position, expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self {
            position,
            field: None,
            expected: expected.into(),
            found: found.into(),
        }
    }

    /// A fault of the field `field`, which holds `text`.
    pub fn in_field(position: Position, field: &str, expected: &str, text: &str) -> Self {
        let found = match text {
            "" => "nothing".to_owned(),
            text => format!("`{}`", excerpt(text)),
        };
        Self {
            field: Some(excerpt(field)),
            ..Self::new(position, expected, found)
        }
    }
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.position)?;
        if let Some(field) = &self.field {
            write!(f, "{field}: ")?;
        }
        write!(f, "expected {}, found {}", self.expected, self.found)
    }
}

impl From<Malformed> for Error {
    fn from(malformed: Malformed) -> Self {
        Self::Malformed(Box::new(malformed))
    }
}
