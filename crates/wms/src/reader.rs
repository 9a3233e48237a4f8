//! Reads WMS.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use gridloom_core::files::open_uncompressed;
use gridloom_core::text::excerpt;
use gridloom_core::{Interner, Position};
use quick_xml::events::Event;

use crate::feed::Feed;
use crate::task::Tag;
use crate::{Error, Header, Kind, Label, Malformed, Record, plain};

/// The deepest nesting of elements that is read. A WMS file needs three levels.
pub const MAX_DEPTH: usize = 32;

/// A streaming reader of WMS, and an iterator over its tasks.
///
/// After an [`Error::Malformed`] it goes on with the next element. Any other error ends it.
#[derive(Debug)]
pub struct Reader<R> {
    xml: quick_xml::Reader<Feed<R>>,
    buffer: Vec<u8>,
    document: Document,
    /// What was read in looking for the end of the header.
    held: Option<Result<Record, Error>>,
    finished: bool,
    /// Whether the parser stands just after a task's tag, having looked no further.
    after_task: bool,
}

/// What is known of the document so far.
#[derive(Debug, Default)]
struct Document {
    header: Header,
    names: Interner,
    user: Label,
    depth: usize,
    has_root: bool,
    has_trace: bool,
    /// Whether the kind has been stated, or taken for granted by a task.
    has_kind: bool,
    line: u64,
}

impl Reader<BufReader<File>> {
    /// Opens a file, and goes on as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`, or if the file cannot be opened or is gzipped.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(open_uncompressed(path.as_ref())?)
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads up to the first task. The text may be UTF-8, UTF-16 or Latin-1.
    ///
    /// # Errors
    /// If reading fails, a limit is passed, or the text is not WMS.
    pub fn new(inner: R) -> Result<Self, Error> {
        let mut reader = Self {
            xml: quick_xml::Reader::from_reader(Feed::new(inner)),
            buffer: Vec::new(),
            document: Document::default(),
            held: None,
            finished: false,
            after_task: false,
        };
        match reader.next() {
            Some(Err(error)) if !(error.is_malformed() && reader.document.has_kind) => {
                return Err(error);
            }
            first => reader.held = first,
        }
        Ok(reader)
    }

    /// What precedes the tasks.
    pub fn header(&self) -> &Header {
        &self.document.header
    }

    /// Reads the next task into `record`, or returns `false` at the end.
    ///
    /// # Errors
    /// If the task or the XML is malformed, reading fails, or a limit is passed.
    #[inline]
    pub fn read_record(&mut self, record: &mut Record) -> Result<bool, Error> {
        let next = self.next().transpose()?;
        Ok(next.map(|next| *record = next).is_some())
    }

    /// The line of the task last read.
    #[inline]
    pub fn line(&self) -> u64 {
        self.document.line
    }

    #[inline]
    fn plain_task(&mut self, line: u64) -> Option<Record> {
        let (feed, document) = (self.xml.get_mut(), &mut self.document);
        let (task, length) = plain::task(feed.ready(), &mut document.names, &mut document.user)?;
        feed.pass_within_line(length);
        document.line = line;
        Some(task)
    }

    #[inline]
    fn next_task(&mut self) -> Result<Option<Record>, Error> {
        loop {
            let position = self.xml.get_mut().start_event();
            if self.after_task
                && let Some(task) = self.plain_task(position.line)
            {
                return Ok(Some(task));
            }
            self.after_task = false;
            self.buffer.clear();
            let event = self.xml.read_event_into(&mut self.buffer);
            let event = event.map_err(|error| explain(error, position.line))?;
            let (element, opens) = match &event {
                Event::Empty(element) => (element, false),
                Event::Start(element) => (element, true),
                Event::Eof => return self.document.end(position.line).map(|()| None),
                other => {
                    self.document.other(other, position)?;
                    continue;
                }
            };
            if let Some(task) = self.document.element(&Tag { element, position }, opens)? {
                self.after_task = true;
                return Ok(Some(task));
            }
        }
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.held.is_some() || self.finished {
            return self.held.take();
        }
        let next = self.next_task().transpose();
        self.finished = !matches!(next, Some(Ok(_) | Err(Error::Malformed(_))));
        next
    }
}

impl Document {
    #[inline]
    fn element(&mut self, tag: &Tag<'_>, opens: bool) -> Result<Option<Record>, Error> {
        let (name, line) = (tag.element.name().0, tag.position.line);
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        let is_root = self.depth == 0;
        self.depth += usize::from(opens);
        if self.depth > MAX_DEPTH {
            let cause = format!("elements are nested deeper than the limit of {MAX_DEPTH}");
            return Err(Error::invalid(line, cause));
        }
        if is_root && std::mem::replace(&mut self.has_root, true) {
            return Err(Error::invalid(
                line,
                "an element follows the end of the document",
            ));
        }
        if self.has_trace && is("task") {
            self.has_kind = true;
            self.line = line;
            return Ok(Some(tag.task(&mut self.names)?));
        }
        if self.has_trace && is("format") {
            self.format(tag)?;
        } else if !self.has_trace && is("trace") {
            self.has_trace = true;
        } else if self.has_trace {
            let found = format!("<{}>", excerpt(name));
            return Err(Malformed::new(tag.position, "<task>", found).into());
        } else if !(is_root && is("system")) {
            let name = excerpt(name);
            let cause = format!("expected the <trace> element of WMS, found <{name}>");
            return Err(Error::invalid(line, cause));
        }
        Ok(None)
    }

    fn format(&mut self, tag: &Tag<'_>) -> Result<(), Error> {
        let invalid = |cause: String| Error::invalid(tag.position.line, cause);
        let fatal = |fault: Malformed| invalid(format!("<format> needs {}", fault.expected));
        if std::mem::replace(&mut self.has_kind, true) {
            return Err(invalid("<format> must come once, before the tasks".into()));
        }
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(fatal)?;
            if !attribute.key.0.eq_ignore_ascii_case("kind") {
                let name = excerpt(attribute.key.0);
                return Err(invalid(format!(
                    "expected `kind` in <format>, found `{name}`"
                )));
            }
            self.header.kind = Kind::from(&*tag.value(&attribute).map_err(fatal)?);
        }
        Ok(())
    }

    #[cold]
    fn other(&mut self, event: &Event<'_>, position: Position) -> Result<(), Error> {
        let text: &str = match event {
            Event::End(_) => {
                self.depth -= 1;
                return Ok(());
            }
            Event::DocType(doctype) if doctype.contains("<!ENTITY") => {
                let cause = "the document declares entities, which a WMS file may not";
                return Err(Error::invalid(position.line, cause));
            }
            Event::Text(text) => text,
            Event::CData(text) => text,
            Event::GeneralRef(name) => name,
            _ => return Ok(()),
        };
        match text.trim_matches(|c| c <= ' ') {
            "" => Ok(()),
            text => {
                let found = format!("the text `{}`", excerpt(text));
                Err(Malformed::new(position, "an XML element", found).into())
            }
        }
    }

    fn end(&self, line: u64) -> Result<(), Error> {
        if self.depth > 0 {
            let cause = "the file ends before its closing tags; it has been cut short";
            Err(Error::invalid(line, cause))
        } else if !self.has_trace {
            Err(Error::invalid(line, "the file has no <trace> element"))
        } else {
            Ok(())
        }
    }
}

#[cold]
fn explain(error: quick_xml::Error, line: u64) -> Error {
    match error {
        quick_xml::Error::Io(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            Error::invalid(line, error.to_string())
        }
        quick_xml::Error::Io(error) => io::Error::new(error.kind(), error.to_string()).into(),
        error => {
            let cause: String = error.to_string().chars().take(200).collect();
            Error::invalid(line, format!("the XML is broken: {cause}"))
        }
    }
}
