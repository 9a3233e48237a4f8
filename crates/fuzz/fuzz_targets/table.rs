//! The CSV reader, and the small parsers that its cells go through.
#![no_main]

use gridloom::core::dates::{DateParser, TimeZone};
use gridloom::core::{Law, table, units};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut reader) = table::Reader::new(bytes, &["class", "latency"]) else {
        return;
    };
    let dates = DateParser::default().with_examples(reader.examples(0));
    let columns = reader.names().len();
    while let Ok(Some(row)) = reader.read_row() {
        for column in 0..columns {
            let text = row.text(column);
            assert!(row.number(column).ok().flatten().is_none_or(f64::is_finite));
            assert!(dates.parse(&text).ok().is_none_or(f64::is_finite));
            assert!(
                units::parse_duration(&text)
                    .ok()
                    .is_none_or(|seconds| seconds >= 0.0)
            );
            if let Ok(law) = text.parse::<Law>() {
                assert_eq!(law.to_string().parse(), Ok(law));
            }
            if let Ok(zone) = text.parse::<TimeZone>() {
                assert!(zone.local_time(0.0).is_some());
            }
        }
    }
});
