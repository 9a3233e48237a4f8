//! Workflows from their files, run on a model under one policy after another.
//!
//! ```
//! use gridloom_experiment::model;
//! use gridloom_experiment::workflow::{Input, Scenario, policy};
//! use gridloom_workflow::formats::ReadOptions;
//!
//! let input = Input::open("../../fixtures/workflow/mosaic.json", ReadOptions::new())?;
//! let (platform, _warnings) = model::open("../../fixtures/workflow/eight.iconic")?.check()?;
//! let results = Scenario::new(input, platform).with_policy(policy("cpop")?).run(())?;
//! assert!(results.summary.makespan_s >= results.summary.lower_bound_s);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod input;
mod results;
mod scenario;

use std::io;
use std::path::{Path, PathBuf};

use gridloom_core::Diagnostics;
use gridloom_workflow::policy::Factory;
pub use input::{Description, Input};
pub use results::{Arrival, ChainStep, Results, write_outcomes};
pub use scenario::Scenario;

/// Why a workflow could not be read, saved or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A workflow or a rule file has faults. The source lists each at its place.
    #[error("cannot use this file")]
    Text(#[from] Diagnostics),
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
    #[error("{0}")]
    UnknownPolicy(String),
    /// A setting is out of range, or does not fit the model.
    #[error("{0}")]
    Setting(String),
    /// The workflow does not fit the platform, or its simulation did not reach its end.
    #[error(transparent)]
    Simulation(#[from] gridloom_workflow::Error),
}

impl Error {
    fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

/// The built-in policy called `name`, or the dispatch policy in the rule file at that path.
///
/// # Errors
/// If there is neither, or the file has faults.
pub fn policy(name: &str) -> Result<Factory, Error> {
    use crate::grid::Error as Grid;
    Factory::named(name).or_else(|unknown| match crate::grid::policy(name) {
        Ok(rules) => Ok(rules.into()),
        Err(Grid::UnknownPolicy(_)) => Err(Error::UnknownPolicy(unknown.to_string())),
        Err(Grid::Text(faults)) => Err(faults.into()),
        Err(other) => Err(Error::Setting(other.to_string())),
    })
}

/// The [`policy`] of each name, where `all` stands for every built-in one.
///
/// # Errors
/// As for `policy`.
pub fn policies(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Factory>, Error> {
    let mut policies = Vec::new();
    for name in names {
        match name.as_ref().trim() {
            all if all.eq_ignore_ascii_case("all") => {
                policies.extend(Factory::names().flat_map(Factory::named))
            }
            name => policies.push(policy(name)?),
        }
    }
    Ok(policies)
}
