//! The search for the smallest pool.

use std::sync::Arc;

use gridloom_core::units::{format_count, format_duration, format_number};

use super::runner::{Progress, Runner, runs_per_replication};
use super::sla::percentile_for;
use super::{Answer, Error, Estimate, Evaluation, Sla, Status, Waits};
use crate::batch::{Scenario, Source};
use crate::fidelity::Fidelity;

/// A search starts with this many replications.
pub(super) const FIRST_REPLICATIONS: usize = 10;
/// How many pools on each side of an answer are checked.
const NEIGHBOURS: u32 = 2;
/// With fewer jobs than this, a class's interval is not trusted to end the replications.
const FEWEST_JOBS: u64 = 100;

/// Finds how many nodes a scenario needs. The scenario's own pool size plays no part.
///
/// Replications run on all cores, and the result is the same on any number of them. A planner
/// keeps its runs, so a second question costs less than the first and is answered at least as
/// precisely.
#[derive(Debug, Clone)]
pub struct Planner {
    pub(super) runner: Runner,
    pub(super) confidence: f64,
    precision: f64,
    pub(super) max_replications: usize,
    /// The replications behind the last answer.
    pub(super) replications: usize,
    fidelity: Option<Fidelity>,
}

impl Planner {
    /// The most replications that can be asked for.
    pub const MAX_REPLICATIONS: usize = 1_000_000;

    /// A planner with 95% intervals and a precision of 10%. It reads a trace into memory.
    ///
    /// # Errors
    /// If the trace cannot be read, the workload has no jobs, or a setting is out of range.
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        let runner = Runner::new(scenario, Progress::default())?;
        let jobs = runner.draws().map_or(1.0, |draws| {
            draws.expected_jobs * runs_per_replication(draws) as f64
        });
        let max_replications = ((4e7 / jobs) as usize).clamp(FIRST_REPLICATIONS, 200);
        let is_judged = scenario.fidelity && runner.draws().is_none();
        Ok(Self {
            fidelity: is_judged.then(|| runner.scenario.fidelity()).transpose()?,
            runner,
            confidence: 0.95,
            precision: 0.1,
            max_replications,
            replications: 0,
        })
    }

    /// Sets the level of the intervals, such as 0.99.
    #[must_use]
    pub fn with_confidence(mut self, confidence: f64) -> Self {
        self.confidence = confidence;
        self
    }

    /// Replicates until the half-widths that bear on the answer are at most this share of the
    /// limit. With 0, every question takes the most replications allowed.
    #[must_use]
    pub fn with_precision(mut self, precision: f64) -> Self {
        self.precision = precision;
        self
    }

    /// Caps the replications per pool. By default the cap is 200, or as few as 10 where that would
    /// mean over 40 million jobs a pool.
    #[must_use]
    pub fn with_max_replications(mut self, max_replications: usize) -> Self {
        self.max_replications = max_replications;
        self
    }

    /// Calls `progress`, from any thread, with the number of jobs in each finished replication.
    #[must_use]
    pub fn with_progress(mut self, progress: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.runner.progress = Progress(Some(Arc::new(progress)));
        self
    }

    /// The smallest pool that keeps `sla`.
    ///
    /// # Errors
    /// If a setting is out of range, the simulation fails, or no pool keeps the limit.
    pub fn search(&mut self, sla: &Sla) -> Result<Answer, Error> {
        self.validate(Some(sla))?;
        let delay = self.runner.scenario.rules.allocation_delay_s;
        if delay > sla.limit {
            let delay = format_duration(delay);
            return Err(Error::Setting(format!(
                "no pool keeps {}: the allocation delay alone is {delay}",
                sla.describe()
            )));
        }
        let load = self.runner.offered_load.unwrap_or(0.0);
        let mut nodes = self
            .runner
            .recorded_nodes()
            .unwrap_or((1.5 * load) as u32)
            .max(self.runner.widest);
        let (mut replications, mut step) =
            (FIRST_REPLICATIONS.min(self.max_replications), nodes / 8);
        loop {
            nodes = self.smallest(nodes, step, replications, sla, |estimate| estimate.value_s)?;
            let pool = self.evaluate(nodes, replications, Some(sla))?;
            match self.more_replications(&pool, replications, Some(sla)) {
                Some(more) => (replications, step) = (more, nodes / 100),
                None => break,
            }
        }

        // Backfilling can make a larger pool wait longer, so a bisection may stop too high.
        let mut below = nodes;
        while below > self.runner.widest.max(nodes.saturating_sub(NEIGHBOURS)) {
            below -= 1;
            if self.evaluate(below, replications, Some(sla))?.meets_sla == Some(true) {
                nodes = below;
            }
        }
        for above in 1..=NEIGHBOURS {
            self.evaluate(nodes.saturating_add(above), replications, Some(sla))?;
        }
        let low = self.smallest(nodes, step, replications, sla, Estimate::low)?;
        let high = self.smallest(nodes, step, replications, sla, Estimate::high)?;

        let pool = self.evaluate(nodes, replications, Some(sla))?;
        let one_fewer = self.evaluate(nodes - 1, replications, Some(sla))?;
        let mut answer = self.answer(pool, replications, Some(sla))?;
        answer.plausible_nodes = Some((low.min(nodes), high.max(nodes)));
        answer.limiting_class = one_fewer.worst(sla).and_then(|waits| waits.class.clone());
        answer.warnings.extend(search_warnings(&answer, &one_fewer));
        Ok(answer)
    }

    /// The waits on a pool of `nodes`, and whether they keep `sla`. An overloaded pool is an
    /// answer, not an error: see [`Evaluation::status`].
    ///
    /// # Errors
    /// If a setting is out of range, or the simulation fails.
    pub fn check(&mut self, nodes: u32, sla: Option<&Sla>) -> Result<Answer, Error> {
        self.validate(sla)?;
        let mut replications = FIRST_REPLICATIONS.min(self.max_replications);
        loop {
            let pool = self.evaluate(nodes, replications, sla)?;
            match self.more_replications(&pool, replications, sla) {
                Some(more) => replications = more,
                None => return self.answer(pool, replications, sla),
            }
        }
    }

    pub(super) fn validate(&self, sla: Option<&Sla>) -> Result<(), Error> {
        let fault = if !(self.confidence > 0.0 && self.confidence < 1.0) {
            "the confidence must lie between 0 and 100%"
        } else if !(0.0..=1.0).contains(&self.precision) {
            "the precision must be from 0 to 100%"
        } else if !(2..=Self::MAX_REPLICATIONS).contains(&self.max_replications) {
            "the cap on replications must be from 2 to 1,000,000"
        } else {
            return sla.map_or(Ok(()), Sla::validate);
        };
        Err(Error::Setting(fault.into()))
    }

    pub(super) fn evaluate(
        &mut self,
        nodes: u32,
        replications: usize,
        sla: Option<&Sla>,
    ) -> Result<Evaluation, Error> {
        self.runner
            .evaluate(nodes, replications, sla, self.confidence)
    }

    /// The smallest pool whose estimates, read at `end`, keep the limit: by steps that double from
    /// `guess`, then by bisection.
    fn smallest(
        &mut self,
        guess: u32,
        step: u32,
        replications: usize,
        sla: &Sla,
        end: fn(&Estimate) -> f64,
    ) -> Result<u32, Error> {
        let mut keeps = |nodes| {
            Ok::<_, Error>(
                self.evaluate(nodes, replications, Some(sla))?
                    .keeps(sla, end),
            )
        };
        let (mut low, mut high, mut step) = (guess, guess, step.max(1));
        if keeps(guess)? {
            // A pool of 0 is narrower than any job, so this ends.
            while keeps(low)? {
                (high, low, step) = (low, low.saturating_sub(step), step.saturating_mul(2));
            }
        } else {
            while !keeps(high)? {
                if high == u32::MAX {
                    return Err(Error::Setting(format!(
                        "no pool of up to {} keeps {}",
                        format_count(high.into()),
                        sla.describe()
                    )));
                }
                (low, high, step) = (high, high.saturating_add(step), step.saturating_mul(2));
            }
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if keeps(middle)? { &mut high } else { &mut low }) = middle;
        }
        Ok(high)
    }

    /// How many replications to try next, if `pool` is not yet known well enough.
    fn more_replications(
        &self,
        pool: &Evaluation,
        replications: usize,
        sla: Option<&Sla>,
    ) -> Option<usize> {
        let reached = precision(pool, sla).filter(|_| self.runner.draws().is_some())?;
        let thin = pool.classes.iter().any(|waits| waits.jobs < FEWEST_JOBS);
        let precise = self.precision > 0.0 && reached <= self.precision && !thin;
        let wanted = if precise {
            self.replications
        } else if thin || self.precision == 0.0 {
            4 * replications
        } else {
            // Half-widths shrink with the square root of the replications.
            let needed = 1.1 * (reached / self.precision).powi(2) * pool.replications as f64;
            (needed as usize).clamp(replications + replications.div_ceil(2), 4 * replications)
        };
        Some(wanted.min(self.max_replications)).filter(|&wanted| wanted > replications)
    }

    fn answer(
        &mut self,
        pool: Evaluation,
        replications: usize,
        sla: Option<&Sla>,
    ) -> Result<Answer, Error> {
        self.replications = self.replications.max(replications);
        let tried = self
            .runner
            .tried(replications)
            .into_iter()
            .map(|nodes| self.evaluate(nodes, replications, sla));
        let tried = tried.collect::<Result<_, _>>()?;
        let (scenario, draws) = (&self.runner.scenario, self.runner.draws());
        Ok(Answer {
            unit: self.runner.unit,
            plausible_nodes: None,
            limiting_class: sla.and_then(|sla| pool.worst(sla)?.class.clone()),
            policy: scenario.policy.to_string(),
            horizon: scenario.source.horizon(),
            sla: sla.copied(),
            percentile: percentile_for(sla),
            confidence: self.confidence,
            precision_pct: precision(&pool, sla).map(|share| 100.0 * share),
            seed: scenario.seed,
            length_s: draws.map(|draws| draws.period.end - draws.period.start),
            warm_up_s: draws
                .filter(|draws| draws.long_run)
                .map(|draws| draws.period.start),
            tried,
            fidelity: self.fidelity.clone(),
            group_by: match &scenario.source {
                Source::Trace(trace) => trace.facts.group_by,
                _ => Default::default(),
            },
            warnings: self.warnings(&pool, sla),
            pool,
        })
    }

    fn warnings(&self, pool: &Evaluation, sla: Option<&Sla>) -> Vec<String> {
        let mut warnings = self.runner.warnings.clone();
        let Some(reached) = precision(pool, sla) else {
            return warnings;
        };
        if pool.status == Status::Overloaded {
            let load = format_number(pool.offered_load_nodes.unwrap_or(0.0), 4);
            warnings.push(format!(
                "the pool is overloaded by an offered load of {load} {}: its waits would grow without end if the load lasted",
                self.runner.unit
            ));
        }
        let Some(draws) = self.runner.draws() else {
            return warnings;
        };
        if self.precision > 0.0 && reached > self.precision {
            warnings.push(format!(
                "the cap of {} replications came first: the precision is {}%, not {}%",
                self.max_replications,
                format_number(100.0 * reached, 3),
                format_number(100.0 * self.precision, 3)
            ));
        }
        for class in draws
            .workload
            .table()
            .classes()
            .iter()
            .filter(|class| class.arrival_rate() > 0.0)
        {
            let waits = pool
                .classes
                .iter()
                .find(|waits| waits.class.as_ref() == Some(&class.name));
            let jobs = waits.map_or(0, |waits| waits.jobs);
            if jobs < FEWEST_JOBS {
                warnings.push(format!("class {} had only {jobs} jobs in all the replications, so its waits are uncertain", class.name));
            }
        }
        warnings
    }
}

/// The largest relative half-width among the worst group and those whose interval holds the limit.
/// Without a limit, that of the overall mean.
fn precision(pool: &Evaluation, sla: Option<&Sla>) -> Option<f64> {
    let relative = |estimate: &Estimate, limit: f64| match estimate.value_s.max(limit) {
        0.0 if estimate.half_width() == 0.0 => 0.0,
        0.0 => 1.0,
        scale => estimate.half_width() / scale,
    };
    let Some(sla) = sla else {
        return Some(relative(&pool.overall.as_ref()?.mean, 0.0));
    };
    let in_doubt = |waits: &&Waits| {
        (waits.of(sla.metric).low()..waits.of(sla.metric).high()).contains(&sla.limit)
    };
    let bearing = pool
        .judged(sla)
        .iter()
        .filter(in_doubt)
        .chain(pool.worst(sla));
    bearing
        .map(|waits| relative(waits.of(sla.metric), sla.limit))
        .reduce(f64::max)
}

fn search_warnings(answer: &Answer, one_fewer: &Evaluation) -> Vec<String> {
    let mut warnings = Vec::new();
    match one_fewer.status {
        Status::TooNarrow => {
            warnings.push("the widest job sets this size, not the limit".to_owned())
        }
        status if one_fewer.overall.is_none() => {
            warnings.push(format!(
                "the load sets this size, not the limit (one fewer: {status})"
            ));
        }
        _ => {}
    }
    let failing = answer
        .tried
        .iter()
        .filter(|pool| pool.nodes > answer.pool.nodes && pool.meets_sla == Some(false));
    let failing: Vec<_> = failing.map(|pool| pool.nodes.to_string()).collect();
    if !failing.is_empty() {
        warnings.push(format!(
            "waits do not fall steadily as the pool grows: these larger sizes miss the limit: {}",
            failing.join(", ")
        ));
    }
    warnings
}
