//! Study files and stored results. Nothing is prepared or run, so no file is opened.
#![no_main]

use gridloom::experiment::study::{Results, Study};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(results) = Results::read_json(bytes).or_else(|_| Results::read_xml(bytes)) {
        results.write_csv(std::io::sink()).unwrap();
        std::hint::black_box(results.to_string());
        gridloom::report::study::page(&results).render();
    }
    match Study::parse(&gridloom::core::text::decode(bytes)) {
        Ok(study) => assert_eq!(Study::parse(&study.print()), Ok(study)),
        Err(faults) => assert!(faults.has_errors() && !faults.to_string().is_empty()),
    }
});
