//! Why a simulation stops.

use gridloom_core::Label;

/// A setting, a job or a decision that cannot be simulated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or a limit is passed.
    #[error("{0}")]
    Setting(String),
    /// A job was submitted before the one that preceded it.
    #[error("{}job {id} is submitted at {submit} s, before the previous one; sort the jobs by submit time", at(*line))]
    #[non_exhaustive]
    OutOfOrder {
        /// The job.
        id: Label,
        /// Its line in the trace.
        line: Option<u64>,
        /// Its submit time, in seconds.
        submit: f64,
    },
    /// A job's submit time or run time is not a number, or is beyond [`Simulator::MAX_TIME`](crate::Simulator::MAX_TIME).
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
    /// The policy left jobs queued on an idle pool, with no event to come.
    #[error("the policy never started {queued} of the jobs, though the pool is idle")]
    #[non_exhaustive]
    Stalled {
        /// How many were left.
        queued: usize,
    },
}

fn at(line: Option<u64>) -> String {
    line.map_or_else(String::new, |line| format!("line {line}: "))
}
