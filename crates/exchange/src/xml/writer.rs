//! Writes indented XML.

use std::fmt::{Display, Write};

use gridloom_core::text::escape_markup;

pub(crate) type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

pub(crate) struct Writer {
    text: String,
    /// Whether to keep to ASCII, which is right in whatever encoding the prolog declares.
    ascii: bool,
    open: Vec<&'static str>,
}

impl Writer {
    pub(crate) fn new(prolog: &str) -> Self {
        Self {
            text: prolog.to_owned(),
            ascii: prolog.contains("encoding"),
            open: Vec::new(),
        }
    }

    fn tag(&mut self, name: &str, attributes: Attributes<'_>, end: &str) {
        self.text
            .extend(std::iter::repeat_n("    ", self.open.len()));
        self.text.extend(["<", name]);
        for (name, value) in attributes {
            self.text.extend([" ", name, "=\""]);
            for c in escape_markup(&value.to_string()).chars() {
                if c.is_ascii() || !self.ascii {
                    self.text.push(c);
                } else {
                    write!(self.text, "&#{};", u32::from(c)).expect("a string takes any text");
                }
            }
            self.text.push('"');
        }
        self.text.push_str(end);
    }

    pub(crate) fn empty(&mut self, name: &str, attributes: Attributes<'_>) {
        self.tag(name, attributes, "/>\n");
    }

    pub(crate) fn start(&mut self, name: &'static str, attributes: Attributes<'_>) {
        self.tag(name, attributes, ">\n");
        self.open.push(name);
    }

    pub(crate) fn end(&mut self) {
        if let Some(name) = self.open.pop() {
            self.tag(&format!("/{name}"), &[], ">\n");
        }
    }

    /// The text, with every open element closed.
    pub(crate) fn finish(mut self) -> String {
        while !self.open.is_empty() {
            self.end();
        }
        self.text
    }
}
