//! The simulator and the built-in policies, through the public API.

mod edge_cases;
mod eligibility;
mod indexes;
mod misuse;
mod own_policy;
mod pinned;
mod policies;
mod preemption;
mod reference;
mod results;
mod simulation;
mod support;
