//! What a run gave, with names in place of indices.

use std::io::{self, Write};

use gridloom_core::{Law, table};
use gridloom_model::Platform;
use gridloom_workflow::plan::Place;
use gridloom_workflow::{Activity, Network, Step, Summary, TaskOutcome, Workflow, WorkflowOutcome};

use super::Description;

/// What a [`Scenario`](super::Scenario) gave.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The policy's name.
    pub policy: String,
    /// The network model.
    pub network: Network,
    /// The seed.
    pub seed: u64,
    /// The law by which run times differed from their estimates.
    pub run_time_factor: Option<Law>,
    /// The figures of the workflows, with each counted once however often it was submitted.
    #[serde(flatten)]
    pub description: Description,
    /// The totals.
    #[serde(flatten)]
    pub summary: Summary,
    /// The number of the workflow that ended last.
    pub critical_workflow: usize,
    /// The steps that set the makespan of that workflow.
    pub critical_chain: Vec<ChainStep>,
    /// Each workflow, in the order of submission.
    pub arrivals: Vec<Arrival>,
    /// What was assumed, or left out.
    pub warnings: Vec<String>,
}

impl Results {
    /// The seconds that the critical chain spent in tasks, in transfers and in waits.
    pub fn chain_parts(&self) -> [f64; 3] {
        let mut parts = [0.0; 3];
        for ChainStep { step, .. } in &self.critical_chain {
            let part = match step.activity {
                Activity::Task { .. } => 0,
                Activity::Transfer { .. } => 1,
                _ => 2,
            };
            parts[part] += step.end_s - step.start_s;
        }
        parts
    }

    /// The `most` longest steps of the critical chain, in order of time.
    pub fn longest_steps(&self, most: usize) -> Vec<&ChainStep> {
        let mut steps: Vec<_> = self.critical_chain.iter().enumerate().collect();
        steps.sort_by(|(_, a), (_, b)| b.duration().total_cmp(&a.duration()));
        steps.truncate(most);
        steps.sort_by_key(|&(position, _)| position);
        steps.into_iter().map(|(_, step)| step).collect()
    }

    /// The makespan that the plan expected, for a single workflow under a planner.
    pub fn planned_makespan_s(&self) -> Option<f64> {
        self.arrivals
            .first()
            .filter(|_| self.arrivals.len() == 1)?
            .planned_makespan_s
    }
}

/// One submitted workflow.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Arrival {
    /// Its number, from 0.
    pub number: usize,
    /// Its name.
    pub name: String,
    /// When it was submitted.
    pub submit_s: f64,
    /// The time from then to its end.
    pub makespan_s: f64,
    /// A makespan that it could not beat, even alone.
    pub lower_bound_s: f64,
    /// The makespan that its plan expected.
    pub planned_makespan_s: Option<f64>,
}

impl From<&WorkflowOutcome> for Arrival {
    fn from(outcome: &WorkflowOutcome) -> Self {
        let &WorkflowOutcome {
            number,
            submit_s,
            makespan_s,
            lower_bound_s,
            planned_makespan_s,
            ..
        } = outcome;
        Self {
            number,
            name: outcome.name.clone(),
            submit_s,
            makespan_s,
            lower_bound_s,
            planned_makespan_s,
        }
    }
}

/// A step of the critical chain, in words.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ChainStep {
    /// The step.
    #[serde(flatten)]
    pub step: Step,
    /// The id of its task or file, or nothing for a wait.
    pub name: String,
    /// Its host, or the ends of its transfer.
    pub place: String,
}

impl ChainStep {
    pub(super) fn new(&step: &Step, workflow: &Workflow, platform: &Platform) -> Self {
        let place = |place| match place {
            Place::Storage => "storage".to_owned(),
            Place::Host(host) => platform.workers()[host].name.to_string(),
        };
        let (name, place) = match step.activity {
            Activity::Task { task, host } => {
                (workflow.tasks()[task].id.clone(), place(Place::Host(host)))
            }
            Activity::Transfer { file, from, to } => (
                workflow.files()[file].id.clone(),
                format!("{} to {}", place(from), place(to)),
            ),
            _ => Default::default(),
        };
        Self { step, name, place }
    }

    /// Its length, in seconds.
    pub fn duration(&self) -> f64 {
        self.step.end_s - self.step.start_s
    }

    /// What happened, such as `run t1` or `send a.fits`.
    pub fn describe(&self) -> String {
        match self.step.activity {
            Activity::Task { .. } => format!("run {}", self.name),
            Activity::Transfer { .. } => format!("send {}", self.name),
            _ => "wait for a host".to_owned(),
        }
    }
}

/// Writes one CSV row for each task of each run, and gives back the writer.
///
/// # Errors
/// If writing fails.
pub fn write_outcomes<'a, W: Write>(
    writer: W,
    runs: impl IntoIterator<Item = (&'a Results, &'a [TaskOutcome])>,
) -> io::Result<W> {
    let columns = [
        "id",
        "workflow",
        "host",
        "cores",
        "ready_s",
        "queued_s",
        "start_s",
        "end_s",
        "work_mflop",
        "attempts",
        "policy",
    ];
    let mut table = table::Writer::new(writer, &columns)?;
    for (results, outcomes) in runs {
        for outcome in outcomes {
            let (task, host) = (outcome.task(), results.summary.hosts.get(outcome.host));
            table
                .text(&task.id)?
                .text(outcome.id.workflow)?
                .optional_text(host.map(|host| &host.name))?
                .text(outcome.cores)?;
            for number in [
                outcome.ready,
                outcome.queued,
                outcome.start,
                outcome.end,
                task.work,
            ] {
                table.number(number)?;
            }
            table
                .text(outcome.attempts)?
                .text(&results.policy)?
                .end_row()?;
        }
    }
    table.finish()
}
