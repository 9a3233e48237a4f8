use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gridloom_swf::{Error, Reader};

use crate::{LINE, read};

#[test]
fn a_file_opens_by_its_path_or_is_refused_by_it() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opened.swf");
    fs::write(&path, LINE).unwrap();
    let records: Result<Vec<_>, _> = Reader::open(&path).unwrap().collect();
    assert_eq!(records.unwrap(), read(LINE).unwrap());

    fs::write(&path, [0x1f, 0x8b, 8, 0]).unwrap();
    let message = Reader::open(&path).unwrap_err().to_string();
    assert!(
        message.contains("opened.swf: the file is gzipped"),
        "{message}"
    );

    fs::remove_file(&path).unwrap();
    let error = Reader::open(&path).unwrap_err();
    assert!(error.to_string().contains("opened.swf: "), "{error}");
    assert!(matches!(error, Error::Io(cause) if cause.kind() == ErrorKind::NotFound));
}
