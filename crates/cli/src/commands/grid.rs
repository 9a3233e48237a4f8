//! `gridloom grid`.

use std::collections::HashSet;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Context;
use gridloom::core::output::OutputFile;
use gridloom::core::{Law, Observer, TaskOutcome};
use gridloom::experiment::grid::{self, Masters, OutcomeWriter, Results, Scenario};
use gridloom::experiment::model::Document;
use gridloom::grid::Network;
use gridloom::policy::dispatch::Factory;
use gridloom::report::Page;
use gridloom::report::grid::{self as charts, Timeline};

use super::model::ImportArgs;
use super::trace_input::TraceArgs;
use crate::ui::{Ui, usage_error};

mod text;

const OUTPUT: &str = "Output";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The model: iconic or queueing text, .imsx, a SimGrid platform or GridSim source
    model: PathBuf,
    /// Replay this trace in place of the model's load
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[arg(long, value_name = "POLICY", value_delimiter = ',', help = policy_help())]
    policy: Vec<String>,
    /// The seed of the load, the outages and the policies
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How transfers share the network: store-and-forward or flow
    #[arg(long, value_name = "MODEL", default_value_t)]
    network: Network,
    /// The size in which a finished task returns [default: 1 kbit]
    #[arg(long, value_name = "MBIT", value_parser = not_negative)]
    result_size: Option<f64>,
    /// The Mbit of a task whose trace gives none: a number or a law
    #[arg(long, value_name = "LAW", default_value_t = Scenario::DEFAULT_DATA_LAW)]
    data_size: Law,
    /// The masters that receive the load: all (in blocks, as in iSPD), top or a,b (in turn), or
    /// a:100,b:50 (blocks of these sizes)
    #[arg(long, value_name = "MASTERS")]
    submit_to: Option<Masters>,
    /// Multiply the rate of arrivals
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = positive)]
    intensity: f64,
    /// List every host, link and user
    #[arg(long, help_heading = OUTPUT)]
    details: bool,
    /// Write one row for each task
    #[arg(long, value_name = "CSV", help_heading = OUTPUT)]
    outcomes: Option<PathBuf>,
    /// Write a page of charts
    #[arg(long, value_name = "HTML", help_heading = OUTPUT)]
    report: Option<PathBuf>,
    /// Save the tasks, with the sizes that were filled in, as a WMS trace to replay
    #[arg(long, value_name = "WMSX", help_heading = OUTPUT)]
    save_trace: Option<PathBuf>,
    #[command(flatten)]
    import: ImportArgs,
    #[command(flatten)]
    reading: TraceArgs,
}

fn policy_help() -> String {
    let names = Factory::names().collect::<Vec<_>>().join(", ");
    format!(
        "Replace the top masters' policy by a rule file or one of {names}. Give several, or `all`, to compare them"
    )
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("expected a number that is not negative")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    not_negative(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or("expected a positive number")
}

impl Args {
    fn policies(&self) -> anyhow::Result<Vec<Factory>> {
        let mut policies = Vec::new();
        for name in self.policy.iter().map(|name| name.trim()) {
            if name.eq_ignore_ascii_case("all") {
                policies.extend(Factory::names().flat_map(Factory::named));
                continue;
            }
            policies.push(grid::policy(name).map_err(|error| match error {
                grid::Error::UnknownPolicy(_) => usage_error(error),
                _ => error.into(),
            })?);
        }
        Ok(policies)
    }

    fn document(&self) -> anyhow::Result<Document> {
        let stdin = Path::new("-");
        if self.model == stdin && self.trace.as_deref() == Some(stdin) {
            return Err(usage_error(
                "the model and the trace cannot both come from standard input",
            ));
        }
        Ok(self.import.options().open(&self.model)?)
    }

    fn scenario(&self, document: &Document) -> anyhow::Result<Scenario> {
        let mut scenario = Scenario::from_document(document)?
            .with_trace_options(self.reading.options()?)
            .with_seed(self.seed)
            .with_network(self.network)
            .with_data_law(self.data_size.clone())
            .with_intensity(self.intensity);
        if let Some(path) = &self.trace {
            scenario = scenario.with_trace(path);
        }
        if let Some(mbit) = self.result_size {
            scenario = scenario.with_result_size(mbit);
        }
        if let Some(masters) = &self.submit_to {
            scenario = scenario.with_masters(masters.clone());
        }
        if let Some(speed) = self.reading.reference_speed {
            scenario = scenario.with_reference_speed(speed);
        }
        Ok(scenario)
    }
}

pub(crate) fn run(args: Args, ui: &Ui) -> anyhow::Result<()> {
    let policies = args.policies()?;
    let document = args.document()?;
    let scenario = args.scenario(&document)?;
    ui.diagnostics(scenario.warnings());
    let mut variants: Vec<_> = policies
        .into_iter()
        .map(|policy| scenario.clone().with_policy(policy))
        .collect();
    if variants.is_empty() {
        variants.push(scenario.clone());
    }

    // Both files are opened first, so that a wrong path does not cost a long run.
    let create = |path: &PathBuf| OutputFile::create(path).with_context(|| name(Some(path)));
    let mut report = args.report.as_ref().map(create).transpose()?;
    let outcomes = args.outcomes.as_ref().map(create).transpose()?;
    let mut outcomes = outcomes
        .map(|file| OutcomeWriter::new(file, scenario.platform()))
        .transpose()?;
    let (mut runs, mut timelines) = (Vec::new(), Vec::new());
    for variant in &variants {
        if let Some(outcomes) = &mut outcomes {
            outcomes.set_policy(&variant.policy_name()?);
        }
        let mut timeline = report.is_some().then(|| Timeline::new(scenario.platform()));
        runs.push(simulate(
            variant,
            (outcomes.as_mut(), timeline.as_mut()),
            ui,
        )?);
        timelines.extend(timeline);
    }
    remark(&runs, ui);

    if let Some(file) = &mut report {
        let page = page(&args, &document, &scenario, &runs, &timelines);
        file.write_all(page.render().as_bytes())
            .with_context(|| name(args.report.as_ref()))?;
    }
    if let Some(path) = &args.save_trace
        && let Some(masters) = scenario.save_trace(path)?
    {
        ui.note(format_args!(
            "to replay {} with the same split, add --submit-to {masters}",
            path.display()
        ));
    }
    if let Some(outcomes) = outcomes {
        outcomes
            .finish()
            .and_then(OutputFile::commit)
            .with_context(|| name(args.outcomes.as_ref()))?;
    }
    if let Some(file) = report {
        file.commit().with_context(|| name(args.report.as_ref()))?;
    }
    match &runs[..] {
        [only] => ui.result(only, || text::one_run(only, args.details)),
        _ => ui.result(&serde_json::json!({ "runs": runs }), || {
            text::comparison(&runs, args.details)
        }),
    }
}

fn name(path: Option<&PathBuf>) -> String {
    path.map(|path| path.display().to_string())
        .unwrap_or_default()
}

fn page(
    args: &Args,
    document: &Document,
    scenario: &Scenario,
    runs: &[Results],
    timelines: &[Timeline],
) -> Page {
    let file_name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let load = args
        .trace
        .as_deref()
        .map_or_else(|| "The model's own load".to_owned(), file_name);
    let shown: Vec<_> = (runs.iter().zip(timelines))
        .map(|(run, timeline)| charts::Run::new(&run.policy, &run.summary, timeline))
        .collect();
    let page = charts::page(
        &file_name(&args.model),
        &document.model,
        scenario.platform(),
        &shown,
    )
    .with_subtitle(format!(
        "{load}, {} network, seed {}",
        args.network, args.seed
    ));
    let page = runs
        .iter()
        .take(1)
        .flat_map(|run| &run.warnings)
        .fold(page, Page::with_warning);
    notes(runs).into_iter().fold(page, Page::with_note)
}

fn simulate(
    scenario: &Scenario,
    observer: impl Observer<TaskOutcome>,
    ui: &Ui,
) -> anyhow::Result<Results> {
    let bar = ui.progress("tasks", None);
    Ok(scenario.run_with_progress(observer, |progress| {
        bar.set(progress.completed, Some(progress.total));
        ControlFlow::Continue(())
    })?)
}

/// Each note once, although the runs share most.
fn notes(runs: &[Results]) -> Vec<&String> {
    let mut seen = HashSet::new();
    runs.iter()
        .flat_map(|run| &run.notes)
        .filter(|&note| seen.insert(note))
        .collect()
}

fn remark(runs: &[Results], ui: &Ui) {
    runs.iter()
        .take(1)
        .flat_map(|run| &run.warnings)
        .for_each(|warning| ui.warn(warning));
    notes(runs).into_iter().for_each(|note| ui.note(note));
}
