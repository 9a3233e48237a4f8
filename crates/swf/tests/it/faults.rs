use std::io::{self, BufReader};

use gridloom_swf::{Header, Reader, Record, Writer};

use crate::{LINE, read};

#[test]
fn a_malformed_record_names_its_line_column_and_field() {
    for (line, message) in [
        (
            "2 0 0 12x 4",
            "column 7: field 4 (run time): expected a number, found `12x`",
        ),
        (
            "2 0 0 NaN 4",
            "column 7: field 4 (run time): expected a number, found `NaN`",
        ),
        (
            "2 1e99 0 1",
            "column 3: field 2 (submit time): expected a number of at most 1e30",
        ),
        (
            "2 0 0 1,5 4",
            "column 7: field 4 (run time): expected a number with a decimal point",
        ),
        (
            "2 0 0 1 2.5",
            "column 9: field 5 (allocated processors): expected a whole number",
        ),
        (
            "2 0 0 1 4294967296",
            "column 9: field 5 (allocated processors): expected a whole",
        ),
        (
            "2 0",
            "column 4: field 3 (wait time): expected a number, found nothing",
        ),
        (
            "oops",
            "column 1: field 1 (job number): expected a number, found `oops`",
        ),
    ] {
        let text = format!("{LINE}\n{line}\n{LINE}\n");
        let results: Vec<_> = Reader::new(text.as_bytes()).unwrap().collect();
        let error = results[1].as_ref().unwrap_err();
        assert!(error.is_malformed() && results[2].is_ok());
        assert!(
            error.to_string().starts_with(&format!("line 2, {message}")),
            "{error}"
        );
    }
}

#[test]
fn a_damaged_first_record_is_not_taken_for_a_title() {
    assert!(read("x1 0 0 60 4 -1 -1 4").unwrap_err().is_malformed());
    let titled = format!("Jobs of March 2024\n{LINE}");
    assert_eq!(Reader::new(titled.as_bytes()).unwrap().title_lines(), [1]);
    let error = read("Dear reader,\nhello").unwrap_err().to_string();
    assert_eq!(error, "line 1: expected SWF records, found `Dear reader,`");
}

#[test]
fn an_endless_line_or_run_of_comments_is_refused() {
    let error = Reader::new(BufReader::new(io::repeat(b'7'))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 1: the line is longer than the limit of 4 MiB"
    );
    let comments = format!(";{}\n", "x".repeat(1 << 20)).repeat(17);
    assert!(
        read(comments)
            .unwrap_err()
            .to_string()
            .contains("limit of 16 MiB")
    );
}

#[test]
fn a_value_that_would_not_read_back_is_refused_and_nothing_is_written() {
    let changes: [fn(&mut Record); 5] = [
        |job| job.user = Some("two words".into()),
        |job| job.user = Some("-1".into()),
        |job| job.run_time = Some(f64::NAN),
        |job| job.wait = Some(-2.0),
        |job| job.extras.tail = "a\nb".into(),
    ];
    let mut writer = Writer::new(Vec::new(), &Header::new()).unwrap();
    for change in changes {
        let mut job = Record::default();
        change(&mut job);
        assert!(
            writer
                .write_record(&job)
                .unwrap_err()
                .to_string()
                .starts_with("cannot write")
        );
    }
    assert!(writer.finish().unwrap().is_empty());
}

#[test]
fn an_odd_value_in_an_optional_field_is_unknown_and_reported() {
    let line =
        |run_time, parent| format!("1 0 5 {run_time} 1 -1 -1 1 9 -1 1 7 1 -1 1 -1 {parent} 3\n");
    let log = line("60", "1&2") + &line("60", "1") + &line("long", "1&2");
    let mut reader = gridloom_swf::Reader::new(log.as_bytes())
        .unwrap()
        .with_optional_fields(&[16]);
    let first = reader.next().unwrap().unwrap();
    assert_eq!((first.preceding_job, first.think_time), (None, Some(3.0)));
    assert_eq!(reader.odd_value().unwrap().found, "`1&2`");
    assert_eq!(reader.next().unwrap().unwrap().preceding_job, Some(1));
    assert_eq!(reader.odd_value(), None);
    assert!(reader.next().unwrap().unwrap_err().is_malformed());
}
