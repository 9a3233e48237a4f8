//! Reads the values of a model out of XML elements.

use std::collections::HashSet;
use std::ops::Range;

use gridloom_core::text::excerpt;
use gridloom_core::xml::Attribute;
pub(crate) use gridloom_core::xml::{Document, Element, Writer};
use gridloom_core::{Diagnostic, Diagnostics, suggest};
use gridloom_model::{Field, Parsed, Subject};
use gridloom_syntax::{Draft, Numbers, Spanned};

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
        found.map(|attribute| Spanned(attribute.value, attribute.span))
    }

    /// An attribute as `read` understands it. `None` if it is absent, or faulty and reported.
    pub(crate) fn value<T>(
        &mut self,
        element: Element<'_>,
        name: &str,
        expected: &str,
        read: impl FnOnce(&mut Numbers, &str, &Range<usize>) -> Option<T>,
    ) -> Option<T> {
        let Attribute {
            value: text, span, ..
        } = element.attribute(name)?;
        let value = read(&mut self.numbers, text.trim(), &span);
        if value.is_none() {
            let shown = excerpt(text);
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
        for Attribute { name, span, .. } in element.attributes() {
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
            self.draft.leave_out(diagnostic.with_span(span));
        }
    }

    pub(crate) fn finish(mut self) -> Result<Parsed, Diagnostics> {
        self.numbers.finish(&mut self.draft);
        self.draft.finish()
    }
}
