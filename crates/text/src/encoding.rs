//! Text in the encodings that editors and spreadsheets save.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::WINDOWS_1252;

mod decoder;

pub use decoder::Decoder;

/// A field or a line as text: UTF-8 if it is valid, else Latin-1 as Windows extends it.
///
/// ```
/// assert_eq!(gridloom_text::decode(b"S\xe3o Paulo"), "São Paulo");
/// ```
#[inline]
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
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
    let text =
        String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into_owned());
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    })
}
