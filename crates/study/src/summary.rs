//! What a plan consists of, as plain data.

use serde::{Deserialize, Serialize};

use crate::{Plan, Row, Sweep};

/// A factor, as the results record it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FactorSummary {
    /// Its name.
    pub name: String,
    /// Its levels, in the plan's order.
    pub levels: Vec<String>,
}

/// A sweep, as the results record it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepSummary {
    /// Its name.
    pub name: String,
    /// Its factors, in the plan's order.
    pub factors: Vec<FactorSummary>,
    /// How many times each combination was to be run.
    pub replications: u32,
    /// The seed of the first replication.
    pub seed: u64,
    /// The factor along which differences are taken.
    pub compared: Option<String>,
}

impl SweepSummary {
    /// The factors that have more than one level.
    pub fn varied(&self) -> impl Iterator<Item = &FactorSummary> {
        self.factors.iter().filter(|factor| factor.levels.len() > 1)
    }

    /// The levels that all its runs share, such as `policy easy, nodes 64`.
    pub fn describe_fixed(&self) -> String {
        let fixed = self
            .factors
            .iter()
            .filter_map(|factor| match &factor.levels[..] {
                [level] => Some(format!("{} {level}", factor.name)),
                _ => None,
            });
        fixed.collect::<Vec<_>>().join(", ")
    }

    /// The levels that set `row` apart.
    pub(crate) fn describe(&self, row: &Row) -> String {
        let level =
            |factor: &FactorSummary| Some(format!("{} {}", factor.name, row.level(&factor.name)?));
        self.varied()
            .filter_map(level)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The number of combinations of its levels.
    pub fn combinations(&self) -> usize {
        let sizes = self.factors.iter().map(|factor| factor.levels.len());
        sizes.fold(1, usize::saturating_mul)
    }

    /// The number of its runs.
    pub fn run_count(&self) -> usize {
        self.combinations()
            .saturating_mul(self.replications as usize)
    }

    pub(crate) fn new(sweep: &Sweep) -> Self {
        let factor = |(name, levels): (&str, Vec<&str>)| FactorSummary {
            name: name.to_owned(),
            levels: levels.into_iter().map(str::to_owned).collect(),
        };
        Self {
            name: sweep.name().to_owned(),
            factors: sweep.factors().map(factor).collect(),
            replications: sweep.replications(),
            seed: sweep.seed,
            compared: sweep.compared().map(str::to_owned),
        }
    }
}

/// What a plan would run, and how much of that is stored already.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The study's name.
    pub name: String,
    /// The number of runs in the plan.
    pub planned: usize,
    /// Those that would be reused.
    pub stored: usize,
    /// The sweeps.
    pub simulations: Vec<SweepSummary>,
}

impl Preview {
    pub(crate) fn new(plan: &Plan, stored: usize) -> Self {
        Self {
            name: plan.name().to_owned(),
            planned: plan.run_count(),
            stored,
            simulations: plan.sweeps().iter().map(SweepSummary::new).collect(),
        }
    }
}
