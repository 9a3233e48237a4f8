#![doc = include_str!("../README.md")]

#[cfg(feature = "serde")]
mod checkpoint;
mod sampler;
mod stream;

pub use gridloom_core::{Law, LawError};
pub use sampler::Sampler;
pub use stream::{Seed, Stream};
