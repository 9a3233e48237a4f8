//! Reading elements and attributes, with a diagnostic for whatever is wrong or left over.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use gridloom_core::Diagnostic;
use gridloom_text::xml;

/// What a count must be.
pub const COUNT: &str = "a whole number above 0";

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

/// An element that is read strictly. When it is dropped, any attribute that was not asked for is
/// a fault, so that a misspelt setting cannot pass unnoticed.
#[derive(Debug)]
pub struct Element<'a> {
    node: xml::Element<'a>,
    faults: &'a Faults,
    asked: Vec<&'static str>,
    is_leaf: bool,
    is_skipped: bool,
}

impl<'a> Element<'a> {
    pub(super) fn new(node: xml::Element<'a>, faults: &'a Faults) -> Self {
        Self {
            node,
            faults,
            asked: Vec::new(),
            is_leaf: true,
            is_skipped: false,
        }
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        self.node.name()
    }

    /// Its name with the `<` before it.
    fn tag_span(&self) -> Range<usize> {
        let name = self.node.span();
        name.start - 1..name.end
    }

    /// How many faults the whole file has so far.
    pub fn fault_count(&self) -> usize {
        self.faults.0.borrow().len()
    }

    /// Reports a fault at its name.
    pub fn fault(&self, message: impl Display) {
        self.faults
            .push(Diagnostic::error(message.to_string()).with_span(self.tag_span()));
    }

    /// The attribute `name`, if it is there and `parse` accepts it.
    pub fn with<T, E: Display>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&'a str) -> Result<T, E>,
    ) -> Option<T> {
        self.asked.push(name);
        let attribute = self.node.attribute(name)?;
        let fault = |error| Diagnostic::error(format!("in `{name}`: {error}"));
        parse(attribute.value)
            .map_err(|error| self.faults.push(fault(error).with_span(attribute.span)))
            .ok()
    }

    /// An attribute that must not be blank.
    pub fn text(&mut self, name: &'static str) -> Option<String> {
        self.with(name, |text| match text.trim() {
            "" => Err("expected some text, found none"),
            _ => Ok(text.to_owned()),
        })
    }

    /// An attribute as it is, even if it is blank.
    pub fn verbatim(&mut self, name: &'static str) -> Option<String> {
        self.with(name, str::parse)
    }

    /// An attribute of a type whose own errors say what was expected.
    pub fn value<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> Option<T> {
        self.with(name, |text| text.trim().parse())
    }

    /// An attribute that is described by `expected`, and passes `valid`.
    pub fn checked<T: FromStr>(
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

    /// The attribute `confidence`.
    pub fn confidence(&mut self) -> Option<f64> {
        self.checked("confidence", "a level such as 0.95", |&level: &f64| {
            level > 0.0 && level < 1.0
        })
    }

    /// An attribute that is true or false.
    pub fn flag(&mut self, name: &'static str) -> Option<bool> {
        self.with(name, |text| match text.trim() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(format!("expected `true` or `false`, found `{text}`")),
        })
    }

    /// Makes it a fault if the attribute `name` is absent.
    pub fn require(&mut self, name: &'static str) -> &mut Self {
        if !self.has(name) {
            self.fault(format_args!(
                "<{}> needs the attribute `{name}`",
                self.name()
            ));
        }
        self
    }

    /// Whether it has the attribute `name`.
    pub fn has(&self, name: &str) -> bool {
        self.node.attribute(name).is_some()
    }

    /// Leaves the rest of it unread and unchecked.
    pub fn skip(mut self) {
        self.is_skipped = true;
    }

    /// The children, whatever their names.
    pub fn all_children(&mut self) -> impl Iterator<Item = Self> + use<'a> {
        self.is_leaf = false;
        let faults = self.faults;
        self.node
            .children()
            .take_while(|_| !faults.is_full())
            .map(move |child| Self::new(child, faults))
    }

    /// The children that have one of these names. Other children, and text, are faults.
    pub fn children<'k>(
        &mut self,
        known: &'k [&'k str],
    ) -> impl Iterator<Item = Self> + use<'a, 'k> {
        let parent = self.name();
        for (_, span) in self.node.texts() {
            let fault = Diagnostic::error(format!("<{parent}> cannot hold text"));
            self.faults
                .push(fault.with_help("values go in attributes").with_span(span));
        }
        self.all_children().filter_map(move |child| {
            let name = child.name();
            if known.contains(&name) {
                return Some(child);
            }
            let fault = Diagnostic::error(format!("unknown element <{name}> in <{parent}>"))
                .with_help(expected(known))
                .with_suggestion(name, known.iter().copied());
            child.faults.push(fault.with_span(child.tag_span()));
            child.skip();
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
        for attribute in self
            .node
            .attributes()
            .take_while(|_| !self.faults.is_full())
        {
            let name = attribute.name;
            if !self.asked.contains(&name) {
                let fault =
                    Diagnostic::error(format!("unknown attribute `{name}` of <{}>", self.name()))
                        .with_help(expected(&self.asked))
                        .with_suggestion(name, self.asked.iter().copied());
                self.faults.push(fault.with_span(attribute.span));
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
