//! A user's text, made safe for markup and for messages.

use std::borrow::Cow;

/// `text` made safe for XML, HTML and SVG, between tags or in a quoted attribute.
///
/// Control characters that XML cannot hold become U+FFFD.
///
/// ```
/// assert_eq!(gridloom_text::escape_markup("<a & 'b'>"), "&lt;a &amp; &#39;b&#39;&gt;");
/// ```
pub fn escape_markup(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| replacement(c).is_none()) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        match replacement(c) {
            Some(entity) => escaped.push_str(entity),
            None => escaped.push(c),
        }
    }
    Cow::Owned(escaped)
}

/// What stands for `character` in markup, if it cannot stand for itself.
pub(crate) fn replacement(character: char) -> Option<&'static str> {
    match character {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '"' => Some("&quot;"),
        '\'' => Some("&#39;"),
        // A parser would turn these three into spaces inside an attribute.
        '\t' => Some("&#9;"),
        '\n' => Some("&#10;"),
        '\r' => Some("&#13;"),
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => Some("\u{fffd}"),
        _ => None,
    }
}

/// `word` as one word of a POSIX shell.
///
/// ```
/// assert_eq!(gridloom_text::quote_for_shell("a.swf"), "a.swf");
/// assert_eq!(gridloom_text::quote_for_shell("it's"), r"'it'\''s'");
/// ```
pub fn quote_for_shell(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,+%@".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => Cow::Borrowed(word),
        false => Cow::Owned(format!("'{}'", word.replace('\'', r"'\''"))),
    }
}

/// The start of `text`, fit for a message: short, and with invisible characters spelt out.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut shown = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == LONGEST => return shown + "…",
            ' ' => shown.push(' '),
            c if c.is_control() || c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}') => {
                shown.extend(c.escape_default());
            }
            c => shown.push(c),
        }
    }
    shown
}
