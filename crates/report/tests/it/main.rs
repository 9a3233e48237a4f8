//! The page of each kind of result.

mod batch;
mod grid;
mod latency;
mod misleading;
mod study;
