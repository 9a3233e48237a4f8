//! The files of an import.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridloom_core::{Diagnostic, Diagnostics, files, text};

use crate::Error;

const MAX_FILES: usize = 1000;
/// For all the files of one site together.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone)]
pub(super) struct File {
    pub(super) path: Arc<Path>,
    pub(super) text: Arc<str>,
}

impl File {
    pub(super) fn error(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        let diagnostic = Diagnostic::error(message).with_span(span);
        Diagnostics::new(Arc::clone(&self.text), [diagnostic])
            .with_path(&*self.path)
            .into()
    }
}

#[derive(Debug, Default)]
pub(super) struct Files {
    pub(super) paths: Vec<PathBuf>,
    bytes: u64,
}

impl Files {
    pub(super) fn read(&mut self, path: &Path) -> Result<File, Error> {
        let fail = |cause: String| Error::Io {
            path: path.into(),
            cause,
        };
        if self.paths.len() == MAX_FILES {
            return Err(fail(format!(
                "a site may be read from at most {MAX_FILES} files"
            )));
        }
        let text =
            files::open(path).and_then(|input| text::read_to_string(input, MAX_BYTES - self.bytes));
        let text = text.map_err(|error| fail(error.to_string()))?;
        self.bytes = MAX_BYTES.min(self.bytes + text.len() as u64);
        self.paths.push(path.into());
        Ok(File {
            path: path.into(),
            text: text.into(),
        })
    }
}
