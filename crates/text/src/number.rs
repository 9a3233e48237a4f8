//! Numbers as programs write them: with a decimal point, and no separator of thousands.

use std::io::Write;

/// The largest magnitude of a number in a trace. Sums and products of such numbers stay finite.
pub const MAX_NUMBER: f64 = 1e30;

/// A real number of at most [`MAX_NUMBER`] in magnitude. Negative zero is zero.
#[inline]
pub fn parse_real(text: &[u8]) -> Option<f64> {
    parse_short_decimal(text).or_else(|| {
        let value: f64 = std::str::from_utf8(text).ok()?.parse().ok()?;
        (value.abs() <= MAX_NUMBER).then_some(value + 0.0)
    })
}

/// Up to 15 digits and a power of ten are both exact in an `f64`, so their quotient is
/// correctly rounded.
#[inline]
fn parse_short_decimal(text: &[u8]) -> Option<f64> {
    if text.len() > 15 || !text.first()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut scale) = (0_i64, 0_i64);
    for &byte in text {
        match byte {
            b'0'..=b'9' => {
                digits = digits * 10 + i64::from(byte - b'0');
                scale *= 10;
            }
            b'.' if scale == 0 => scale = 1,
            _ => return None,
        }
    }
    Some(digits as f64 / scale.max(1) as f64)
}

/// `value` as a whole number, if it is one and an `f64` holds it exactly.
#[inline]
pub fn to_whole(value: f64) -> Option<u64> {
    let whole = value as i64;
    ((0..=1 << 53).contains(&whole) && whole as f64 == value).then_some(whole as u64)
}

/// What to say was expected where `text` should have been a number.
pub fn explain_number(text: &str) -> &'static str {
    let parses = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
    if parses(text) {
        "a number of at most 1e30"
    } else if parses(&text.replace(',', "")) {
        "a number with a decimal point and no thousands separator"
    } else {
        "a number"
    }
}

/// Appends a whole number.
#[inline]
pub fn push_whole(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Appends the shortest decimal that reads back as `value`, with no exponent.
#[inline]
pub fn push_real(out: &mut Vec<u8>, value: f64) {
    match to_whole(value) {
        Some(whole) => push_whole(out, whole),
        None if value == -1.0 => out.extend_from_slice(b"-1"),
        None => write!(out, "{value}").expect("a vector takes every write"),
    }
}
