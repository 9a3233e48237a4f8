//! What stops a whole study. A single run that fails is a [`Problem`](crate::Problem) instead.

use std::io;
use std::path::{Path, PathBuf};

use gridloom_core::Diagnostics;

/// A study that cannot be read, planned, run or stored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The study file, or a model or rule file, has faults. Its source gives each with its place.
    #[error("a file has faults")]
    Text(#[from] Diagnostics),
    /// The study, or one of its inputs, makes no sense.
    #[error("{0}")]
    Setting(String),
    /// Stored results or runs are not what they should be, or are from a later release.
    #[error("{0}")]
    Stored(String),
    /// A file or folder cannot be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// A [`Setting`](Self::Setting) that gives `cause` with all its own causes.
    pub fn invalid(cause: impl std::error::Error) -> Self {
        Self::Setting(describe(&cause))
    }

    /// Makes an [`Io`](Self::Io) at `path` of a cause, as `map_err` wants it.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

/// An error with all its causes, on one line.
pub(crate) fn describe(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

/// The refusal of a file from a later release.
pub(crate) fn too_new(what: &str, found: u64, known: u64) -> String {
    format!(
        "this {what} has version {found}, and Gridloom {} reads up to version {known}; \
         upgrade Gridloom",
        crate::VERSION
    )
}
