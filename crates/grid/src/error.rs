//! Why a run did not reach its end.

use gridloom_core::Label;
use gridloom_core::units::format_count;
use gridloom_policy::dispatch;

/// Why a run did not reach its end.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an outage law is out of range.
    #[error("{0}")]
    Setting(String),
    /// A master names a policy that is not built in, and was given no other.
    #[error("master `{master}`: {cause}")]
    #[non_exhaustive]
    UnknownPolicy {
        /// The master.
        master: Label,
        /// The name, and what it may have meant.
        cause: dispatch::UnknownPolicy,
    },
    /// A task cannot be simulated.
    #[error("task `{task}` {problem}")]
    #[non_exhaustive]
    Task {
        /// The task.
        task: Label,
        /// What is wrong with it.
        problem: String,
    },
    /// A policy decided something impossible.
    #[error("policy `{policy}` of master `{master}`, at {time} s: {cause}")]
    #[non_exhaustive]
    Policy {
        /// The policy.
        policy: String,
        /// Its master.
        master: Label,
        /// When, in seconds.
        time: f64,
        /// What it decided.
        cause: dispatch::Error,
    },
    /// A policy holds tasks that it will never send.
    #[error(
        "policy `{policy}` of master `{master}` left {tasks} of its tasks undone, with nothing pending"
    )]
    #[non_exhaustive]
    Stalled {
        /// The policy.
        policy: String,
        /// Its master.
        master: Label,
        /// How many tasks it holds.
        tasks: u64,
    },
    /// Events go on and on, and no task finishes.
    #[error("at {time} s, the run is getting nowhere: {cause}")]
    #[non_exhaustive]
    NoProgress {
        /// When it was given up, in seconds.
        time: f64,
        /// The limit that was passed.
        cause: String,
    },
    /// A time became too large to represent.
    #[error("the simulated time overflowed: a task is far too large for this grid")]
    Overflow,
    /// The progress callback asked to stop.
    #[error("the run was cancelled")]
    Cancelled,
    /// More tasks are in the grid than [`Simulator::with_task_limit`](crate::Simulator::with_task_limit) allows.
    #[error("the load puts more than {} tasks in the grid at once, which is the limit; they arrive much faster than the grid can finish them", format_count(*limit))]
    #[non_exhaustive]
    TooManyTasks {
        /// The limit.
        limit: u64,
    },
    /// The iterator of tasks had ended, but gave another task after the run.
    #[error(
        "more tasks came after the input had ended, and were not simulated; to add tasks as a run goes on, use `Simulator::start` and `Simulation::submit`"
    )]
    InputResumed,
    /// A policy has no [`fork`](dispatch::Policy::fork).
    #[error("policy `{policy}` cannot be copied: define `fork` for it, or use `fork_with`")]
    #[non_exhaustive]
    CannotFork {
        /// The policy.
        policy: String,
    },
}

impl Error {
    /// [`Error::TooManyTasks`], for whoever can tell before a run that its load would pass `limit`.
    pub fn too_many_tasks(limit: u64) -> Self {
        Self::TooManyTasks { limit }
    }
}

/// Errors are boxed inside the crate, so that the usual result fits in a register.
impl From<Box<Error>> for Error {
    fn from(error: Box<Error>) -> Self {
        *error
    }
}
