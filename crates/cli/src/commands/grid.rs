//! `gridloom grid`.

mod args;
mod text;

use std::io::Write;
use std::ops::ControlFlow;

use gridloom::core::output::OutputFile;
use gridloom::experiment::grid::{OutcomeWriter, Progress, Scenario, distinct_notes};
use gridloom::report::grid::{Timeline, results_page};

pub(crate) use args::Args;

use crate::flags::{Given, display_name};
use crate::ui::Ui;

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    args.files().check(ui)?;
    let policies = args.policies()?;
    let document = args.import.options().open(&args.model)?;
    let ui = args.files().reads(document.named_files()).check(ui)?;
    let scenario = args.scenario(&document)?;
    let platform = scenario.platform();
    ui.diagnostics(scenario.warnings());

    // Both files are opened first, so that a wrong path does not cost a long run.
    let report = args.report.as_ref().map(OutputFile::create).transpose()?;
    let create = |path| OutcomeWriter::new(OutputFile::create(path)?, platform);
    let mut outcomes = args.outcomes.as_ref().map(create).transpose()?;
    let (mut runs, mut timelines) = (Vec::new(), Vec::new());
    for index in 0..policies.len().max(1) {
        let variant = scenario
            .clone()
            .given(policies.get(index).cloned(), Scenario::with_policy);
        if let Some(outcomes) = &mut outcomes {
            outcomes.set_policy(&variant.policy_name()?);
        }
        let mut timeline = report.is_some().then(|| Timeline::new(platform));
        let bar = ui.progress("tasks", None);
        let show = |progress: &Progress| {
            bar.set(progress.completed, Some(progress.total));
            ControlFlow::Continue(())
        };
        runs.push(variant.run_with_progress((outcomes.as_mut(), timeline.as_mut()), show)?);
        timelines.extend(timeline);
    }
    ui.warn(&runs[0].warnings);
    ui.note(distinct_notes(&runs));

    if let Some(path) = &args.save_trace {
        let masters = scenario.save_trace(path)?;
        ui.note(masters.map(|masters| text::replay_note(path, &masters)));
    }
    if let Some(outcomes) = outcomes {
        outcomes.finish()?.commit()?;
    }
    if let Some(mut file) = report {
        let (title, shown) = (display_name(&args.model), runs.iter().zip(&timelines));
        let page = results_page(&title, &document.model, platform, shown)
            .with_subtitle(text::subtitle(args.trace.as_deref(), &runs[0]));
        file.write_all(crate::report::render(page).as_bytes())?;
        file.commit()?;
    }
    match &runs[..] {
        [only] => ui.result(only, || text::one_run(only, args.details)),
        _ => ui.result(&serde_json::json!({ "runs": runs }), || {
            text::comparison(&runs, args.details)
        }),
    }
}
