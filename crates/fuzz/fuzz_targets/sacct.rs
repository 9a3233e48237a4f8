//! Slurm dumps, in a zone whose clocks change.
#![no_main]

mod traces;

use gridloom::trace::{Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| traces::check(
    ReadOptions::new()
        .with_format(Format::Sacct)
        .with_time_zone("Europe/Oslo"),
    bytes
));
