//! From a model and a load to the results of a grid run.
//!
//! ```
//! use gridloom_experiment::grid::{Scenario, policies};
//! use gridloom_experiment::model;
//!
//! let model = model::parse(
//!     "CLUSTER rack 8 2500.0 1000.0 0.0001 RoundRobin
//!      LOAD RANDOM 1000 5000 90000 0.8  1 2 4 0.5  0 2 300",
//! )?;
//! let scenario = Scenario::from_document(&model)?.with_seed(7);
//! let results = scenario.compare(&policies(["round-robin", "workqueue"])?)?;
//! assert_eq!(results[1].summary.completed, 300);
//! assert!(results[1].summary.simulated_time_s < results[0].summary.simulated_time_s);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;
use std::path::PathBuf;

use gridloom_core::Diagnostics;
use gridloom_policy::dispatch::UnknownPolicy;

mod backlog;
mod load;
mod masters;
mod outcomes;
mod policies;
mod results;
mod save;
mod scenario;
mod trace;

pub use masters::Masters;
pub use outcomes::OutcomeWriter;
pub use policies::{check, policies, policy};
pub use results::{Progress, Results, distinct_notes};
pub use scenario::Scenario;

use crate::model;

/// Why a scenario could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model or a rule file has faults. The source lists each at its place.
    #[error("cannot simulate this model")]
    Text(#[from] Diagnostics),
    /// The model could not be opened.
    #[error(transparent)]
    Model(model::Error),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// No policy has that name.
    #[error(transparent)]
    UnknownPolicy(#[from] UnknownPolicy),
    /// A trace could not be read or written.
    #[error(transparent)]
    Trace(#[from] gridloom_trace::Error),
    /// A setting is out of range, or does not fit the model or the load.
    #[error("{0}")]
    Setting(String),
    /// The simulation did not reach its end.
    #[error(transparent)]
    Simulation(#[from] gridloom_grid::Error),
}

impl Error {
    /// Whether the run ended because its progress callback asked it to.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Simulation(gridloom_grid::Error::Cancelled))
    }

    fn setting(cause: impl ToString) -> Self {
        Self::Setting(cause.to_string())
    }
}

impl From<model::Error> for Error {
    fn from(error: model::Error) -> Self {
        match error {
            model::Error::Text(diagnostics) => Self::Text(diagnostics),
            other => Self::Model(other),
        }
    }
}
