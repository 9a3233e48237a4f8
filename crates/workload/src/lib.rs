//! Synthetic workloads and job classes for grid and cluster simulation.

pub mod classes;
pub mod generate;
