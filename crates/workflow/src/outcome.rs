//! What a simulation reports. Times are seconds on the simulation's clock.

use gridloom_core::Label;
use gridloom_grid::LinkUse;

use crate::plan::Place;
use crate::policy::TaskId;
use crate::{Task, Workflow};

/// Something that has ended. An [`Observer`](crate::Observer) receives each as it happens.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// A task has ended.
    Task(TaskOutcome),
    /// A file has arrived.
    Transfer(TransferOutcome),
    /// A workflow's tasks have all ended, and its results are in storage.
    Workflow(WorkflowOutcome),
}

/// What became of one task.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TaskOutcome {
    /// Which task it is.
    pub id: TaskId,
    /// Its workflow.
    pub workflow: Workflow,
    /// The host that ran it, as an index into the platform's workers.
    pub host: usize,
    /// The cores that it held there.
    pub cores: u32,
    /// When its last parent ended, or its workflow was submitted.
    pub ready: f64,
    /// When its inputs were all on that host, and it was free to start.
    pub queued: f64,
    /// When it started.
    pub start: f64,
    /// When it ended.
    pub end: f64,
    /// How many times it was given to a host or had to start again.
    pub attempts: u32,
}

impl TaskOutcome {
    /// The task.
    pub fn task(&self) -> &Task {
        &self.workflow.tasks()[self.id.task]
    }
}

/// The outcome as the grid would give it, for a task that is submitted when it becomes ready.
impl From<&TaskOutcome> for gridloom_core::TaskOutcome {
    fn from(outcome: &TaskOutcome) -> Self {
        let (task, workflow) = (outcome.task(), &outcome.workflow);
        let data = workflow
            .inputs(outcome.id.task)
            .iter()
            .map(|&file| workflow.files()[file].size)
            .sum();
        let task = gridloom_core::Task::new(task.id.as_str(), outcome.ready, task.work, data);
        let mut same = Self::new(task, outcome.host as u32, outcome.start, outcome.end);
        (same.master_wait, same.processing_wait) = (
            outcome.queued - outcome.ready,
            outcome.start - outcome.queued,
        );
        same.attempts = outcome.attempts;
        same
    }
}

/// One file's way from one place to another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct TransferOutcome {
    /// Its workflow's number.
    pub workflow: usize,
    /// An index into that workflow's files.
    pub file: usize,
    /// Where it came from.
    pub from: Place,
    /// Where it went.
    pub to: Place,
    /// When it set out.
    pub start: f64,
    /// When it arrived.
    pub end: f64,
}

/// What became of one workflow.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct WorkflowOutcome {
    /// Its number, counted from 0 in the order of the calls that submitted them.
    pub number: usize,
    /// Its name.
    pub name: String,
    /// When it was submitted.
    pub submit_s: f64,
    /// The time from then until its last result was in storage.
    pub makespan_s: f64,
    /// A makespan that it could not beat, even alone, with the run times that it really had.
    pub lower_bound_s: f64,
    /// The makespan that its plan expected, if it had one.
    pub planned_makespan_s: Option<f64>,
    /// The steps that set its makespan. Each begins when the one before it ends, from the
    /// submission to the end.
    pub critical_chain: Vec<Step>,
}

/// One step of a [critical chain](WorkflowOutcome::critical_chain).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Step {
    /// What happened.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub activity: Activity,
    /// When it began.
    pub start_s: f64,
    /// When it ended.
    pub end_s: f64,
}

/// What a workflow was waiting for during a [`Step`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "kind", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Activity {
    /// A task ran. The next step needed its output, or its core.
    Task {
        /// An index into the workflow's tasks.
        task: usize,
        /// An index into the platform's workers.
        host: usize,
    },
    /// A file travelled.
    Transfer {
        /// An index into the workflow's files.
        file: usize,
        /// Where it came from.
        from: Place,
        /// Where it went.
        to: Place,
    },
    /// The next step was held up from outside: by another workflow, a failure or the policy.
    Wait,
}

/// The totals of a run. While it goes on, the figures of workflows cover those that have ended, and
/// those of hosts, links and transfers cover all that has happened so far.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// How many workflows have ended.
    pub workflows: u64,
    /// Their tasks.
    pub tasks: u64,
    /// The time from the first submission to the last end.
    pub makespan_s: f64,
    /// A makespan that no policy could beat, with the run times that the tasks really had. It
    /// counts neither transfers nor failures.
    pub lower_bound_s: f64,
    /// The time of all tasks one after another, each on its fastest host, over the makespan.
    pub speed_up: Option<f64>,
    /// The mean over the workflows of their own makespans.
    pub mean_makespan_s: Option<f64>,
    /// How many times a file has set out from one place to another.
    pub transfers: u64,
    /// The size of those files.
    pub data_moved_mbit: f64,
    /// The time that cores were held, as a share of all the cores since the first submission.
    pub utilisation_pct: Option<f64>,
    /// How many running tasks were lost to failures.
    pub lost_tasks: u64,
    /// The core-seconds spent on tasks that were lost or cancelled.
    pub wasted_core_s: f64,
    /// The use of each of the platform's workers.
    pub hosts: Vec<HostUse>,
    /// The use of each of the platform's links, internet nodes and switches.
    pub links: Vec<LinkUse>,
}

/// What one host did.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct HostUse {
    /// Its name.
    pub name: Label,
    /// Its cores, or 0 if it has no route to and from the storage, and so was not used.
    pub cores: u32,
    /// The tasks that ended on it.
    pub tasks: u64,
    /// The time that its cores were held, added up.
    pub busy_core_s: f64,
}
