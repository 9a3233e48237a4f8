//! The shape of the workspace.

mod layering;
