//! Walks a file of comments and one-line records.

use std::io::BufRead;

use gridloom_core::Interner;
use gridloom_core::records::MAX_COMMENT_BYTES;
use gridloom_core::text::number::parse_real;
use gridloom_core::text::{decode, excerpt};

use crate::edges::Edges;
use crate::row::OptionalFields;
use crate::{Error, Header, Layout, Line, Lines, Record, Row};

/// The reader behind SWF and GWF.
#[derive(Debug)]
pub(crate) struct Scanner<R> {
    lines: Lines<R>,
    layout: &'static Layout,
    edges: Edges,
    names: Interner,
    negatives: Vec<(usize, f64)>,
    pub(crate) optional: OptionalFields,
    header: Header,
    titles: Vec<u64>,
    /// Whether the current line is a record that has not been handed out.
    held: bool,
    comments: Vec<String>,
    comment_bytes: usize,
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

impl<R: BufRead> Scanner<R> {
    /// Reads the header: the comments and the few lines of prose before the first record.
    pub(crate) fn new(inner: R, layout: &'static Layout) -> Result<Self, Error> {
        const MOST_TITLES: usize = 8;
        let mut scanner = Self {
            lines: Lines::new(inner),
            layout,
            edges: Edges::new(),
            names: Interner::new(),
            negatives: Vec::new(),
            optional: OptionalFields::default(),
            header: Header::new(),
            titles: Vec::new(),
            held: false,
            comments: Vec::new(),
            comment_bytes: 0,
        };
        let mut first_title = None;
        while scanner.advance()? {
            let line = scanner.lines.current();
            if !is_prose(line.bytes()) {
                scanner.held = true;
                break;
            }
            if scanner.titles.len() == MOST_TITLES {
                break;
            }
            let title = decode(line.bytes());
            first_title.get_or_insert_with(|| excerpt(&title));
            scanner.comments.push(format!(" {title}"));
            scanner.titles.push(line.number);
        }
        if let Some(title) = first_title.filter(|_| !scanner.held) {
            let cause = format!("expected {} records, found `{title}`", layout.name);
            return Err(Error::invalid(scanner.titles[0], cause));
        }
        for comment in std::mem::take(&mut scanner.comments) {
            scanner.header.push(&comment);
        }
        scanner.comment_bytes = 0;
        Ok(scanner)
    }

    /// The comments before the first record.
    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    /// The lines of the header that lack a comment mark.
    pub(crate) fn titles(&self) -> &[u64] {
        &self.titles
    }

    /// The comments read since the last record.
    pub(crate) fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The line of the last record.
    #[inline]
    pub(crate) fn line(&self) -> u64 {
        self.lines.current().number
    }

    /// Whether the last record lacked some of its fields.
    #[inline]
    pub(crate) fn was_short(&self) -> bool {
        self.edges.fields < self.layout.fields.len()
    }

    /// Reads the next record into `record`, or returns `false` at the end.
    #[inline(always)]
    pub(crate) fn read(&mut self, record: &mut impl Record) -> Result<bool, Error> {
        if !std::mem::take(&mut self.held) && !self.advance()? {
            return Ok(false);
        }
        self.optional.odd_value = None;
        let mut row = Row {
            line: self.lines.current(),
            edges: &self.edges,
            layout: self.layout,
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

    /// Moves to the next line that is neither blank nor a comment, and splits it.
    #[inline]
    fn advance(&mut self) -> Result<bool, Error> {
        let wanted = self.layout.fields.len();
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
            if (self.layout.separator == b'\t' || self.was_short()) && has_tab(line) {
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

fn has_tab(line: Line<'_>) -> bool {
    memchr::memchr(b'\t', line.bytes()).is_some()
}
