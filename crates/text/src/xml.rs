//! XML: a `Document` whose every part knows its place in the text, and a `Writer`.

// Without the reader, only `root_name` uses the scan.
#![cfg_attr(not(feature = "xml-reader"), allow(dead_code))]

#[cfg(feature = "xml-reader")]
mod document;
mod scan;
#[cfg(feature = "xml-writer")]
mod writer;

use std::ops::Range;

#[cfg(feature = "xml-reader")]
pub use document::{Attribute, Document, Element};
pub use scan::root_name;
#[cfg(feature = "xml-writer")]
pub use writer::Writer;

/// A text that is not well-formed XML, or that passes a limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// How to put it right.
    pub help: Option<&'static str>,
}

impl Error {
    fn new(message: String, span: Range<usize>) -> Self {
        Self {
            message,
            span,
            help: None,
        }
    }
}
