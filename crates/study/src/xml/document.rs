//! From text to the root element of a study file.

use gridloom_core::{Diagnostic, Diagnostics};
use gridloom_text::xml::{Document, Writer};

use super::FORMAT_VERSION;
use super::element::{COUNT, Element, Faults};
use crate::error::too_new;

/// A writer with the `<study>` of this version open.
pub fn start() -> Writer {
    let mut xml = Writer::new(
        "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n",
        2,
    );
    xml.open("study").set("version", FORMAT_VERSION);
    xml
}

/// What `interpret` makes of the root, if that is a `<study>` of a known version and has no fault.
///
/// # Errors
/// The first 50 faults, each with its place.
pub fn read<T>(text: &str, interpret: fn(Element<'_>) -> T) -> Result<T, Diagnostics> {
    let refusal = |fault| Diagnostics::new(text, [fault]);
    let body = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if body.is_empty() {
        return Err(refusal(Diagnostic::error("the study file is empty")));
    }
    if !body.starts_with('<') {
        let fault =
            Diagnostic::error("expected a study file, which is XML that starts with <study>");
        return Err(refusal(fault.with_span(0..0)));
    }
    let document = Document::parse(text).map_err(|error| refusal(error.into()))?;
    if let Some(at) = document.prolog().find("<!DOCTYPE") {
        return Err(refusal(
            Diagnostic::error("a study file cannot have a DOCTYPE").with_span(at..at),
        ));
    }
    let faults = Faults::default();
    let value = known(Element::new(document.root(), &faults)).map(interpret);
    match (value, faults.into_sorted()) {
        (Some(value), faults) if faults.is_empty() => Ok(value),
        (_, faults) => Err(Diagnostics::new(text, faults)),
    }
}

/// The rest of a root that is not known goes unread, since all of it would be at fault.
fn known(mut root: Element<'_>) -> Option<Element<'_>> {
    let refusal = if root.name() == "study" {
        match root
            .require("version")
            .checked("version", COUNT, |&version| version > 0)
        {
            Some(version) if version > FORMAT_VERSION => too_new("study", version, FORMAT_VERSION),
            _ => return Some(root),
        }
    } else {
        format!("expected <study>, found <{}>", root.name())
    };
    root.fault(refusal);
    root.skip();
    None
}
