//! iSPD's three loads, which both languages write alike.

use gridloom_core::{Diagnostic, Law};
use nom::Parser;

use crate::keyword::{MACHINE, RANDOM, TRACE};
use crate::value::{count, name, real, seconds};
use crate::{Draft, Input, Parse, Printer, Spanned};
use gridloom_model::{Arrivals, Field, Load, Subject, Tasks, TraceLoad};

const FIRST: Subject = Subject::Load(0);

fn two_stage(input: Input<'_>) -> Parse<'_, Spanned<Law>> {
    (
        real("a minimum size"),
        real("a middle size"),
        real("a maximum size"),
        real("a probability"),
    )
        .map(|(min, mid, max, p)| {
            let law = Law::TwoStageUniform {
                min: min.0,
                mid: mid.0,
                max: max.0,
                p: p.0,
            };
            Spanned(law, min.1.start..p.1.end)
        })
        .parse(input)
}

fn uniform(input: Input<'_>) -> Parse<'_, Spanned<Law>> {
    (real("a maximum size"), real("a minimum size"))
        .map(|(max, min)| {
            Spanned(
                Law::Uniform {
                    min: min.0,
                    max: max.0,
                },
                max.1.start..min.1.end,
            )
        })
        .parse(input)
}

/// A number of tasks.
pub fn task_count(input: Input<'_>) -> Parse<'_, Spanned<u64>> {
    count("a whole number of tasks")(input)
}

/// Tasks with a count and two laws, after noting where those stand.
pub fn mark_tasks(
    draft: &mut Draft<'_>,
    subject: Subject,
    count: Spanned<u64>,
    work: Spanned<Law>,
    data: Spanned<Law>,
) -> Tasks {
    Tasks::new(
        count.mark(draft, subject, Field::Count),
        work.mark(draft, subject, Field::Work),
        data.mark(draft, subject, Field::Data),
    )
}

/// What follows `RANDOM`.
pub fn random<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, Tasks> {
    let arrivals = (real("an unused 0"), seconds("a mean arrival time"));
    let (rest, (work, data, (unused, mean), count)) =
        (two_stage, two_stage, arrivals, task_count).parse(input)?;
    if unused.0 != 0.0 {
        let message = "this number is not used: the next two are the mean arrival time and the number of tasks";
        draft.report(Diagnostic::warning(message).with_span(unused.1));
    }
    let mean = mean.mark(draft, FIRST, Field::Arrivals);
    Ok((
        rest,
        mark_tasks(draft, FIRST, count, work, data).with_arrivals(Arrivals::Burst { mean }),
    ))
}

/// What follows a master's name in a `MACHINE` load.
pub fn machine_tasks<'a>(
    input: Input<'a>,
    draft: &mut Draft<'_>,
    subject: Subject,
) -> Parse<'a, Tasks> {
    let (rest, (count, work, data)) = (task_count, uniform, uniform).parse(input)?;
    Ok((
        rest,
        mark_tasks(draft, subject, count, work, data).with_arrivals(Arrivals::MACHINE),
    ))
}

/// What follows `TRACE`.
pub fn trace<'a>(input: Input<'a>, draft: &mut Draft<'_>) -> Parse<'a, TraceLoad> {
    let (rest, path) = name("a trace's path")(input)?;
    Ok((rest, TraceLoad::new(path.mark(draft, FIRST, Field::Name))))
}

/// Prints a load that iSPD's grammar can hold, from its kind on. `prefix` goes before a
/// master's name.
pub fn print(printer: &mut Printer, load: &Load, prefix: &str) {
    match load {
        Load::Random(tasks) => {
            printer.keyword(RANDOM);
            for law in [&tasks.work, &tasks.data] {
                printer.end_line();
                if let Law::TwoStageUniform { min, mid, max, p } = *law {
                    printer.whole(min).whole(mid).whole(max).real(p);
                }
            }
            printer
                .end_line()
                .word(0)
                .whole(tasks.arrivals.mean())
                .word(tasks.count);
        }
        Load::Machine(loads) => {
            printer.keyword(MACHINE);
            for load in loads {
                printer.end_line().name(&format!("{prefix}{}", load.master));
                print_machine_tasks(printer, &load.tasks);
            }
        }
        Load::Trace(trace) => _ = printer.keyword(TRACE).path(&trace.path),
        _ => {}
    }
}

/// Prints what follows a master's name in a `MACHINE` load.
fn print_machine_tasks(printer: &mut Printer, tasks: &Tasks) {
    printer.word(tasks.count);
    for law in [&tasks.work, &tasks.data] {
        if let Law::Uniform { min, max } = *law {
            printer.real(max).real(min);
        }
    }
}
