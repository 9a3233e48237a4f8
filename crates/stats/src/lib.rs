#![doc = include_str!("../README.md")]

pub mod compare;
mod digest;
mod histogram;
mod interval;
pub mod kmeans;
mod moments;
mod quantile;
mod root;
mod time_weighted;

pub use digest::{Digest, Snapshot};
pub use histogram::{Bin, Histogram};
pub use interval::{Interval, student_t_quantile};
pub use moments::Moments;
pub use quantile::{quantile, quantile_sorted};
pub use time_weighted::{LevelError, TimeWeighted};
