//! SVG charts and self-contained HTML reports of simulation results.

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
