//! The outputs wanted of a study.

use std::path::{Path, PathBuf};

use gridloom_core::suggest;

use super::Simulation;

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
}

pub(super) fn check_metric(metric: &str, simulations: &[Simulation]) -> Result<(), String> {
    let mut known = Vec::new();
    for name in simulations.iter().flat_map(|it| it.kind().metric_names()) {
        if !known.contains(&name) {
            known.push(name);
        }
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
