//! Either kind of built-in sweep.

use super::{BatchSweep, GridSweep};

/// A sweep of one of the two simulators.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Simulation {
    /// Of a node pool.
    Batch(BatchSweep),
    /// Of a grid.
    Grid(GridSweep),
}

impl From<BatchSweep> for Simulation {
    fn from(sweep: BatchSweep) -> Self {
        Self::Batch(sweep)
    }
}

impl From<GridSweep> for Simulation {
    fn from(sweep: GridSweep) -> Self {
        Self::Grid(sweep)
    }
}

impl Simulation {
    pub(super) fn validate(&self) -> Result<(), String> {
        match self {
            Self::Batch(sweep) => sweep.validate(),
            Self::Grid(sweep) => sweep.validate(),
        }
    }

    /// Its name, if it stands at `index` in its study.
    pub(super) fn name(&self, index: usize) -> String {
        let (name, kind) = match self {
            Self::Batch(sweep) => (&sweep.name, "batch"),
            Self::Grid(sweep) => (&sweep.name, "grid"),
        };
        name.clone().unwrap_or_else(|| match index {
            0 => kind.to_owned(),
            _ => format!("{kind}-{}", index + 1),
        })
    }

    /// The most combinations that it can have.
    pub(super) fn cell_count(&self) -> usize {
        let sizes = match self {
            Self::Batch(sweep) => {
                let own = [
                    sweep.workloads.len(),
                    sweep.nodes.len(),
                    sweep.intensities.len(),
                    sweep.policies.len(),
                ];
                own.into_iter()
                    .chain(
                        sweep
                            .class_intensities
                            .iter()
                            .map(|(_, values)| values.len()),
                    )
                    .collect()
            }
            Self::Grid(sweep) => vec![
                sweep.models.len(),
                sweep.traces.len(),
                sweep.intensities.len(),
                sweep.policies.len(),
            ],
        };
        sizes
            .into_iter()
            .fold(1, |count, size| count.saturating_mul(size.max(1)))
    }
}
