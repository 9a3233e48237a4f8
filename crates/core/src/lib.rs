#![doc = include_str!("../README.md")]

mod diagnostic;
mod job;
mod job_outcome;
mod label;
mod law;
mod observer;
pub mod records;
mod task;

pub use gridloom_text as text;
#[cfg(feature = "dates")]
pub use gridloom_text::dates;
#[cfg(feature = "output")]
pub use gridloom_text::output;
#[cfg(feature = "table")]
pub use gridloom_text::table;
pub use gridloom_text::{files, units, xml};

pub use diagnostic::{Diagnostic, Diagnostics, Position, Severity, suggest};
pub use job::{Job, Status};
pub use job_outcome::{Execution, Fate, JobOutcome, PoolUnit, PreemptedRun};
pub use label::{Interner, Label};
pub use law::{Law, LawError};
pub use observer::Observer;
pub use task::{Task, TaskOutcome};
