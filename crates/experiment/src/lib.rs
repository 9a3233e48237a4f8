//! From files to results: scenarios, capacity searches and studies.

pub mod batch;
pub mod capacity;
pub mod classes;
pub mod generate;
pub mod grid;
pub mod latency;
pub mod model;
pub mod study;
