//! Studies: the runner, study files and both simulators.

mod runner;
