//! XML as the formats here need it: names in any letter case, and errors with their place.

use std::collections::HashSet;
use std::ops::Range;

use gridloom_core::xml::check_limits;
use gridloom_core::{Diagnostic, Diagnostics, suggest};
use gridloom_model::{Field, Parsed, Subject};
use gridloom_syntax::{Draft, Numbers, Spanned};
use roxmltree::{Document, Node};

mod writer;

pub(crate) use writer::Writer;

/// A parsed text. Its prolog is skipped, so no DTD is read and no entity is defined.
pub(crate) struct Xml<'t> {
    document: Document<'t>,
    offset: usize,
}

const MAX_DEPTH: usize = 100;
const MAX_ATTRIBUTES: usize = 100;

impl<'t> Xml<'t> {
    pub(crate) fn parse(text: &'t str) -> Result<Self, Diagnostic> {
        let offset = check_limits(text, MAX_DEPTH, MAX_ATTRIBUTES)?
            .ok_or_else(|| Diagnostic::error("expected XML, found no element").with_span(0..0))?;
        let body = text[offset..].trim_end_matches(['\0', '\x1a']);
        match Document::parse(body) {
            Ok(document) => Ok(Self { document, offset }),
            Err(error) => Err(malformed(&error, body, offset)),
        }
    }

    pub(crate) fn root(&self) -> Element<'_> {
        Element {
            node: self.document.root_element(),
            offset: self.offset,
        }
    }
}

fn malformed(error: &roxmltree::Error, body: &str, offset: usize) -> Diagnostic {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream, UnknownEntityReference};
    let position = error.pos();
    let (at, cause) = if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        let last = body
            .trim_end()
            .char_indices()
            .next_back()
            .map_or(0, |(at, _)| at);
        (
            last,
            "the text ends before its root element is closed".to_owned(),
        )
    } else {
        let line: usize = body
            .split_inclusive('\n')
            .take(position.row as usize - 1)
            .map(str::len)
            .sum();
        let column: usize = body[line..]
            .chars()
            .take(position.col as usize - 1)
            .map(char::len_utf8)
            .sum();
        (
            line + column,
            error.to_string().replace(&format!(" at {position}"), ""),
        )
    };
    let end = at + body[at..].chars().next().map_or(0, char::len_utf8);
    let mut diagnostic = Diagnostic::error(format!("the XML is malformed: {cause}"))
        .with_span(offset + at..offset + end);
    diagnostic.help = matches!(error, UnknownEntityReference(..))
        .then(|| "entities are not expanded; write the value in place".to_owned());
    diagnostic
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'x> {
    node: Node<'x, 'x>,
    offset: usize,
}

impl<'x> Element<'x> {
    pub(crate) fn name(self) -> &'x str {
        self.node.tag_name().name()
    }

    pub(crate) fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    /// The bytes of its name.
    pub(crate) fn span(self) -> Range<usize> {
        let start = self.offset + self.node.range().start + 1;
        start..start + self.name().len()
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.node
            .children()
            .filter(Node::is_element)
            .map(move |node| Self { node, ..self })
    }

    pub(crate) fn children_named(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<Spanned<&'x str>> {
        let found = self
            .node
            .attributes()
            .find(|attribute| attribute.name().eq_ignore_ascii_case(name))?;
        let span = found.range();
        Some(Spanned(
            found.value(),
            self.offset + span.start..self.offset + span.end,
        ))
    }

    /// The value of an attribute, without the spaces around it.
    pub(crate) fn get(self, name: &str) -> Option<&'x str> {
        self.attribute(name).map(|value| value.0.trim())
    }

    /// The bytes of an attribute, or else of the element's name.
    pub(crate) fn span_of(self, name: &str) -> Range<usize> {
        self.attribute(name)
            .map_or_else(|| self.span(), |value| value.1)
    }
}

/// Reads values out of elements into a model, and reports those that are faulty.
pub(crate) struct Reader<'t> {
    pub(crate) draft: Draft<'t>,
    pub(crate) numbers: Numbers,
    said: HashSet<&'static str>,
}

impl<'t> Reader<'t> {
    pub(crate) fn new(text: &'t str) -> Result<Self, Diagnostics> {
        Ok(Self {
            draft: Draft::new(text)?,
            numbers: Numbers::default(),
            said: HashSet::new(),
        })
    }

    pub(crate) fn error(&mut self, span: Range<usize>, message: impl Into<String>) {
        self.draft
            .report(Diagnostic::error(message).with_span(span));
    }

    /// Warns of something that is left out of the model.
    pub(crate) fn warn(&mut self, span: Range<usize>, message: impl Into<String>) {
        self.draft
            .leave_out(Diagnostic::warning(message).with_span(span));
    }

    /// Warns of a feature that is ignored, at its first use only.
    pub(crate) fn warn_once(&mut self, span: Range<usize>, message: &'static str) {
        if self.said.insert(message) {
            self.warn(span, message);
        }
    }

    /// Notes which attribute each of a subject's values comes from.
    pub(crate) fn mark(
        &mut self,
        element: Element<'_>,
        subject: Subject,
        fields: &[(Field, &str)],
    ) {
        for &(field, attribute) in fields {
            self.draft.mark(subject, field, element.span_of(attribute));
        }
    }

    pub(crate) fn required<'x>(
        &mut self,
        element: Element<'x>,
        name: &str,
    ) -> Option<Spanned<&'x str>> {
        let found = element.attribute(name);
        if found.is_none() {
            self.error(
                element.span(),
                format!("`{}` lacks its `{name}` attribute", element.name()),
            );
        }
        found
    }

    /// An attribute as `read` understands it. `None` if it is absent, or faulty and reported.
    pub(crate) fn value<T>(
        &mut self,
        element: Element<'_>,
        name: &str,
        expected: &str,
        read: impl FnOnce(&mut Numbers, &str, &Range<usize>) -> Option<T>,
    ) -> Option<T> {
        let Spanned(text, span) = element.attribute(name)?;
        let value = read(&mut self.numbers, text.trim(), &span);
        if value.is_none() {
            let shown = &text[..text.floor_char_boundary(60)];
            self.error(
                span,
                format!("expected {expected} for `{name}`, found `{shown}`"),
            );
        }
        value
    }

    pub(crate) fn count(&mut self, element: Element<'_>, name: &str) -> Option<u64> {
        self.value(element, name, "a whole number", |_, text, _| {
            Numbers::count(text)
        })
    }

    /// Which of `known` an element is. Reports it if it is none of them.
    pub(crate) fn kind(
        &mut self,
        element: Element<'_>,
        known: &[&'static str],
    ) -> Option<&'static str> {
        let kind = known.iter().copied().find(|name| element.is(name));
        if kind.is_none() && !self.draft.has_too_many_errors() {
            let error = Diagnostic::error(format!(
                "the element `{}` is not expected here",
                element.name()
            ));
            self.draft.report(
                error
                    .with_span(element.span())
                    .with_suggestion(element.name(), known.iter().copied()),
            );
        }
        kind
    }

    /// Reports attributes that are not `known`. A misspelt one is an error, since the default
    /// would silently take the place of its value.
    pub(crate) fn check_attributes(&mut self, element: Element<'_>, known: &[&str]) {
        for attribute in element
            .node
            .attributes()
            .filter(|attribute| attribute.namespace().is_none())
        {
            let name = attribute.name();
            if known.iter().any(|known| name.eq_ignore_ascii_case(known)) {
                continue;
            }
            let absent = known
                .iter()
                .copied()
                .filter(|known| element.attribute(known).is_none());
            let message = format!("`{}` has no attribute `{name}`", element.name());
            let diagnostic = match suggest(name, absent) {
                Some(meant) => {
                    Diagnostic::error(message).with_help(format!("did you mean `{meant}`?"))
                }
                None => Diagnostic::warning(format!("{message}, so it is ignored")),
            };
            self.draft
                .leave_out(diagnostic.with_span(element.span_of(name)));
        }
    }

    pub(crate) fn finish(mut self) -> Result<Parsed, Diagnostics> {
        self.numbers.finish(&mut self.draft);
        self.draft.finish()
    }
}
