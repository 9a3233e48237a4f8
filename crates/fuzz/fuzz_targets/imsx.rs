//! The `.imsx` reader. Once written, a model that runs is a fixed point of writing and reading.
#![no_main]

use gridloom::exchange::imsx::{parse, print};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(parsed) = parse(text) else { return };
    let written = print(&parsed.model).text;
    if parsed.model.host_count() < 1000 && parsed.check().is_ok() {
        let again = parse(&written).unwrap();
        again.check().unwrap();
        assert_eq!(print(&again.model).text, written);
    }
});
