//! Why a site cannot be read, or a simulation stops.

use std::path::PathBuf;

use gridloom_core::{Diagnostics, Label};

/// A site, a job or a decision that cannot be simulated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or names something that the site does not have.
    #[error("{0}")]
    Setting(String),
    /// A site file or one of Slurm's files is wrong at a known place.
    #[error(transparent)]
    Text(#[from] Diagnostics),
    /// A file or folder cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// A job is submitted in the past, or has a time that is out of range.
    #[error("{}job {id} {fault}", line.map_or_else(String::new, |line| format!("line {line}: ")))]
    #[non_exhaustive]
    Job {
        /// The job.
        id: Label,
        /// Its line in the trace.
        line: Option<u64>,
        /// What is wrong with it.
        fault: String,
    },
    /// The policy left jobs queued that could have started, with no event to come.
    #[error("the policy never started {queued} of the jobs, though the site is idle")]
    #[non_exhaustive]
    Stalled {
        /// How many were left.
        queued: usize,
    },
    /// The simulation was forked, and its policy cannot be.
    #[error("the policy cannot be forked; implement `Policy::fork`, or use `fork_with`")]
    CannotFork,
    /// A batch policy, or a setting shared with the batch simulator, is at fault.
    #[error(transparent)]
    Batch(#[from] gridloom_batch::Error),
}

impl From<gridloom_batch::policy::Error> for Error {
    fn from(error: gridloom_batch::policy::Error) -> Self {
        Self::Batch(error.into())
    }
}
