#![doc = include_str!("../README.md")]

mod error;
pub mod formats;
mod generate;
mod graph;
#[cfg(feature = "simulator")]
mod outcome;
pub mod plan;
#[cfg(feature = "simulator")]
pub mod policy;
#[cfg(feature = "simulator")]
mod routes;
#[cfg(feature = "simulator")]
mod simulation;
#[cfg(feature = "simulator")]
mod simulator;

pub use error::{Error, GraphError, Subject};
pub use generate::Generator;
pub use graph::{Builder, Data, Edge, File, Task, Workflow};
#[cfg(feature = "simulator")]
pub use {
    gridloom_core::Observer,
    gridloom_grid::{LinkUse, Network},
    gridloom_model as model,
    outcome::{
        Activity, HostUse, Outcome, Step, Summary, TaskOutcome, TransferOutcome, WorkflowOutcome,
    },
    simulation::Simulation,
    simulator::Simulator,
};
