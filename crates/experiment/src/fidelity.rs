//! How far a replay resembles the machine that wrote the log.
//!
//! Every answer from a log rests on a replay. [`Fidelity`] compares the replay of the machine as it
//! was with the recorded waits, and gives a [`Verdict`].
//!
//! ```
//! use gridloom_core::Job;
//! use gridloom_experiment::batch::{Scenario, Trace};
//! use gridloom_experiment::fidelity::Verdict;
//!
//! // The log says that these jobs ran one after another.
//! let job = |id| Job::new(id, 0.0).with_run_time(600.0).with_processors(1).with_wait(600.0 * id as f64);
//! let on = |size| Scenario::new(Trace::new((0..9).map(job)).with_processors(size)).fidelity();
//! assert_eq!((on(1)?.verdict, on(9)?.verdict), (Verdict::Close, Verdict::Poor));
//! # Ok::<(), gridloom_experiment::batch::Error>(())
//! ```

mod causes;
mod checks;
mod history;
mod periods;

use std::fmt;

use gridloom_core::units::format_duration;
use serde::Serialize;

pub(crate) use causes::Clues;
pub use causes::{Cause, CauseKind};
pub use checks::{Check, Measure};
pub(crate) use history::{History, Sweep};
pub use periods::Period;
pub(crate) use periods::Periods;

use crate::batch::Results;

/// How well a replay agrees with the recorded waits. Each is worse than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The figures can be used as they stand.
    Close,
    /// The figures give the right order of size.
    Rough,
    /// The figures describe the model, and not the machine.
    Poor,
    /// There was nothing to compare with.
    #[default]
    Unchecked,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Close => "close",
            Self::Rough => "rough",
            Self::Poor => "poor",
            Self::Unchecked => "unchecked",
        })
    }
}

/// A verdict on the replay of a machine as it was, with its grounds.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// The worst verdict among the checks.
    pub verdict: Verdict,
    /// What stood for the machine, such as `one pool of 100 processors under easy`.
    pub replayed: Option<String>,
    /// The mean of the recorded waits.
    pub recorded_mean_wait_s: Option<f64>,
    /// The mean of the same jobs' waits in the replay.
    pub replayed_mean_wait_s: Option<f64>,
    /// Each comparison that could be made.
    pub checks: Vec<Check>,
    /// The length of a period: a week, or less for a log of under four weeks.
    pub period_s: Option<f64>,
    /// The waits of the jobs that joined the queue in each period.
    pub periods: Vec<Period>,
    /// What the log shows that could explain a rough or poor fit.
    pub causes: Vec<Cause>,
    /// Why the verdict may flatter the replay.
    pub caveats: Vec<String>,
}

impl Fidelity {
    /// Judges `run`, which replayed the machine as it was.
    pub(crate) fn judge(run: &Results, periods: &Periods, replayed: String, clues: &Clues) -> Self {
        let Some(recorded) = clues.history.mean_wait() else {
            return Self::default();
        };
        let checks = checks::compare(run, periods);
        let verdicts = checks.iter().map(|check| check.verdict);
        let verdict = verdicts.max().unwrap_or_default();
        let comparison = run.comparison.as_ref();
        let mut caveats = Vec::new();
        if verdict == Verdict::Close && recorded <= checks::SLACK {
            caveats.push("Jobs hardly waited in this log, so it cannot show how the machine behaves when it is busy.".into());
        }
        Self {
            verdict,
            replayed: Some(replayed),
            recorded_mean_wait_s: Some(comparison.map_or(recorded, |c| c.measured_wait_s.mean)),
            replayed_mean_wait_s: comparison.map(|c| c.simulated_wait_s.mean),
            checks,
            period_s: Some(periods.length()),
            periods: periods.means().collect(),
            causes: match verdict {
                Verdict::Close => Vec::new(),
                _ => clues.causes(&run.summary),
            },
            caveats,
        }
    }

    /// The verdict in a few sentences, to stand beside an answer.
    pub fn describe(&self) -> String {
        let (Some(replayed), Some(recorded)) = (&self.replayed, self.recorded_mean_wait_s) else {
            return "The fit is unchecked: the log records no waits, so nothing shows that the replay resembles the machine.".into();
        };
        let meaning = match self.verdict {
            Verdict::Close => "the replay resembles the machine",
            Verdict::Rough => "take these figures for their order of size only",
            _ => "these figures describe the model and not the machine, so do not plan on them",
        };
        let (recorded, verdict) = (format_duration(recorded), self.verdict);
        let waits = match self.replayed_mean_wait_s.map(format_duration) {
            Some(simulated) => {
                format!("jobs waited {simulated} on average, and in the log {recorded}")
            }
            None => "none of the jobs with a recorded wait could run".into(),
        };
        let mut sentences = vec![format!(
            "The fit to the log is {verdict}: {meaning}. Replayed on {replayed}, {waits}."
        )];
        let worst = self.checks.iter().find(|check| check.verdict == verdict);
        if let Some(check) =
            worst.filter(|check| verdict != Verdict::Close && check.measure != Measure::Mean)
        {
            sentences.push(check.complaint());
        }
        sentences.extend(self.caveats.iter().cloned());
        sentences.join(" ")
    }
}
