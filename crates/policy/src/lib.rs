#![cfg_attr(feature = "dispatch", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "dispatch"),
    doc = "Scheduling policies that belong to no simulator."
)]

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "dispatch")]
pub mod dispatch;
mod factory;
#[cfg(feature = "rules")]
pub mod rules;
