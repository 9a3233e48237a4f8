//! Studies: many runs, one table.

mod error;
mod export;
mod findings;
mod input;
mod plan;
mod record;
mod results;
mod runner;
mod slurm;
mod store;
mod values;

pub use error::Error;
pub use findings::{Metric, Overview};
pub use input::Input;
pub use plan::{Level, Plan, Run, RunId, Sweep};
pub use record::{Measure, Measures, Record};
pub use results::{
    Difference, Estimate, FactorSummary, Problem, ProblemKind, Results, Row, SweepSummary,
};
pub use runner::{Outcome, Progress, RunError, Runner, Shard};
pub use slurm::SlurmScript;
pub use values::{parse_sizes, parse_values};

/// The release that results record.
const VERSION: &str = env!("CARGO_PKG_VERSION");
