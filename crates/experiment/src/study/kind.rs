//! What a study needs of each kind of sweep, and what those kinds have in common.

use std::path::{Path, PathBuf};

use gridloom_text::xml::Writer;

use super::{Error, Input, Level, Measures, Run, RunError, Sweep};

/// Makes one run of a sweep whose inputs have been opened.
pub(super) type Simulate = Box<dyn Fn(&Run<'_>) -> Result<Measures, RunError> + Send + Sync>;

/// The sweep of one simulator. A new kind also needs its lines in `simulation.rs` and `study.xsd`.
pub(super) trait Kind {
    /// Its element in a study file.
    fn element(&self) -> &'static str;

    /// The name that the user gave it.
    fn name(&self) -> Option<&str>;

    /// How many levels were given for each factor.
    fn level_counts(&self) -> Vec<usize>;

    /// The metrics that its runs give.
    fn metric_names(&self) -> Vec<&'static str>;

    /// The files that it reads, with those that they name in turn.
    fn input_paths(&self, folder: &Path) -> Vec<PathBuf>;

    /// What selects or scales its inputs, in words.
    fn filters(&self) -> Vec<String>;

    /// Checks all that can be checked without opening a file.
    fn validate(&self) -> Result<(), String>;

    /// Opens the inputs, and adds the factors to `sweep`.
    fn prepare(&self, sweep: Sweep, folder: &Path) -> Result<(Sweep, Simulate), Error>;

    /// Writes the settings and children of its open element.
    fn print(&self, xml: &mut Writer);
}

/// A path as results and study files spell it.
pub(super) fn path_text(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

pub(super) fn file_input(folder: &Path, file: &Path) -> Result<Input, Error> {
    Input::file(path_text(file), folder.join(file))
}

/// The level that is named after `file`, and depends on it.
pub(super) fn file_level(folder: &Path, file: &Path) -> Result<Level, Error> {
    Ok(Level::new(path_text(file)).with_input(file_input(folder, file)?))
}

/// A model, and the files that it names. One that cannot be read is reported when it is prepared.
#[cfg(feature = "model")]
pub(super) fn model_paths(model: PathBuf) -> Vec<PathBuf> {
    let document = model.is_file().then(|| crate::model::open(&model).ok());
    let named = document.flatten().map(|document| document.named_files());
    [vec![model], named.unwrap_or_default()].concat()
}

/// The setters of a sweep's `name` and `intensities`.
macro_rules! sweep_setters {
    () => {
        /// Names the sweep.
        #[must_use]
        pub fn with_name(mut self, name: impl Into<String>) -> Self {
            self.name = Some(name.into());
            self
        }

        /// Adds intensities.
        #[must_use]
        pub fn with_intensities(mut self, intensities: impl IntoIterator<Item = f64>) -> Self {
            self.intensities.extend(intensities);
            self
        }
    };
}
pub(super) use sweep_setters;

pub(super) fn check_intensities(intensities: &[f64]) -> Result<(), String> {
    match intensities
        .iter()
        .find(|factor| !(factor.is_finite() && **factor > 0.0))
    {
        Some(factor) => Err(format!("an intensity must be above 0, found {factor}")),
        None => Ok(()),
    }
}

/// Says how a factor scales the input, unless it is always 1.
pub(super) fn scaling(factor: &str, values: &[f64]) -> Option<String> {
    let is_scaled = values.iter().any(|&value| value != 1.0);
    is_scaled.then(|| format!("{factor} {}", super::values::spaced(values)))
}

/// The factor is there even if it has one level, so that adding another keeps the stored runs.
pub(super) fn with_intensities(sweep: Sweep, intensities: &[f64]) -> Sweep {
    match intensities {
        [] => sweep.with_factor("intensity", [1.0]),
        _ => sweep.with_factor("intensity", intensities),
    }
}

/// Metrics by name, each with the way to take it from a `T`.
pub(super) struct MetricTable<T: 'static>(pub(super) &'static [Metric<T>]);

type Metric<T> = (&'static str, fn(&T) -> Option<f64>);

impl<T> MetricTable<T> {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<T> {
        self.0.iter().map(|(name, _)| *name)
    }

    /// Adds them all to `measures`, for one class or for the whole.
    pub(super) fn read(&self, source: &T, class: Option<&str>, measures: Measures) -> Measures {
        self.0
            .iter()
            .fold(measures, |all, (name, value)| match class {
                Some(class) => all.with_class(class, *name, value(source)),
                None => all.with(*name, value(source)),
            })
    }
}
