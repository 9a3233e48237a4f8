//! Which runs a study consists of, for any simulator.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use gridloom_random::Seed;
use serde::{Deserialize, Serialize};

use crate::sweep::{Factor, repeated};
use crate::{Error, Input, Level, Sweep};

/// All the runs of a study, in a fixed order.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    name: String,
    sweeps: Vec<Sweep>,
    /// The index of each sweep's first run, then the number of runs.
    starts: Vec<usize>,
    confidence: f64,
}

impl Plan {
    /// The most runs in a plan.
    pub const MAX_RUNS: usize = 250_000;

    /// A plan of one or more sweeps, whose results get 95% intervals.
    ///
    /// # Errors
    /// If there are no runs or too many, or a name is repeated.
    pub fn new(
        name: impl Into<String>,
        sweeps: impl IntoIterator<Item = Sweep>,
    ) -> Result<Self, Error> {
        let sweeps: Vec<_> = sweeps.into_iter().collect();
        let mut starts = vec![0];
        let mut total = 0_usize;
        for sweep in &sweeps {
            total = total.saturating_add(sweep.run_count());
            starts.push(total);
            if total > Self::MAX_RUNS {
                return Err(Self::too_many());
            }
            let in_sweep = |fault| Error::Setting(format!("in `{}`, {fault}", sweep.name));
            sweep.validate().map_err(in_sweep)?;
        }
        if sweeps.is_empty() {
            return Err(Error::Setting("the study has no simulation".into()));
        }
        if let Some(name) = repeated(sweeps.iter().map(Sweep::name)) {
            return Err(Error::Setting(format!(
                "two simulations are named `{name}`"
            )));
        }
        Ok(Self {
            name: name.into(),
            sweeps,
            starts,
            confidence: 0.95,
        })
    }

    /// The refusal of more than [`MAX_RUNS`](Self::MAX_RUNS).
    pub fn too_many() -> Error {
        let limit = Self::MAX_RUNS;
        Error::Setting(format!("the study has more than the limit of {limit} runs"))
    }

    /// Sets the confidence level of the intervals.
    ///
    /// # Errors
    /// Unless it lies between 0 and 1.
    pub fn with_confidence(mut self, confidence: f64) -> Result<Self, Error> {
        if !(confidence > 0.0 && confidence < 1.0) {
            let message = format!("the confidence must lie between 0 and 1, found {confidence}");
            return Err(Error::Setting(message));
        }
        self.confidence = confidence;
        Ok(self)
    }

    /// The study's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The confidence level of the intervals.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The sweeps.
    pub fn sweeps(&self) -> &[Sweep] {
        &self.sweeps
    }

    /// The number of runs.
    pub fn run_count(&self) -> usize {
        self.starts[self.sweeps.len()]
    }

    /// The runs: sweep by sweep, combination by combination, replication by replication.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = Run<'_>> {
        (0..self.run_count()).map(|index| self.run(index))
    }

    pub(crate) fn run(&self, index: usize) -> Run<'_> {
        let sweep_index = self.starts.partition_point(|&start| start <= index) - 1;
        let sweep = &self.sweeps[sweep_index];
        let (offset, replications) = (
            index - self.starts[sweep_index],
            sweep.replications as usize,
        );
        Run {
            sweep,
            cell: offset / replications,
            replication: (offset % replications) as u32 + 1,
        }
    }
}

/// One run to be made: a level of every factor, and a seed.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    sweep: &'a Sweep,
    cell: usize,
    replication: u32,
}

impl<'a> Run<'a> {
    /// The name of its sweep.
    pub fn sweep(&self) -> &'a str {
        &self.sweep.name
    }

    /// Which replication it is, from 1.
    pub fn replication(&self) -> u32 {
        self.replication
    }

    /// The seed to draw all its random numbers from.
    pub fn seed(&self) -> u64 {
        match self.replication {
            1 => self.sweep.seed,
            // 48 bits survive a spreadsheet and JavaScript, which round longer numbers.
            later => Seed::new(self.sweep.seed).child(later.into()).value() >> 16,
        }
    }

    /// The position of its level among the levels of `factor`.
    ///
    /// # Errors
    /// If its sweep has no such factor.
    pub fn index(&self, factor: &str) -> Result<usize, Error> {
        Ok(self.sweep.position(self.cell, self.factor(factor)?))
    }

    /// Its level of `factor`.
    ///
    /// # Errors
    /// If its sweep has no such factor.
    pub fn level(&self, factor: &str) -> Result<&'a str, Error> {
        Ok(&self.level_at(self.factor(factor)?).name)
    }

    /// Its level of `factor` as a number, or any other value that reads from text.
    ///
    /// # Errors
    /// If its sweep has no such factor, or the level is no such value.
    pub fn parse<T: FromStr<Err: fmt::Display>>(&self, factor: &str) -> Result<T, Error> {
        let level = self.level(factor)?;
        let fault = |error| Error::Setting(format!("{factor} `{level}`: {error}"));
        level.parse().map_err(fault)
    }

    /// What sets it apart from the study's other runs.
    pub fn id(&self) -> RunId {
        let level = |(index, factor): (usize, &Factor)| {
            (factor.name.clone(), self.level_at(index).name.clone())
        };
        RunId {
            simulation: self.sweep.name.clone(),
            levels: self.sweep.factors.iter().enumerate().map(level).collect(),
            replication: self.replication,
        }
    }

    /// What it depends on.
    pub fn inputs(&self) -> impl Iterator<Item = &'a Input> + use<'a> {
        let run = *self;
        let own =
            (0..self.sweep.factors.len()).flat_map(move |factor| &run.level_at(factor).inputs);
        self.sweep.inputs.iter().chain(own)
    }

    pub(crate) fn input_hashes(&self) -> BTreeMap<String, String> {
        let mut hashes = BTreeMap::<String, String>::new();
        for input in self.inputs() {
            // Two different inputs of one name must both count.
            let mut name = input.name().to_owned();
            while hashes.get(&name).is_some_and(|hash| hash != input.sha256()) {
                name.push('+');
            }
            hashes.insert(name, input.sha256().to_owned());
        }
        hashes
    }

    fn factor(&self, name: &str) -> Result<usize, Error> {
        let found = self
            .sweep
            .factors
            .iter()
            .position(|factor| factor.name == name);
        found.ok_or_else(|| Error::Setting(format!("`{}` has no factor `{name}`", self.sweep.name)))
    }

    fn level_at(&self, factor: usize) -> &'a Level {
        &self.sweep.factors[factor].levels[self.sweep.position(self.cell, factor)]
    }
}

/// The name of a run, which stays the same when its study gains levels or replications.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunId {
    /// The name of its sweep.
    pub simulation: String,
    /// Its level of each factor.
    pub levels: BTreeMap<String, String>,
    /// Which replication it is, from 1.
    pub replication: u32,
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.simulation)?;
        for (factor, level) in &self.levels {
            write!(f, "{factor} {level}, ")?;
        }
        write!(f, "replication {})", self.replication)
    }
}
