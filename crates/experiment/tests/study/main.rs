//! Study files, and sweeps of the built-in simulators.

mod compat;
mod files;
mod simulators;
mod sites;
mod stored;
mod workflows;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
