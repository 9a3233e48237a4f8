//! Factors and their levels, for any simulator.

use std::collections::HashSet;

use gridloom_random::Seed;

use crate::{Input, Plan, export};

/// One value of a factor, with the inputs that only its runs depend on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Level {
    pub(crate) name: String,
    pub(crate) inputs: Vec<Input>,
}

impl Level {
    /// A level with no inputs of its own.
    pub fn new(name: impl ToString) -> Self {
        Self {
            name: name.to_string(),
            inputs: Vec::new(),
        }
    }

    /// Adds something that the runs at this level depend on.
    #[must_use]
    pub fn with_input(mut self, input: Input) -> Self {
        self.inputs.push(input);
        self
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Factor {
    pub(crate) name: String,
    pub(crate) levels: Vec<Level>,
}

/// Every combination of the levels of some factors, each run several times.
///
/// Replication `r` has the same seed in every combination. So combinations are compared on
/// common random numbers, and their differences can be paired.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sweep {
    pub(crate) name: String,
    pub(crate) factors: Vec<Factor>,
    pub(crate) replications: u32,
    pub(crate) seed: u64,
    pub(crate) inputs: Vec<Input>,
    baseline: Option<(String, String)>,
}

impl Sweep {
    /// A single run with seed 1.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            factors: Vec::new(),
            replications: 1,
            seed: 1,
            inputs: Vec::new(),
            baseline: None,
        }
    }

    /// Adds a factor. In the results, the one added last varies fastest.
    #[must_use]
    pub fn with_factor(
        self,
        name: impl Into<String>,
        levels: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        self.with_levels(name, levels.into_iter().map(Level::new))
    }

    /// Adds a factor whose levels have inputs of their own.
    #[must_use]
    pub fn with_levels(
        mut self,
        name: impl Into<String>,
        levels: impl IntoIterator<Item = Level>,
    ) -> Self {
        self.factors.push(Factor {
            name: name.into(),
            levels: levels.into_iter().take(Plan::MAX_RUNS + 1).collect(),
        });
        self
    }

    /// Sets how many times each combination is run.
    #[must_use]
    pub fn with_replications(mut self, replications: u32) -> Self {
        self.replications = replications;
        self
    }

    /// Sets the seed of the first replication. The others' seeds derive from it.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into().value();
        self
    }

    /// Adds something that every run depends on.
    #[must_use]
    pub fn with_input(mut self, input: Input) -> Self {
        self.inputs.push(input);
        self
    }

    /// Takes paired differences against this level. By default they are taken against the first
    /// level of the factor `policy`, if there is one.
    #[must_use]
    pub fn with_baseline(mut self, factor: impl Into<String>, level: impl ToString) -> Self {
        self.baseline = Some((factor.into(), level.to_string()));
        self
    }

    /// Its name, unique in its plan.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many times each combination is run.
    pub fn replications(&self) -> u32 {
        self.replications
    }

    /// Each factor's name and levels.
    pub(crate) fn factors(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.factors.iter().map(|factor| {
            let levels = factor.levels.iter().map(|level| level.name.as_str());
            (factor.name.as_str(), levels.collect())
        })
    }

    /// The number of runs.
    pub fn run_count(&self) -> usize {
        self.cell_count().saturating_mul(self.replications as usize)
    }

    pub(crate) fn cell_count(&self) -> usize {
        let sizes = self.factors.iter().map(|factor| factor.levels.len());
        sizes.fold(1, usize::saturating_mul)
    }

    /// How many cells lie between neighbouring levels of a factor.
    fn stride(&self, factor: usize) -> usize {
        let faster = &self.factors[factor + 1..];
        faster.iter().map(|factor| factor.levels.len()).product()
    }

    pub(crate) fn position(&self, cell: usize, factor: usize) -> usize {
        cell / self.stride(factor) % self.factors[factor].levels.len()
    }

    fn baseline_position(&self) -> Option<(usize, usize)> {
        let name = self.baseline.as_ref().map_or("policy", |(name, _)| name);
        let factor = self.factors.iter().position(|factor| factor.name == name)?;
        let Some((_, level)) = &self.baseline else {
            return Some((factor, 0));
        };
        let mut levels = self.factors[factor].levels.iter();
        Some((factor, levels.position(|known| known.name == *level)?))
    }

    /// The cell that `cell` is compared with, and the name of the level that sets it apart.
    pub(crate) fn baseline_of(&self, cell: usize) -> Option<(usize, &str)> {
        let (factor, level) = self.baseline_position()?;
        let (own, stride) = (self.position(cell, factor), self.stride(factor));
        let name = self.factors[factor].levels[level].name.as_str();
        (own != level).then(|| (cell - own * stride + level * stride, name))
    }

    /// The name of the factor along which differences are taken.
    pub(crate) fn compared(&self) -> Option<&str> {
        let (factor, _) = self.baseline_position()?;
        Some(&self.factors[factor].name)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.replications == 0 {
            return Err("at least one replication is needed".into());
        }
        let names = self.factors.iter().map(|factor| factor.name.as_str());
        if let Some(name) = repeated(names) {
            return Err(format!("the factor `{name}` is given twice"));
        }
        for Factor { name, levels } in &self.factors {
            if name.is_empty() || export::is_column(name) {
                return Err(format!(
                    "`{name}` cannot name a factor: the results use that column"
                ));
            }
            if levels.is_empty() {
                return Err(format!("the factor `{name}` has no levels"));
            }
            if let Some(level) = repeated(levels.iter().map(|level| level.name.as_str())) {
                return Err(format!("{name} `{level}` is given twice"));
            }
        }
        match &self.baseline {
            Some((factor, level)) if self.baseline_position().is_none() => Err(format!(
                "the baseline `{level}` is not a level of `{factor}`"
            )),
            _ => Ok(()),
        }
    }
}

pub(crate) fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}
