#![doc = include_str!("../README.md")]

mod admission;
mod error;
mod features;
mod gates;
mod hosts;
mod job;
mod layout;
mod measurements;
mod node_set;
mod outcome;
pub mod policy;
mod simulation;
mod simulator;
pub mod site;
#[cfg(feature = "slurm")]
mod slurm;
mod state;
#[cfg(feature = "trace")]
pub mod trace;
#[cfg(any(feature = "slurm", feature = "trace"))]
mod tres_text;
mod waits;

pub use error::Error;
pub use gridloom_batch::{Overrun, Summary, Width};
pub use gridloom_core::{Label, Observer};
pub use hosts::expand_hosts;
pub use job::{Array, Dependency, Gpus, Job, Memory};
pub use measurements::{Breakdown, Group, Measurements, Rejected};
pub use outcome::{Attempt, Ending, Outcome, Rejection, Resources, Share};
pub use simulation::Simulation;
pub use simulator::Simulator;
pub use site::{Closure, ClosureKind, Moment, NodeType, Nodes, Origin, Partition, Site};
#[cfg(feature = "slurm")]
pub use slurm::Opened;
pub use waits::{Cause, Waits};
