//! Which metrics a study keeps, and which files it writes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridloom_core::output::OutputFile;
use gridloom_core::suggest;

use super::stored::Bounded;
use super::{BatchSweep, Error, GridSweep, Plan, Results, Simulation, Study};
use crate::files::folder_of;

/// What a file of results holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputKind {
    /// The table in CSV.
    Csv,
    /// Each run's values in CSV.
    RunsCsv,
    /// Everything in JSON.
    Json,
    /// The study file, followed by everything.
    Xml,
    /// A page with charts.
    Report,
}

impl OutputKind {
    pub(super) const ELEMENTS: [(Self, &'static str); 5] = [
        (Self::Csv, "csv"),
        (Self::RunsCsv, "runs-csv"),
        (Self::Json, "json"),
        (Self::Xml, "xml"),
        (Self::Report, "report"),
    ];

    /// The kind that a name ending in `.csv`, `.json`, `.xml` or `.html` stands for.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "json" => Some(Self::Json),
            "xml" => Some(Self::Xml),
            "html" | "htm" => Some(Self::Report),
            _ => None,
        }
    }
}

/// The outputs wanted of a study. By default: every metric, per class too, and no file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outputs {
    /// The metrics to keep, in this order; with none, all.
    pub metrics: Vec<String>,
    /// Whether each class gets rows of its own. A grid's classes are its users.
    pub per_class: bool,
    /// The files to write, relative to the study's folder.
    pub files: Vec<(OutputKind, PathBuf)>,
}

impl Default for Outputs {
    fn default() -> Self {
        Self {
            metrics: Vec::new(),
            per_class: true,
            files: Vec::new(),
        }
    }
}

impl Outputs {
    /// Every metric, per class too, and no file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps this metric, after those named before.
    #[must_use]
    pub fn with_metric(mut self, metric: impl Into<String>) -> Self {
        self.metrics.push(metric.into());
        self
    }

    /// Sets [`per_class`](Self::per_class).
    #[must_use]
    pub fn with_per_class(self, per_class: bool) -> Self {
        Self { per_class, ..self }
    }

    /// Adds a file.
    #[must_use]
    pub fn with_file(mut self, kind: OutputKind, file: impl Into<PathBuf>) -> Self {
        self.files.push((kind, file.into()));
        self
    }

    /// Finds before the runs what would otherwise fail after them.
    pub(super) fn check(&self, study: &Study) -> Result<(), Error> {
        for metric in &self.metrics {
            check_metric(metric, &study.simulations).map_err(Error::Setting)?;
        }
        for (index, (_, file)) in self.files.iter().enumerate() {
            let path = resolve(&study.folder, file);
            if self.files[..index]
                .iter()
                .any(|(_, earlier)| earlier == file)
            {
                return Err(Error::Setting(format!(
                    "two outputs are both {}",
                    path.display()
                )));
            }
            let folder = Path::new(".").join(folder_of(&path));
            if !folder.is_dir() || path.is_dir() {
                return Err(Error::Setting(format!(
                    "cannot write {}: it is not a file in an existing folder",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    pub(super) fn spare_inputs(&self, folder: &Path, plan: &Plan) -> Result<(), Error> {
        let existing = self
            .files
            .iter()
            .filter_map(|(_, file)| resolve(folder, file).canonicalize().ok());
        for output in existing {
            let is_output = |path: &&Path| path.canonicalize().is_ok_and(|path| path == output);
            if let Some(input) = plan.input_files().find(is_output) {
                return Err(Error::Setting(format!(
                    "an output would overwrite the input {}",
                    input.display()
                )));
            }
        }
        Ok(())
    }

    pub(super) fn select(&self, results: &mut Results) {
        let place = |metric: &str| self.metrics.iter().position(|wanted| wanted == metric);
        results.retain(|class, metric| {
            (self.per_class || class.is_none())
                && (self.metrics.is_empty() || place(metric).is_some())
        });
        let groups = results.rows.chunk_by_mut(|a, b| {
            (&a.simulation, &a.levels, &a.class) == (&b.simulation, &b.levels, &b.class)
        });
        groups.for_each(|rows| rows.sort_by_key(|row| place(&row.metric)));
    }
}

pub(super) fn check_metric(metric: &str, simulations: &[Simulation]) -> Result<(), String> {
    let has = |kind: fn(&Simulation) -> bool| simulations.iter().any(kind);
    let mut known = Vec::new();
    if has(|simulation| matches!(simulation, Simulation::Batch(_))) {
        known.extend(BatchSweep::metrics());
    }
    if has(|simulation| matches!(simulation, Simulation::Grid(_))) {
        known.extend(GridSweep::metrics());
    }
    if known.is_empty() || known.contains(&metric) {
        return Ok(());
    }
    Err(match suggest(metric, known.iter().copied()) {
        Some(near) => format!("unknown metric `{metric}`; did you mean `{near}`?"),
        None => format!(
            "unknown metric `{metric}`; expected one of {}",
            known.join(", ")
        ),
    })
}

/// `-` is standard output wherever the study is.
fn resolve(folder: &Path, file: &Path) -> PathBuf {
    if file == Path::new("-") {
        file.to_owned()
    } else {
        folder.join(file)
    }
}

impl Study {
    /// Where its outputs go.
    pub fn output_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.outputs
            .files
            .iter()
            .map(|(_, file)| resolve(&self.folder, file))
    }

    /// Writes the files of its outputs, each whole or not at all. `report` renders a page, as
    /// `gridloom_report::study::page` can; it is called only if one is wanted. Results without
    /// any run write nothing, so that they do not replace earlier ones.
    ///
    /// # Errors
    /// The first file that cannot be written, or would be too long to be read back. The others
    /// are written all the same.
    pub fn write_outputs(
        &self,
        results: &Results,
        report: impl Fn(&Results) -> String,
    ) -> io::Result<()> {
        if results.runs.is_empty() {
            return Ok(());
        }
        let write = |((kind, _), path): (&(OutputKind, _), PathBuf)| {
            let mut file = OutputFile::create(&path)?;
            match kind {
                OutputKind::Csv => results.write_csv(&mut file)?,
                OutputKind::RunsCsv => results.write_runs_csv(&mut file)?,
                OutputKind::Json => results.write_json(&mut file)?,
                OutputKind::Xml => {
                    // Running this copy must not write over the files of this run, or itself.
                    let mut copy = self.as_seen_from(&path);
                    copy.outputs.files.clear();
                    Bounded::xml(&mut file).write_all(copy.print_with(results).as_bytes())?;
                }
                OutputKind::Report => file.write_all(report(results).as_bytes())?,
            }
            file.commit()
        };
        let files = self.outputs.files.iter().zip(self.output_paths());
        let written: Vec<_> = files.map(write).collect();
        written.into_iter().collect()
    }
}
