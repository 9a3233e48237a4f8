#![doc = include_str!("../README.md")]

mod buffer;
mod combine;
mod env;
mod error;
mod event;
mod kernel;
mod resource;
mod simulation;
mod waiters;

pub use buffer::{BufferUsage, Container, Store};
pub use combine::{Either, all, any, both, either};
pub use env::{Env, Process};
pub use error::{Error, Interrupt, Wait};
pub use event::Event;
pub use gridloom_engine::TimeError;
pub use gridloom_stats::{Digest, TimeWeighted};
pub use resource::{Claim, Request, Resource, Usage};
pub use simulation::Simulation;
