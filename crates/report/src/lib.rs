#![doc = include_str!("../README.md")]

pub mod chart;
pub mod layout;
mod markup;
mod page;

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "capacity")]
pub mod capacity;
#[cfg(feature = "classes")]
pub mod classes;
#[cfg(feature = "grid")]
pub mod grid;
#[cfg(feature = "latency")]
pub mod latency;
#[cfg(feature = "study")]
pub mod study;
#[cfg(feature = "trace")]
pub mod trace;

pub use page::{Page, Table};
