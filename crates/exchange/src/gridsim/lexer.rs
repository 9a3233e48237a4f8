//! Splits Java source into tokens, and pairs its brackets.

use std::ops::Range;

use gridloom_core::Diagnostic;
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take, take_till, take_until, take_while, take_while1};
use nom::character::complete::{char, digit1, one_of, satisfy};
use nom::combinator::{not, opt, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser};

const MAX_TOKENS: usize = 10_000_000;

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) text: &'t str,
    start: u32,
    /// For an opening bracket, the index of the one that closes it. Otherwise its own index.
    closer: u32,
}

impl Token<'_> {
    pub(super) fn span(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.text.len()
    }

    /// The index of the next token outside its brackets.
    pub(super) fn after(self) -> usize {
        self.closer as usize + 1
    }

    pub(super) fn is_word(self) -> bool {
        self.text.starts_with(starts_word)
    }
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '_' | '$')
}

fn blank(text: &str) -> IResult<&str, usize> {
    let space = take_while1(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a'));
    let line_comment = recognize((tag("//"), take_till(|c| matches!(c, '\n' | '\r'))));
    let block_comment = recognize((tag("/*"), take_until("*/"), tag("*/")));
    many0_count(alt((space, line_comment, block_comment))).parse(text)
}

fn token(text: &str) -> IResult<&str, &str> {
    let quoted = |quote, stops| {
        let piece = alt((is_not(stops), recognize((char('\\'), take(1_usize)))));
        recognize((char(quote), many0_count(piece), char(quote)))
    };
    let word = recognize((
        satisfy(starts_word),
        take_while(|c| starts_word(c) || c.is_numeric()),
    ));
    let tail = alt((
        recognize((one_of("eE"), one_of("+-"))),
        recognize(satisfy(|c| {
            c.is_ascii_alphanumeric() || matches!(c, '.' | '_')
        })),
    ));
    let number = recognize((opt(char('.')), digit1, many0_count(tail)));
    let operator = alt((
        tag("++"),
        tag("--"),
        tag("&&"),
        tag("||"),
        tag("->"),
        recognize((one_of("+-*/%=!<>&|^"), char('='))),
    ));
    let other = recognize((not(alt((tag("/*"), tag("\""), tag("'")))), take(1_usize)));
    alt((
        word,
        number,
        quoted('"', "\"\\\n"),
        quoted('\'', "'\\\n"),
        operator,
        other,
    ))
    .parse(text)
}

/// The tokens of `source`, ending with an empty one.
pub(super) fn tokens(source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut open = Vec::new();
    let mut rest = source;
    loop {
        rest = blank(rest).map_or(rest, |(rest, _)| rest);
        let start = source.len() - rest.len();
        let error = |message: &str| Diagnostic::error(message).with_span(start..start + 1);
        let text = match token(rest) {
            _ if tokens.len() == MAX_TOKENS => {
                return Err(error(
                    "the source is longer than the limit of 10 million tokens",
                ));
            }
            Ok((_, text)) => text,
            Err(_) if rest.is_empty() => "",
            Err(_) => return Err(error("this quote or comment is not closed")),
        };
        rest = &rest[text.len()..];
        let index = tokens.len();
        tokens.push(Token {
            text,
            start: start as u32,
            closer: index as u32,
        });
        match text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => match open.pop().map(|opener| &mut tokens[opener]) {
                Some(opener)
                    if matches!((opener.text, text), ("(", ")") | ("[", "]") | ("{", "}")) =>
                {
                    opener.closer = index as u32
                }
                _ => return Err(error("this bracket closes nothing of its kind")),
            },
            "" => {
                return match open.pop() {
                    Some(opener) => Err(Diagnostic::error("this bracket is not closed")
                        .with_span(tokens[opener].span())),
                    None => Ok(tokens),
                };
            }
            _ => {}
        }
    }
}

/// The parts of `range` between the `separator`s that are outside all brackets.
pub(super) fn split(
    tokens: &[Token<'_>],
    range: Range<usize>,
    separator: &str,
) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let (mut start, mut at) = (range.start, range.start);
    while at < range.end {
        if tokens[at].text == separator {
            parts.push(start..at);
            start = at + 1;
        }
        at = skip_generics(tokens, at).unwrap_or(tokens[at].after());
    }
    parts.extend((!range.is_empty()).then_some(start.min(range.end)..range.end));
    parts
}

/// The index after the type arguments that start at `at`, if some do.
pub(super) fn skip_generics(tokens: &[Token<'_>], at: usize) -> Option<usize> {
    const LONGEST: usize = 40;
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate().skip(at).take(LONGEST) {
        match token.text {
            "<" => depth += 1,
            _ if depth == 0 => return None,
            ">" if depth == 1 => return Some(index + 1),
            ">" => depth -= 1,
            "," | "." | "?" | "[" | "]" => {}
            _ if token.is_word() => {}
            _ => return None,
        }
    }
    None
}

/// The range inside the brackets that open at `at`. It is empty if none do.
pub(super) fn inside(tokens: &[Token<'_>], at: usize) -> Range<usize> {
    let end = tokens.get(at).map_or(at, |token| token.after() - 1);
    (at + 1).min(end)..end
}
