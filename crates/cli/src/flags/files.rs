//! Whether the files that a command names can all be used together.

use std::path::{Path, PathBuf};

use gridloom::core::files::FileSet;
pub(crate) use gridloom::core::files::is_standard_stream;

use crate::ui::{Ui, usage_error};

/// What a report calls an input.
pub(crate) fn display_name(path: &Path) -> String {
    match is_standard_stream(path) {
        true => "standard input".to_owned(),
        false => path.file_name().unwrap_or_default().display().to_string(),
    }
}

/// The inputs and outputs of a command, with those that a model, a study or a policy flag names.
#[derive(Debug, Clone, Default)]
pub(crate) struct Files(FileSet);

impl Files {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn reads(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(self.0.with_inputs(paths))
    }

    pub(crate) fn writes(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(self.0.with_outputs(paths))
    }

    /// For a command that may work in place.
    pub(crate) fn rewrites(self, input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self(self.0.with_rewrite(input, output))
    }

    /// Refuses files that would spoil each other. The `Ui` that it gives prints no result if one
    /// of them goes to standard output.
    pub(crate) fn check(self, ui: &Ui) -> anyhow::Result<Ui> {
        self.0.check().map_err(usage_error)?;
        crate::report::note_inputs(self.0.inputs());
        let to_stdout = self.0.uses_standard_output();
        if to_stdout && ui.wants_json() {
            return Err(usage_error(
                "--json and a file named - both need standard output",
            ));
        }
        Ok(ui.yielding_stdout(to_stdout))
    }
}
