//! What the readers and writers of trace formats have in common.
//!
//! The format crates re-export [`Error`], [`Malformed`], [`Header`] and [`Extras`].

mod archive;
mod edges;
mod error;
mod file;
mod header;
mod lines;
mod number;
mod printer;
mod row;
mod scanner;

pub use error::{Error, Malformed};
pub use header::Header;

/// The machinery behind the format crates. It is theirs alone, and changes with them.
#[doc(hidden)]
pub mod support {
    pub use super::archive::{UNKNOWN_ID, status_of, unknown_id};
    pub use super::error::excerpt;
    pub use super::file::open_file;
    pub use super::lines::{Line, Lines};
    pub use super::number::{explain_number, parse_real, push_real, push_whole, to_whole};
    pub use super::printer::{Printer, RowPrinter};
    pub use super::row::Row;
    pub use super::scanner::{Layout, Scanner};
    pub use crate::__fill_job as fill_job;
}

/// The longest line or XML tag that a reader accepts: 4 MiB.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// The most comment text that a reader accepts in one run of comments: 16 MiB.
pub const MAX_COMMENT_BYTES: usize = 16 << 20;

/// The largest magnitude of a number in a trace. Sums and products of such numbers stay finite.
pub const MAX_NUMBER: f64 = 1e30;

/// What a file holds beside a record's fields. It is kept so that a rewrite loses nothing.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Extras {
    /// The comments between the previous record and this one, without their marks.
    pub comments: Vec<String>,
    /// The text after the format's last field.
    pub tail: String,
    /// Negative values other than -1, by field index from 0. Such a field reads as unknown.
    pub negatives: Vec<(usize, f64)>,
}

impl Extras {
    /// Whether there is nothing beside the fields.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.comments.is_empty() && self.tail.is_empty() && self.negatives.is_empty()
    }

    /// Forgets everything, keeping the buffers.
    #[inline]
    pub fn clear(&mut self) {
        self.comments.clear();
        self.tail.clear();
        self.negatives.clear();
    }

    /// The number that stands for "unknown" in field `index`: -1 unless the file had another.
    #[inline]
    pub fn unknown_at(&self, index: usize) -> f64 {
        let kept = self.negatives.iter().find(|(at, _)| *at == index);
        kept.map_or(-1.0, |&(_, value)| value)
    }
}
