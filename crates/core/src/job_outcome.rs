//! What became of a job in a simulated pool.

use std::fmt;
use std::ops::RangeInclusive;

use crate::{Job, Label};

/// What a pool's size and its jobs' widths count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PoolUnit {
    /// Processors or cores, as most traces count.
    Processors,
    /// Whole machines.
    Nodes,
}

impl fmt::Display for PoolUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Processors => "processors",
            Self::Nodes => "nodes",
        })
    }
}

/// How a job left the simulation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Fate {
    /// It ran for its whole run time.
    Completed,
    /// It was stopped at its time limit.
    Killed,
    /// It was wider than the pool.
    Rejected,
    /// It was skipped, because its run time is unknown.
    NoRunTime,
    /// It was skipped, because its width is unknown or zero.
    NoWidth,
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Completed => "completed",
            Self::Killed => "killed",
            Self::Rejected => "rejected",
            Self::NoRunTime => "skipped: no run time",
            Self::NoWidth => "skipped: no width",
        })
    }
}

/// When and where a job ran. Times are seconds on the workload's clock.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Execution {
    /// When it was given its nodes.
    #[cfg_attr(feature = "serde", serde(rename = "allocated_s"))]
    pub allocated: f64,
    /// When it began to run.
    #[cfg_attr(feature = "serde", serde(rename = "start_s"))]
    pub start: f64,
    /// When it stopped.
    #[cfg_attr(feature = "serde", serde(rename = "end_s"))]
    pub end: f64,
    /// When its nodes were free again.
    #[cfg_attr(feature = "serde", serde(rename = "released_s"))]
    pub released: f64,
    /// Its nodes, numbered from 0; empty unless the simulator was asked to number them.
    pub nodes: Vec<RangeInclusive<u32>>,
}

impl Execution {
    /// A run from `start` to `end`, with no delay around it.
    #[inline]
    pub fn new(start: f64, end: f64) -> Self {
        Self {
            allocated: start,
            start,
            end,
            released: end,
            nodes: Vec::new(),
        }
    }
}

/// A time during which a job held nodes, and which a preemption ended.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PreemptedRun {
    /// When the job was given the nodes.
    #[cfg_attr(feature = "serde", serde(rename = "allocated_s"))]
    pub allocated: f64,
    /// When they were taken from it.
    #[cfg_attr(feature = "serde", serde(rename = "released_s"))]
    pub released: f64,
    /// The seconds of run time that it kept from this; 0 if it had to begin again.
    #[cfg_attr(feature = "serde", serde(rename = "kept_s"))]
    pub kept: f64,
    /// The nodes, as in [`Execution::nodes`].
    pub nodes: Vec<RangeInclusive<u32>>,
}

impl PreemptedRun {
    /// A run whose work was lost.
    pub fn new(allocated: f64, released: f64) -> Self {
        Self {
            allocated,
            released,
            kept: 0.0,
            nodes: Vec::new(),
        }
    }
}

/// What became of one job. Times are in seconds.
///
/// Waits and responses count from when the job [joined the queue](Self::queued), because no
/// scheduler could have started it sooner.
///
/// ```
/// use gridloom_core::{Execution, JobOutcome};
///
/// let outcome = JobOutcome::ran(1.into(), 10.0, 4, Execution::new(40.0, 60.0));
/// assert_eq!((outcome.wait(), outcome.bounded_slowdown()), (Some(30.0), Some(2.5)));
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JobOutcome {
    /// The job's name.
    pub id: Label,
    /// Its line in the trace.
    pub line: Option<u64>,
    /// Who submitted it.
    pub user: Option<Label>,
    /// Its class.
    pub class: Option<Label>,
    /// How it left.
    pub fate: Fate,
    /// When it was submitted.
    #[cfg_attr(feature = "serde", serde(rename = "submit_s"))]
    pub submit: f64,
    /// When it became eligible to start, if that was after its submission.
    #[cfg_attr(
        feature = "serde",
        serde(
            rename = "eligible_s",
            default,
            skip_serializing_if = "Option::is_none"
        )
    )]
    pub eligible: Option<f64>,
    /// Its width, in the pool's unit.
    pub width: Option<u32>,
    /// The time limit that it asked for.
    #[cfg_attr(feature = "serde", serde(rename = "requested_time_s"))]
    pub requested_time: Option<f64>,
    /// Its wait on the recorded machine, from when it joined the queue.
    #[cfg_attr(feature = "serde", serde(rename = "measured_wait_s"))]
    pub measured_wait: Option<f64>,
    /// Its run time in the workload, before any limit.
    #[cfg_attr(feature = "serde", serde(rename = "measured_run_time_s"))]
    pub measured_run_time: Option<f64>,
    /// Its simulated run, or the last of them; `None` if it was rejected or skipped.
    pub execution: Option<Execution>,
    /// Its earlier runs, in order, if it was preempted.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "Vec::is_empty")
    )]
    pub preempted: Vec<PreemptedRun>,
}

impl JobOutcome {
    /// Runs shorter than this many seconds count as this long in the bounded slowdown.
    pub const SLOWDOWN_BOUND: f64 = 10.0;

    /// The outcome of `job`, so far without a width or a run.
    #[inline]
    pub fn new(job: &Job, fate: Fate) -> Self {
        Self {
            id: job.id.clone(),
            line: job.line,
            user: job.user.clone(),
            class: job.class.clone(),
            fate,
            submit: job.submit,
            eligible: job.eligible.filter(|&time| time > job.submit),
            width: None,
            requested_time: job.requested_time,
            measured_wait: Self::measured_wait_of(job),
            measured_run_time: job.run_time,
            execution: None,
            preempted: Vec::new(),
        }
    }

    /// The outcome of a job that completed, of which nothing more is known.
    #[inline]
    pub fn ran(id: Label, submit: f64, width: u32, execution: Execution) -> Self {
        Self {
            id,
            line: None,
            user: None,
            class: None,
            fate: Fate::Completed,
            submit,
            eligible: None,
            width: Some(width),
            requested_time: None,
            measured_wait: None,
            measured_run_time: None,
            execution: Some(execution),
            preempted: Vec::new(),
        }
    }

    /// The [`measured_wait`](Self::measured_wait) of `job`: its recorded wait, less the time for
    /// which it was not eligible.
    #[inline]
    pub fn measured_wait_of(job: &Job) -> Option<f64> {
        match (job.wait, job.eligible) {
            (Some(wait), Some(eligible)) if wait >= 0.0 && eligible > job.submit => {
                Some((wait - (eligible - job.submit)).max(0.0))
            }
            (wait, _) => wait,
        }
    }

    /// When it joined the queue: when it was submitted or, if later, when it became eligible.
    #[inline]
    pub fn queued(&self) -> f64 {
        self.eligible.unwrap_or(self.submit)
    }

    /// From joining the queue to its start. For a preempted job this is its response less its run
    /// time, so it includes time suspended and work lost.
    #[inline]
    pub fn wait(&self) -> Option<f64> {
        let wait = self.execution.as_ref()?.start - self.queued();
        Some(
            self.preempted
                .iter()
                .fold(wait, |wait, run| (wait - run.kept).max(0.0)),
        )
    }

    /// From start to end, with any run time that it kept from before a suspension.
    #[inline]
    pub fn run_time(&self) -> Option<f64> {
        let last = self.execution.as_ref().map(|run| run.end - run.start)?;
        Some(
            self.preempted
                .iter()
                .fold(last, |time, run| time + run.kept),
        )
    }

    /// From joining the queue to its end.
    #[inline]
    pub fn response(&self) -> Option<f64> {
        self.execution.as_ref().map(|run| run.end - self.queued())
    }

    /// max(1, response / max(run time, 10 s)).
    #[inline]
    pub fn bounded_slowdown(&self) -> Option<f64> {
        Some((self.response()? / self.run_time()?.max(Self::SLOWDOWN_BOUND)).max(1.0))
    }
}
