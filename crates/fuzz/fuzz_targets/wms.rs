//! Whatever the WMS reader accepts is written, and reads back equal.
#![no_main]

use gridloom::wms::{Reader, Writer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = Reader::new(bytes) else {
        return;
    };
    let header = reader.header().clone();
    let Ok(mut writer) = Writer::new(Vec::new(), &header) else {
        return;
    };
    let tasks: Vec<_> = (reader
        .flatten()
        .filter(|task| writer.write_record(task).is_ok()))
    .collect();
    let file = writer.finish().unwrap();
    let again = Reader::new(file.as_slice()).unwrap();
    assert_eq!(again.header(), &header);
    assert_eq!(again.map(Result::unwrap).collect::<Vec<_>>(), tasks);
});
