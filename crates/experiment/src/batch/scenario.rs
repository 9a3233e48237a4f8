//! A batch scenario, and running it.

use gridloom_batch::{Rules, Simulator};
use gridloom_core::units::format_number;
use gridloom_core::{Job, JobOutcome, Observer};
use gridloom_random::Seed;

use super::{
    ClassLoad, Demand, Error, Factory, Facts, LeftOut, Results, Source, Trace, TraceFile,
    at_intensity,
};
use crate::fidelity::{Periods, Sweep};

/// Progress is told after so many jobs. A slow policy can take a millisecond for each.
const PROGRESS_STEP: u64 = 256;

/// Everything that decides the result of one batch run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The jobs.
    pub source: Source,
    /// The size of the pool; by default, that of the trace's machine.
    pub nodes: Option<u32>,
    /// The policy; by default, EASY.
    pub policy: Factory,
    /// Widths, overruns, cores per node and delays.
    pub rules: Rules,
    /// The factor on every arrival rate. It divides the gaps between a trace's submits.
    pub intensity: f64,
    /// The seed of a class workload.
    pub seed: u64,
    /// The most steps in the result's timeline.
    pub timeline_steps: usize,
    /// Whether outcomes say which nodes each job had.
    pub node_ids: bool,
    /// Whether the result of a trace has a [verdict](Self::fidelity()), which may take a second replay.
    pub fidelity: bool,
}

impl Scenario {
    /// `source` under EASY and the default rules, at intensity 1 and with seed 1.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            nodes: None,
            policy: Factory::default(),
            rules: Rules::new(),
            intensity: 1.0,
            seed: 1,
            timeline_steps: 1024,
            node_ids: false,
            fidelity: true,
        }
    }

    /// Sets [`nodes`](Self::nodes).
    #[must_use]
    pub fn with_nodes(self, nodes: impl Into<Option<u32>>) -> Self {
        Self {
            nodes: nodes.into(),
            ..self
        }
    }

    /// Sets [`policy`](Self::policy).
    #[must_use]
    pub fn with_policy(self, policy: impl Into<Factory>) -> Self {
        Self {
            policy: policy.into(),
            ..self
        }
    }

    /// Sets [`rules`](Self::rules).
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets [`intensity`](Self::intensity).
    #[must_use]
    pub fn with_intensity(self, intensity: f64) -> Self {
        Self { intensity, ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: impl Into<Seed>) -> Self {
        Self {
            seed: seed.into().value(),
            ..self
        }
    }

    /// Sets [`timeline_steps`](Self::timeline_steps).
    #[must_use]
    pub fn with_timeline_steps(self, timeline_steps: usize) -> Self {
        Self {
            timeline_steps,
            ..self
        }
    }

    /// Sets [`node_ids`](Self::node_ids).
    #[must_use]
    pub fn with_node_ids(self, node_ids: bool) -> Self {
        Self { node_ids, ..self }
    }

    /// Sets [`fidelity`](field@Self::fidelity).
    #[must_use]
    pub fn with_fidelity(self, fidelity: bool) -> Self {
        Self { fidelity, ..self }
    }

    /// Runs it. A trace file that is in order streams through, in constant memory.
    ///
    /// # Errors
    /// If the input or a setting is bad, the pool's size is unknown, or the horizon asks for the
    /// steady state of an overloaded pool.
    pub fn run(&self) -> Result<Results, Error> {
        self.run_with_progress(|_| {})
    }

    /// Like [`run`](Self::run), and now and then tells `progress` how many jobs have left the pool.
    /// The count starts again if the trace turns out to need sorting, or the verdict a second replay.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_with_progress(&self, progress: impl Fn(u64)) -> Result<Results, Error> {
        self.run_watched(None, &progress)
    }

    /// Runs it, and hands each job's outcome to `observer`. A trace file is first read whole,
    /// since it may need sorting.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_observed(&self, observer: impl Observer<JobOutcome>) -> Result<Results, Error> {
        self.run_observed_with_progress(observer, |_| {})
    }

    /// Both [`run_observed`](Self::run_observed) and [`run_with_progress`](Self::run_with_progress).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_observed_with_progress(
        &self,
        mut observer: impl Observer<JobOutcome>,
        progress: impl Fn(u64),
    ) -> Result<Results, Error> {
        self.run_watched(Some(&mut observer), &progress)
    }

    /// About how far the progress of a run will count. A trace file is read through to find that,
    /// so there is no answer for a pipe, nor for a file that cannot be opened.
    pub fn expected_jobs(&self) -> Option<u64> {
        Some(match &self.source {
            Source::File(file) if !file.can_reopen() => return None,
            Source::File(file) => {
                let jobs = file.options.open(&file.path).ok()?.jobs();
                jobs.map_while(Result::ok).count() as u64
            }
            Source::Trace(trace) => trace.jobs().len() as u64,
            Source::Classes(load) => {
                load.draws(self.intensity, &self.rules).ok()?.expected_jobs as u64
            }
        })
    }

    fn run_watched(
        &self,
        mut observer: Option<&mut dyn Observer<JobOutcome>>,
        progress: &dyn Fn(u64),
    ) -> Result<Results, Error> {
        self.validate()?;
        let mut observe =
            |outcome: &JobOutcome| observer.iter_mut().for_each(|it| it.observe(outcome));
        match &self.source {
            Source::Trace(trace) => self.replay(trace, &mut observe, progress),
            Source::Classes(load) => self.draw(load, &mut observe, progress),
            Source::File(file) => {
                if observer.is_none() && self.intensity == 1.0 && file.can_reopen() {
                    match self.stream(file, progress) {
                        Err(Error::Simulation(gridloom_batch::Error::OutOfOrder { .. })) => {}
                        result => return result,
                    }
                }
                self.loaded()?.run_watched(observer, progress)
            }
        }
    }

    /// The same, with any trace in memory.
    pub(crate) fn loaded(&self) -> Result<Self, Error> {
        let source = self.source.loaded()?;
        Ok(Self {
            source,
            ..self.clone()
        })
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_intensity(self.intensity)?;
        Ok(self.rules.validate()?)
    }

    pub(crate) fn simulator(&self, nodes: u32) -> Simulator {
        Simulator::new(nodes)
            .with_rules(self.rules)
            .with_timeline_steps(self.timeline_steps)
            .with_node_ids(self.node_ids)
    }

    fn stream(&self, file: &TraceFile, progress: &dyn Fn(u64)) -> Result<Results, Error> {
        let reader = file.options.open(&file.path)?;
        let (mut facts, log) = (Facts::of(&reader), reader.log());
        let (mut failure, mut sweep) = (None, Sweep::default());
        let until_failure = |job: Result<Job, _>| job.map_err(|error| failure = Some(error)).ok();
        let jobs = file.group_by.jobs(reader).map_while(until_failure).fuse();
        let jobs = jobs.inspect(|job| {
            if self.fidelity {
                sweep.add(job, self.rules.width_of(job));
            }
        });
        let run = self.simulate_trace(jobs, &facts, &mut (), progress);
        if let Some(error) = failure {
            return Err(Error::Trace(error));
        }
        let (run, periods) = run?;
        facts.close(&log, file.group_by, !run.classes.is_empty())?;
        facts.note_options(&file.options);
        self.conclude(run, &periods, &facts, || sweep.finish(), progress)
    }

    fn replay(
        &self,
        trace: &Trace,
        observer: &mut dyn Observer<JobOutcome>,
        progress: &dyn Fn(u64),
    ) -> Result<Results, Error> {
        let (jobs, facts) = (at_intensity(trace.jobs(), self.intensity), &trace.facts);
        let (run, periods) = self.simulate_trace(jobs, facts, observer, progress)?;
        self.conclude(run, &periods, facts, || self.history(trace), progress)
    }

    fn simulate_trace(
        &self,
        jobs: impl Iterator<Item = Job>,
        facts: &Facts,
        observer: &mut dyn Observer<JobOutcome>,
        progress: &dyn Fn(u64),
    ) -> Result<(Results, Periods), Error> {
        let nodes = self
            .nodes
            .or(facts.nodes(&self.rules))
            .ok_or(Error::NoPoolSize)?;
        let simulator = self.simulator(nodes).with_unit(facts.unit(&self.rules));
        let (mut demand, mut periods) = (Demand::default(), Periods::default());
        let jobs = jobs.inspect(|job| demand.add(job, &self.rules, nodes));
        let run = self.measure(&simulator, jobs, progress, |outcome: &JobOutcome| {
            periods.note(outcome);
            observer.observe(outcome);
        })?;
        Ok((run.with_demand(&demand), periods))
    }

    fn draw(
        &self,
        load: &ClassLoad,
        observer: &mut dyn Observer<JobOutcome>,
        progress: &dyn Fn(u64),
    ) -> Result<Results, Error> {
        let nodes = self.nodes.ok_or(Error::NoPoolSize)?;
        let draws = load.draws(self.intensity, &self.rules)?;
        let (offered_load, unit) = (draws.offered_load, draws.unit);
        if draws.long_run && draws.overloads(nodes) {
            return Err(Error::Overloaded {
                offered_load,
                nodes,
                unit,
            });
        }
        let simulator = self
            .simulator(nodes)
            .with_unit(unit)
            .with_period(draws.period.clone());
        let jobs = draws.jobs(self.seed.into());
        let mut run = self.measure(&simulator, jobs, progress, |job| observer.observe(job))?;
        run.offered_load_nodes = Some(offered_load);
        run.warnings.extend(load.table.shortfall());
        if draws.overloads(nodes) {
            run.warnings.push(format!(
                "the pool is overloaded by an offered load of {} {unit}: these waits hold for one window from empty, and would grow without end if the load lasted",
                format_number(offered_load, 4)
            ));
        }
        Ok(run)
    }

    fn measure(
        &self,
        simulator: &Simulator,
        jobs: impl Iterator<Item = Job>,
        progress: &dyn Fn(u64),
        mut observe: impl FnMut(&JobOutcome),
    ) -> Result<Results, Error> {
        let (mut left_out, mut done) = (LeftOut::default(), 0_u64);
        let measured = simulator.measure(jobs, self.policy.build(), |outcome: &JobOutcome| {
            left_out.note(outcome);
            observe(outcome);
            done += 1;
            if done.is_multiple_of(PROGRESS_STEP) {
                progress(done);
            }
        })?;
        Ok(Results {
            horizon: self.source.horizon(),
            warnings: left_out.warnings().collect(),
            ..Results::new(self.policy.to_string(), self.seed, self.intensity, measured)
        })
    }
}

pub(crate) fn check_intensity(intensity: f64) -> Result<(), Error> {
    match intensity > 0.0 && intensity.is_finite() {
        true => Ok(()),
        false => Err(Error::Setting(format!(
            "the intensity must be above 0, found {intensity}"
        ))),
    }
}
