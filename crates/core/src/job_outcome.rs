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

/// What became of one job. Times are in seconds.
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
    /// Its width, in the pool's unit.
    pub width: Option<u32>,
    /// The time limit that it asked for.
    #[cfg_attr(feature = "serde", serde(rename = "requested_time_s"))]
    pub requested_time: Option<f64>,
    /// Its wait on the recorded machine.
    #[cfg_attr(feature = "serde", serde(rename = "measured_wait_s"))]
    pub measured_wait: Option<f64>,
    /// Its run time in the workload, before any limit.
    #[cfg_attr(feature = "serde", serde(rename = "measured_run_time_s"))]
    pub measured_run_time: Option<f64>,
    /// Its simulated run; `None` if it was rejected or skipped.
    pub execution: Option<Execution>,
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
            width: None,
            requested_time: job.requested_time,
            measured_wait: job.wait,
            measured_run_time: job.run_time,
            execution: None,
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
            width: Some(width),
            requested_time: None,
            measured_wait: None,
            measured_run_time: None,
            execution: Some(execution),
        }
    }

    /// From submission to start.
    #[inline]
    pub fn wait(&self) -> Option<f64> {
        self.execution.as_ref().map(|run| run.start - self.submit)
    }

    /// From start to end.
    #[inline]
    pub fn run_time(&self) -> Option<f64> {
        self.execution.as_ref().map(|run| run.end - run.start)
    }

    /// From submission to end.
    #[inline]
    pub fn response(&self) -> Option<f64> {
        self.execution.as_ref().map(|run| run.end - self.submit)
    }

    /// max(1, response / max(run time, 10 s)).
    #[inline]
    pub fn bounded_slowdown(&self) -> Option<f64> {
        Some((self.response()? / self.run_time()?.max(Self::SLOWDOWN_BOUND)).max(1.0))
    }
}
