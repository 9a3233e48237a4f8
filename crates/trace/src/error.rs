//! What can go wrong with a trace.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use gridloom_core::records::{self, Malformed};

/// Why a trace could not be read or written, and which file it was.
#[derive(Debug, thiserror::Error)]
pub struct Error(Box<(Option<PathBuf>, ErrorKind)>);

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or stream failed.
    #[error("{0}")]
    Io(io::Error),
    /// One record is malformed. Lenient reading skips such a record.
    #[error("{0}")]
    Malformed(Malformed),
    /// The file breaks a rule of its format, or a limit.
    #[error("{0}")]
    Invalid(String),
    /// The file is not a trace in a known format.
    #[error("{0}")]
    Unrecognised(String),
    /// The target format cannot hold a value.
    #[error("{0}")]
    Unwritable(String),
    /// An option makes no sense, or is needed and absent.
    #[error("{0}")]
    Setting(String),
}

/// The setting of [`ReadOptions`](crate::ReadOptions) that may get past an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Skipping malformed records.
    Lenient,
    /// The pattern of the times in a `sacct` dump or a table.
    TimeFormat,
    /// The columns of a `sacct` dump that has no header.
    Columns,
    /// The roles of a table's columns.
    Roles,
    /// No setting, but a new dump, such as [`SACCT_COMMAND`] makes.
    DumpAgain,
}

/// The shell command that dumps the last 90 days of a Slurm cluster, with every field that
/// Gridloom uses. Releases before 21.08 lack `SubmitLine`, which must then be left out.
pub const SACCT_COMMAND: &str = "SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates \
    --parsable2 --noconvert --starttime now-90days --format JobID,JobIDRaw,Cluster,User,Group,\
    Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,NCPUS,ReqCPUS,NNodes,ReqNodes,\
    ReqMem,ReqTRES,AllocTRES,Constraints,Reservation,Flags,State,NodeList,SubmitLine > jobs.sacct";

// The causes that have a remedy of their own.
pub(crate) const EXPECTED_USUAL_TIME: &str = "a date and time such as 2024-01-31T09:30:00; for \
    another or an ambiguous spelling, give its time format";
pub(crate) const EXPECTED_GIVEN_TIME: &str = "a date and time in the time format that was given";
pub(crate) const NO_SACCT_HEADER: &str = "the file looks like sacct output, but no line names a \
    JobID or Elapsed column; if it has no header, give its columns";
pub(crate) const EXPECTED_DATE: &str = "a time with its date, which SLURM_TIME_FORMAT=relative \
    leaves out";
pub(crate) const EXPECTED_WHOLE_VALUE: &str = "a value that is not cut short, as --parsable2 gives";
pub(crate) const EXPECTED_ALIGNED_ROW: &str = "values under the dashes, or a dump made with \
    --parsable2";
pub(crate) const NO_RUN_TIME: &str = "the columns give no run time; add Elapsed, or Start and End";
pub(crate) const COLUMNS_GIVEN: &str = "columns were given, but the first row has";
pub(crate) const COLUMN_MISSING: &str = "no column is known to have the role";

impl Error {
    /// The setting that may get past it, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        let (cause, otherwise) = match self.kind() {
            ErrorKind::Invalid(cause) | ErrorKind::Unrecognised(cause) => (cause, None),
            ErrorKind::Malformed(fault) => (&fault.expected, Some(Remedy::Lenient)),
            _ => return None,
        };
        let remedies = [
            (NO_SACCT_HEADER, Remedy::Columns),
            (COLUMNS_GIVEN, Remedy::Columns),
            (COLUMN_MISSING, Remedy::Roles),
            (NO_RUN_TIME, Remedy::DumpAgain),
            (EXPECTED_DATE, Remedy::DumpAgain),
            (EXPECTED_WHOLE_VALUE, Remedy::DumpAgain),
            (EXPECTED_ALIGNED_ROW, Remedy::DumpAgain),
            (EXPECTED_USUAL_TIME, Remedy::TimeFormat),
            (EXPECTED_GIVEN_TIME, Remedy::TimeFormat),
        ];
        let found = remedies
            .into_iter()
            .find(|(words, _)| cause.contains(words));
        found.map(|(_, remedy)| remedy).or(otherwise)
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.1
    }

    /// The file concerned.
    pub fn path(&self) -> Option<&Path> {
        self.0.0.as_deref()
    }

    /// Names the file, unless one is named already.
    pub(crate) fn at(mut self, path: Option<&Path>) -> Self {
        self.0.0 = self.0.0.or_else(|| path.map(Path::to_owned));
        self
    }

    pub(crate) fn setting(cause: impl Into<String>) -> Self {
        ErrorKind::Setting(cause.into()).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", path.display())?;
        }
        self.kind().fmt(f)
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new((None, kind)))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl From<records::Error> for Error {
    fn from(error: records::Error) -> Self {
        Self::from(match error {
            records::Error::Io(error) => ErrorKind::Io(error),
            records::Error::Malformed(fault) => ErrorKind::Malformed(*fault),
            records::Error::Unwritable { .. } => ErrorKind::Unwritable(error.to_string()),
            error => ErrorKind::Invalid(error.to_string()),
        })
    }
}
