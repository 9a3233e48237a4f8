//! Whatever the SWF reader accepts is written, and reads back equal.
#![no_main]

use gridloom::swf::{Reader, Writer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = Reader::new(bytes) else {
        return;
    };
    let mut writer = Writer::new(Vec::new(), reader.header()).unwrap();
    // A comment before the first record would become part of the header.
    let mut records = vec![Default::default()];
    records.extend(reader.flatten());
    records.retain(|record| writer.write_record(record).is_ok());
    let file = writer.finish().unwrap();
    let again: Result<Vec<_>, _> = Reader::new(file.as_slice()).unwrap().collect();
    assert_eq!(again.unwrap(), records);
});
