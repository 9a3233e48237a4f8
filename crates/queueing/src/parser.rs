//! Reads the sections of a text, and goes on after a fault.

use gridloom_core::{Diagnostic, Diagnostics};
use gridloom_model::{Field, Load, MachineLoad, Parsed, Subject};
use gridloom_syntax::keyword::{Keyword, LOAD_KINDS, MACHINE, RANDOM};
use gridloom_syntax::value::{keyword, name};
use gridloom_syntax::{Draft, Input, Parse, Text, load};

use crate::centres::centre;
use crate::connections::{Connection, connect, connection, strip_prefix};
use crate::keywords::*;

/// Reads a queueing text. [`Parsed::check`] then tells whether its model can run.
///
/// If every centre's name starts with `cs_`, that prefix is dropped.
///
/// # Errors
/// If a part of the text cannot be read. The error lists each such part, and the faults of the
/// others.
pub fn parse(text: &str) -> Result<Parsed, Diagnostics> {
    let mut draft = Draft::new(text)?;
    let source = Text::new(text, ends_list);
    let mut connections = Vec::new();
    let mut input = source.input();
    let starts_section: fn(Input<'_>) -> bool = |input| input.is_at(SECTIONS);
    input = match keyword(&[MODEL])(input) {
        Ok((rest, _)) => rest,
        Err(error) if starts_section(input) => {
            input.recover(error, &mut draft, starts_section);
            input
        }
        Err(error) => input.recover(error, &mut draft, starts_section),
    };
    while !draft.has_too_many_errors() {
        input = match keyword(SECTIONS)(input) {
            Ok((rest, found)) => match found.0 {
                TASK => {
                    if draft.model.load.is_some() {
                        let message = "a model has only one such section, and this is its second";
                        draft.report(Diagnostic::error(message).with_span(found.1.clone()));
                    }
                    draft.mark(Subject::Load(0), Field::Name, found.1);
                    let rest = match task(rest, &mut draft) {
                        Ok((rest, ())) => rest,
                        Err(error) => input.recover(error, &mut draft, is_at_bracket),
                    };
                    close(rest, &mut draft, &[END_TASK])
                }
                CENTRES => {
                    let rest = repeat(rest, &mut draft, ends_list, centre);
                    close(rest, &mut draft, &[END_CENTRES])
                }
                CONNECTIONS => {
                    let rest = repeat(rest, &mut draft, is_at_bracket, |input, _| {
                        let (rest, found): (_, Connection) = connection(input)?;
                        connections.push(found);
                        Ok((rest, ()))
                    });
                    close(rest, &mut draft, &[END_CONNECTIONS])
                }
                _ => {
                    if rest.token().is_some() {
                        rest.recover(rest.expected("the end of the text"), &mut draft, |_| true);
                    }
                    break;
                }
            },
            Err(error) => {
                let rest = input.recover(error, &mut draft, starts_section);
                if rest.token().is_none() {
                    break;
                }
                rest
            }
        };
    }
    strip_prefix(&mut draft, &mut connections);
    connect(&mut draft, connections);
    source.finish(draft)
}

/// Reads items up to the end of their section. After a fault, goes on where `resumes` holds.
fn repeat<'a>(
    mut input: Input<'a>,
    draft: &mut Draft<'_>,
    resumes: fn(Input<'_>) -> bool,
    mut item: impl FnMut(Input<'a>, &mut Draft<'_>) -> Parse<'a, ()>,
) -> Input<'a> {
    while input.token().is_some() && !is_at_bracket(input) && !draft.has_too_many_errors() {
        input = match item(input, draft) {
            Ok((rest, ())) => rest,
            Err(error) => input.recover(error, draft, resumes),
        };
    }
    input
}

/// Reads the keyword that ends a section.
fn close<'a>(input: Input<'a>, draft: &mut Draft<'_>, end: &'static [Keyword]) -> Input<'a> {
    match keyword(end)(input) {
        Ok((rest, _)) => rest,
        // The caller reports that the text ends early.
        Err(_) if input.token().is_none() => input,
        Err(error) => {
            let rest = input.recover(error, draft, |input| input.is_at(SECTIONS));
            if input.is_at(SECTIONS) { input } else { rest }
        }
    }
}

fn task<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let (mut input, kind) = keyword(LOAD_KINDS)(input)?;
    let (rest, load) = match kind.0 {
        RANDOM => load::random(input, draft).map(|(rest, tasks)| (rest, Load::Random(tasks)))?,
        MACHINE => {
            let mut loads = Vec::new();
            while input.token().is_some() && !is_at_bracket(input) {
                let subject = Subject::Load(loads.len() as u32);
                let (rest, master) = name("a master's name")(input)?;
                let (rest, tasks) = load::machine_tasks(rest, draft, subject)?;
                loads.push(MachineLoad::new(
                    master.mark(draft, subject, Field::Name),
                    tasks,
                ));
                input = rest;
            }
            (input, Load::Machine(loads))
        }
        _ => load::trace(input, draft).map(|(rest, trace)| (rest, Load::Trace(trace)))?,
    };
    draft.model.load = Some(load);
    Ok((rest, ()))
}
