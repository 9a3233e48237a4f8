//! Writes a file of one format.

use std::io::Write;
use std::marker::PhantomData;

use crate::printer::Printer;
use crate::{Error, Format, Header};

/// A streaming writer of records of the format `F`, in UTF-8.
///
/// It writes once per record, so wrap a file in a [`BufWriter`](std::io::BufWriter).
#[derive(Debug)]
pub struct Writer<W, F>(Printer<W>, PhantomData<fn(F)>);

impl<W: Write, F: Format> Writer<W, F> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(inner: W, header: &Header) -> Result<Self, Error> {
        let mut printer = Printer::new(inner, F::LAYOUT);
        header.lines().try_for_each(|line| printer.comment(line))?;
        Ok(Self(printer, PhantomData))
    }

    /// Writes one record, after its comments.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds the separator.
    pub fn write_record(&mut self, record: &F) -> Result<(), Error> {
        let mut row = self.0.row(record.extras());
        record.write_fields(&mut row);
        row.finish()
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
