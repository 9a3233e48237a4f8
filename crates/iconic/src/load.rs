//! The load statement, with its extensions.

use gridloom_core::Diagnostic;
use gridloom_model::{Arrivals, Field, Load, MachineLoad, Subject, Tasks, TraceFormat};
use gridloom_syntax::keyword::{LOAD_KINDS, MACHINE, RANDOM};
use gridloom_syntax::load::{self as plain, mark_tasks, task_count};
use gridloom_syntax::value::{keyword, law, name, seconds};
use gridloom_syntax::{Draft, Input, Parse, Spanned};
use nom::Parser;
use nom::sequence::preceded;

use crate::keywords::*;
use crate::parser::extension;

pub(crate) fn load<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, ()> {
    let (input, kind) = keyword(LOAD_KINDS)(input)?;
    let (rest, load) = match kind.0 {
        RANDOM => {
            let (rest, tasks) = match extension(input, draft, &[TASKS]) {
                Some((rest, _)) => tasks(rest, draft, Subject::Load(0))?,
                None => plain::random(input, draft)?,
            };
            (rest, Load::Random(tasks))
        }
        MACHINE => machine(input, draft)?,
        _ => trace(input, draft)?,
    };
    draft.model.load = Some(load);
    Ok((rest, ()))
}

/// What follows `TASKS`.
fn tasks<'a>(input: Input<'a>, draft: &mut Draft<'_>, subject: Subject) -> Parse<'a, Tasks> {
    let (work, data) = (
        preceded(keyword(&[WORK]), law),
        preceded(keyword(&[DATA]), law),
    );
    let (rest, (count, work, data)) = (task_count, work, data).parse(input)?;
    let tasks = mark_tasks(draft, subject, count, work, data);
    let Some((rest, kind)) = extension(rest, draft, &[BURST, POISSON]) else {
        let stray = rest
            .token()
            .is_some_and(|(_, token)| !token.first_on_line && !token.is(&[APPLICATION]));
        let entry = matches!(rest.peek(), [_, Some(second)] if second.is(&[TASKS]));
        if stray && !entry && !rest.is_at_end() {
            return Err(rest.expected_keyword(&[BURST, POISSON]));
        }
        return Ok((rest, tasks));
    };
    let (rest, mean) = seconds("a mean time in seconds")(rest)?;
    let mean = mean.mark(draft, subject, Field::Arrivals);
    let arrivals = match kind.0 {
        BURST => Arrivals::Burst { mean },
        _ => Arrivals::Poisson { mean_gap: mean },
    };
    Ok((rest, tasks.with_arrivals(arrivals)))
}

fn machine<'a>(mut input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, Load> {
    let mut loads = Vec::new();
    while !input.is_at_end() {
        let subject = Subject::Load(loads.len() as u32);
        let (rest, master) = name("a master's name")(input)?;
        let (rest, tasks) = match extension(rest, draft, &[TASKS]) {
            Some((rest, _)) => tasks(rest, draft, subject)?,
            None => plain::machine_tasks(rest, draft, subject)?,
        };
        let mut load = MachineLoad::new(master.mark(draft, subject, Field::Name), tasks);
        input = rest;
        // Without extensions, `owner` and `application` may be the next master's name.
        while input.token().is_some_and(|(_, token)| {
            input.text.extended.get() || token.is_exactly(&[OWNER, APPLICATION])
        }) && let Some((rest, option)) = extension(input, draft, &[OWNER, APPLICATION])
        {
            let value;
            (input, value) = name("a name")(rest)?;
            match option.0 {
                OWNER => load.owner = value.mark(draft, subject, Field::Owner),
                _ => load.application = Some(value.0),
            }
        }
        loads.push(load);
    }
    Ok((input, Load::Machine(loads)))
}

fn trace<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, Load> {
    let (mut input, mut trace) = plain::trace(input, draft)?;
    while let Some((rest, option)) = extension(input, draft, &[TASKS, FORMAT]) {
        if option.0 == TASKS {
            let count;
            (input, count) = task_count(rest)?;
            trace.tasks = Some(count.0);
        } else {
            let (after, Spanned(format, span)) = name("iSPD, SWF or GWF")(rest)?;
            let unknown = || {
                after.refuse(
                    Diagnostic::error(format!("expected iSPD, SWF or GWF, found `{format}`"))
                        .with_span(span),
                )
            };
            trace.format = Some(TraceFormat::from_name(&format).ok_or_else(unknown)?);
            input = after;
        }
    }
    Ok((input, Load::Trace(trace)))
}
