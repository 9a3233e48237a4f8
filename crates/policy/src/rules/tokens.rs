//! Words, numbers and comments, and the fault that every parser here returns.

use gridloom_core::Diagnostic;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, one_of, satisfy};
use nom::combinator::{all_consuming, opt, recognize};
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0_count;
use nom::{Offset, Parser};

pub(super) type Parsed<'a, T> = nom::IResult<&'a str, T, Fault<'a>>;

/// A fault, with the part of the source that it concerns.
#[derive(Debug)]
pub(super) struct Fault<'a> {
    pub(super) at: &'a str,
    /// `None` inside a token, whose parser goes on to say what it expected.
    diagnostic: Option<Box<Diagnostic>>,
}

impl<'a> Fault<'a> {
    pub(super) fn from_failure(failure: nom::Err<Self>) -> Self {
        match failure {
            nom::Err::Error(fault) | nom::Err::Failure(fault) => fault,
            nom::Err::Incomplete(_) => unreachable!("only complete parsers are used"),
        }
    }

    pub(super) fn locate(self, source: &str) -> Diagnostic {
        let start = source.offset(self.at);
        (self.diagnostic)
            .map_or_else(|| Diagnostic::error("unexpected text"), |boxed| *boxed)
            .with_span(start..start + self.at.len())
    }
}

impl<'a> ParseError<&'a str> for Fault<'a> {
    fn from_error_kind(input: &'a str, _: ErrorKind) -> Self {
        Self {
            at: &input[..0],
            diagnostic: None,
        }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

/// A fault from which no other branch of the grammar recovers.
pub(super) fn failure(at: &str, diagnostic: Diagnostic) -> nom::Err<Fault<'_>> {
    let diagnostic = Some(Box::new(diagnostic));
    nom::Err::Failure(Fault { at, diagnostic })
}

/// The fault of finding the next token of `input` in place of `what`.
pub(super) fn expected<'a>(input: &'a str, what: &str, words: &[&str]) -> nom::Err<Fault<'a>> {
    const LONGEST_QUOTED: usize = 40;
    let rest = match blank(input) {
        Ok((rest, ())) => rest,
        Err(fault) => return fault,
    };
    let Some(first) = rest.chars().next() else {
        let message = format!("expected {what}, found the end of the text");
        return failure(&input[..0], Diagnostic::error(message));
    };
    let token = alt((word, numeral)).parse(rest);
    let token = token.map_or(&rest[..first.len_utf8()], |(_, token)| token);
    let found = &token[..token.floor_char_boundary(LONGEST_QUOTED)];
    let message = format!("expected {what}, found `{}`", found.escape_debug());
    let diagnostic = Diagnostic::error(message).with_suggestion(found, words.iter().copied());
    failure(token, diagnostic)
}

/// Skips white space and comments.
pub(super) fn blank(input: &str) -> Parsed<'_, ()> {
    let space = take_while1(|c: char| c.is_whitespace() || c == '\u{feff}');
    let line_comment = recognize((tag("//"), take_till(|c| matches!(c, '\n' | '\r'))));
    let block_comment = recognize((tag("/*"), take_until("*/"), tag("*/")));
    let (rest, _) = many0_count(alt((space, line_comment, block_comment))).parse(input)?;
    if rest.starts_with("/*") {
        let unclosed = Diagnostic::error("this comment has no closing `*/`");
        return Err(failure(&rest[..2], unclosed));
    }
    Ok((rest, ()))
}

pub(super) fn word(input: &str) -> Parsed<'_, &str> {
    let first = satisfy(|c| c.is_alphabetic() || c == '_');
    let others = take_while(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    recognize((first, others)).parse(input)
}

pub(super) fn is_word(text: &str) -> bool {
    all_consuming(word).parse(text).is_ok()
}

/// Digits with an optional decimal point or comma, and an optional exponent.
pub(super) fn numeral(input: &str) -> Parsed<'_, &str> {
    let whole_first = recognize((digit1, opt((one_of(".,"), digit0))));
    let point_first = recognize((char('.'), digit1));
    let exponent = opt((one_of("eE"), opt(one_of("+-")), digit1));
    recognize((alt((whole_first, point_first)), exponent)).parse(input)
}

/// A finite number that is not negative, with its text.
pub(super) fn number<'a>(input: &'a str, what: &str) -> Parsed<'a, (f64, &'a str)> {
    let (rest, text) = numeral(blank(input)?.0).map_err(|_| expected(input, what, &[]))?;
    if let Some((whole, fraction)) = text.split_once(',')
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
    {
        let ambiguous = Diagnostic::error(format!("`{text}` can be read in two ways"))
            .with_help(format!("write `{whole}{fraction}` or `{whole}.{fraction}`"));
        return Err(failure(text, ambiguous));
    }
    match text.replace(',', ".").parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((rest, (value, text))),
        _ => Err(failure(text, Diagnostic::error("this number is too large"))),
    }
}

/// One of `words` in any letter case; gives the spelling in the list.
pub(super) fn keyword<'a>(input: &'a str, words: &[&'static str]) -> Parsed<'a, &'static str> {
    let known = word(blank(input)?.0).ok().and_then(|(rest, found)| {
        let known = words.iter().find(|word| word.eq_ignore_ascii_case(found))?;
        Some((rest, *known))
    });
    known.ok_or_else(|| {
        let list = match words {
            [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
            _ => words.concat(),
        };
        expected(input, &list, words)
    })
}

/// One of the characters of `signs`, if it comes next.
pub(super) fn sign<'a>(input: &'a str, signs: &str) -> Parsed<'a, Option<char>> {
    let (rest, found) = opt(one_of(signs)).parse(blank(input)?.0)?;
    Ok((if found.is_some() { rest } else { input }, found))
}

/// The character `wanted`; `what` describes all that could stand here.
pub(super) fn require<'a>(input: &'a str, wanted: &str, what: &str) -> Parsed<'a, ()> {
    match sign(input, wanted)? {
        (rest, Some(_)) => Ok((rest, ())),
        (_, None) => Err(expected(input, what, &[])),
    }
}
