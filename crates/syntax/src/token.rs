//! The words of an iconic or queueing text.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_till1, take_while1};
use nom::character::complete::{char, digit1};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::keyword::Keyword;
use crate::number::parse_shifted;

/// A word, or a name in double quotes.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Token<'a> {
    /// As it is written, quotes included.
    pub text: &'a str,
    /// Its offset in the source.
    pub start: usize,
    /// Whether no other token precedes it on its line.
    pub first_on_line: bool,
}

/// Pasted text brings byte-order marks along, and old DOS files end in Ctrl-Z.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a')
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

fn blank(text: &str) -> IResult<&str, &str> {
    let comment = recognize((char('#'), take_till(is_line_end)));
    recognize(many0_count(alt((take_while1(is_space), comment)))).parse(text)
}

/// A quote inside quotes is doubled.
fn quoted(text: &str) -> IResult<&str, &str> {
    let piece = alt((take_till1(|c| c == '"' || is_line_end(c)), tag("\"\"")));
    recognize((char('"'), many0_count(piece), char('"'))).parse(text)
}

/// `#` starts a comment, except in the name of a cluster's node, such as `c#2`.
fn word(text: &str) -> IResult<&str, &str> {
    let plain = || take_till1(|c| is_space(c) || c == '#');
    recognize((plain(), many0_count((tag("#"), digit1)))).parse(text)
}

impl<'a> Token<'a> {
    /// The first token of `source` from offset `at`.
    pub(crate) fn read(source: &'a str, at: usize) -> Option<Self> {
        let (rest, skipped) = blank(&source[at..]).ok()?;
        let (_, text) = alt((quoted, word)).parse(rest).ok()?;
        Some(Self {
            text,
            start: at + skipped.len(),
            first_on_line: at == 0 || skipped.contains(is_line_end),
        })
    }

    /// Its bytes in the source.
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The name that it stands for, unless it opens a quote that is never closed.
    pub fn name(&self) -> Option<String> {
        match self.text.strip_prefix('"') {
            Some(rest) => Some(rest.strip_suffix('"')?.replace("\"\"", "\"")),
            None => Some(self.text.to_owned()),
        }
    }

    /// Whether it is a number, or a percentage.
    pub fn is_number(&self) -> bool {
        parse_shifted(self.text.strip_suffix('%').unwrap_or(self.text), 0).is_some()
    }

    /// Whether it is one of `keywords`, in any letter case.
    pub fn is(&self, keywords: &[Keyword]) -> bool {
        keywords.iter().any(|keyword| keyword.matches(self.text))
    }

    /// Whether it is one of `keywords`, in capitals. In another case, it may be a name.
    pub fn is_exactly(&self, keywords: &[Keyword]) -> bool {
        keywords
            .iter()
            .any(|keyword| keyword.spellings().contains(&self.text))
    }
}
