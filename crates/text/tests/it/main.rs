//! The readers and writers, seen from outside.

#[cfg(feature = "dates")]
mod dates;
mod encoding;
#[cfg(all(unix, feature = "output"))]
mod files;
#[cfg(feature = "output")]
mod output;
#[cfg(feature = "table")]
mod table;
mod units;
#[cfg(all(feature = "xml-reader", feature = "xml-writer"))]
mod xml;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
