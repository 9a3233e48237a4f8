//! Studies: many runs, on one machine or a cluster, summed up in one table.
//!
//! A [`Study`] sweeps the built-in simulators, and is what a study file holds:
//!
//! ```
//! use gridloom_experiment::study::{BatchSweep, Study, Workload};
//! use gridloom_policy::batch::Builtin;
//!
//! let sweep = BatchSweep::new(Workload::lublin(300, 64))
//!     .with_policy(Builtin::Fcfs)
//!     .with_policy(Builtin::Easy);
//! let results = Study::new("Backfilling").with_simulation(sweep).run()?;
//! println!("{results}");
//! let easy = results.row("mean_wait_s", &[("policy", "easy")]).unwrap();
//! assert!(easy.difference.as_ref().unwrap().estimate.mean < Some(0.0));
//! # Ok::<(), gridloom_experiment::study::Error>(())
//! ```
//!
//! Beneath it is [`gridloom_study`], whose [`Runner`] gives any other simulator the same threads,
//! store, shards and table. Its types are re-exported here.

#[cfg(feature = "batch")]
mod batch;
mod definition;
mod file;
#[cfg(feature = "grid")]
mod grid;
mod kind;
mod output_files;
mod outputs;
mod prepared;
mod settings;
mod simulation;
#[cfg(feature = "cluster")]
mod site;
mod trace;
mod values;
#[cfg(feature = "workflow")]
mod workflow;

pub use gridloom_study::{
    Completion, Difference, Error, Estimate, FactorSummary, Input, Level, Measure, Measures,
    Metric, Overview, Plan, Preview, Problem, ProblemKind, Progress, Record, Results, Row, Run,
    RunError, RunId, Runner, Shard, SlurmScript, Sweep, SweepSummary,
};

#[cfg(feature = "batch")]
pub use batch::{BatchSweep, Workload};
pub use definition::Study;
#[cfg(feature = "grid")]
pub use grid::{GridPolicy, GridSweep};
pub use outputs::{OutputKind, Outputs};
pub use prepared::Prepared;
pub use simulation::Simulation;
#[cfg(feature = "cluster")]
pub use site::{SiteSweep, WhatIf};
pub use trace::TraceInput;
pub use values::{parse_sizes, parse_values};
#[cfg(feature = "workflow")]
pub use workflow::{WorkflowPolicy, WorkflowSweep};
