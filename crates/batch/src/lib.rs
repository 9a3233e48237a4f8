#![doc = include_str!("../README.md")]

mod comparison;
mod error;
mod node_ids;
mod queue_length;
mod record;
mod recorder;
mod results;
mod rules;
mod simulation;
mod simulator;
mod state;
mod summary;
mod timeline;

pub use comparison::Comparison;
pub use error::Error;
pub use gridloom_core::{Execution, Fate, Job, JobOutcome, Observer, PoolUnit, PreemptedRun};
pub use gridloom_policy::batch as policy;
pub use queue_length::QueueLength;
pub use recorder::{ClassId, Recorder};
pub use results::{Group, Measurements};
pub use rules::{Overrun, Rules, Width};
pub use simulation::Simulation;
pub use simulator::Simulator;
pub use summary::Summary;
pub use timeline::{Levels, Timeline};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/own-simulator.md")]
struct ExamplesInTheManual;
