//! Raw CSV records, with true line numbers and a bound on their length.

use std::io::{self, BufRead, Read};

use csv::ByteRecord;

use super::Error;

const MAX_ROW_BYTES: usize = 1 << 20;

/// Ends every line, the last too, with one `\n`, so that the CSV parser counts lines truly.
#[derive(Debug)]
struct Lines<R> {
    inner: R,
    previous: u8,
    /// The bytes handed out since the last record.
    row_bytes: usize,
    exhausted: bool,
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_bytes > MAX_ROW_BYTES {
            return Err(io::Error::other(
                "the row is longer than the limit of 1 MiB",
            ));
        }
        let mut kept = 0;
        while kept == 0 && !buffer.is_empty() {
            let mut count = self.inner.read(buffer)?;
            if count == 0 {
                self.exhausted = matches!(self.previous, b'\n' | b'\r');
                if self.exhausted {
                    break;
                }
                (buffer[0], count) = (b'\n', 1);
            }
            for index in 0..count {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(byte == b'\n' && self.previous == b'\r'));
                self.previous = byte;
            }
        }
        self.row_bytes += kept;
        Ok(kept)
    }
}

/// Yields the records that hold something other than spaces or a comment.
#[derive(Debug)]
pub(super) struct Records<R> {
    parser: csv::Reader<Lines<R>>,
    separator: u8,
    pub(super) record: ByteRecord,
    pub(super) line: u64,
}

impl<R: BufRead> Records<R> {
    pub(super) fn new(inner: R, separator: u8) -> Self {
        let lines = Lines {
            inner,
            previous: b'\n',
            row_bytes: 0,
            exhausted: false,
        };
        let parser = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(lines);
        Self {
            parser,
            separator,
            record: ByteRecord::new(),
            line: 0,
        }
    }

    /// Moves to the next record, and says whether there is one.
    pub(super) fn advance(&mut self) -> Result<bool, Error> {
        loop {
            let first_line = self.parser.position().line();
            self.parser.get_mut().row_bytes = 0;
            if !self
                .parser
                .read_byte_record(&mut self.record)
                .map_err(|error| Error::at(first_line, error.to_string()))?
            {
                return Ok(false);
            }
            let breaks = self
                .record
                .as_slice()
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count() as u64;
            self.line = self.parser.position().line() - breaks;
            // Every line is ended, so only an open quote makes the parser read past the last.
            if self.parser.get_ref().exhausted {
                return Err(Error::at(self.line, "a quotation mark is never closed"));
            }
            self.line -= 1;
            if self.separator == b' ' {
                self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if !self.is_filler() {
                return Ok(true);
            }
        }
    }

    /// `#1` may well be a value, so a comment is `#` and a space, or `#` in a line of one cell.
    fn is_filler(&self) -> bool {
        let first = self.record.get(0).unwrap_or_default();
        let is_comment = first.starts_with(b"# ")
            || (first.starts_with(b"#")
                && self.record.len() == 1
                && !first.ends_with(b"!")
                && first != b"#N/A");
        is_comment
            || (self.separator == b' ' && first == b"#")
            || self.record.as_slice().trim_ascii().is_empty()
    }
}
