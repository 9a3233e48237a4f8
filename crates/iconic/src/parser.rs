//! Reads a text statement by statement, and goes on after a faulty one.

use gridloom_core::{Diagnostic, Diagnostics};
use gridloom_model::{Field, Hop, Outage, Parsed, Receivers, Route, Subject};
use gridloom_syntax::keyword::Keyword;
use gridloom_syntax::value::{count, keyword, law, mark_items, name, seconds, until_end};
use gridloom_syntax::{Draft, Input, Parse, Spanned, Text};
use nom::Parser;
use nom::combinator::{cut, opt};
use nom::sequence::preceded;

use crate::keywords::*;
use crate::{icons, load};

/// Reads an iconic text. [`Parsed::check`] then tells whether its model can run.
///
/// # Errors
/// If a statement cannot be read. The error lists each such statement, and the faults of the
/// others.
pub fn parse(text: &str) -> Result<Parsed, Diagnostics> {
    let mut draft = Draft::new(text)?;
    let source = Text::new(text, ends_list);
    let mut input = source.input();
    if input.is_at(&[VERSION]) {
        match version(input) {
            Ok((rest, ())) => input = rest,
            Err(error) => {
                // The rest is in a grammar that is not known.
                input.recover(error, &mut draft, |_| true);
                return source.finish(draft);
            }
        }
    }
    let mut seen = Vec::new();
    while input.token().is_some() && !draft.has_too_many_errors() {
        input = match statement(input, &mut draft, &mut seen) {
            Ok((rest, ())) => rest,
            Err(error) => {
                if let [Some(first), Some(second)] = input.peek()
                    && (first.is(ICONS) || !first.is(STATEMENTS))
                {
                    draft.skip(second.name().unwrap_or_default());
                }
                input.recover(error, &mut draft, starts_statement)
            }
        };
    }
    source.finish(draft)
}

fn version(input: Input<'_>) -> Parse<'_, ()> {
    let (rest, Spanned(number, span)) =
        preceded(keyword(&[VERSION]), count("a version number")).parse(input)?;
    if !(1..=crate::VERSION).contains(&number) {
        let message = format!(
            "the text is in version {number} of the language, but this release reads version {}",
            crate::VERSION
        );
        let mut error = Diagnostic::error(message).with_span(span);
        error.help = (number > 0).then(|| "use a newer release of Gridloom".to_owned());
        return Err(input.refuse(error));
    }
    input.text.extended.set(true);
    Ok((rest, ()))
}

/// Reports the first extension in a text without a version statement, and allows the rest.
pub(crate) fn require_version(input: Input<'_>, draft: &mut Draft<'_>, found: &Spanned<Keyword>) {
    if !input.text.extended.replace(true) {
        let message = format!("`{}` is an extension of the language", found.0.0);
        let help = format!("start the text with `VERSION {}`", crate::VERSION);
        draft.report(
            Diagnostic::error(message)
                .with_span(found.1.clone())
                .with_help(help),
        );
    }
}

/// One of the extensions `keywords`, if it comes next.
pub(crate) fn extension<'a>(
    input: Input<'a>,
    draft: &mut Draft<'_>,
    keywords: &'static [Keyword],
) -> Option<(Input<'a>, Spanned<Keyword>)> {
    let (rest, found) = keyword(keywords)(input).ok()?;
    require_version(input, draft, &found);
    Some((rest, found))
}

/// `seen` holds the statements that may appear only once, and have.
fn statement<'a>(
    input: Input<'a>,
    draft: &mut Draft<'_>,
    seen: &mut Vec<Keyword>,
) -> Parse<'a, ()> {
    let (rest, found) = keyword(STATEMENTS)(input)?;
    let refuse =
        |message: &str| Err(rest.refuse(Diagnostic::error(message).with_span(found.1.clone())));
    if matches!(found.0, LOAD | SUBMIT) {
        if seen.contains(&found.0) {
            return refuse("a model has only one such statement, and this is its second");
        }
        seen.push(found.0);
    }
    if matches!(found.0, USERS | ROUTE | OUTAGE | SUBMIT) {
        require_version(input, draft, &found);
    }
    match found.0 {
        HOST => icons::host(rest, draft),
        CLUSTER => icons::cluster(rest, draft),
        INET => icons::internet(rest, draft),
        LINK => icons::link(rest, draft),
        LOAD => {
            draft.mark(Subject::Load(0), Field::Name, found.1);
            load::load(rest, draft)
        }
        USERS => {
            let (rest, owners) = until_end(name("an owner's name"))(rest)?;
            draft.mark(Subject::Model, Field::Owner, found.1);
            draft
                .model
                .owners
                .extend(owners.into_iter().map(|owner| owner.0));
            Ok((rest, ()))
        }
        ROUTE => route(rest, draft),
        OUTAGE => outage(rest, draft),
        SUBMIT => receivers(rest, draft),
        _ => {
            input.text.extended.set(true);
            refuse("the version statement must come first")
        }
    }
}

fn hop(input: Input<'_>) -> Parse<'_, Spanned<Hop>> {
    (opt(keyword(&[BACK])), name("a link's name"))
        .map(|(back, Spanned(name, span))| {
            Spanned(Hop::new(name).with_reversed(back.is_some()), span)
        })
        .parse(input)
}

fn route<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let ends = (name("the route's start"), name("the route's end"));
    let hops = preceded(keyword(&[VIA]), until_end(hop));
    let (rest, ((from, to), both, hops)) = (ends, opt(keyword(&[BOTH])), hops).parse(input)?;
    let subject = Subject::Route(draft.model.routes.len() as u32);
    draft.mark(subject, Field::Name, from.1.start..to.1.end);
    let route = Route::new(
        from.mark(draft, subject, Field::From),
        to.mark(draft, subject, Field::To),
        mark_items(hops, draft, subject),
    );
    draft.model.routes.push(route.with_two_way(both.is_some()));
    Ok((rest, ()))
}

fn window(input: Input<'_>) -> Parse<'_, Spanned<(f64, f64)>> {
    let times = (
        seconds("the time of the failure"),
        seconds("the time of the repair"),
    );
    preceded(keyword(&[DOWN]), cut(times))
        .map(|(start, end)| Spanned((start.0, end.0), start.1.start..end.1.end))
        .parse(input)
}

fn outage<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let subject = Subject::Outage(draft.model.outages.len() as u32);
    let (input, target) = name("a worker's or a cluster's name")(input)?;
    let target = target.mark(draft, subject, Field::Name);
    let (after_kind, kind) = keyword(&[DOWN, FAILS])(input)?;
    let (rest, outage) = if kind.0 == DOWN {
        let (mut rest, mut windows) = (input, Vec::new());
        while let (after, Some(found)) = opt(window).parse(rest)? {
            windows.push(found);
            rest = after;
        }
        (
            rest,
            Outage::listed(target, mark_items(windows, draft, subject)),
        )
    } else {
        let (rest, (failure, repair)) =
            (law, preceded(keyword(&[REPAIR]), law)).parse(after_kind)?;
        let failure = failure.mark(draft, subject, Field::Item(0));
        (
            rest,
            Outage::random(target, failure, repair.mark(draft, subject, Field::Item(1))),
        )
    };
    draft.model.outages.push(outage);
    Ok((rest, ()))
}

fn receivers<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let (mut rest, kind) = keyword(&[ALL, TOP, TO])(input)?;
    draft.model.receivers = match kind.mark(draft, Subject::Receivers, Field::Name) {
        ALL => Receivers::All,
        TOP => Receivers::Top,
        _ => {
            let names;
            (rest, names) = until_end(name("a master's name"))(rest)?;
            Receivers::Named(mark_items(names, draft, Subject::Receivers))
        }
    };
    Ok((rest, ()))
}
