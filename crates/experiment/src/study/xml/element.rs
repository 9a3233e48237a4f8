//! Reading elements and attributes, with a diagnostic for whatever is wrong or left over.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use gridloom_core::Diagnostic;
use roxmltree::Node;

pub(super) const COUNT: &str = "a whole number above 0";

/// The faults of a file, up to a number that someone might read.
#[derive(Debug, Default)]
pub(super) struct Faults(RefCell<Vec<Diagnostic>>);

impl Faults {
    const MAX: usize = 50;

    fn push(&self, fault: Diagnostic) {
        if !self.is_full() {
            self.0.borrow_mut().push(fault);
        }
    }

    fn is_full(&self) -> bool {
        self.0.borrow().len() >= Self::MAX
    }

    pub(super) fn into_sorted(self) -> Vec<Diagnostic> {
        let mut faults = self.0.into_inner();
        faults.sort_by_key(|fault| fault.span.as_ref().map(|span| span.start));
        faults
    }
}

/// An element that remembers which attributes were asked for. When it is dropped, any other
/// attribute is a fault, so that a misspelt setting cannot pass unnoticed.
pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    faults: &'a Faults,
    asked: Vec<&'static str>,
    is_leaf: bool,
    is_skipped: bool,
}

impl<'a> Element<'a> {
    pub(super) fn new(node: Node<'a, 'a>, faults: &'a Faults) -> Self {
        Self {
            node,
            faults,
            asked: Vec::new(),
            is_leaf: true,
            is_skipped: false,
        }
    }

    pub(super) fn name(&self) -> &'a str {
        self.node.tag_name().name()
    }

    /// How many faults the whole file has so far.
    pub(super) fn fault_count(&self) -> usize {
        self.faults.0.borrow().len()
    }

    pub(super) fn fault(&self, message: impl Display) {
        self.faults
            .push(Diagnostic::error(message.to_string()).with_span(name_span(self.node)));
    }

    /// The attribute `name`, if it is there and `parse` accepts it.
    pub(super) fn with<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&'a str) -> Result<T, E>,
    ) -> Option<T> {
        self.asked.push(name);
        let attribute = self.node.attribute_node(name)?;
        let fault = |error| Diagnostic::error(format!("in `{name}`: {error}"));
        parse(attribute.value())
            .map_err(|error| self.faults.push(fault(error).with_span(attribute.range())))
            .ok()
    }

    pub(super) fn text(&mut self, name: &'static str) -> Option<String> {
        self.with(name, |text| match text.trim() {
            "" => Err("expected some text, found none"),
            _ => Ok(text.to_owned()),
        })
    }

    /// An attribute as it is, even if it is blank.
    pub(super) fn verbatim(&mut self, name: &'static str) -> Option<String> {
        self.with(name, str::parse)
    }

    /// An attribute of a type whose own errors say what was expected.
    pub(super) fn value<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> Option<T> {
        self.with(name, |text| text.trim().parse())
    }

    /// An attribute that is described by `expected`, and passes `valid`.
    pub(super) fn checked<T: FromStr>(
        &mut self,
        name: &'static str,
        expected: &str,
        valid: impl FnOnce(&T) -> bool,
    ) -> Option<T> {
        self.with(name, |text| {
            let value = text.trim().parse().ok().filter(valid);
            value.ok_or_else(|| format!("expected {expected}, found `{text}`"))
        })
    }

    pub(super) fn confidence(&mut self) -> Option<f64> {
        self.checked("confidence", "a level such as 0.95", |&level: &f64| {
            level > 0.0 && level < 1.0
        })
    }

    pub(super) fn flag(&mut self, name: &'static str) -> Option<bool> {
        self.with(name, |text| match text.trim() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(format!("expected `true` or `false`, found `{text}`")),
        })
    }

    /// Makes it a fault if the attribute `name` is absent.
    pub(super) fn require(&mut self, name: &'static str) -> &mut Self {
        if !self.has(name) {
            self.fault(format_args!(
                "<{}> needs the attribute `{name}`",
                self.name()
            ));
        }
        self
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.node.has_attribute(name)
    }

    /// Leaves the rest of it unread and unchecked.
    pub(super) fn skip(mut self) {
        self.is_skipped = true;
    }

    /// The children that have one of these names. Other children, and text, are faults.
    pub(super) fn children(
        &mut self,
        known: &'static [&'static str],
    ) -> impl Iterator<Item = Self> + use<'a> {
        self.is_leaf = false;
        let (parent, faults) = (self.name(), self.faults);
        let children = self.node.children().take_while(|_| !faults.is_full());
        children.filter_map(move |child| {
            let name = child.tag_name().name();
            if child.is_element() && known.contains(&name) {
                return Some(Self::new(child, faults));
            }
            if child.is_element() {
                let fault = Diagnostic::error(format!("unknown element <{name}> in <{parent}>"))
                    .with_help(expected(known))
                    .with_suggestion(name, known.iter().copied());
                faults.push(fault.with_span(name_span(child)));
            } else if child.is_text() && child.text().is_some_and(|text| !text.trim().is_empty()) {
                let fault = Diagnostic::error(format!("<{parent}> cannot hold text"));
                faults.push(
                    fault
                        .with_help("values go in attributes")
                        .with_span(child.range()),
                );
            }
            None
        })
    }
}

impl Drop for Element<'_> {
    fn drop(&mut self) {
        if self.is_skipped {
            return;
        }
        if self.is_leaf {
            self.children(&[]).for_each(drop);
        }
        // Attributes of other namespaces, such as a schema's location, are not ours to judge.
        for attribute in self
            .node
            .attributes()
            .filter(|attribute| attribute.namespace().is_none())
        {
            let name = attribute.name();
            if !self.asked.contains(&name) {
                let fault =
                    Diagnostic::error(format!("unknown attribute `{name}` of <{}>", self.name()))
                        .with_help(expected(&self.asked))
                        .with_suggestion(name, self.asked.iter().copied());
                self.faults.push(fault.with_span(attribute.range()));
            }
        }
    }
}

fn expected(known: &[&str]) -> String {
    match known {
        [] => "none is expected".to_owned(),
        _ => format!("expected one of {}", known.join(", ")),
    }
}

fn name_span(node: Node<'_, '_>) -> Range<usize> {
    let start = node.range().start;
    let tag = &node.document().input_text()[start..];
    let length = tag.find(|c: char| c.is_whitespace() || matches!(c, '/' | '>'));
    start..start + length.unwrap_or(0)
}
