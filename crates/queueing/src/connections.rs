//! Gives the links their ends, and the centres the names of icons.

use std::collections::{HashMap, HashSet};

use gridloom_core::Diagnostic;
use gridloom_model::{Ends, Field, Subject};
use gridloom_syntax::value::name;
use gridloom_syntax::{Draft, Input, Parse, Spanned, for_each_reference};
use nom::Parser;

use crate::PREFIX;
use crate::keywords::is_at_bracket;

pub(crate) type Connection = [Spanned<String>; 2];

pub(crate) fn connection(input: Input<'_>) -> Parse<'_, Connection> {
    const TARGET: &str = "the centre that the connection reaches";
    let (rest, from) = name("a centre's name").parse(input)?;
    if is_at_bracket(rest) {
        return Err(rest.expected(TARGET));
    }
    name(TARGET).map(|to| [from.clone(), to]).parse(rest)
}

fn has_prefix(name: &str) -> bool {
    name.len() > PREFIX.len()
        && name.as_bytes()[..PREFIX.len()].eq_ignore_ascii_case(PREFIX.as_bytes())
}

/// Drops the prefix, if every centre has it. The example of iSPD's authors leaves it out of the
/// lists of slaves, so references may lack it.
pub(crate) fn strip_prefix(draft: &mut Draft<'_>, connections: &mut [Connection]) {
    let model = &mut draft.model;
    if !model.icons().all(|(_, name)| has_prefix(name)) {
        return;
    }
    let strip = |name: &mut String| {
        if has_prefix(name) {
            name.drain(..PREFIX.len());
        }
    };
    (model.hosts.iter_mut().map(|icon| &mut icon.name))
        .chain(model.clusters.iter_mut().map(|icon| &mut icon.name))
        .chain(model.internets.iter_mut().map(|icon| &mut icon.name))
        .chain(model.links.iter_mut().map(|icon| &mut icon.name))
        .chain(connections.iter_mut().flatten().map(|end| &mut end.0))
        .for_each(strip);
    for_each_reference(model, |_, _, name| strip(name));
}

/// A link has two connections: one from its source, and one to its target.
pub(crate) fn connect(draft: &mut Draft<'_>, connections: Vec<Connection>) {
    // A centre that could not be read would make its connections look wrong.
    let whole = !draft.has_errors();
    let names: Vec<String> = draft
        .model
        .links
        .iter()
        .map(|link| link.name.clone())
        .collect();
    let exact: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let folded: HashMap<String, usize> = names
        .iter()
        .map(|name| name.to_lowercase())
        .zip(0..)
        .collect();
    let icons: HashSet<String> = draft
        .model
        .icons()
        .map(|(_, name)| name.to_owned())
        .collect();
    let link = |name: &String| match exact.get(name.as_str()) {
        None if !icons.contains(name) && folded.len() == exact.len() => {
            folded.get(&name.to_lowercase()).copied()
        }
        found => found.copied(),
    };

    let mut ends: Vec<[Option<Spanned<String>>; 2]> = vec![[None, None]; names.len()];
    for [from, to] in connections {
        let span = from.1.start..to.1.end;
        let (index, side, end) = match (link(&from.0), link(&to.0)) {
            (None, Some(index)) => (index, 0, from),
            (Some(index), None) => (index, 1, to),
            _ if !whole || draft.has_too_many_errors() => continue,
            (both, _) => {
                let unknown = [&from, &to]
                    .into_iter()
                    .find(|end| both.is_none() && !icons.contains(&end.0));
                draft.report(match unknown {
                    Some(Spanned(name, span)) => {
                        Diagnostic::error(format!("no centre is named `{name}`"))
                            .with_span(span.clone())
                            .with_suggestion(name, names.iter().take(10_000).map(String::as_str))
                    }
                    None => Diagnostic::error(
                        "a connection must have a link at exactly one of its ends",
                    )
                    .with_span(span),
                });
                continue;
            }
        };
        if let Some(earlier) = ends[index][side]
            .replace(end.clone())
            .filter(|earlier| earlier.0 != end.0)
        {
            let message = format!(
                "link `{}` already has `{}` at this end",
                names[index], earlier.0
            );
            draft.report(Diagnostic::error(message).with_span(span));
        }
    }
    let whole = !draft.has_errors();
    for (index, ends) in ends.into_iter().enumerate() {
        let subject = Subject::Link(index as u32);
        match ends {
            [Some(from), Some(to)] => {
                draft.model.links[index].ends = Some(Ends {
                    from: from.mark(draft, subject, Field::From),
                    to: to.mark(draft, subject, Field::To),
                });
            }
            [Some(only), None] | [None, Some(only)] if whole => {
                let message = format!("link `{}` is connected at this end only", names[index]);
                draft.report(Diagnostic::error(message).with_span(only.1));
            }
            _ => {}
        }
    }
}
