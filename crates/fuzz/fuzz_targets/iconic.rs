//! The iconic parser. Whatever it reads prints back to the same model, and converts.
#![no_main]

use gridloom::experiment::model::{self, Format};
use gridloom::iconic::{Language, parse, print_in};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(parsed) = parse(text) else { return };
    for language in [Language::English, Language::Portuguese] {
        assert_eq!(
            parse(&print_in(&parsed.model, language)).unwrap().model,
            parsed.model
        );
    }
    // Large clusters are allowed, and would only slow the fuzzer down.
    let runs = parsed.model.host_count() < 200 && parsed.check().is_ok();
    for &format in Format::ALL
        .iter()
        .filter(|_| parsed.model.host_count() < 200)
    {
        let printed = model::print(&parsed.model, format);
        if runs {
            let again = model::parse(&printed.unwrap().text).unwrap();
            assert_eq!(again.format, format);
        }
    }
});
