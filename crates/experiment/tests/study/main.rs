//! Studies: the runner, study files and both simulators.

mod compat;
mod files;
mod findings;
mod runner;
mod simulators;
mod slurm;
mod stored;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}
