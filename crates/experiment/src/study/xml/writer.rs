//! Writing elements and attributes.

use std::fmt::Display;
use std::path::Path;

use gridloom_core::text::escape_markup;
use xmlwriter::{Indent, Options, XmlWriter};

use crate::study::built_in::Settings;
use crate::study::workloads::path_text;

/// An XML writer that escapes its attributes.
pub(super) struct Xml(XmlWriter);

impl Xml {
    pub(super) fn new() -> Self {
        let mut writer = XmlWriter::new(Options {
            indent: Indent::Spaces(2),
            ..Options::default()
        });
        writer.write_declaration();
        Self(writer)
    }

    pub(super) fn finish(self) -> String {
        self.0.end_document()
    }

    pub(super) fn open(&mut self, name: &str) -> &mut Self {
        self.0.start_element(name);
        self
    }

    pub(super) fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.0
            .write_attribute(name, &escape_markup(&value.to_string()));
        self
    }

    pub(super) fn maybe(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        value
            .into_iter()
            .fold(self, |xml, value| xml.set(name, value))
    }

    pub(super) fn settings(&mut self, settings: Settings) -> &mut Self {
        settings
            .0
            .into_iter()
            .fold(self, |xml, (name, value)| xml.set(name, value))
    }

    pub(super) fn file(&mut self, element: &str, file: &Path) -> &mut Self {
        self.open(element).set("file", path_text(file))
    }

    /// In pieces, so that a long list reads back.
    pub(super) fn list(&mut self, element: &str, values: &[impl ToString]) {
        for values in values.chunks(1000) {
            self.open(element).set("values", spaced(values)).close();
        }
    }

    pub(super) fn close(&mut self) {
        self.0.end_element();
    }
}

pub(super) fn spaced(values: &[impl ToString]) -> String {
    values
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}
