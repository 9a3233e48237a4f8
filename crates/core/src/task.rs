//! A task: MFlop to compute and Mbit to move.

use crate::Label;

/// One sequential piece of work for a grid.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Task {
    /// The task's name in its workload.
    pub id: Label,
    /// When it reaches its master, in seconds.
    pub submit: f64,
    /// What it computes, in MFlop.
    pub work: f64,
    /// What must reach its host first, in Mbit.
    pub data: f64,
    /// Who submitted it.
    pub user: Option<Label>,
    /// The master that it is submitted to, as an index into the platform's masters.
    /// `None` leaves the choice to the simulator.
    pub origin: Option<u32>,
}

impl Task {
    /// A task of `work` MFlop and `data` Mbit, submitted at `submit` seconds.
    #[inline]
    pub fn new(id: impl Into<Label>, submit: f64, work: f64, data: f64) -> Self {
        Self {
            id: id.into(),
            submit,
            work,
            data,
            user: None,
            origin: None,
        }
    }

    /// Sets [`user`](Self::user).
    #[inline]
    #[must_use]
    pub fn with_user(mut self, user: impl Into<Label>) -> Self {
        self.user = Some(user.into());
        self
    }

    /// Sets [`origin`](Self::origin).
    #[inline]
    #[must_use]
    pub fn with_origin(mut self, master: u32) -> Self {
        self.origin = Some(master);
        self
    }
}

/// What became of one task.
///
/// The five durations describe the attempt that finished, and add up to the
/// [turnaround](Self::turnaround). All times are in seconds.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TaskOutcome {
    /// The task, with the [`origin`](Task::origin) that it was submitted to.
    pub task: Task,
    /// The host that ran it, as an index into the platform's workers.
    pub host: u32,
    /// When its processing began.
    #[cfg_attr(feature = "serde", serde(rename = "start_s"))]
    pub start: f64,
    /// When its processing ended.
    #[cfg_attr(feature = "serde", serde(rename = "end_s"))]
    pub end: f64,
    /// When its result reached its origin.
    #[cfg_attr(feature = "serde", serde(rename = "finish_s"))]
    pub finish: f64,
    /// The time spent at masters, and in earlier attempts.
    #[cfg_attr(feature = "serde", serde(rename = "master_wait_s"))]
    pub master_wait: f64,
    /// The time by which other traffic delayed it and its result.
    #[cfg_attr(feature = "serde", serde(rename = "communication_wait_s"))]
    pub communication_wait: f64,
    /// The time that it and its result would have needed on an idle network.
    #[cfg_attr(feature = "serde", serde(rename = "communication_time_s"))]
    pub communication_time: f64,
    /// The time spent in its host's queue.
    #[cfg_attr(feature = "serde", serde(rename = "processing_wait_s"))]
    pub processing_wait: f64,
    /// How many times it was sent: 1, plus one for each replica, recall and loss.
    pub attempts: u32,
}

impl TaskOutcome {
    /// `task` ran on `host` from `start` to `end`, after waiting at its master and with no time
    /// spent in the network.
    #[inline]
    pub fn new(task: Task, host: u32, start: f64, end: f64) -> Self {
        Self {
            master_wait: start - task.submit,
            task,
            host,
            start,
            end,
            finish: end,
            communication_wait: 0.0,
            communication_time: 0.0,
            processing_wait: 0.0,
            attempts: 1,
        }
    }

    /// The time for which it held a core.
    #[inline]
    pub fn processing_time(&self) -> f64 {
        self.end - self.start
    }

    /// The time from its submission to the arrival of its result.
    #[inline]
    pub fn turnaround(&self) -> f64 {
        self.finish - self.task.submit
    }
}
