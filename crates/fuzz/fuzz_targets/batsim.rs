//! Batsim workloads, with a speed so that every profile is evaluated.
#![no_main]

mod traces;

use gridloom::trace::{Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| traces::check(
    ReadOptions::new()
        .with_format(Format::Batsim)
        .with_reference_speed(1000.0),
    bytes
));
