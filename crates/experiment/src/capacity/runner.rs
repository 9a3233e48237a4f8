//! Running one workload on pools of many sizes, and keeping what was found.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use gridloom_core::{Job, JobOutcome, Label, PoolUnit};
use gridloom_random::Seed;
use rayon::prelude::*;

use super::sample::{Replication, Sample};
use super::sla::percentile_for;
use super::{Error, Evaluation, Sla, Status};
use crate::batch::{Demand, Draws, LeftOut, Scenario, Source, Trace, at_intensity};

/// A trace is cut into this many stretches, which stand in for replications.
const STRETCHES: usize = 20;
/// Windows are short, so one replication takes enough of them for about this many jobs.
const JOBS_PER_BATCH: f64 = 40_000.0;

/// Hears how many more jobs have been simulated.
#[derive(Clone, Default)]
pub(super) struct Progress(pub(super) Option<Arc<dyn Fn(u64) + Send + Sync>>);

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}

#[derive(Debug, Clone)]
enum Load {
    Classes(Draws),
    Trace(Trace),
}

#[derive(Debug, Clone)]
pub(super) struct Runner {
    /// With any trace in memory.
    pub(super) scenario: Scenario,
    pub(super) offered_load: Option<f64>,
    pub(super) widest: u32,
    pub(super) unit: PoolUnit,
    pub(super) warnings: Vec<String>,
    pub(super) progress: Progress,
    pub(super) names: Vec<Option<Label>>,
    load: Load,
    samples: BTreeMap<u32, Sample>,
}

impl Runner {
    pub(super) fn new(scenario: &Scenario, progress: Progress) -> Result<Self, Error> {
        scenario.validate()?;
        let scenario = scenario.loaded()?.with_node_ids(false);
        let (mut warnings, rules) = (Vec::new(), &scenario.rules);
        let (load, offered_load, widest, unit, names) = match &scenario.source {
            Source::Classes(load) => {
                let draws = load.draws(scenario.intensity, rules)?;
                warnings.extend(load.table.shortfall());
                let names = load
                    .table
                    .classes()
                    .iter()
                    .map(|class| Some(class.name.clone()))
                    .collect();
                (
                    Load::Classes(draws.clone()),
                    Some(draws.offered_load),
                    draws.widest,
                    draws.unit,
                    names,
                )
            }
            Source::Trace(trace) => {
                let mut demand = Demand::default();
                at_intensity(trace.jobs(), scenario.intensity)
                    .for_each(|job| demand.add(&job, rules, u32::MAX));
                if demand.widest == 0 {
                    return Err(Error::Setting(
                        "the trace has no job with both a run time and a width".into(),
                    ));
                }
                let names: BTreeSet<_> = trace.jobs().iter().map(|job| &job.class).collect();
                if names.len() > gridloom_batch::Simulator::MAX_CLASSES {
                    return Err(Error::Setting(
                        "the trace has more than 100,000 classes".into(),
                    ));
                }
                let mut left_out = LeftOut::default();
                let unusable = trace
                    .jobs()
                    .iter()
                    .filter(|job| rules.width_of(job).and(rules.hold_of(job)).is_none());
                scenario.simulator(1).run(
                    unusable,
                    scenario.policy.build(),
                    |job: &JobOutcome| left_out.note(job),
                )?;
                warnings.extend(trace.facts.warnings_for(&scenario));
                warnings.extend(left_out.warnings());
                let names = names.into_iter().cloned().collect();
                (
                    Load::Trace(trace.clone()),
                    demand.offered_load(),
                    demand.widest,
                    trace.facts.unit(rules),
                    names,
                )
            }
            Source::File(_) => unreachable!("the source has been loaded"),
        };
        Ok(Self {
            scenario,
            offered_load,
            widest,
            unit,
            warnings,
            progress,
            names,
            load,
            samples: BTreeMap::new(),
        })
    }

    pub(super) fn draws(&self) -> Option<&Draws> {
        match &self.load {
            Load::Classes(draws) => Some(draws),
            Load::Trace(_) => None,
        }
    }

    /// The size of a trace's own machine.
    pub(super) fn recorded_nodes(&self) -> Option<u32> {
        match &self.load {
            Load::Classes(_) => None,
            Load::Trace(trace) => trace.facts.nodes(&self.scenario.rules),
        }
    }

    /// The pools that have at least this many replications.
    pub(super) fn tried(&self, replications: usize) -> Vec<u32> {
        let enough = |sample: &Sample| self.draws().is_none() || sample.len() >= replications;
        self.samples
            .iter()
            .filter(|(_, sample)| enough(sample))
            .map(|(&nodes, _)| nodes)
            .collect()
    }

    /// The waits on `nodes`, from at least this many replications.
    pub(super) fn evaluate(
        &mut self,
        nodes: u32,
        replications: usize,
        sla: Option<&Sla>,
        confidence: f64,
    ) -> Result<Evaluation, Error> {
        let long_run = self
            .draws()
            .filter(|draws| draws.long_run)
            .map(|draws| draws.mean_run_time);
        let overloaded = match &self.load {
            Load::Classes(draws) => draws.overloads(nodes),
            Load::Trace(_) => self
                .offered_load
                .is_some_and(|load| load > f64::from(nodes)),
        };
        let mut found = Evaluation {
            nodes,
            intensity: self.scenario.intensity,
            offered_load_nodes: self.offered_load,
            status: if overloaded {
                Status::Overloaded
            } else {
                Status::Ok
            },
            meets_sla: None,
            replications: 0,
            overall: None,
            classes: Vec::new(),
        };
        if overloaded && long_run.is_some() {
            // There is no steady state to simulate.
        } else if nodes < self.widest {
            found.status = Status::TooNarrow;
        } else {
            let mut sample = self.samples.remove(&nodes).unwrap_or_default();
            match self.extend(&mut sample, nodes, replications) {
                Err(Error::Simulation(gridloom_batch::Error::TooManyJobs { .. })) => {
                    (found.status, found.meets_sla) = (Status::Overloaded, sla.map(|_| false));
                    return Ok(found);
                }
                result => result?,
            }
            found.replications = sample.len();
            if long_run.is_some_and(|mean_run_time| sample.is_growing(mean_run_time)) {
                found.status = Status::Growing;
            } else {
                let percentile = percentile_for(sla);
                let no_jobs = || {
                    Error::Setting("no job arrived in any replication; set a longer horizon".into())
                };
                found.overall = Some(sample.overall(percentile, confidence).ok_or_else(no_jobs)?);
                found.classes = sample.classes(&self.names, percentile, confidence);
            }
            self.samples.insert(nodes, sample);
        }
        found.meets_sla = sla.map(|sla| found.keeps(sla, |estimate| estimate.value_s));
        Ok(found)
    }

    fn extend(&self, sample: &mut Sample, nodes: u32, replications: usize) -> Result<(), Error> {
        match &self.load {
            Load::Trace(trace) if sample.len() == 0 => self
                .replay(trace, nodes)?
                .iter()
                .for_each(|stretch| sample.add(stretch)),
            Load::Trace(_) => {}
            Load::Classes(draws) => {
                // Rounds bound the memory. Adding in order keeps sums the same on any number of threads.
                while sample.len() < replications {
                    let round = sample.len()
                        ..replications.min(sample.len() + 32 * rayon::current_num_threads());
                    let runs: Result<Vec<_>, _> = round
                        .into_par_iter()
                        .map(|index| self.replicate(draws, nodes, index))
                        .collect();
                    runs?.iter().for_each(|replication| sample.add(replication));
                }
            }
        }
        Ok(())
    }

    fn replicate(&self, draws: &Draws, nodes: u32, index: usize) -> Result<Replication, Error> {
        let simulator = self.scenario.simulator(nodes);
        let mut replication = Replication::new(self.names.len());
        let middle = draws.period.start.midpoint(draws.period.end);
        // Fresh copies, so that threads share no reference count.
        let labels: Vec<Label> = self
            .names
            .iter()
            .flatten()
            .map(|name| name.to_string().into())
            .collect();
        let mut simulated = 0;
        for run in 0..runs_per_replication(draws) {
            let mut stream = draws
                .workload
                .jobs(Seed::new(self.scenario.seed).child(index as u64).child(run));
            let drawn =
                std::iter::from_fn(|| stream.draw()).take_while(|draw| draw.submit < draws.end);
            // The job's name carries its class's index.
            let jobs = drawn.map(|draw| {
                Job::new(draw.class as u64, draw.submit)
                    .with_run_time(draw.run_time)
                    .with_processors(draw.width)
                    .with_class(&labels[draw.class])
            });
            let observer = |job: &JobOutcome| {
                if let (Some(wait), Some(class)) = (job.wait(), job.id.as_number())
                    && draws.period.contains(&job.submit)
                {
                    replication.classes[class as usize].push(wait);
                    let half = &mut replication.halves[usize::from(job.submit >= middle)];
                    *half = (half.0 + wait, half.1 + 1.0);
                }
            };
            simulated += simulator
                .run(jobs, self.scenario.policy.build(), observer)?
                .read;
        }
        self.advance(simulated);
        Ok(replication)
    }

    fn replay(&self, trace: &Trace, nodes: u32) -> Result<Vec<Replication>, Error> {
        let jobs = trace.jobs();
        let count = STRETCHES.min(jobs.len());
        let mut stretches = vec![Replication::new(self.names.len()); count];
        // The job's name carries its place in the trace.
        let numbered =
            at_intensity(jobs, self.scenario.intensity)
                .zip(0u64..)
                .map(|(mut job, place)| {
                    job.id = place.into();
                    job
                });
        let observer = |job: &JobOutcome| {
            if let (Some(wait), Some(place), Ok(class)) = (
                job.wait(),
                job.id.as_number(),
                self.names.binary_search(&job.class),
            ) {
                stretches[place as usize * count / jobs.len()].classes[class].push(wait);
            }
        };
        self.advance(
            self.scenario
                .simulator(nodes)
                .run(numbered, self.scenario.policy.build(), observer)?
                .read,
        );
        Ok(stretches)
    }

    fn advance(&self, jobs: u64) {
        if let Some(progress) = &self.progress.0 {
            progress(jobs);
        }
    }
}

pub(super) fn runs_per_replication(draws: &Draws) -> u64 {
    if draws.long_run {
        1
    } else {
        (JOBS_PER_BATCH / draws.expected_jobs).clamp(1.0, 5000.0) as u64
    }
}
