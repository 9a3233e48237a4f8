//! The SimGrid readers: a platform, and after a form feed its deployment. What runs is exported
//! and imported again.
#![no_main]

use gridloom::exchange::simgrid::{Deployment, ReadOptions, print};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (platform, deployment) = text.split_once('\x0c').unwrap_or((text, ""));
    // Large clusters are allowed, and would only slow the fuzzer down.
    let has_long_number = |range: &str| range.bytes().take_while(u8::is_ascii_digit).count() > 3;
    if platform
        .split('-')
        .skip(1)
        .any(|range| has_long_number(range.trim_start_matches([' ', '+'])))
    {
        return;
    }
    let mut import = ReadOptions::new();
    if let Ok(deployment) = Deployment::parse(deployment) {
        import = import.with_deployment(deployment);
    }
    let Ok(parsed) = import.parse(platform) else {
        return;
    };
    if let Ok(files) = print(&parsed.model) {
        let import =
            ReadOptions::new().with_deployment(Deployment::parse(&files.deployment).unwrap());
        let again = import.parse(&files.platform).unwrap();
        assert_eq!(again.model.hosts.len(), parsed.model.hosts.len());
    }
});
