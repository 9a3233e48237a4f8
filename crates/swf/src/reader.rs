//! Reads SWF.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use gridloom_core::records::support::{Scanner, open_file};

use crate::record::LAYOUT;
use crate::{Error, Header, Record};

/// A streaming reader of SWF, and an iterator over its records.
///
/// After an [`Error::Malformed`] it goes on with the next line. Any other error ends it.
#[derive(Debug)]
pub struct Reader<R>(Scanner<R>);

impl Reader<BufReader<File>> {
    /// Opens a file, and goes on as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`, or if the file cannot be opened or is gzipped.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(open_file(path.as_ref())?)
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads the header. The text may be UTF-8, UTF-16 or Latin-1, with any line ending.
    ///
    /// # Errors
    /// If reading fails, a limit is passed, or the text is prose.
    pub fn new(inner: R) -> Result<Self, Error> {
        Scanner::new(inner, &LAYOUT).map(Self)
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
    pub fn read_record(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some(mut row) = self.0.next_row(&mut record.extras)? else {
            return Ok(false);
        };
        record.id = row.whole(0);
        record.submit = row.real(1);
        record.wait = row.real(2);
        record.run_time = row.real(3);
        record.processors = row.count(4);
        record.cpu_time = row.real(5);
        record.memory = row.real(6);
        record.requested_processors = row.count(7);
        record.requested_time = row.real(8);
        record.requested_memory = row.real(9);
        record.status = row.count(10);
        record.user = row.label(11);
        record.group = row.label(12);
        record.executable = row.label(13);
        record.queue = row.label(14);
        record.partition = row.label(15);
        record.preceding_job = row.whole(16);
        record.think_time = row.real(17);
        row.finish().map(|()| true)
    }

    /// The line of the record last read.
    #[inline]
    pub fn line(&self) -> u64 {
        self.0.line()
    }

    /// Whether the record last read had fewer than 18 fields.
    #[inline]
    pub fn was_short(&self) -> bool {
        self.0.was_short()
    }

    /// The comments after the last record, once the end has been reached.
    pub fn closing_comments(&self) -> &[String] {
        self.0.comments()
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut record = Record::default();
        match self.read_record(&mut record) {
            Ok(found) => found.then_some(Ok(record)),
            Err(error) => Some(Err(error)),
        }
    }
}
