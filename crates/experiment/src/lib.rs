#![doc = include_str!("../README.md")]

pub mod batch;
pub mod capacity;
pub mod classes;
pub mod generate;
pub mod grid;
pub mod latency;
pub mod model;
pub mod starter;
pub mod study;
