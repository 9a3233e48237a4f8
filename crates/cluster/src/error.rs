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
    /// A job was submitted before the one that preceded it, or for a time that is past.
    #[error("{}job {id} is submitted at {submit} s, when that time is already past; sort the jobs by submit time", at(*line))]
    #[non_exhaustive]
    OutOfOrder {
        /// The job.
        id: Label,
        /// Its line in the trace.
        line: Option<u64>,
        /// Its submit time, in seconds.
        submit: f64,
    },
    /// One of a job's times is not a number, or is beyond [`Simulator::MAX_TIME`](crate::Simulator::MAX_TIME).
    #[error("{}job {id} has a time of {time:e} s; the limit is 1e15 s", at(*line))]
    #[non_exhaustive]
    TimeOutOfRange {
        /// The job.
        id: Label,
        /// Its line in the trace.
        line: Option<u64>,
        /// The time found, in seconds.
        time: f64,
    },
    /// More jobs were on the site at once than [`Simulator::with_job_limit`](crate::Simulator::with_job_limit) allows.
    #[error(
        "more than {limit} jobs are waiting or running at once, which is the limit; the site is overloaded"
    )]
    #[non_exhaustive]
    TooManyJobs {
        /// The limit.
        limit: usize,
    },
    /// The jobs' iterator had ended, but gave another job after the run.
    #[error(
        "more jobs came after the input had ended, and were not simulated; to add jobs as a run goes on, use `Simulator::start` and `Simulation::submit`"
    )]
    InputResumed,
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

fn at(line: Option<u64>) -> String {
    line.map_or_else(String::new, |line| format!("line {line}: "))
}
