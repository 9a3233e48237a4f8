#![doc = include_str!("../README.md")]

mod diagnostic;
mod job;
mod job_outcome;
mod label;
mod law;
mod observer;
mod task;
pub mod text;
pub mod units;

pub use diagnostic::{Diagnostic, Diagnostics, Position, Severity, suggest};
pub use job::{Job, Status};
pub use job_outcome::*;
pub use label::{Interner, Label};
pub use law::{Law, LawError};
pub use observer::Observer;
pub use task::*;
