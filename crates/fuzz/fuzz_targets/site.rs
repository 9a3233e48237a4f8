//! Site files.
#![no_main]

mod sites;

libfuzzer_sys::fuzz_target!(|text: &str| sites::check(gridloom::cluster::Site::parse(text)));
