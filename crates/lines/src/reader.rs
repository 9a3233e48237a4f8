//! Reads a file of one format.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::marker::PhantomData;
use std::path::Path;

use gridloom_core::Interner;
use gridloom_core::files::open_uncompressed;
use gridloom_core::records::MAX_COMMENT_BYTES;
use gridloom_core::text::number::parse_real;
use gridloom_core::text::{decode, excerpt};

use crate::edges::Edges;
use crate::row::OptionalFields;
use crate::{Error, Format, Header, Lines, Malformed, Row};

/// A streaming reader of records of the format `F`, and an iterator over them.
///
/// After an [`Error::Malformed`] it goes on with the next line. Any other error ends it.
#[derive(Debug)]
pub struct Reader<R, F> {
    lines: Lines<R>,
    edges: Edges,
    names: Interner,
    negatives: Vec<(usize, f64)>,
    optional: OptionalFields,
    header: Header,
    titles: Vec<u64>,
    /// Whether the current line is a record that has not been handed out.
    held: bool,
    comments: Vec<String>,
    comment_bytes: usize,
    format: PhantomData<fn() -> F>,
}

/// The text of a comment line. A spreadsheet may have quoted it, and an editor on joining two
/// files may have left a byte-order mark before it.
fn comment_text(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    match line.trim_ascii() {
        [b';' | b'#', text @ ..] => Some(text),
        [b'"', b';' | b'#', text @ .., b'"'] => Some(text.trim_ascii_end()),
        _ => None,
    }
}

/// Whether a line is a title or column names, and not a damaged record.
fn is_prose(line: &[u8]) -> bool {
    let words = line.split(|byte| b" \t,;|".contains(byte));
    let mut words = words.filter(|word| !word.is_empty());
    let is_number = |word: &[u8]| parse_real(word).is_some();
    words.next().is_some_and(|word| !is_number(word)) && words.filter(|w| is_number(w)).count() < 3
}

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
        const MOST_TITLES: usize = 8;
        let mut reader = Self {
            lines: Lines::new(inner),
            edges: Edges::new(),
            names: Interner::new(),
            negatives: Vec::new(),
            optional: OptionalFields::default(),
            header: Header::new(),
            titles: Vec::new(),
            held: false,
            comments: Vec::new(),
            comment_bytes: 0,
            format: PhantomData,
        };
        let mut first_title = None;
        while reader.advance()? {
            let line = reader.lines.current();
            if !is_prose(line.bytes()) {
                reader.held = true;
                break;
            }
            if reader.titles.len() == MOST_TITLES {
                break;
            }
            let title = decode(line.bytes());
            first_title.get_or_insert_with(|| excerpt(&title));
            reader.comments.push(format!(" {title}"));
            reader.titles.push(line.number);
        }
        if let Some(title) = first_title.filter(|_| !reader.held) {
            let cause = format!("expected {} records, found `{title}`", F::LAYOUT.name);
            return Err(Error::invalid(reader.titles[0], cause));
        }
        for comment in std::mem::take(&mut reader.comments) {
            reader.header.push(&comment);
        }
        reader.comment_bytes = 0;
        Ok(reader)
    }

    /// Names the fields, by index from 0, that the caller can do without. A value there that cannot
    /// be read becomes unknown, and [`odd_value`](Self::odd_value) tells of it.
    #[must_use]
    pub fn with_optional_fields(mut self, indices: &[usize]) -> Self {
        self.optional.indices = indices.to_vec();
        self
    }

    /// The first optional field of the record last read whose value could not be read.
    #[inline]
    pub fn odd_value(&self) -> Option<&Malformed> {
        self.optional.odd_value.as_deref()
    }

    /// The comments before the first record.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The numbers of the header's lines that have no comment mark, such as a title.
    pub fn title_lines(&self) -> &[u64] {
        &self.titles
    }

    /// Reads the next record into `record`, or returns `false` at the end.
    ///
    /// This is faster than iterating, which makes a new record each time.
    ///
    /// # Errors
    /// If the record is malformed, reading fails, or a limit is passed.
    #[inline]
    pub fn read_record(&mut self, record: &mut F) -> Result<bool, Error> {
        if !std::mem::take(&mut self.held) && !self.advance()? {
            return Ok(false);
        }
        self.optional.odd_value = None;
        let mut row = Row {
            line: self.lines.current(),
            edges: &self.edges,
            layout: F::LAYOUT,
            names: &mut self.names,
            negatives: &mut self.negatives,
            fault: None,
            optional: &mut self.optional,
        };
        record.read_fields(&mut row);
        let extras = record.extras_mut();
        extras.clear();
        if !self.comments.is_empty() {
            std::mem::swap(&mut extras.comments, &mut self.comments);
            self.comment_bytes = 0;
        }
        row.finish(extras).map(|()| true)
    }

    /// The line of the record last read.
    #[inline]
    pub fn line(&self) -> u64 {
        self.lines.current().number
    }

    /// Whether the record last read lacked some of its fields.
    #[inline]
    pub fn was_short(&self) -> bool {
        self.edges.fields < F::LAYOUT.fields.len()
    }

    /// The comments after the last record, once the end has been reached.
    pub fn closing_comments(&self) -> &[String] {
        &self.comments
    }

    /// Moves to the next line that is neither blank nor a comment, and splits it.
    #[inline]
    fn advance(&mut self) -> Result<bool, Error> {
        let wanted = F::LAYOUT.fields.len();
        while self.lines.advance()? {
            let line = self.lines.current();
            self.edges.split(line, wanted);
            if self.edges.fields == 0 {
                continue;
            }
            if !line.padded[self.edges.span(0).0].is_ascii_digit() && self.keep_comment()? {
                continue;
            }
            let line = self.lines.current();
            let may_be_cells = F::LAYOUT.separator == b'\t' || self.was_short();
            if may_be_cells && memchr::memchr(b'\t', line.bytes()).is_some() {
                self.edges.split_at_tabs(line, wanted);
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Keeps the current line if it is a comment.
    #[cold]
    fn keep_comment(&mut self) -> Result<bool, Error> {
        let line = self.lines.current();
        let Some(text) = comment_text(line.bytes()) else {
            return Ok(false);
        };
        self.comment_bytes += text.len() + size_of::<String>();
        if self.comment_bytes > MAX_COMMENT_BYTES {
            let limit = MAX_COMMENT_BYTES >> 20;
            let cause = format!("the comments run past the limit of {limit} MiB");
            let error = Error::invalid(line.number, cause);
            self.lines.close();
            return Err(error);
        }
        self.comments.push(decode(text).into_owned());
        Ok(true)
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
