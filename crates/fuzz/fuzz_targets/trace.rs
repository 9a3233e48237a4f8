//! Any bytes, through format detection and gzip.
#![no_main]

mod traces;

use gridloom::trace::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| traces::check(ReadOptions::new(), bytes));
