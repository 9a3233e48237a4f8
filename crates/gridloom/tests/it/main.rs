//! The shape of the workspace, and what it promises.

#[cfg(all(feature = "full", feature = "serde"))]
mod compat;
mod layering;
#[cfg(feature = "full")]
mod threads;
