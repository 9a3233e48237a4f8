//! The queueing parser. A model that runs prints back to the same model.
#![no_main]

use gridloom::queueing::{parse, print};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(parsed) = parse(text) else { return };
    let printed = print(&parsed.model);
    if parsed.model.host_count() < 1000 && parsed.check().is_ok() && printed.losses.is_empty() {
        assert_eq!(parse(&printed.text).unwrap().model, parsed.model);
    }
});
