#![doc = include_str!("../README.md")]

mod error;
mod network;
mod run;
mod simulation;
mod slab;
mod slaves;
mod summary;
mod tally;

pub use error::Error;
pub use simulation::{Network, Progress, Simulation, UnknownNetwork};
pub use summary::{HostUse, LinkUse, Summary, UserResult};
