//! Studies of toy experiments.

mod findings;
mod runner;
mod slurm;
mod stored;
