#![doc = include_str!("../README.md")]

mod record;

pub use gridloom_core::records::{Error, Extras, Header, Malformed};
pub use gridloom_core::{Job, Label};
pub use record::{FIELDS, Record};

/// A streaming reader of GWF, and an iterator over its records.
///
/// After an [`Error::Malformed`] it goes on with the next line. Any other error ends it.
pub type Reader<R> = gridloom_lines::Reader<R, Record>;

/// A streaming writer of GWF, in UTF-8 with tabs between the fields.
///
/// It writes once per record, so wrap a file in a [`BufWriter`](std::io::BufWriter).
pub type Writer<W> = gridloom_lines::Writer<W, Record>;
