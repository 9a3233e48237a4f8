//! What a batch run gives.

use gridloom_batch::{Comparison, Group, Measurements, Summary, Timeline};
use gridloom_core::units::format_count;
use serde::Serialize;

use super::{Demand, Facts, GroupBy, Horizon};
use crate::fidelity::Fidelity;

/// What a [`Scenario`](super::Scenario) gave.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The policy's name.
    pub policy: String,
    /// The horizon of a class workload.
    pub horizon: Option<Horizon>,
    /// The seed of a class workload. A trace draws nothing from it.
    pub seed: u64,
    /// The factor on the arrival rates.
    pub intensity: f64,
    /// The mean width that the jobs would hold on an endless pool, in the pool's unit. For a trace
    /// it is the simulated work over the time in which jobs joined the queue.
    pub offered_load_nodes: Option<f64>,
    /// The totals. In JSON, their keys stand beside the others.
    #[serde(flatten)]
    pub summary: Summary,
    /// All jobs together.
    pub overall: Group,
    /// Each class, by name, then any jobs without one. Empty if no job has a class.
    pub classes: Vec<Group>,
    /// Simulated against measured, if the jobs carry real waits.
    pub comparison: Option<Comparison>,
    /// How far a replay of the machine as it was resembles the log. Absent for a class workload,
    /// and where the scenario did not ask for it.
    pub fidelity: Option<Fidelity>,
    /// How many of the simulated jobs had failed on the recorded machine. Each is replayed for as
    /// long as it ran there, so the summary counts it as completed or killed.
    pub failed_in_log: u64,
    /// The same, for those that had been cancelled while they ran.
    pub cancelled_in_log: u64,
    /// Whether the log's jobs were filtered, merged or scaled.
    pub altered: bool,
    /// What made the classes of a trace's jobs.
    #[serde(skip)]
    pub group_by: GroupBy,
    /// The pool's state over time. It is long, so it is left out of the JSON.
    #[serde(skip)]
    pub timeline: Timeline,
    /// What the user should know of the input.
    pub warnings: Vec<String>,
}

impl Results {
    pub(crate) fn new(policy: String, seed: u64, intensity: f64, measured: Measurements) -> Self {
        Self {
            policy,
            horizon: None,
            seed,
            intensity,
            offered_load_nodes: None,
            summary: measured.summary,
            overall: measured.overall,
            classes: measured.classes,
            comparison: measured.comparison,
            fidelity: None,
            failed_in_log: 0,
            cancelled_in_log: 0,
            altered: false,
            group_by: GroupBy::default(),
            timeline: measured.timeline,
            warnings: Vec::new(),
        }
    }

    pub(crate) fn with_demand(self, demand: &Demand) -> Self {
        Self {
            offered_load_nodes: demand.offered_load(),
            failed_in_log: demand.failed,
            cancelled_in_log: demand.cancelled,
            ..self
        }
    }

    /// Adds what the trace said apart from its jobs, and puts `warnings` before the others.
    pub(crate) fn with_facts(mut self, facts: &Facts, warnings: Vec<String>) -> Self {
        self.summary.count_skipped(facts.malformed);
        self.warnings.splice(..0, warnings);
        (self.altered, self.group_by) = (facts.altered || self.intensity != 1.0, facts.group_by);
        self
    }

    /// What became of every job, such as `9 read: 8 completed, 1 killed, 0 rejected, 0 skipped`.
    pub fn describe_jobs(&self) -> String {
        let all = &self.summary;
        let counts = [
            all.read,
            all.completed,
            all.killed,
            all.rejected,
            all.skipped,
        ];
        let [read, completed, killed, rejected, skipped] = counts.map(format_count);
        let [failed, cancelled] = [self.failed_in_log, self.cancelled_in_log].map(format_count);
        let others = format!("{killed} killed, {rejected} rejected, {skipped} skipped");
        match self.failed_in_log + self.cancelled_in_log {
            0 => format!("{read} read: {completed} completed, {others}"),
            _ => format!(
                "{read} read: {completed} ran to their end, {others}; of those that ran, {failed} had failed in the log and {cancelled} had been cancelled"
            ),
        }
    }
}
