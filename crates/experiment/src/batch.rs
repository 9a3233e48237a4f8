//! One run of a node pool, from a trace or from job classes.
//!
//! A [`Scenario`] is a plain value: a [`Source`] of jobs, a pool, a [`Factory`] and a seed.
//!
//! ```
//! use gridloom_experiment::batch::{ClassLoad, Scenario};
//! use gridloom_policy::batch::Builtin;
//! use gridloom_workload::classes::{Class, ClassTable};
//!
//! let table = ClassTable::new([Class::new("short", 24.0, 12.0, 2.0), Class::new("wide", 1.5, 0.75, 16.0)])?;
//! let scenario = Scenario::new(ClassLoad::new(table, "10h".parse()?)).with_nodes(48).with_policy(Builtin::FillIn);
//! let run = scenario.run()?;
//! assert_eq!(run.offered_load_nodes.map(f64::round), Some(36.0));
//! assert_eq!(run.classes.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod class_load;
mod demand;
mod facts;
mod group_by;
mod horizon;
mod outcomes;
mod results;
mod scenario;
mod source;
mod timeline;
mod trace;
mod verdict;
mod warnings;

use std::path::PathBuf;

use gridloom_core::PoolUnit;
use gridloom_core::units::format_number;

pub use class_load::ClassLoad;
pub(crate) use class_load::Draws;
pub(crate) use demand::Demand;
pub(crate) use facts::Facts;
pub use gridloom_policy::batch::Factory;
pub use group_by::GroupBy;
pub use horizon::Horizon;
pub use outcomes::OutcomeWriter;
pub use results::Results;
pub use scenario::Scenario;
#[cfg(feature = "cluster")]
pub(crate) use scenario::check_intensity;
pub use source::Source;
pub use timeline::write_timeline;
pub(crate) use trace::at_intensity;
pub use trace::{Trace, TraceFile};
#[cfg(feature = "cluster")]
pub(crate) use trace::{collect, sort_by_time};
pub(crate) use warnings::LeftOut;

/// Why a scenario, or a capacity search on it, gives no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The trace cannot be read.
    #[error(transparent)]
    Trace(#[from] gridloom_trace::Error),
    /// A file cannot be opened, or is not a valid class table.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: gridloom_core::table::Error,
    },
    /// The simulator refused a job, a setting or a decision.
    #[error(transparent)]
    Simulation(#[from] gridloom_batch::Error),
    /// A site cannot be read, or refused a job, a setting or a decision.
    #[cfg(feature = "cluster")]
    #[error(transparent)]
    Site(gridloom_cluster::Error),
    /// Neither the scenario nor its source gives the size of the pool.
    #[error("the workload does not give the size of the pool, and none was set")]
    NoPoolSize,
    /// A class table was given no horizon.
    #[error("a class table needs a horizon: steady, daily or a window such as 10h")]
    NoHorizon,
    /// A steady state was asked of a pool that has none.
    #[error("overloaded: the offered load is {} {unit} and the pool has {nodes}, so the queue grows without end and there is no steady state", format_number(*offered_load, 4))]
    #[non_exhaustive]
    Overloaded {
        /// The mean width that the jobs would hold on an endless pool.
        offered_load: f64,
        /// The size of the pool.
        nodes: u32,
        /// What both count.
        unit: PoolUnit,
    },
    /// A setting is out of range, or asks for the impossible.
    #[error("{0}")]
    Setting(String),
}

// Not derived, so that the documentation and the record of the API show the feature that it needs.
#[cfg(feature = "cluster")]
impl From<gridloom_cluster::Error> for Error {
    fn from(error: gridloom_cluster::Error) -> Self {
        Self::Site(error)
    }
}

impl From<gridloom_policy::batch::Error> for Error {
    fn from(error: gridloom_policy::batch::Error) -> Self {
        Self::Simulation(error.into())
    }
}

impl From<gridloom_workload::classes::Error> for Error {
    fn from(error: gridloom_workload::classes::Error) -> Self {
        Self::Setting(error.to_string())
    }
}

/// Serialises a type as the text that it parses from.
macro_rules! serialise_as_text {
    ($kind:ty) => {
        impl serde::Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}
pub(crate) use serialise_as_text;
