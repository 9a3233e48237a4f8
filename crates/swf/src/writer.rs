//! Writes SWF.

use std::io::Write;

use gridloom_core::records::support::Printer;

use crate::record::LAYOUT;
use crate::{Error, Header, Record};

/// A streaming writer of SWF, in UTF-8 with single spaces between the fields.
///
/// It writes once per record, so wrap a file in a [`BufWriter`](std::io::BufWriter).
#[derive(Debug)]
pub struct Writer<W>(Printer<W>);

impl<W: Write> Writer<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(inner: W, header: &Header) -> Result<Self, Error> {
        let mut printer = Printer::new(inner, &LAYOUT);
        header.lines().try_for_each(|line| printer.comment(line))?;
        Ok(Self(printer))
    }

    /// Writes one record, after its comments.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds white space.
    pub fn write_record(&mut self, record: &Record) -> Result<(), Error> {
        self.0
            .row(&record.extras)
            .whole(record.id)
            .real(record.submit)
            .real(record.wait)
            .real(record.run_time)
            .whole(record.processors)
            .real(record.cpu_time)
            .real(record.memory)
            .whole(record.requested_processors)
            .real(record.requested_time)
            .real(record.requested_memory)
            .whole(record.status)
            .label(&record.user)
            .label(&record.group)
            .label(&record.executable)
            .label(&record.queue)
            .label(&record.partition)
            .whole(record.preceding_job)
            .real(record.think_time)
            .finish()
    }

    /// Writes a comment: the text after the mark.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_comment(&mut self, comment: &str) -> Result<(), Error> {
        self.0.comment(comment)
    }

    /// Flushes, and returns the wrapped writer.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(self) -> Result<W, Error> {
        self.0.finish()
    }
}
