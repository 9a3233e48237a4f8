//! What can go wrong between a file and its timeout.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use gridloom_core::files::is_standard_stream;

/// Why a file gave no probes or no answer, and which file it was.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    path: Option<PathBuf>,
    kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a faulty probe log, or its probes cannot answer a question.
    #[error(transparent)]
    Probes(#[from] gridloom_latency::Error),
    /// It is a faulty trace.
    #[error("{}", .0.kind())]
    Trace(gridloom_trace::Error),
    /// It is a trace with no waits.
    #[error("the trace records no waiting times")]
    NoWaits,
    /// It is a probe log, and the trace options would filter or merge its jobs.
    #[error("this is a probe log, so it cannot be cut or merged as a trace is")]
    NotATrace,
    /// The filters leave no probe.
    #[error("no probe passes the filters")]
    NonePass,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The file concerned; `-` is standard input.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Names the file, unless one that was merged in is named already.
    pub(super) fn at(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            Some(path) if is_standard_stream(path) => write!(f, "standard input: {}", self.kind),
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        let path = match &kind {
            ErrorKind::Trace(error) => error.path().map(Path::to_owned),
            _ => None,
        };
        Self { path, kind }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl From<gridloom_latency::Error> for Error {
    fn from(error: gridloom_latency::Error) -> Self {
        ErrorKind::Probes(error).into()
    }
}

impl From<gridloom_trace::Error> for Error {
    fn from(error: gridloom_trace::Error) -> Self {
        ErrorKind::Trace(error).into()
    }
}
