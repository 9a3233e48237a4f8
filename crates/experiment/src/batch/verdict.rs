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
        match self.source.loaded()? {
            Source::Trace(trace) => {
                self.replay_as_it_was(trace.clone().into(), &trace.facts, &self.history(&trace))
            }
            _ => Ok(Fidelity::default()),
        }
    }

    pub(super) fn history(&self, trace: &Trace) -> History {
        History::of(
            trace
                .jobs()
                .iter()
                .map(|job| (job, self.rules.width_of(job))),
        )
    }

    /// The verdict that goes with `run`. It takes another replay, unless `run` was of the machine as it was.
    pub(super) fn verdict_on(
        &self,
        run: &Results,
        periods: &Periods,
        source: Source,
        facts: &Facts,
        history: &History,
    ) -> Result<Fidelity, Error> {
        let nodes = run.summary.nodes;
        if self.intensity != 1.0 || nodes != self.recorded_size(facts, history) {
            return self.replay_as_it_was(source, facts, history);
        }
        let clues = Clues {
            history,
            altered: facts.altered,
            pooled_partitions: facts.census.partitions.len(),
            has_calendar: false,
        };
        let size = format_counted(
            nodes.into(),
            run.summary.unit.to_string().trim_end_matches('s'),
        );
        Ok(Fidelity::judge(
            run,
            periods,
            format!("one pool of {size} under {}", run.policy),
            &clues,
        ))
    }

    fn replay_as_it_was(
        &self,
        source: Source,
        facts: &Facts,
        history: &History,
    ) -> Result<Fidelity, Error> {
        if history.mean_wait().is_none() {
            return Ok(Fidelity::default());
        }
        let as_it_was = Self {
            source,
            nodes: Some(self.recorded_size(facts, history)),
            intensity: 1.0,
            node_ids: false,
            fidelity: true,
            ..self.clone()
        };
        Ok(as_it_was.run()?.fidelity.unwrap_or_default())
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
