//! The GridSim reader. What runs is exported and imported again.
#![no_main]

use gridloom::exchange::gridsim::{parse, print};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(parsed) = parse(text) else { return };
    // Large clusters are allowed, and would only slow the fuzzer down.
    if parsed.model.host_count() < 1000
        && let Ok((platform, _)) = parsed.check()
    {
        let again = parse(&print(&parsed.model).unwrap().text).unwrap();
        assert_eq!(again.model.host_count(), platform.host_count() as u64);
    }
});
