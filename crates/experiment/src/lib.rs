#![doc = include_str!("../README.md")]

pub mod batch;
pub mod capacity;
pub mod classes;
mod files;
pub mod generate;
pub mod grid;
pub mod latency;
pub mod model;
pub mod starter;
pub mod study;
