//! Numbers with a decimal point or a decimal comma.

use std::borrow::Cow;
use std::ops::Range;

use gridloom_core::Diagnostic;
use nom::character::complete::{digit0, digit1, one_of};
use nom::combinator::{all_consuming, opt, recognize};
use nom::{IResult, Parser, branch::alt};

use crate::Draft;
use gridloom_model::limits::MAX_PROBLEMS;

fn decimal(text: &str) -> IResult<&str, &str> {
    let separator = || one_of(".,");
    let mantissa = alt((
        recognize((digit1, opt((separator(), digit0)))),
        recognize((separator(), digit1)),
    ));
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    all_consuming(recognize((opt(one_of("+-")), mantissa, opt(exponent)))).parse(text)
}

/// Whether the separator in `text` could also be grouping thousands, as in `1,500`.
fn could_be_grouped(text: &str) -> bool {
    text.split_once(['.', ','])
        .is_some_and(|(whole, fraction)| {
            let digits = fraction.len() == 3 && fraction.bytes().all(|byte| byte.is_ascii_digit());
            digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
        })
}

/// `text` times ten to the `power`, rounded once, so that 30% is exactly what 0.3 is.
pub(crate) fn parse_shifted(text: &str, power: i32) -> Option<f64> {
    decimal(text).ok()?;
    let text = if text.contains(',') {
        Cow::Owned(text.replace(',', "."))
    } else {
        Cow::Borrowed(text)
    };
    let value: f64 = if power == 0 {
        text.parse().ok()?
    } else {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let exponent = exponent.parse::<i32>().ok()?.saturating_add(power);
        format!("{mantissa}e{exponent}").parse().ok()?
    };
    // Adding zero turns -0 into 0.
    value.is_finite().then_some(value + 0.0)
}

/// The exact digits of `value` times ten to the `power`, without an exponent.
pub fn shifted(value: f64, power: i32) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    let scientific = format!("{:e}", value.abs());
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let digits = mantissa.replace('.', "");
    let whole = exponent.parse::<i32>().unwrap_or(0) + power + 1;
    let sign = if value < 0.0 { "-" } else { "" };
    match usize::try_from(whole) {
        Ok(whole) if whole >= digits.len() => format!("{sign}{digits:0<whole$}"),
        Ok(whole @ 1..) => format!("{sign}{}.{}", &digits[..whole], &digits[whole..]),
        _ => format!(
            "{sign}0.{}{digits}",
            "0".repeat(whole.unsigned_abs() as usize)
        ),
    }
}

/// How one separator is used in a text.
#[derive(Debug, Default)]
struct Usage {
    certainly_decimal: bool,
    doubtful: Vec<(String, Range<usize>)>,
}

/// Reads the numbers of one text, and learns from them what a number such as `1,500` means.
#[derive(Debug, Default)]
pub struct Numbers {
    point: Usage,
    comma: Usage,
}

impl Numbers {
    /// The number `text`, which stands at `span`.
    pub fn real(&mut self, text: &str, span: &Range<usize>) -> Option<f64> {
        self.scaled(text, 0, span)
    }

    /// The number `text` times ten to the `power`.
    pub fn scaled(&mut self, text: &str, power: i32, span: &Range<usize>) -> Option<f64> {
        let value = parse_shifted(text, power)?;
        for (separator, usage) in [('.', &mut self.point), (',', &mut self.comma)] {
            if text.contains(separator) {
                if !could_be_grouped(text) {
                    usage.certainly_decimal = true;
                } else if usage.doubtful.len() < MAX_PROBLEMS {
                    usage.doubtful.push((text.to_owned(), span.clone()));
                }
            }
        }
        Some(value)
    }

    /// A whole number that is not negative. Past `u64::MAX`, it is that.
    pub fn count(text: &str) -> Option<u64> {
        text.parse().ok().or_else(|| {
            let value = parse_shifted(text, 0).filter(|_| !could_be_grouped(text))?;
            (value >= 0.0 && value.fract() == 0.0).then_some(value as u64)
        })
    }

    /// Reports the numbers whose meaning the text as a whole does not settle.
    pub fn finish(self, draft: &mut Draft<'_>) {
        let commas_are_decimal = self.comma.certainly_decimal;
        let points_are_decimal = self.point.certainly_decimal || !commas_are_decimal;
        let unsettled = [
            (self.comma, commas_are_decimal),
            (self.point, points_are_decimal),
        ];
        for (text, span) in unsettled
            .into_iter()
            .filter(|(_, settled)| !settled)
            .flat_map(|(usage, _)| usage.doubtful)
        {
            let (large, small) = (text.replace(['.', ','], ""), text.replace(',', "."));
            let message =
                format!("`{text}` is ambiguous: its separator may mark decimals or thousands");
            let help = format!("write `{large}` or `{small}0`");
            draft.report(Diagnostic::error(message).with_span(span).with_help(help));
        }
    }
}
