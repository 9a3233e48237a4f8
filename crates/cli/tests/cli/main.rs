//! The `gridloom` binary, run as a user runs it.

mod batch;
mod capacity;
mod classes;
mod contract;
mod conventions;
#[cfg(unix)]
mod docs;
mod edit;
mod generate;
mod grid;
mod help;
mod init;
mod latency;
mod misreads;
mod model;
mod plans;
mod reports;
mod site;
mod study;
mod support;
mod trace;
mod workflow;
