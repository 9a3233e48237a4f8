//! CSV in which users' text stays text.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

/// Whether a spreadsheet would run `text`, or a reader take it for a comment, apostrophes aside.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .trim_start()
        .starts_with(['=', '+', '-', '@', '#'])
}

/// Takes off the apostrophe that [`Writer::text`] put on.
pub(super) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| needs_guard(text))
        .unwrap_or(cell)
}

/// Writes comma-separated rows, cell by cell, with its own buffer.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front, which
/// [`Reader`](super::Reader) takes off again.
///
/// ```
/// let mut writer = gridloom_text::table::Writer::new(Vec::new(), &["user", "wait_s", "jobs"])?;
/// writer.text("=1+1")?.number(-0.5)?.number(None)?.end_row()?;
/// assert_eq!(writer.finish()?, b"user,wait_s,jobs\n'=1+1,-0.5,\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Writer<W: Write> {
    csv: csv::Writer<W>,
    cell: String,
}

/// Keeps the kind of an I/O error, which `csv`'s own conversion loses.
fn to_io(error: csv::Error) -> io::Error {
    let message = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        _ => io::Error::other(message),
    }
}

impl<W: Write> Writer<W> {
    /// Starts a table with these column names.
    ///
    /// # Errors
    /// Here and in every other method, if writing fails.
    pub fn new(inner: W, names: &[impl AsRef<str>]) -> io::Result<Self> {
        let mut writer = Self {
            csv: csv::Writer::from_writer(inner),
            cell: String::new(),
        };
        for name in names {
            writer.text(name.as_ref())?;
        }
        writer.end_row()?;
        Ok(writer)
    }

    /// Adds a cell of text. Whole numbers that are not negative, and labels, are text too.
    pub fn text(&mut self, text: impl Display) -> io::Result<&mut Self> {
        write!(self.cell, "{text}").map_err(io::Error::other)?;
        if needs_guard(&self.cell) {
            self.cell.insert(0, '\'');
        }
        self.end_cell()
    }

    /// Adds a cell of text, empty for `None`.
    pub fn optional_text(&mut self, text: Option<impl Display>) -> io::Result<&mut Self> {
        match text {
            Some(text) => self.text(text),
            None => self.end_cell(),
        }
    }

    /// Adds a number with every digit that it needs to read back the same; empty for `None`.
    pub fn number(&mut self, number: impl Into<Option<f64>>) -> io::Result<&mut Self> {
        match number.into() {
            // Whole numbers are common, and print several times faster as integers.
            Some(whole) if whole.abs() < 1e15 && whole as i64 as f64 == whole => {
                write!(self.cell, "{}", whole as i64)
            }
            Some(number) => write!(self.cell, "{number}"),
            None => Ok(()),
        }
        .map_err(io::Error::other)?;
        self.end_cell()
    }

    fn end_cell(&mut self) -> io::Result<&mut Self> {
        self.csv.write_field(&self.cell).map_err(to_io)?;
        self.cell.clear();
        Ok(self)
    }

    /// Ends the row, which must have as many cells as the header.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(to_io)
    }

    /// Writes out what is buffered, and gives back the wrapped writer.
    pub fn finish(self) -> io::Result<W> {
        self.csv
            .into_inner()
            .map_err(csv::IntoInnerError::into_error)
    }
}
