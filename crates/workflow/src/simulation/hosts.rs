//! The cores and the queue of one host.

use std::collections::BTreeMap;

use super::chain::Cause;
use crate::policy::TaskId;

/// Orders a host's tasks: by when they were meant to start, and then by a serial number.
pub(super) type Turn = (i64, u64);

#[derive(Debug, Clone, Default)]
pub(super) struct HostState {
    pub(super) is_down: bool,
    pub(super) busy_cores: u32,
    /// The tasks that lack only cores.
    pub(super) queue: BTreeMap<Turn, TaskId>,
    pub(super) running: Vec<TaskId>,
    /// The tasks that it holds without a plan, whatever their state.
    pub(super) unplanned: BTreeMap<u64, TaskId>,
    /// The cores and the estimated core-seconds of all the tasks that it holds.
    pub(super) held_cores: u64,
    pub(super) held_core_s: f64,
    /// The sum over the running tasks of their cores times their start.
    pub(super) core_starts: f64,
    /// The workflow of the last task to end here, and that task's step.
    pub(super) last_end: Option<(usize, Cause)>,
    pub(super) ended_tasks: u64,
    pub(super) busy_core_s: f64,
}

impl HostState {
    /// The core-seconds that the running tasks have had by `now`.
    pub(super) fn running_core_s(&self, now: f64) -> f64 {
        f64::from(self.busy_cores) * now - self.core_starts
    }

    /// The step of `workflow` that last freed a core here.
    pub(super) fn freed_by(&self, workflow: usize) -> Cause {
        self.last_end.filter(|&(other, _)| other == workflow)?.1
    }
}
