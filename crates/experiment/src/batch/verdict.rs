//! Judging a pool by a replay of the machine as it was.

use gridloom_core::units::format_counted;

use super::{Error, Facts, Results, Scenario, Source, Trace};
use crate::fidelity::{Clues, Fidelity, History, Periods};

impl Scenario {
    /// How far the trace's own machine, replayed with this policy and these rules, resembles the
    /// log. The scenario's intensity plays no part.
    ///
    /// The machine is as large as the trace says. If the trace does not say, or its jobs do not fit
    /// in that, it is as large as the most that they held at once, or the scenario's own pool if
    /// that is at most 5% larger.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn fidelity(&self) -> Result<Fidelity, Error> {
        let loaded = self.loaded()?;
        let Source::Trace(trace) = &loaded.source else {
            return Ok(Fidelity::default());
        };
        loaded.replay_as_it_was(&trace.facts, &self.history(trace), &|_| {})
    }

    pub(super) fn history(&self, trace: &Trace) -> History {
        let jobs = trace.jobs().iter();
        History::of(jobs.map(|job| (job, self.rules.width_of(job))))
    }

    /// Adds to `run` the facts of its trace, and the verdict if one is wanted. That takes another
    /// replay, unless `run` was of the machine as it was.
    pub(super) fn conclude(
        &self,
        mut run: Results,
        periods: &Periods,
        facts: &Facts,
        history: impl FnOnce() -> History,
        progress: &dyn Fn(u64),
    ) -> Result<Results, Error> {
        if self.fidelity {
            let history = &history();
            let is_as_it_was =
                self.intensity == 1.0 && run.summary.nodes == self.recorded_size(facts, history);
            run.fidelity = Some(match is_as_it_was {
                true => judge(&run, periods, facts, history),
                false => self.replay_as_it_was(facts, history, progress)?,
            });
        }
        Ok(run.with_facts(facts, facts.warnings_for(self)))
    }

    fn replay_as_it_was(
        &self,
        facts: &Facts,
        history: &History,
        progress: &dyn Fn(u64),
    ) -> Result<Fidelity, Error> {
        if history.mean_wait().is_none() {
            return Ok(Fidelity::default());
        }
        let as_it_was = Self {
            nodes: Some(self.recorded_size(facts, history)),
            intensity: 1.0,
            node_ids: false,
            fidelity: true,
            ..self.clone()
        };
        let run = as_it_was.run_with_progress(progress)?;
        Ok(run.fidelity.unwrap_or_default())
    }

    fn recorded_size(&self, facts: &Facts, history: &History) -> u32 {
        let peak = u32::try_from(history.peak)
            .unwrap_or(u32::MAX)
            .max(history.widest)
            .max(1);
        match (facts.nodes(&self.rules), self.nodes) {
            (Some(stated), None) => stated,
            (Some(stated), Some(asked)) if stated == asked || stated >= history.widest => stated,
            (_, Some(asked)) if asked >= peak && asked - peak <= peak / 20 => asked,
            _ => peak,
        }
    }
}

fn judge(run: &Results, periods: &Periods, facts: &Facts, history: &History) -> Fidelity {
    let clues = Clues {
        history,
        altered: facts.altered,
        pooled_partitions: facts.census.partitions.len(),
        has_calendar: false,
    };
    let unit = run.summary.unit.to_string();
    let size = format_counted(run.summary.nodes.into(), unit.trim_end_matches('s'));
    let replayed = format!("one pool of {size} under {}", run.policy);
    Fidelity::judge(run, periods, replayed, &clues)
}
