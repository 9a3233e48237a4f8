//! Reads a file of one format.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::marker::PhantomData;
use std::path::Path;

use gridloom_core::files::open_uncompressed;

use crate::scanner::Scanner;
use crate::{Error, Format, Header, Malformed};

/// A streaming reader of records of the format `F`, and an iterator over them.
///
/// After an [`Error::Malformed`] it goes on with the next line. Any other error ends it.
#[derive(Debug)]
pub struct Reader<R, F>(Scanner<R>, PhantomData<fn() -> F>);

impl<F: Format> Reader<BufReader<File>, F> {
    /// Opens a file, and goes on as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`, or if the file cannot be opened or is gzipped.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(open_uncompressed(path.as_ref())?)
    }
}

impl<R: BufRead, F: Format> Reader<R, F> {
    /// Reads the header. The text may be UTF-8, UTF-16 or Latin-1, with any line ending.
    ///
    /// # Errors
    /// If reading fails, a limit is passed, or the text is prose.
    pub fn new(inner: R) -> Result<Self, Error> {
        Ok(Self(Scanner::new(inner, F::LAYOUT)?, PhantomData))
    }

    /// Names the fields, by index from 0, that the caller can do without. A value there that cannot
    /// be read becomes unknown, and [`odd_value`](Self::odd_value) tells of it.
    #[must_use]
    pub fn with_optional_fields(mut self, indices: &[usize]) -> Self {
        self.0.optional.indices = indices.to_vec();
        self
    }

    /// The first optional field of the record last read whose value could not be read.
    #[inline]
    pub fn odd_value(&self) -> Option<&Malformed> {
        self.0.optional.odd_value.as_deref()
    }

    /// The comments before the first record.
    pub fn header(&self) -> &Header {
        self.0.header()
    }

    /// The numbers of the header's lines that have no comment mark, such as a title.
    pub fn title_lines(&self) -> &[u64] {
        self.0.titles()
    }

    /// Reads the next record into `record`, or returns `false` at the end.
    ///
    /// This is faster than iterating, which makes a new record each time.
    ///
    /// # Errors
    /// If the record is malformed, reading fails, or a limit is passed.
    #[inline]
    pub fn read_record(&mut self, record: &mut F) -> Result<bool, Error> {
        self.0.read(record)
    }

    /// The line of the record last read.
    #[inline]
    pub fn line(&self) -> u64 {
        self.0.line()
    }

    /// Whether the record last read lacked some of its fields.
    #[inline]
    pub fn was_short(&self) -> bool {
        self.0.was_short()
    }

    /// The comments after the last record, once the end has been reached.
    pub fn closing_comments(&self) -> &[String] {
        self.0.comments()
    }
}

impl<R: BufRead, F: Format> Iterator for Reader<R, F> {
    type Item = Result<F, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut record = F::default();
        match self.read_record(&mut record) {
            Ok(found) => found.then_some(Ok(record)),
            Err(error) => Some(Err(error)),
        }
    }
}
