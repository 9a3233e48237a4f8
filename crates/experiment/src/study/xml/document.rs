//! From text to the root element of a study file.

use gridloom_core::{Diagnostic, Diagnostics};
use roxmltree::Document;

use super::FORMAT_VERSION;
use super::element::{COUNT, Element, Faults};
use crate::study::error::too_new;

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
    check_shape(text_to_parse).map_err(refusal)?;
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

/// Refuses, in one quick pass, what would exhaust the XML parser: it recurses for each level
/// of nesting, and compares every two attributes of an element.
fn check_shape(text: &str) -> Result<(), Diagnostic> {
    const MAX_DEPTH: usize = 32;
    const MAX_ATTRIBUTES: usize = 64;
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(offset) = text[at..].find('<') {
        let start = at + offset;
        let rest = &text[start..];
        let opaque = [
            ("<!--", "-->"),
            ("<![CDATA[", "]]>"),
            ("<?", "?>"),
            ("</", ">"),
        ];
        if let Some((open, close)) = opaque.into_iter().find(|(open, _)| rest.starts_with(open)) {
            depth = depth.saturating_sub(usize::from(open == "</"));
            let body = start + open.len();
            at = text[body..]
                .find(close)
                .map_or(text.len(), |end| body + end + close.len());
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = rest.bytes().position(|byte| {
            match (quote, byte) {
                (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
            quote.is_none() && byte == b'>'
        });
        let end = end.unwrap_or(rest.len());
        depth += usize::from(!rest[..end].ends_with('/'));
        let excess = if depth > MAX_DEPTH {
            format!("elements nest deeper than the limit of {MAX_DEPTH}")
        } else if attributes > MAX_ATTRIBUTES {
            format!("an element has more than the limit of {MAX_ATTRIBUTES} attributes")
        } else {
            at = start + end;
            continue;
        };
        return Err(Diagnostic::error(excess).with_span(start..start + 1));
    }
    Ok(())
}
