//! A quick pass over the tags of a text, ahead of an XML parser.

use super::Error;

/// A start, end or empty tag.
struct Tag<'t> {
    start: usize,
    text: &'t str,
    attributes: usize,
}

/// The tags of `text`, without comments, declarations and instructions.
fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find('<')?;
            let rest = &text[start..];
            let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
            if let Some((open, close)) =
                skipped.into_iter().find(|(open, _)| rest.starts_with(open))
            {
                at = start + open.len() + rest[open.len()..].find(close)? + close.len();
                continue;
            }
            let declaration = rest.starts_with("<!");
            let (mut quote, mut attributes) = (None, 0);
            let end = rest.bytes().position(|byte| {
                match (quote, byte) {
                    (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                    (Some(open), _) if open == byte => quote = None,
                    _ => {}
                }
                quote.is_none() && (byte == b'>' || (declaration && byte == b'['))
            });
            at = end.map_or(text.len(), |end| start + end + 1);
            if !declaration {
                return Some(Tag {
                    start,
                    text: &text[start..at],
                    attributes,
                });
            }
        }
    })
}

/// The name of the root element, if `text` starts as XML does.
///
/// ```
/// assert_eq!(gridloom_text::xml::root_name("<?xml version='1.0'?><platform/>"), Some("platform"));
/// assert_eq!(gridloom_text::xml::root_name("HOST a<b> 1 0 SLAVE"), None);
/// ```
pub fn root_name(text: &str) -> Option<&str> {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let root = tags(start).next().filter(|_| start.starts_with('<'))?;
    root.text[1..]
        .split(|c: char| c.is_whitespace() || matches!(c, '/' | '>'))
        .next()
}

/// The offset of the root element, if there is one.
///
/// # Errors
/// If the text would exhaust the parser, which recurses for each level of nesting, and compares
/// every two attributes of an element.
pub(super) fn find_root(
    text: &str,
    max_depth: usize,
    max_attributes: usize,
) -> Result<Option<usize>, Error> {
    let mut root = None;
    let mut depth = 0_usize;
    for tag in tags(text) {
        root.get_or_insert(tag.start);
        if tag.text.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.text.ends_with("/>") {
            depth += 1;
        }
        let message = if depth > max_depth {
            format!("elements are nested deeper than the limit of {max_depth}")
        } else if tag.attributes > max_attributes {
            format!(
                "this element has more than the limit of {max_attributes} attributes, or a quote is not closed"
            )
        } else {
            continue;
        };
        return Err(Error::new(message, tag.start..tag.start + 1));
    }
    Ok(root)
}
