#![doc = include_str!("../README.md")]

mod consistency;
mod error;
mod export;
mod findings;
mod input;
mod metric;
mod overview;
mod plan;
mod record;
mod results;
mod row;
mod runner;
mod shard;
mod slurm;
mod store;
mod stored;
mod summary;
mod sweep;
mod text;
pub mod xml;

pub use error::Error;
pub use input::Input;
pub use metric::Metric;
pub use overview::Overview;
pub use plan::{Plan, Run, RunId};
pub use record::{Measure, Measures, Record};
pub use results::{Problem, ProblemKind, Results};
pub use row::{Difference, Estimate, Row};
pub use runner::{Completion, Progress, RunError, Runner};
pub use shard::Shard;
pub use slurm::SlurmScript;
pub use summary::{FactorSummary, Preview, SweepSummary};
pub use sweep::{Level, Sweep};

/// The release that results record.
const VERSION: &str = env!("CARGO_PKG_VERSION");
