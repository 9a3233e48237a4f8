#![doc = include_str!("../README.md")]

mod calendar;
mod engine;
mod entry;
mod error;
mod wheel;

pub use engine::{Engine, Ticket};
pub use error::TimeError;
