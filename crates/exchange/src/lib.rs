#![doc = include_str!("../README.md")]

pub mod gridsim;
pub mod imsx;
mod shares;
pub mod simgrid;
mod xml;
