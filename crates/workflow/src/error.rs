//! Why a workflow cannot be built, read, planned or simulated.

use gridloom_core::{Diagnostics, LawError};

/// Why a workflow cannot be built, read, planned or simulated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tasks and files make no workflow.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A file's text is wrong, at the places that this gives.
    #[error(transparent)]
    Text(#[from] Diagnostics),
    /// A file cannot be read at all.
    #[error("{0}")]
    Read(String),
    /// A value is out of range, or a task fits no host.
    #[error("{0}")]
    Setting(String),
    /// A planner or a policy has failed, or has decided something impossible.
    #[error("{0}")]
    Policy(String),
    /// Tasks are left, and the run makes no progress.
    #[error("the run has stalled at {time} s with {tasks} tasks left: {cause}")]
    #[non_exhaustive]
    Stalled {
        /// The simulated time, in seconds.
        time: f64,
        /// The tasks that have not ended.
        tasks: usize,
        /// What stands in the way.
        cause: &'static str,
    },
    /// The input gave more workflows after it had ended.
    #[error(
        "more workflows came after the input had ended, and were not simulated; to add workflows as a run goes on, use `Simulator::start` and `Simulation::submit`"
    )]
    InputResumed,
    /// The policy gives no copy of itself.
    #[error("the policy cannot be copied: define `fork` for it, or use `fork_with`")]
    CannotFork,
}

impl From<LawError> for Error {
    fn from(error: LawError) -> Self {
        Self::Setting(error.to_string())
    }
}

/// The first fault of a graph.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct GraphError {
    /// Where the fault lies.
    pub subject: Subject,
    /// What it is.
    pub message: String,
}

/// A part of a graph, by the indices that its [`Builder`](crate::Builder) gave.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The whole.
    Workflow,
    /// One task.
    Task(usize),
    /// One file.
    File(usize),
    /// Tasks of which each is a parent of the next, and the last of the first.
    Cycle(Vec<usize>),
}
