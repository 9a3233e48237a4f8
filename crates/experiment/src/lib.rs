#![doc = include_str!("../README.md")]
// The modules share helpers, of which a build with few features needs only some.
#![cfg_attr(not(feature = "default"), allow(unused))]

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "batch")]
pub mod capacity;
pub mod classes;
#[cfg(feature = "batch")]
pub mod fidelity;
mod files;
pub mod generate;
mod given;
#[cfg(feature = "grid")]
pub mod grid;
#[cfg(feature = "latency")]
pub mod latency;
#[cfg(feature = "model")]
pub mod model;
#[cfg(feature = "cluster")]
pub mod site;
pub mod starter;
#[cfg(feature = "study")]
pub mod study;
mod traces;
#[cfg(feature = "workflow")]
pub mod workflow;
