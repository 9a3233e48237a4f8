//! The SWF reader and writer, through their public interface.

mod faults;
mod files;
mod jobs;
mod reading;
mod round_trip;

use gridloom_swf::{Error, Reader, Record};

const LINE: &str = "7 30 5 120 16 99.5 2048 32 600 4096 1 3 4 5 6 8 2 10";

fn read(text: impl AsRef<[u8]>) -> Result<Vec<Record>, Error> {
    Reader::new(text.as_ref())?.collect()
}

fn config() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
