//! The shared types and readers, seen from outside.

#[cfg(feature = "dates")]
mod dates;
mod labels;
mod laws;
#[cfg(feature = "output")]
mod output;
#[cfg(feature = "table")]
mod table;
mod text;
mod units;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
