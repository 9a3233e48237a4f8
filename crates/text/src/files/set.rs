//! Whether the files of one piece of work can all be used together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::identity::Identity;
use super::is_standard_stream;

/// The files that a piece of work reads and writes. [`check`](Self::check) them before starting,
/// and no output destroys an input or another output.
///
/// Files are compared by identity, so links, other spellings and redirected standard streams count.
///
/// ```
/// use gridloom_text::files::FileSet;
///
/// let files = FileSet::new().with_inputs(["Cargo.toml"]);
/// assert!(files.clone().with_outputs(["waits.csv"]).check().is_ok());
/// assert!(files.with_outputs(["src/../Cargo.toml"]).check().is_err());
/// ```
#[derive(Debug, Clone, Default)]
pub struct FileSet {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    /// Pairs of an index in `inputs` and one in `outputs` that may be the same file.
    rewrites: Vec<(usize, usize)>,
}

/// Files that cannot be used together.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Conflict {
    /// Standard input can be read only once.
    #[error("two inputs cannot both come from standard input")]
    StandardInput,
    /// Two files on standard output could not be told apart.
    #[error("two outputs cannot both go to standard output")]
    StandardOutput,
    /// An output is one of the inputs.
    #[error("an output would overwrite the input {}", name_both(input, output))]
    #[non_exhaustive]
    Overwrite {
        /// The file, as it was named for reading.
        input: PathBuf,
        /// The file, as it was named for writing.
        output: PathBuf,
    },
    /// Two outputs are one file.
    #[error("two outputs are both {}", name_both(first, second))]
    #[non_exhaustive]
    Collision {
        /// One of its names.
        first: PathBuf,
        /// The other.
        second: PathBuf,
    },
}

fn name_both(first: &Path, second: &Path) -> String {
    let (one, other) = (first.display(), second.display());
    match (is_standard_stream(first), is_standard_stream(second)) {
        (true, true) => "file, to which both standard streams are redirected".to_owned(),
        (true, false) => format!("{other}, to which a standard stream is redirected"),
        (false, true) => format!("{one}, to which standard output is redirected"),
        _ if first == second => one.to_string(),
        _ => format!("{one} ({other} is the same file)"),
    }
}

impl FileSet {
    /// A set with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds files that are read. One that does not exist cannot be destroyed, and is passed over.
    #[must_use]
    pub fn with_inputs(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(paths.into_iter().map(Into::into));
        self
    }

    /// The files that are read.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Adds files that are written.
    #[must_use]
    pub fn with_outputs(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.outputs.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Adds an input and its new version, which may replace it. Standard output never may, since
    /// it is written while the input is still being read.
    #[must_use]
    pub fn with_rewrite(mut self, input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let output = output.into();
        if !is_standard_stream(&output) {
            self.rewrites.push((self.inputs.len(), self.outputs.len()));
        }
        self.with_inputs([input]).with_outputs([output])
    }

    /// Whether one of the outputs is `-`.
    pub fn uses_standard_output(&self) -> bool {
        self.outputs.iter().any(|path| is_standard_stream(path))
    }

    /// Looks for files that would spoil each other. Nothing is opened or changed.
    ///
    /// # Errors
    /// The first such pair.
    pub fn check(&self) -> Result<(), Conflict> {
        let streams = |paths: &[PathBuf]| paths.iter().filter(|p| is_standard_stream(p)).count();
        if streams(&self.inputs) > 1 {
            return Err(Conflict::StandardInput);
        } else if streams(&self.outputs) > 1 {
            return Err(Conflict::StandardOutput);
        }
        let mut written = HashMap::new();
        for (index, path) in self.outputs.iter().enumerate() {
            let earlier = Identity::of_output(path).and_then(|file| written.insert(file, index));
            if let Some(earlier) = earlier {
                let (first, second) = (self.outputs[earlier].clone(), path.clone());
                return Err(Conflict::Collision { first, second });
            }
        }
        for (index, path) in self.inputs.iter().enumerate() {
            let output = Identity::of_input(path).and_then(|file| written.get(&file));
            if let Some(&output) = output.filter(|&&at| !self.rewrites.contains(&(index, at))) {
                let (input, output) = (path.clone(), self.outputs[output].clone());
                return Err(Conflict::Overwrite { input, output });
            }
        }
        Ok(())
    }
}
