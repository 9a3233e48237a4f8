//! Printing and writing a study's results.

use std::fmt::Write;
use std::path::{self, Path, PathBuf};

use gridloom::core::units::{format_count, format_number};
use gridloom::experiment::study::{Completion, OutputKind, Results, Shard, Study};
use serde_json::json;

use super::definition::Definition;
use crate::ui::{Table, Ui, usage_error};

const RESULTS: &str = "Results";
const MOST_PROBLEMS: usize = 50;
const MOST_NOTES: usize = 20;

#[derive(Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// Write the table to a .csv, .json or .xml file; may be repeated; - is CSV on standard output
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

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

impl OutputArgs {
    /// The study with these outputs beside its own.
    pub(super) fn add_to(&self, definition: &Definition, ui: &Ui) -> anyhow::Result<Study> {
        let mut study = definition.study()?;
        let others = [
            (OutputKind::RunsCsv, &self.runs),
            (OutputKind::Report, &self.report),
        ];
        let others = others
            .into_iter()
            .filter_map(|(kind, path)| Some((kind, path.clone()?)));
        for (kind, path) in self.output.iter().cloned().chain(others) {
            // A flag's path starts from the working folder, not the study's.
            let path = if is_stdout(&path) {
                path
            } else {
                path::absolute(path)?
            };
            study.outputs.files.push((kind, path));
        }
        if !self.metric.is_empty() {
            study.outputs.metrics.clone_from(&self.metric);
        }
        if ui.wants_json() && study.output_paths().any(|path| is_stdout(&path)) {
            return Err(usage_error(
                "--json and a file named - both need standard output",
            ));
        }
        let file = definition.file().and_then(|file| file.canonicalize().ok());
        if file.is_some()
            && study
                .output_paths()
                .any(|path| path.canonicalize().ok() == file)
        {
            return Err(usage_error("an output would overwrite the study file"));
        }
        Ok(study)
    }
}

pub(super) fn publish(study: &Study, results: &Results, ui: &Ui) -> anyhow::Result<()> {
    abridged(results.notes.iter(), MOST_NOTES).for_each(|note| ui.note(note));
    // An empty table is of no use, and would replace the one from before.
    if !results.runs.is_empty() {
        study.save(results, |results| {
            gridloom::report::study::page(results).render()
        })?;
    }
    if study.output_paths().any(|path| is_stdout(&path)) {
        return Ok(());
    }
    ui.result(results, || describe(results, study.outputs.metrics.len()))
}

pub(super) fn of_shard(shard: Shard, outcome: &Completion, ui: &Ui) -> anyhow::Result<()> {
    let (runs, reused, failed) = (
        outcome.progress.total,
        outcome.progress.reused,
        outcome.progress.failed,
    );
    let object = json!({
        "shard": shard.to_string(),
        "runs": runs,
        "reused": reused,
        "failed": failed,
        "problems": outcome.results.problems,
    });
    ui.result(&object, || {
        format!(
            "shard {shard}: {} of {runs} runs are done; `study merge` joins the shards",
            runs - failed
        )
    })
}

pub(super) fn problem_lines(results: &Results) -> impl Iterator<Item = String> {
    abridged(results.problems.iter(), MOST_PROBLEMS)
}

/// Fails if any run is not in the results, and names those runs.
pub(super) fn refuse_problems(results: &Results, advice: &str) -> anyhow::Result<()> {
    let lines: String = problem_lines(results)
        .map(|line| format!("\n  {line}"))
        .collect();
    let (count, planned) = (results.problems.len(), results.planned);
    anyhow::ensure!(
        count == 0,
        "the results lack {count} of {planned} runs{advice}{lines}"
    );
    Ok(())
}

fn abridged(
    items: impl ExactSizeIterator<Item = impl ToString>,
    most: usize,
) -> impl Iterator<Item = String> {
    let more = (items.len() > most)
        .then(|| format!("and {} more, which --json lists", items.len() - most));
    items.take(most).map(|item| item.to_string()).chain(more)
}

fn describe(results: &Results, chosen_metrics: usize) -> String {
    let mut text = format!(
        "{}: {} of {} runs\n",
        results.name,
        format_count(results.runs.len() as u64),
        format_count(results.planned as u64)
    );
    for sweep in &results.simulations {
        let fixed = Some(sweep.describe_fixed()).filter(|fixed| !fixed.is_empty());
        let fixed = fixed.map(|fixed| format!(" ({fixed})")).unwrap_or_default();
        let _ = writeln!(text, "\n{}{fixed}\n{}", sweep.name, results.finding(sweep));
        let mut metrics = results.metrics(sweep);
        metrics.truncate(if chosen_metrics == 0 {
            3
        } else {
            chosen_metrics
        });
        if !metrics.is_empty() {
            let overview = results.overview(sweep, &metrics);
            let mut table = Table::new(overview.header);
            overview.rows.into_iter().for_each(|row| table.row(row));
            let _ = write!(text, "\n{table}");
        }
    }
    if results.rows.iter().any(|row| row.estimate.low.is_some()) {
        let _ = write!(
            text,
            "\n± is half a {}% interval.",
            format_number(100.0 * results.confidence, 4)
        );
        if results.rows.iter().any(|row| row.difference.is_some()) {
            text += " * marks a paired difference whose interval excludes 0.";
        }
    }
    text
}
