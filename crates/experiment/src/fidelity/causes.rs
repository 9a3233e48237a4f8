//! What a log shows that could explain a bad fit, and what to do about it.

use gridloom_batch::Summary;
use gridloom_core::units::{format_count, format_counted, format_duration, format_percent};
use serde::Serialize;

use super::History;

/// A reason why a replay may differ from its log.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CauseKind {
    /// Some of the log's jobs were filtered out or changed.
    Altered,
    /// The recorded jobs do not fit the machine, as when a header counts nodes and jobs count
    /// processors.
    MachineSize,
    /// Jobs waited for their own partition, and the replay let them run anywhere.
    Partitions,
    /// The machine was down at times.
    Outages,
    /// The machine grew or shrank.
    SizeChanged,
    /// Jobs waited while there was room, so they may not have been eligible to run.
    NotEligible,
    /// The log lacks time limits, so the scheduler was told the true run times.
    Estimates,
    /// The real scheduler had priorities or limits that the replay lacks.
    Scheduler,
}

impl CauseKind {
    /// Whether a site that is drafted from the log would model this.
    pub fn is_drafted(self) -> bool {
        matches!(self, Self::Partitions | Self::Outages | Self::SizeChanged)
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Altered => "Replay the whole log, or one whole partition, to check the model.",
            Self::MachineSize => "Give the machine's real size, in the unit of the jobs' widths.",
            Self::Partitions => {
                "Replay it on a site with those partitions, or one partition at a time."
            }
            Self::Outages => "Replay it on a site whose calendar has those outages.",
            Self::SizeChanged => {
                "Replay it on a site whose calendar has those sizes, or cut the log to a time of one size."
            }
            Self::NotEligible => {
                "Export the log with the time at which each job became eligible, and import the site's limits."
            }
            Self::Estimates => "Export the log with each job's time limit.",
            Self::Scheduler => "Import the site from Slurm's own settings, or try another policy.",
        }
    }
}

/// A likely cause of a bad fit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// Which it is.
    pub kind: CauseKind,
    /// What the log shows, in a sentence.
    pub finding: String,
    /// What to do next, in a sentence.
    pub advice: String,
}

/// What is known of a log and of the machine that replayed it.
#[derive(Debug)]
pub(crate) struct Clues<'a> {
    pub(crate) history: &'a History,
    pub(crate) altered: bool,
    /// The log's partitions, if the replay had only one.
    pub(crate) pooled_partitions: usize,
    /// Whether the replay had outages and changes of size of its own.
    pub(crate) has_calendar: bool,
}

impl Clues<'_> {
    pub(super) fn causes(&self, summary: &Summary) -> Vec<Cause> {
        let history = self.history;
        let (size, unit) = (u64::from(summary.nodes), summary.unit);
        let mut found = Vec::new();
        if self.altered {
            found.push((CauseKind::Altered, "The jobs were filtered or changed, but their recorded waits come from the whole log.".into()));
        }
        if u64::from(history.widest) > size || history.peak > size + size / 10 {
            let [peak, size] = [history.peak.max(history.widest.into()), size].map(format_count);
            let finding = format!(
                "The recorded jobs held up to {peak} {unit} at once, but the replay had {size}. The log's header may count nodes where its jobs count processors."
            );
            found.push((CauseKind::MachineSize, finding));
        }
        if self.pooled_partitions > 1 {
            let finding = format!(
                "The jobs ran in {} partitions, but the replay put them all in one pool.",
                self.pooled_partitions
            );
            found.push((CauseKind::Partitions, finding));
        }
        if !self.has_calendar && !history.outages.is_empty() {
            let total = history
                .outages
                .iter()
                .map(|outage| outage.time.end - outage.time.start)
                .sum();
            let times = format_counted(history.outages.len() as u64, "time");
            let finding = format!(
                "The machine ran nothing while jobs waited: {times}, and for {} in all.",
                format_duration(total)
            );
            found.push((CauseKind::Outages, finding));
        }
        if let Some(era) = history
            .smaller_eras(size)
            .first()
            .filter(|_| !self.has_calendar)
        {
            let end = if era.from.is_none() { "first" } else { "last" };
            let finding = format!(
                "In the log's {end} {} weeks, jobs queued but never held more than {} {unit}.",
                era.weeks,
                format_count(era.peak)
            );
            found.push((CauseKind::SizeChanged, finding));
        }
        let full = history
            .busy_while_jobs_waited()
            .map(|busy| busy / size as f64);
        if let Some(full) = full.filter(|&full| full < 0.8 && !history.knows_eligibility) {
            let finding = format!(
                "While jobs waited, the machine was only {} full on average. They may have been held, or waited for other jobs or for limits.",
                format_percent(100.0 * full, 2)
            );
            found.push((CauseKind::NotEligible, finding));
        }
        if 2 * summary.estimate_fallbacks > summary.completed + summary.killed {
            found.push((CauseKind::Estimates, "Most jobs have no time limit in the log, so the replay knew how long they would run.".into()));
        }
        if found.is_empty() {
            found.push((CauseKind::Scheduler, "The log shows nothing else, so the real scheduler probably had priorities or limits that the replay lacks.".into()));
        }
        let cause = |(kind, finding): (CauseKind, String)| Cause {
            kind,
            finding,
            advice: kind.advice().into(),
        };
        found.into_iter().map(cause).collect()
    }
}
