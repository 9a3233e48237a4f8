#![doc = include_str!("../README.md")]

#[cfg(feature = "dates")]
pub mod dates;
mod diagnostic;
mod job;
mod job_outcome;
mod label;
mod law;
mod observer;
#[cfg(feature = "output")]
pub mod output;
pub mod records;
#[cfg(feature = "table")]
pub mod table;
mod task;
pub mod text;
pub mod units;
#[doc(hidden)]
pub mod xml;

pub use diagnostic::{Diagnostic, Diagnostics, Position, Severity, suggest};
pub use job::{Job, Status};
pub use job_outcome::{Execution, Fate, JobOutcome, PoolUnit};
pub use label::{Interner, Label};
pub use law::{Law, LawError};
pub use observer::Observer;
pub use task::{Task, TaskOutcome};
