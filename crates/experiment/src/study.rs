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
//! Beneath it, a [`Runner`] makes the runs of a [`Plan`] through a closure, so any simulator
//! gets the same threads, store, shards and table:
//!
//! ```
//! use gridloom_experiment::study::{Measures, Plan, Runner, Sweep};
//! use gridloom_random::Seed;
//!
//! let sweep = Sweep::new("toy").with_factor("servers", [1, 2, 4]).with_replications(20);
//! let outcome = Runner::new().run(&Plan::new("My simulator", [sweep])?, |run| {
//!     let work = Seed::new(run.seed()).stream("work").exponential(60.0);
//!     Ok(Measures::new().with("makespan_s", work / run.parse::<f64>("servers")?))
//! })?;
//! outcome.results.write_csv(std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod built_in;
mod definition;
mod error;
mod export;
mod findings;
mod grid;
mod input;
mod outputs;
mod plan;
mod prepared;
mod record;
mod results;
mod row;
mod runner;
mod shard;
mod simulation;
mod slurm;
mod store;
mod stored;
mod summary;
mod sweep;
mod text;
mod values;
mod workloads;
mod xml;

pub use batch::BatchSweep;
pub use definition::Study;
pub use error::Error;
pub use findings::{Metric, Overview};
pub use grid::{GridPolicy, GridSweep};
pub use input::Input;
pub use outputs::{OutputKind, Outputs};
pub use plan::{Plan, Run, RunId};
pub use prepared::Prepared;
pub use record::{Measure, Measures, Record};
pub use results::{Problem, ProblemKind, Results};
pub use row::{Difference, Estimate, Row};
pub use runner::{Completion, Progress, RunError, Runner};
pub use shard::Shard;
pub use simulation::Simulation;
pub use slurm::SlurmScript;
pub use summary::{FactorSummary, Preview, SweepSummary};
pub use sweep::{Level, Sweep};
pub use values::{parse_sizes, parse_values};
pub use workloads::{TraceInput, Workload};

/// The release that results record.
const VERSION: &str = env!("CARGO_PKG_VERSION");
