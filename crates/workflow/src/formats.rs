//! Reading WfFormat and Pegasus DAX, and writing WfFormat and DOT.
//!
//! Both input formats give run times in seconds. These become work at a
//! reference speed: that of the machine they were measured on.

#[cfg(feature = "dax")]
pub mod dax;
pub mod dot;
#[cfg(any(feature = "dax", feature = "wfformat"))]
mod listing;
#[cfg(any(feature = "dax", feature = "wfformat"))]
mod reading;
#[cfg(feature = "wfformat")]
pub mod wfformat;

#[cfg(any(feature = "dax", feature = "wfformat"))]
pub use reading::{MAX_TEXT_BYTES, Parsed, ReadOptions, parse, read};

/// Files give sizes in bytes.
#[cfg(any(feature = "dax", feature = "wfformat"))]
const BYTES_PER_MBIT: f64 = 125_000.0;
