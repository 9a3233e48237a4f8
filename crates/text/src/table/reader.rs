//! Rows and their cells, by column name.

use std::borrow::Cow;
use std::io::{BufRead, Chain, Cursor, Read};

use super::layout::{Layout, fold};
use super::number::{Notation, is_missing};
use super::records::Records;
use super::{DecimalMark, Error, writer};
use crate::{Decoder, decode};

const SAMPLE_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 10_000;

/// Streams the rows of a table. Columns are known by their index. See the [module](super).
#[derive(Debug)]
pub struct Reader<R> {
    records: Records<Chain<Cursor<Vec<u8>>, Decoder<R>>>,
    layout: Layout,
    header_line: u64,
    notations: Vec<Notation>,
}

/// One row. A cell past its end is empty.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    cells: &'a csv::ByteRecord,
    line: u64,
    names: &'a [String],
    notations: &'a [Notation],
}

impl<R: BufRead> Reader<R> {
    /// Finds the table's layout and reads its header. `expected` lists column names that may be
    /// there, which tell the header from a title; it may be empty. A bare column of numbers
    /// needs no header.
    ///
    /// # Errors
    /// If reading fails, or the input is empty or not text.
    pub fn new(inner: R, expected: &[&str]) -> Result<Self, Error> {
        let mut decoder = Decoder::new(inner);
        let mut start = Vec::new();
        decoder
            .by_ref()
            .take(SAMPLE_BYTES as u64)
            .read_to_end(&mut start)?;
        match start[..] {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(Error::new(
                    "this is a workbook or an archive; save the sheet as CSV",
                ));
            }
            [0x1f, 0x8b, ..] => return Err(Error::new("this file is compressed; unpack it first")),
            _ if start.trim_ascii().is_empty() => return Err(Error::new("the file is empty")),
            _ => {}
        }
        let cut = start
            .iter()
            .rposition(|byte| matches!(byte, b'\n' | b'\r'))
            .filter(|_| start.len() == SAMPLE_BYTES);
        let layout = Layout::of(&start[..cut.unwrap_or(start.len())], expected);

        let mut records = Records::new(Cursor::new(start).chain(decoder), layout.separator);
        for _ in 0..layout.header.map_or(0, |index| index + 1) {
            records.advance()?;
        }
        if layout.names.len() > MAX_COLUMNS {
            return Err(Error::at(
                records.line,
                format!("the table has more than the limit of {MAX_COLUMNS} columns"),
            ));
        }
        let overall = DecimalMark::evident_in(layout.sample.iter().flatten().map(String::as_str));
        let mut reader = Self {
            header_line: records.line,
            records,
            layout,
            notations: Vec::new(),
        };
        reader.notations = (0..reader.names().len())
            .map(|column| Notation {
                mark: overall.or_else(|| DecimalMark::evident_in(reader.examples(column))),
                doubt_points: reader.layout.separator == b';',
            })
            .collect();
        Ok(reader)
    }

    /// Settles numbers such as `1,234`, for a table whose other numbers do not.
    #[must_use]
    pub fn with_decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.notations
            .iter_mut()
            .for_each(|notation| notation.mark = Some(mark));
        self
    }

    /// Whether there is a header. If not, there is one column, with an empty name.
    pub fn has_header(&self) -> bool {
        self.layout.header.is_some()
    }

    /// The names of the columns, as they are written.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// The column called by the first of `aliases` that the table has.
    ///
    /// # Errors
    /// If two columns have that name.
    pub fn find(&self, aliases: &[&str]) -> Result<Option<usize>, Error> {
        for alias in aliases {
            let folded = fold(alias);
            let mut columns =
                (0..self.names().len()).filter(|&column| fold(&self.names()[column]) == folded);
            match (columns.next(), columns.next()) {
                (None, _) => {}
                (Some(column), None) => return Ok(Some(column)),
                (Some(_), Some(_)) => {
                    return Err(Error::at(
                        self.header_line,
                        format!("two columns are called `{alias}`"),
                    ));
                }
            }
        }
        Ok(None)
    }

    /// Like [`find`](Self::find), for a column that must be there.
    ///
    /// # Errors
    /// If it is not, naming the columns that are.
    pub fn require(&self, aliases: &[&str]) -> Result<usize, Error> {
        self.find(aliases)?.ok_or_else(|| {
            let wanted = aliases.first().unwrap_or(&"");
            if !self.has_header() {
                return Error::new(format!(
                    "expected a header with a column `{wanted}`, found no header"
                ));
            }
            let found: String = self.names().join("`, `").chars().take(400).collect();
            Error::at(
                self.header_line,
                format!("expected a column `{wanted}`, found `{found}`"),
            )
        })
    }

    /// The filled cells of `column` in the table's first 1 MiB, from which to learn its spelling.
    pub fn examples(&self, column: usize) -> impl Iterator<Item = &str> {
        self.layout
            .sample
            .iter()
            .filter_map(move |row| row.get(column))
            .map(String::as_str)
            .filter(|cell| !is_missing(cell))
    }

    /// The next row that is neither empty nor a comment.
    ///
    /// # Errors
    /// If reading fails, or the row is too long, has an open quote or has more cells than the header.
    pub fn read_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        if !self.records.advance()? {
            return Ok(None);
        }
        let (cells, line, names) = (&self.records.record, self.records.line, &self.layout.names);
        if cells
            .iter()
            .skip(names.len())
            .any(|cell| !cell.trim_ascii().is_empty())
        {
            let hint = "a value that holds the separator needs quotation marks";
            return Err(Error::misshapen_row(
                line,
                format!("{} cells", names.len()),
                format!("{}; {hint}", cells.len()),
            ));
        }
        Ok(Some(Row {
            cells,
            line,
            names,
            notations: &self.notations,
        }))
    }
}

impl<'a> Row<'a> {
    /// The line on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The cell's text, without spaces around it or the apostrophe that guards a formula.
    pub fn text(&self, column: usize) -> Cow<'a, str> {
        match decode(self.cells.get(column).unwrap_or_default()) {
            Cow::Borrowed(cell) => Cow::Borrowed(writer::unguard(cell.trim())),
            Cow::Owned(cell) => Cow::Owned(writer::unguard(cell.trim()).to_owned()),
        }
    }

    /// Whether the cell is empty, `-`, `NA`, `N/A`, `null` or `none`.
    pub fn is_missing(&self, column: usize) -> bool {
        is_missing(&self.text(column))
    }

    /// The cell's number, or `None` if it [is missing](Self::is_missing).
    ///
    /// # Errors
    /// If it is not a finite number, or could be either of two.
    pub fn number(&self, column: usize) -> Result<Option<f64>, Error> {
        let cell = self.text(column);
        match self.notations.get(column) {
            Some(notation) if !is_missing(&cell) => {
                notation.read(&cell).map(Some).map_err(|fault| Error {
                    ambiguous: fault.ambiguous,
                    ..self.error(column, fault.message)
                })
            }
            _ => Ok(None),
        }
    }

    /// The cell's number.
    ///
    /// # Errors
    /// As for [`number`](Self::number), and if it is missing.
    pub fn required_number(&self, column: usize) -> Result<f64, Error> {
        self.number(column)?
            .ok_or_else(|| self.error(column, "expected a number, found no value"))
    }

    /// An error that points at a cell of this row.
    pub fn error(&self, column: usize, message: impl ToString) -> Error {
        let column = self
            .names
            .get(column)
            .filter(|name| !name.is_empty())
            .cloned();
        Error {
            column,
            ..Error::at(self.line, message.to_string())
        }
    }
}
