//! Telling the user which jobs were not simulated.

use gridloom_core::units::format_count;
use gridloom_core::{Fate, JobOutcome};

/// For each reason to leave a job out: how many, and the first.
#[derive(Debug, Clone, Default)]
pub(crate) struct LeftOut(Vec<(JobOutcome, u64)>);

impl LeftOut {
    #[inline]
    pub(crate) fn note(&mut self, outcome: &JobOutcome) {
        if outcome.execution.is_none() {
            match self
                .0
                .iter_mut()
                .find(|(first, _)| first.fate == outcome.fate)
            {
                Some((_, count)) => *count += 1,
                None => self.0.push((outcome.clone(), 1)),
            }
        }
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(first, count)| {
            let reason = match first.fate {
                Fate::Rejected => "rejected as wider than the pool",
                Fate::NoWidth => "skipped for want of a width",
                _ => "skipped for want of a run time",
            };
            let line = first
                .line
                .map_or_else(String::new, |line| format!(", on line {line}"));
            match count {
                1 => format!("1 job was {reason} (job {}{line})", first.id),
                _ => format!(
                    "{} jobs were {reason} (the first is job {}{line})",
                    format_count(*count),
                    first.id
                ),
            }
        })
    }
}
