//! The fields of one record, as text.

use gridloom_core::text::number::{MAX_NUMBER, push_real, push_whole};

use crate::row::spells_unknown;
use crate::{Error, Extras, Label, Layout};

/// One record on its way out. Its fields are given in order.
#[derive(Debug)]
pub struct RowPrinter<'a> {
    pub(super) text: &'a mut Vec<u8>,
    pub(super) layout: &'static Layout,
    pub(super) extras: &'a Extras,
    pub(super) index: usize,
    pub(super) fault: Option<Error>,
}

impl RowPrinter<'_> {
    #[inline]
    fn field<T>(&mut self, value: Option<T>, push: impl FnOnce(&mut Vec<u8>, T)) {
        match value {
            Some(value) => push(self.text, value),
            None => push_real(self.text, self.extras.unknown_at(self.index)),
        }
        self.text.push(self.layout.separator);
        self.index += 1;
    }

    #[cold]
    fn refuse(&mut self, value: &dyn std::fmt::Display, cause: &'static str) {
        let field = self.layout.fields.get(self.index);
        let fault = Error::unwritable(field.unwrap_or(&"the tail"), value, cause);
        self.fault.get_or_insert(fault);
    }

    /// Adds a real number.
    #[inline]
    pub(crate) fn real(&mut self, &value: &Option<f64>) {
        if let Some(value) = value.filter(|value| !(0.0..=MAX_NUMBER).contains(value)) {
            self.refuse(&value, "a number must lie between 0 and 1e30");
        }
        self.field(value, push_real)
    }

    /// Adds a whole number.
    #[inline]
    pub(crate) fn whole(&mut self, value: &Option<impl Into<u64> + Copy>) {
        self.field(value.map(Into::into), push_whole)
    }

    /// Adds a name.
    #[inline]
    pub(crate) fn label(&mut self, value: &Option<Label>) {
        let Some(name) = value.as_ref().and_then(Label::as_text) else {
            return self.whole(&value.as_ref().and_then(Label::as_number));
        };
        let separator = self.layout.separator;
        if spells_unknown(name.as_bytes()) {
            self.refuse(&name, "it would read back as unknown");
        } else if name.bytes().any(|byte| byte < b' ' || byte == separator)
            || name.trim_ascii() != name
        {
            self.refuse(&name, "its white space would be taken for a separator");
        }
        self.field(Some(name.as_bytes()), Vec::extend_from_slice)
    }

    /// Ends the line, unless a value was refused.
    #[inline]
    pub(crate) fn finish(mut self) -> Result<(), Error> {
        let tail = &self.extras.tail;
        if tail.contains(['\r', '\n']) {
            self.refuse(tail, "a record is one line");
        }
        if tail.is_empty() {
            self.text.pop();
        }
        self.text.extend_from_slice(tail.as_bytes());
        self.text.push(b'\n');
        self.fault.map_or(Ok(()), Err)
    }
}
