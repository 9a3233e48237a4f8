//! Batch scenarios, from files to results.

mod classes;
mod fidelity;
mod outcomes;
mod progress;
mod shared;
mod traces;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}
