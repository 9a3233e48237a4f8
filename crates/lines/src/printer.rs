//! Writes comments and one-line records.

use std::io::Write;

use gridloom_core::text::number::{MAX_NUMBER, push_real, push_whole};

use crate::row::spells_unknown;
use crate::{Error, Extras, Label, Layout};

/// The writer behind SWF and GWF.
#[derive(Debug)]
pub(crate) struct Printer<W> {
    inner: W,
    layout: &'static Layout,
    text: Vec<u8>,
    started: bool,
}

impl<W: Write> Printer<W> {
    /// Wraps `inner`.
    pub(crate) fn new(inner: W, layout: &'static Layout) -> Self {
        Self {
            inner,
            layout,
            text: Vec::new(),
            started: false,
        }
    }

    fn push_comment(&mut self, comment: &str) {
        for line in comment.split(['\r', '\n']) {
            self.text.push(self.layout.comment);
            self.text.extend_from_slice(line.as_bytes());
            self.text.push(b'\n');
        }
    }

    /// Writes a comment, with a mark before each of its lines.
    pub(crate) fn comment(&mut self, comment: &str) -> Result<(), Error> {
        self.text.clear();
        self.push_comment(comment);
        self.emit()
    }

    #[inline]
    fn emit(&mut self) -> Result<(), Error> {
        // A zero among the first bytes would pass for UTF-16, unless a mark says otherwise.
        if !self.started && self.text.iter().take(2).any(|&byte| byte == 0) {
            self.inner.write_all("\u{feff}".as_bytes())?;
        }
        self.started = true;
        Ok(self.inner.write_all(&self.text)?)
    }

    /// Starts a record.
    #[inline]
    pub(crate) fn row<'a>(&'a mut self, extras: &'a Extras) -> RowPrinter<'a, W> {
        self.text.clear();
        for comment in &extras.comments {
            self.push_comment(comment);
        }
        RowPrinter {
            printer: self,
            extras,
            index: 0,
            fault: None,
        }
    }

    /// Flushes, and returns the wrapped writer.
    pub(crate) fn finish(mut self) -> Result<W, Error> {
        self.inner.flush()?;
        Ok(self.inner)
    }
}

/// One record on its way out. Its fields are given in order.
#[derive(Debug)]
pub struct RowPrinter<'a, W> {
    printer: &'a mut Printer<W>,
    extras: &'a Extras,
    index: usize,
    fault: Option<Error>,
}

impl<W: Write> RowPrinter<'_, W> {
    #[inline]
    fn field<T>(&mut self, value: Option<T>, push: impl FnOnce(&mut Vec<u8>, T)) -> &mut Self {
        let text = &mut self.printer.text;
        match value {
            Some(value) => push(text, value),
            None => push_real(text, self.extras.unknown_at(self.index)),
        }
        text.push(self.printer.layout.separator);
        self.index += 1;
        self
    }

    #[cold]
    fn refuse(&mut self, value: &dyn std::fmt::Display, cause: &'static str) {
        let field = self.printer.layout.fields.get(self.index);
        let fault = Error::unwritable(field.unwrap_or(&"the tail"), value, cause);
        self.fault.get_or_insert(fault);
    }

    /// Adds a real number.
    #[inline]
    pub(crate) fn real(&mut self, &value: &Option<f64>) -> &mut Self {
        if let Some(value) = value.filter(|value| !(0.0..=MAX_NUMBER).contains(value)) {
            self.refuse(&value, "a number must lie between 0 and 1e30");
        }
        self.field(value, push_real)
    }

    /// Adds a whole number.
    #[inline]
    pub(crate) fn whole(&mut self, value: &Option<impl Into<u64> + Copy>) -> &mut Self {
        self.field(value.map(Into::into), push_whole)
    }

    /// Adds a name.
    #[inline]
    pub(crate) fn label(&mut self, value: &Option<Label>) -> &mut Self {
        let Some(name) = value.as_ref().and_then(Label::as_text) else {
            return self.whole(&value.as_ref().and_then(Label::as_number));
        };
        let separator = self.printer.layout.separator;
        if spells_unknown(name.as_bytes()) {
            self.refuse(&name, "it would read back as unknown");
        } else if name.bytes().any(|byte| byte < b' ' || byte == separator)
            || name.trim_ascii() != name
        {
            self.refuse(&name, "its white space would be taken for a separator");
        }
        self.field(Some(name.as_bytes()), Vec::extend_from_slice)
    }

    /// Writes the record, or nothing if a value was refused.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        let tail = &self.extras.tail;
        if tail.contains(['\r', '\n']) {
            self.refuse(tail, "a record is one line");
        }
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        let text = &mut self.printer.text;
        if tail.is_empty() {
            text.pop();
        }
        text.extend_from_slice(tail.as_bytes());
        text.push(b'\n');
        self.printer.emit()
    }
}
