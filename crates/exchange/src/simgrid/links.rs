//! Reads a platform's links.

use std::ops::Range;

use gridloom_core::Diagnostic;
use gridloom_model::{Duplex, Field, Link, Subject};
use gridloom_syntax::Spanned;

use super::reader::PlatformReader;
use super::units::Quantity;
use super::zones::Step;
use crate::xml::Element;

impl PlatformReader<'_> {
    /// `link` with the sharing that the attribute `name` gives it.
    pub(super) fn with_sharing(
        &mut self,
        link: Link,
        element: Element<'_>,
        name: &str,
        default: Duplex,
    ) -> Link {
        let sharing = self.reader.value(
            element,
            name,
            "SHARED, SPLITDUPLEX or FATPIPE",
            |_, text, _| match text.to_ascii_uppercase().as_str() {
                "SHARED" => Some((Duplex::Shared, true)),
                "SPLITDUPLEX" | "FULLDUPLEX" => Some((Duplex::Split, true)),
                "FATPIPE" => Some((Duplex::Shared, false)),
                _ => None,
            },
        );
        let (duplex, contended) = sharing.unwrap_or((default, true));
        link.with_duplex(duplex).with_contended(contended)
    }

    /// Adds a link, which stands at `span`, and returns the step that crosses it forwards.
    pub(super) fn add_link(&mut self, link: Link, span: Range<usize>) -> Step {
        if let Some(&earlier) = self.links.get(&link.name) {
            self.reader
                .error(span, format!("a link is already named `{}`", link.name));
            return (earlier, false);
        }
        let index = self.reader.draft.model.links.len() as u32;
        self.links.insert(link.name.clone(), index);
        self.reader
            .draft
            .mark(Subject::Link(index), Field::Name, span);
        self.reader.draft.model.links.push(link);
        (index, false)
    }

    pub(super) fn link(&mut self, element: Element<'_>) -> Option<Step> {
        let known = [
            "id",
            "name",
            "bandwidth",
            "latency",
            "sharing_policy",
            "state",
            "bandwidth_file",
            "latency_file",
            "state_file",
        ];
        self.reader.check_attributes(element, &known);
        let Spanned(name, span) = self.id(element)?;
        let bandwidth = self.required_quantity(element, "bandwidth", Quantity::Bandwidth);
        let link = Link::new(
            name,
            bandwidth,
            self.quantity(element, "latency", Quantity::Time)
                .unwrap_or(0.0),
        );
        let link = self.with_sharing(link, element, "sharing_policy", Duplex::Shared);
        let step = self.add_link(link, span);
        self.reader.mark(
            element,
            Subject::Link(step.0),
            &[(Field::Bandwidth, "bandwidth"), (Field::Latency, "latency")],
        );
        Some(step)
    }

    /// `step` the other way. Only a split link has a direction.
    pub(super) fn opposite(&self, (link, reversed): Step) -> Step {
        (
            link,
            !reversed && self.reader.draft.model.links[link as usize].duplex == Duplex::Split,
        )
    }

    /// The link that an attribute names. `l_UP` and `l_DOWN` are the directions of a split `l`.
    pub(super) fn link_named(&mut self, element: Element<'_>, attribute: &str) -> Option<Step> {
        let Spanned(name, span) = self.reader.required(element, attribute)?;
        let find = |name: Option<&str>| self.links.get(name?).map(|&link| (link, false));
        let found = find(Some(name))
            .or_else(|| find(name.strip_suffix("_UP")))
            .or_else(|| find(name.strip_suffix("_DOWN")).map(|step| self.opposite(step)));
        if found.is_none() && !self.reader.draft.has_too_many_errors() {
            let known = self
                .reader
                .draft
                .model
                .links
                .iter()
                .take(10_000)
                .map(|link| link.name.as_str());
            let error = Diagnostic::error(format!("no link is named `{name}`"))
                .with_suggestion(name, known);
            self.reader.draft.report(error.with_span(span));
        }
        found
    }
}
