#![doc = include_str!("../README.md")]

mod calendar;
mod engine;
mod entry;
mod error;
mod ticket;
mod wheel;

pub use engine::Engine;
pub use error::TimeError;
pub use ticket::Ticket;
