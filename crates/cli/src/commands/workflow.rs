//! `gridloom workflow`.

mod args;
mod text;

use std::io::Write;

use gridloom::core::output::OutputFile;
use gridloom::experiment::workflow::{Description, Input, write_outcomes};
use gridloom::report;
use gridloom::workflow::Outcome;

pub(crate) use args::Args;

use crate::flags::display_name;
use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let ui = args.files().check(ui)?;
    let policies = args.policies()?;
    let inputs = args.inputs()?;
    let save = || {
        args.save
            .as_ref()
            .map(|path| inputs[0].save(path))
            .transpose()
    };
    let Some(model) = &args.model else {
        save()?;
        return describe(&inputs, &ui);
    };
    let document = args.import.options().open(model)?;
    args.files().reads(document.named_files()).check(&ui)?;
    let (platform, warnings) = document.check()?;
    ui.diagnostics(&warnings);
    let scenario = args.scenario(&inputs, platform);

    // Both files are opened first, so that a wrong path does not cost a long run.
    let report = args.report.as_ref().map(OutputFile::create).transpose()?;
    let outcomes = args.outcomes.as_ref().map(OutputFile::create).transpose()?;
    let (mut runs, mut schedules) = (Vec::new(), Vec::new());
    let total = task_count(&inputs) * u64::from(args.copies) * policies.len() as u64;
    let (bar, mut done) = (ui.progress("tasks", Some(total)), 0_u64);
    for policy in policies {
        let mut tasks = Vec::new();
        runs.push(
            scenario
                .clone()
                .with_policy(policy)
                .run(|outcome: &Outcome| {
                    if let Outcome::Task(task) = outcome {
                        tasks
                            .extend((report.is_some() || outcomes.is_some()).then(|| task.clone()));
                        done += 1;
                        if done.is_multiple_of(1024) {
                            bar.set(done, Some(total));
                        }
                    }
                })?,
        );
        schedules.push(tasks);
    }
    drop(bar);
    ui.warn(&runs[0].warnings);

    save()?;
    let shown = || runs.iter().zip(schedules.iter().map(Vec::as_slice));
    if let Some(file) = outcomes {
        write_outcomes(file, shown())?.commit()?;
    }
    if let Some(mut file) = report {
        let subtitle = format!(
            "On {}, {} network, seed {}",
            display_name(model),
            runs[0].network,
            runs[0].seed
        );
        let page = report::workflow::page(&display_name(&args.workflows[0]), shown())
            .with_subtitle(subtitle);
        file.write_all(crate::report::render(page).as_bytes())?;
        file.commit()?;
    }
    match &runs[..] {
        [only] => ui.result(only, || text::one_run(&inputs, only, args.details)),
        _ => ui.result(&serde_json::json!({ "runs": runs }), || {
            text::comparison(&inputs, &runs, args.details)
        }),
    }
}

fn task_count(inputs: &[Input]) -> u64 {
    inputs
        .iter()
        .map(|input| input.workflow.tasks().len() as u64)
        .sum()
}

fn describe(inputs: &[Input], ui: &Ui) -> anyhow::Result<()> {
    let warnings: Vec<_> = inputs.iter().flat_map(|input| &input.warnings).collect();
    ui.warn(&warnings);
    let description = Description::of(inputs);
    let mut object = serde_json::to_value(&description)?;
    object["tasks"] = task_count(inputs).into();
    object["warnings"] = serde_json::to_value(warnings)?;
    ui.result(&object, || text::graph(inputs, &description))
}
