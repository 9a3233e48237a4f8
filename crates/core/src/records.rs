//! What the readers and writers of trace formats have in common.
//!
//! The format crates re-export [`Error`], [`Malformed`], [`Header`] and [`Extras`].

mod error;
mod header;

pub use error::{Error, Malformed};
pub use gridloom_text::number::MAX_NUMBER;
pub use header::Header;

/// The longest line or XML tag that a reader accepts: 4 MiB.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// The most comment text that a reader accepts in one run of comments: 16 MiB.
pub const MAX_COMMENT_BYTES: usize = 16 << 20;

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
