//! The simulator and the built-in policies, through the public API.

mod edge_cases;
mod own_policy;
mod pinned;
mod policies;
mod reference;
mod results;
mod support;
