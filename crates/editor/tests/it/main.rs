//! The editor's server, through HTTP. Each test starts one of its own on loopback.

mod confinement;
mod files;
mod guard;
mod rules;
mod runs;
mod shared;
mod support;
