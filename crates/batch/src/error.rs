//! Why a simulation stops.

use gridloom_core::Label;

/// A setting, a job or a decision that cannot be simulated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or a limit is passed.
    #[error("{0}")]
    Setting(String),
    /// A job was submitted before the one that preceded it, or for a time that is past.
    #[error("{}job {id} is submitted at {submit} s, when that time is already past; sort the jobs by submit time or, to add jobs as a run goes on, use `Simulation`", at(*line))]
    #[non_exhaustive]
    OutOfOrder {
        /// The job.
        id: Label,
        /// Its line in the trace.
        line: Option<u64>,
        /// Its submit time, in seconds.
        submit: f64,
    },
    /// A job's submit, eligible or run time is not a number, or is beyond [`Simulator::MAX_TIME`](crate::Simulator::MAX_TIME).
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
    /// The policy made a decision that cannot be carried out.
    #[error(transparent)]
    Policy(#[from] gridloom_policy::batch::Error),
    /// The policy left jobs queued on an idle pool, with no event to come but its own wake-ups.
    #[error("the policy never started {queued} of the jobs, though the pool is idle")]
    #[non_exhaustive]
    Stalled {
        /// How many were left.
        queued: usize,
    },
    /// More jobs were in the pool at once than [`Simulator::with_job_limit`](crate::Simulator::with_job_limit) allows.
    #[error(
        "more than {limit} jobs are waiting or running at once, which is the limit; the pool is overloaded"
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
    /// The policy, or its order or predictor, does not define `fork`.
    #[error(
        "the policy cannot be copied: define `fork` for it and for its order and predictor, or use `fork_with`"
    )]
    CannotFork,
}

impl Error {
    pub(crate) fn of_time(error: gridloom_engine::TimeError) -> Self {
        Self::Setting(error.to_string())
    }
}

fn at(line: Option<u64>) -> String {
    line.map_or_else(String::new, |line| format!("line {line}: "))
}
