//! Whether the files that a command names can all be used together.

use std::path::{Path, PathBuf};

use crate::ui::{Ui, usage_error};

/// Whether `path` is standard input or output.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What a report calls an input.
pub(crate) fn display_name(path: &Path) -> String {
    match is_standard_stream(path) {
        true => "standard input".to_owned(),
        false => path.file_name().unwrap_or_default().display().to_string(),
    }
}

/// The inputs and outputs of a command.
#[derive(Debug, Default)]
pub(crate) struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Files {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn reads(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(paths.into_iter().map(Into::into));
        self
    }

    pub(crate) fn writes(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.outputs.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Refuses files that would spoil each other. The `Ui` that it gives prints no result if one
    /// of them goes to standard output.
    pub(crate) fn check(self, ui: &Ui) -> anyhow::Result<Ui> {
        let streams =
            |paths: &[PathBuf]| paths.iter().filter(|path| is_standard_stream(path)).count();
        let to_stdout = streams(&self.outputs);
        if streams(&self.inputs) > 1 {
            return Err(usage_error(
                "two inputs cannot both come from standard input",
            ));
        } else if to_stdout > 1 {
            return Err(usage_error("two outputs cannot both go to standard output"));
        } else if to_stdout > 0 && ui.wants_json() {
            return Err(usage_error(
                "--json and a file named - both need standard output",
            ));
        }
        let inputs: Vec<_> = self.inputs.iter().filter_map(|path| place(path)).collect();
        let mut earlier = Vec::new();
        for path in &self.outputs {
            let Some(place) = place(path) else { continue };
            if inputs.contains(&place) {
                return Err(usage_error(format!(
                    "an output would overwrite the input {}",
                    path.display()
                )));
            } else if earlier.contains(&place) {
                return Err(usage_error(format!(
                    "two outputs are both {}",
                    path.display()
                )));
            }
            earlier.push(place);
        }
        Ok(ui.yielding_stdout(to_stdout > 0))
    }
}

/// Where an ordinary file is, or would be. Pipes and devices cannot be overwritten.
fn place(path: &Path) -> Option<PathBuf> {
    if is_standard_stream(path) {
        return None;
    }
    if path.exists() {
        return path.canonicalize().ok().filter(|place| place.is_file());
    }
    let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}
