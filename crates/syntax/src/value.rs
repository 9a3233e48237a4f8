//! Parsers for single values.

use gridloom_core::units::parse_duration;
use gridloom_core::{Diagnostic, Law};
use nom::bytes::complete::{take_till, take_while, take_while1};
use nom::character::complete::char;
use nom::combinator::consumed;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use crate::keyword::{HOST_LIST, Keyword, NO_POLICY};
use crate::number::parse_shifted;
use crate::{Draft, Input, Numbers, Parse, Spanned, Token};
use gridloom_model::{Field, Master, Subject};

/// The next token, as `read` understands it.
fn value<'a, T>(
    input: Input<'a>,
    what: &'static str,
    read: impl FnOnce(Token<'a>) -> Option<T>,
) -> Parse<'a, Spanned<T>> {
    let parsed = input
        .token()
        .and_then(|(rest, token)| Some((rest, Spanned(read(token)?, token.span()))));
    parsed.ok_or_else(|| input.expected(what))
}

/// One of `keywords`, in either language and any letter case.
pub fn keyword<'a>(
    keywords: &'static [Keyword],
) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<Keyword>> {
    move |input| {
        let found = input.token().and_then(|(rest, token)| {
            let keyword = *keywords
                .iter()
                .find(|keyword| keyword.matches(token.text))?;
            input.text.note_keyword(keyword, token);
            Some((rest, Spanned(keyword, token.span())))
        });
        found.ok_or_else(|| input.expected_keyword(keywords))
    }
}

/// A word or a quoted text. A statement that starts on a new line is not taken for one.
pub fn name<'a>(what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<String>> {
    move |input| match input.token() {
        Some((_, token)) if token.name().is_none() => Err(input.refuse(
            Diagnostic::error("this quote is not closed on its line").with_span(token.span()),
        )),
        _ => value(input, what, |token| {
            let capitals = !token.text.contains(char::is_lowercase);
            token
                .name()
                .filter(|_| !(token.first_on_line && capitals && input.is_at_end()))
        }),
    }
}

/// Whatever `item` reads, again and again until the statement ends.
pub fn until_end<'a, T>(
    mut item: impl FnMut(Input<'a>) -> Parse<'a, T>,
) -> impl FnMut(Input<'a>) -> Parse<'a, Vec<T>> {
    move |mut input| {
        let mut items = Vec::new();
        while !input.is_at_end() {
            let (rest, found) = item(input)?;
            items.push(found);
            input = rest;
        }
        Ok((input, items))
    }
}

/// A finite number.
pub fn real<'a>(what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<f64>> {
    move |input| {
        value(input, what, |token| {
            input
                .text
                .numbers
                .borrow_mut()
                .real(token.text, &token.span())
        })
    }
}

/// Seconds, or a duration such as `10ms` or `2h`.
pub fn seconds<'a>(what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<f64>> {
    move |input| {
        value(input, what, |token| {
            let digits = token.text.trim_end_matches(char::is_alphabetic);
            let (power, factor) = match token.text[digits.len()..].to_lowercase().as_str() {
                "" => (0, 1.0),
                "ms" => (-3, 1.0),
                "us" | "µs" => (-6, 1.0),
                "ns" => (-9, 1.0),
                unit => (0, parse_duration(&format!("1{unit}")).ok()?),
            };
            let simple = input
                .text
                .numbers
                .borrow_mut()
                .scaled(digits, power, &token.span());
            simple
                .map(|value| value * factor)
                .or_else(|| parse_duration(token.text).ok())
        })
    }
}

/// A whole number that is not negative.
pub fn count<'a>(what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<u64>> {
    move |input| value(input, what, |token| Numbers::count(token.text))
}

/// A number of cores. One that is too large for the type is still too large for a model.
pub fn cores<'a>(what: &'static str) -> impl Fn(Input<'a>) -> Parse<'a, Spanned<u32>> {
    move |input| {
        value(input, what, |token| {
            Some(u32::try_from(Numbers::count(token.text)?).unwrap_or(u32::MAX))
        })
    }
}

/// A power.
pub fn power(input: Input<'_>) -> Parse<'_, Spanned<f64>> {
    real("a power in MFlop/s")(input)
}

/// A bandwidth.
pub fn bandwidth(input: Input<'_>) -> Parse<'_, Spanned<f64>> {
    real("a bandwidth in Mbit/s")(input)
}

/// A latency.
pub fn latency(input: Input<'_>) -> Parse<'_, Spanned<f64>> {
    seconds("a latency in seconds")(input)
}

/// A background load, before the text's language is known.
#[derive(Debug, Clone, Copy)]
pub struct BackgroundLoad {
    /// The fraction that it is if it is a percentage.
    pub(crate) as_percentage: f64,
    /// The number itself, unless `%` follows it.
    pub(crate) bare: Option<f64>,
}

/// A background load, with or without `%`.
pub fn background_load(input: Input<'_>) -> Parse<'_, Spanned<BackgroundLoad>> {
    let (rest, Spanned(mut load, span)) = value(input, "a load, such as `0` or `30%`", |token| {
        let digits = token.text.strip_suffix('%').unwrap_or(token.text);
        // A load has no thousands, so only one that starts with 0 is noted, as evidence.
        let as_percentage = parse_shifted(digits, -2)?;
        let bare = parse_shifted(token.text, 0);
        if as_percentage < 0.01 {
            input.text.numbers.borrow_mut().real(digits, &token.span());
        }
        Some(BackgroundLoad {
            as_percentage,
            bare,
        })
    })?;
    let sign = rest
        .token()
        .filter(|(_, token)| token.text == "%" && load.bare.is_some());
    load.bare = load.bare.filter(|_| sign.is_none());
    Ok((sign.map_or(rest, |(after, _)| after), Spanned(load, span)))
}

/// A policy's name, or `---` for none.
pub fn policy(input: Input<'_>) -> Parse<'_, Spanned<Option<String>>> {
    let what = "a policy, or `---` for none";
    match input.token() {
        Some((rest, token)) if token.text == NO_POLICY => Ok((rest, Spanned(None, token.span()))),
        Some((_, token)) if token.is_exactly(&[HOST_LIST]) => Err(input.expected(what)),
        _ => name(what)
            .map(|Spanned(name, span)| Spanned(Some(name), span))
            .parse(input),
    }
}

/// A master's policy and slaves, as they were read.
#[derive(Debug)]
pub struct MasterClause(Spanned<Option<String>>, Vec<Spanned<String>>);

/// What follows `MASTER`.
pub fn master_clause(input: Input<'_>) -> Parse<'_, MasterClause> {
    (
        policy,
        keyword(&[HOST_LIST]),
        until_end(name("a slave's name")),
    )
        .map(|(policy, _, slaves)| MasterClause(policy, slaves))
        .parse(input)
}

impl MasterClause {
    /// The master, after noting where its values stand.
    pub fn mark(self, draft: &mut Draft<'_>, subject: Subject) -> Master {
        Master::new(
            self.0.mark(draft, subject, Field::Policy),
            mark_items(self.1, draft, subject),
        )
    }
}

/// The items of a list, after noting where each stands.
pub fn mark_items<T>(items: Vec<Spanned<T>>, draft: &mut Draft<'_>, subject: Subject) -> Vec<T> {
    (0..)
        .zip(items)
        .map(|(index, item)| item.mark(draft, subject, Field::Item(index)))
        .collect()
}

/// `name(parameters)`: all of it, the name, and the parameters.
fn call(text: &str) -> IResult<&str, (&str, (&str, &str, &str))> {
    let name = take_while1(|c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '_'));
    let parameters = delimited(char('('), take_till(|c| matches!(c, '(' | ')')), char(')'));
    consumed((name, take_while(char::is_whitespace), parameters)).parse(text)
}

/// A number, or a law such as `uniform(10, 20)`.
pub fn law(input: Input<'_>) -> Parse<'_, Spanned<Law>> {
    const WHAT: &str = "a number, or a law such as `exponential(30)`";
    if let Ok((rest, Spanned(value, span))) = real(WHAT)(input) {
        return Ok((rest, Spanned(Law::Constant { value }, span)));
    }
    let start = input.token().ok_or_else(|| input.expected(WHAT))?.1.start;
    let (_, (all, (name, _, list))) =
        call(input.rest_from(start)).map_err(|_| input.expected(WHAT))?;
    let span = start..start + all.len();
    let rest = input.moved_to(span.end);

    // A comma between two digits is a decimal comma, or a separator: the law's arity tells.
    let list: Vec<_> = list
        .lines()
        .map(|line| line.split('#').next().unwrap_or(line))
        .collect();
    let read = |commas_separate: bool| {
        let separates = |c: char| c.is_whitespace() || c == ';' || (commas_separate && c == ',');
        let words = list.iter().flat_map(|line| line.split(separates));
        let words = words
            .map(|word| word.trim_matches(','))
            .filter(|word| !word.is_empty());
        let number = |word| {
            parse_shifted(word, 0)
                .ok_or_else(|| format!("expected a number in the law, found `{word}`"))
        };
        let parameters = words.map(number).collect::<Result<Vec<_>, _>>()?;
        Law::from_parameters(name, &parameters).map_err(|error| error.to_string())
    };
    let error = match (read(true), read(false)) {
        (Ok(one), Ok(other)) if one != other => Diagnostic::error(
            "the commas in this law are ambiguous: they may mark decimals or separate values",
        )
        .with_help("use decimal points, and put a space after each comma"),
        (Ok(law), _) | (_, Ok(law)) => return Ok((rest, Spanned(law, span))),
        (Err(message), _) => Diagnostic::error(message),
    };
    Err(rest.refuse(error.with_span(span)))
}
