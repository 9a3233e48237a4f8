#![doc = include_str!("../README.md")]

pub mod gridsim;
pub mod imsx;
mod remedy;
mod shares;
pub mod simgrid;
mod xml;

pub use remedy::Remedy;
