//! Writes a file of one format.

use std::io::Write;
use std::marker::PhantomData;

use crate::{Error, Format, Header, RowPrinter};

/// A streaming writer of records of the format `F`, in UTF-8.
///
/// It writes once per record, so wrap a file in a [`BufWriter`](std::io::BufWriter).
#[derive(Debug)]
pub struct Writer<W, F> {
    inner: W,
    /// What is about to be written.
    text: Vec<u8>,
    started: bool,
    format: PhantomData<fn(F)>,
}

impl<W: Write, F: Format> Writer<W, F> {
    /// Writes the header.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(inner: W, header: &Header) -> Result<Self, Error> {
        let mut writer = Self {
            inner,
            text: Vec::new(),
            started: false,
            format: PhantomData,
        };
        header
            .lines()
            .try_for_each(|line| writer.write_comment(line))?;
        Ok(writer)
    }

    /// Writes one record, after its comments.
    ///
    /// # Errors
    /// If writing fails, a number is negative or not finite, or a name holds the separator.
    pub fn write_record(&mut self, record: &F) -> Result<(), Error> {
        self.start(&record.extras().comments);
        let mut row = RowPrinter {
            text: &mut self.text,
            layout: F::LAYOUT,
            extras: record.extras(),
            index: 0,
            fault: None,
        };
        record.write_fields(&mut row);
        row.finish()?;
        self.emit()
    }

    /// Writes a comment: the text after the mark.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_comment(&mut self, comment: &str) -> Result<(), Error> {
        self.start(&[comment]);
        self.emit()
    }

    /// Flushes, and returns the wrapped writer.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(mut self) -> Result<W, Error> {
        self.inner.flush()?;
        Ok(self.inner)
    }

    /// Begins the next text with `comments`, and a mark before each of their lines.
    fn start(&mut self, comments: &[impl AsRef<str>]) {
        self.text.clear();
        for comment in comments {
            for line in comment.as_ref().split(['\r', '\n']) {
                self.text.push(F::LAYOUT.comment);
                self.text.extend_from_slice(line.as_bytes());
                self.text.push(b'\n');
            }
        }
    }

    fn emit(&mut self) -> Result<(), Error> {
        // A zero among the first bytes would pass for UTF-16, unless a mark says otherwise.
        if !self.started && self.text.iter().take(2).any(|&byte| byte == 0) {
            self.inner.write_all("\u{feff}".as_bytes())?;
        }
        self.started = true;
        Ok(self.inner.write_all(&self.text)?)
    }
}
