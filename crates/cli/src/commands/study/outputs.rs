//! Where a study's results go.

use std::path::{self, PathBuf};

use gridloom::experiment::study::{OutputKind, Results, Study};
use gridloom::report::Provenance;
use gridloom::report::study::page;

use super::definition::Definition;
use super::text;
use crate::flags::{Given, is_standard_stream};
use crate::ui::Ui;

const RESULTS: &str = "Results";

#[derive(Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// Write the table to a .csv file, or everything to a .json or .xml file; may be repeated;
    /// `-` is CSV on standard output
    #[arg(long, short, value_name = "FILE", value_parser = kind_and_path, visible_alias = "out", help_heading = RESULTS)]
    output: Vec<(OutputKind, PathBuf)>,

    /// Write each run's own values
    #[arg(long, value_name = "CSV", help_heading = RESULTS)]
    runs: Option<PathBuf>,

    /// Write a page with charts
    #[arg(long, value_name = "HTML", help_heading = RESULTS)]
    report: Option<PathBuf>,

    /// Keep only these metrics; the first leads the summary
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = RESULTS)]
    metric: Vec<String>,
}

fn kind_and_path(text: &str) -> Result<(OutputKind, PathBuf), &'static str> {
    let kind = OutputKind::from_path(text).or((text == "-").then_some(OutputKind::Csv));
    Ok((
        kind.ok_or("expected a name that ends in .csv, .json or .xml")?,
        text.into(),
    ))
}

impl OutputArgs {
    /// The study with these outputs beside its own, once its files are known to go together.
    pub(super) fn study(&self, definition: &Definition, ui: &Ui) -> anyhow::Result<(Study, Ui)> {
        let mut study = definition.study()?;
        let runs = self.runs.clone().map(|path| (OutputKind::RunsCsv, path));
        let report = self.report.clone().map(|path| (OutputKind::Report, path));
        for (kind, mut path) in self.output.iter().cloned().chain(runs).chain(report) {
            // A flag's path starts from the working folder, not the study's.
            if !is_standard_stream(&path) {
                path = path::absolute(path)?;
            }
            study.outputs.files.push((kind, path));
        }
        if !self.metric.is_empty() {
            study.outputs.metrics.clone_from(&self.metric);
        }
        let files = definition.inputs(&study).writes(study.output_paths());
        Ok((study, files.check(ui)?))
    }
}

pub(super) fn publish(study: &Study, results: &Results, ui: &Ui) -> anyhow::Result<()> {
    ui.note(text::notes(results));
    study.write_outputs(results, |results| {
        crate::report::render(page(results).with_provenance(provenance(study)))
    })?;
    ui.result(results, || match study.outputs.metrics.len() {
        0 => results.to_string(),
        chosen => results.describe(chosen),
    })
}

/// The results know the levels of a study, but not its other settings.
fn provenance(study: &Study) -> Provenance {
    let mut shown = study.clone().with_folder("");
    shown.outputs.files.clear();
    let provenance = Provenance::new().with_listing("Study", shown.print());
    provenance.given(study.filters(), Provenance::with_filter)
}

/// Fails if any run is not in the results, and names those runs.
pub(super) fn refuse_problems(results: &Results, advice: &str) -> anyhow::Result<()> {
    let (count, planned) = (results.problems.len(), results.planned);
    let lines: String = text::problems(results)
        .map(|line| format!("\n  {line}"))
        .collect();
    anyhow::ensure!(
        count == 0,
        "the results lack {count} of {planned} runs{advice}{lines}"
    );
    Ok(())
}
