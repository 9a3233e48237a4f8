//! From text to the root element of a study file.

use gridloom_core::xml::check_limits;
use gridloom_core::{Diagnostic, Diagnostics};
use roxmltree::Document;

use super::FORMAT_VERSION;
use super::element::{COUNT, Element, Faults};
use crate::study::error::too_new;

const MAX_DEPTH: usize = 32;
const MAX_ATTRIBUTES: usize = 64;

/// What `interpret` makes of the root, if that is a `<study>` of a known version and has no fault.
pub(super) fn read<T>(text: &str, interpret: fn(Element<'_>) -> T) -> Result<T, Diagnostics> {
    let refusal = |fault| Diagnostics::new(text, [fault]);
    // A declaration must come first, and people paste one after an empty line.
    let body = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if body.is_empty() {
        return Err(refusal(Diagnostic::error("the study file is empty")));
    }
    if !body.starts_with('<') {
        let fault =
            Diagnostic::error("expected a study file, which is XML that starts with <study>");
        return Err(refusal(fault.with_span(0..0)));
    }
    let cleared = without_declaration(text, text.len() - body.len());
    let text_to_parse = cleared.as_deref().unwrap_or(text);
    check_limits(text_to_parse, MAX_DEPTH, MAX_ATTRIBUTES).map_err(refusal)?;
    let document = Document::parse(text_to_parse)
        .map_err(|error| refusal(malformed(text_to_parse, &error)))?;
    let faults = Faults::default();
    let value = known(Element::new(document.root_element(), &faults)).map(interpret);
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

/// `text` with all up to the end of a late declaration blanked, so that offsets stay the same.
fn without_declaration(text: &str, start: usize) -> Option<String> {
    let rest = text[start..].strip_prefix("<?xml ").filter(|_| start > 0)?;
    let after = rest.split_once("?>")?.1;
    let blank = |byte: u8| if byte == b'\n' { '\n' } else { ' ' };
    Some(
        text.bytes()
            .take(text.len() - after.len())
            .map(blank)
            .chain(after.chars())
            .collect(),
    )
}

fn malformed(text: &str, error: &roxmltree::Error) -> Diagnostic {
    use roxmltree::Error::{DtdDetected, NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let place = error.pos();
    let line: usize = text
        .split_inclusive('\n')
        .take(place.row as usize - 1)
        .map(str::len)
        .sum();
    let column: usize = text[line..]
        .chars()
        .take(place.col as usize - 1)
        .map(char::len_utf8)
        .sum();
    let (message, at) = match error {
        DtdDetected => (
            "a study file cannot have a DOCTYPE".to_owned(),
            text.find("<!DOCTYPE").unwrap_or(0),
        ),
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => (
            "the file ends before </study>".to_owned(),
            text.trim_end().len(),
        ),
        _ => (
            format!(
                "malformed XML: {}",
                error.to_string().replace(&format!(" at {place}"), "")
            ),
            line + column,
        ),
    };
    Diagnostic::error(message).with_span(at..at)
}
