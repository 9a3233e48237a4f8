//! The shape of the workspace.

mod layering;
#[cfg(feature = "full")]
mod threads;
