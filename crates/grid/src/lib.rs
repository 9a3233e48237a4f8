#![doc = include_str!("../README.md")]

mod downtimes;
mod error;
mod network;
mod run;
mod simulation;
mod simulator;
mod slab;
mod slaves;
mod summary;
mod totals;
mod transfers;

pub use downtimes::Downtimes;
pub use error::Error;
pub use gridloom_core::{Observer, Task, TaskOutcome};
pub use gridloom_model as model;
pub use gridloom_policy::dispatch as policy;
pub use simulation::Simulation;
pub use simulator::{Network, Progress, Simulator, UnknownNetwork};
pub use summary::{HostUse, LinkUse, Summary, UserResult};
pub use transfers::{Delivery, Route, Transfers};
