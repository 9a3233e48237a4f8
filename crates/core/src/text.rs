//! Text in the encodings that editors and spreadsheets save.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

mod decoder;

pub use decoder::Decoder;

/// The characters that Windows puts where Latin-1 has control codes, from 0x80 on.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

/// A field or a line as text: UTF-8 if it is valid, else Latin-1 as Windows extends it.
///
/// ```
/// assert_eq!(gridloom_core::text::decode(b"S\xe3o Paulo"), "São Paulo");
/// ```
#[inline]
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(decode_latin1(bytes)),
    }
}

#[cold]
fn decode_latin1(bytes: &[u8]) -> String {
    let character = |&byte: &u8| match byte {
        0x80..=0x9f => WINDOWS_1252[usize::from(byte - 0x80)],
        _ => char::from(byte),
    };
    bytes.iter().map(character).collect()
}

/// Reads a whole text in UTF-8, UTF-16 or Latin-1. It comes back without a byte-order mark,
/// and with every line ending in `\n`.
///
/// # Errors
/// If reading fails, or the text is longer than `max_bytes`.
pub fn read_to_string(reader: impl BufRead, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    Decoder::new(reader)
        .take(max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let message = format!("the text is longer than the limit of {max_bytes} bytes");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let text = String::from_utf8(bytes).unwrap_or_else(|error| decode_latin1(error.as_bytes()));
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    })
}

/// A name as it is compared: in lower case, without spaces, `-` and `_`.
///
/// ```
/// use gridloom_core::text::fold_name;
///
/// assert_eq!(fold_name("Round_Robin"), fold_name("round-robin"));
/// ```
pub fn fold_name(name: &str) -> String {
    name.chars()
        .filter(|c| !(c.is_whitespace() || matches!(c, '-' | '_')))
        .flat_map(char::to_lowercase)
        .collect()
}

/// `text` made safe for XML, HTML and SVG, between tags or in a quoted attribute.
///
/// Control characters that XML cannot hold become U+FFFD.
///
/// ```
/// assert_eq!(gridloom_core::text::escape_markup("<a & 'b'>"), "&lt;a &amp; &#39;b&#39;&gt;");
/// ```
pub fn escape_markup(text: &str) -> Cow<'_, str> {
    let replacement = |c| match c {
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
    };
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
