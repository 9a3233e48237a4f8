use std::io::Write;

use gridloom_trace::{Format, ReadOptions, Reader};

use crate::{WRITABLE, convert, error, fixture, records, records_with, swf};

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_written_format_is_known_by_its_content_even_with_no_jobs() {
    for log in [swf(&[[1, 0, 9, 2, 1, 1]]), "; no jobs\n".to_owned()] {
        for format in WRITABLE {
            let packed = gzip(&convert(&log, format));
            let header = Reader::new(packed.as_slice()).unwrap().header().clone();
            assert_eq!((header.format, header.compressed), (format, true));
        }
    }
}

#[test]
fn a_long_header_does_not_hide_the_format() {
    let text = "# a long preamble\n".repeat(9999) + &swf(&[[1, 0, 9, 2, 1, 1]]);
    assert_eq!(
        Reader::new(text.as_bytes()).unwrap().header().format,
        Format::Swf
    );
}

#[test]
fn column_names_above_swf_records_are_a_title() {
    let text = "; MaxProcs: 4\nid submit wait runtime\n".to_owned() + &swf(&[[1, 0, 9, 2, 1, 1]]);
    assert_eq!(records(text.replace(' ', "\t"))[0].job.processors, Some(2));
}

#[test]
fn what_is_no_trace_is_named() {
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"\n \n", "empty"),
        (b"Dear reader,\nthere are 3 jobs.", "not a trace"),
        (b"\x7fELF\x02\x01\x01\0\0\0", "binary"),
        (b"BZh91AY", "bzip2"),
        (b"PK\x03\x04", "zip"),
        (b"<html><body/></html>", "found <html>"),
        (
            b"WorkflowID, JobID, SubmitTime\n0, 1, 16",
            "comma-separated table of 3 columns",
        ),
        (
            b"JobID     Elapsed\n------ -------\n1 00:01:00",
            "--parsable2",
        ),
    ] {
        assert!(error(bytes).contains(cause), "{}", error(bytes));
    }
}

#[test]
fn a_truncated_or_damaged_gzip_stream_is_an_error_even_when_lenient() {
    let lenient = ReadOptions::new().with_lenient(true);
    let log = fixture("traces/cluster.swf");
    for format in WRITABLE {
        let mut packed = gzip(&convert(&log, format));
        for length in [5, packed.len() / 2, packed.len() - 3] {
            let message = records_with(&lenient, &packed[..length])
                .unwrap_err()
                .to_string();
            assert!(
                message.contains("gzip stream is truncated"),
                "{format}: {message}"
            );
        }
        let checksum = packed.len() - 6;
        packed[checksum] ^= 1;
        let message = records_with(&lenient, packed).unwrap_err().to_string();
        assert!(
            message.contains("gzip stream is damaged"),
            "{format}: {message}"
        );
    }
}

#[test]
fn gzip_members_follow_one_another() {
    let member = gzip(&swf(&[[1, 0, 9, 2, 1, 1]]));
    assert_eq!(records(member.repeat(3)).len(), 3);
}

#[test]
fn lenient_reading_skips_and_counts_one_bad_record_in_every_format() {
    let log = swf(&[
        [1, 0, 9, 2, 1, 1],
        [2, 777, 9, 2, 1, 1],
        [3, 900, 9, 2, 1, 1],
    ]);
    let dump = "JobID|ElapsedRaw\n1|9\n2|777\n3|9".to_owned();
    for text in WRITABLE
        .map(|format| convert(&log, format))
        .into_iter()
        .chain([dump])
    {
        let bad = if text.starts_with('{') { "\"x\"" } else { "x" };
        let text = text.replace("777", bad);
        let line = text.lines().position(|line| {
            line.contains('2') && line.contains('x') && !line.contains(['?', '#'])
        });
        assert!(
            error(&text).starts_with(&format!("line {}, column", line.unwrap() + 1)),
            "{text}"
        );
        let reader = ReadOptions::new()
            .with_lenient(true)
            .read(text.as_bytes())
            .unwrap();
        let log = reader.log();
        assert_eq!(
            (reader.jobs().map(Result::unwrap).count(), log.skipped()),
            (2, 1)
        );
    }
}

#[test]
fn an_error_says_which_setting_may_get_past_it() {
    use gridloom_trace::{ReadOptions, Remedy};
    let dump = |submit| format!("JobID|Submit|Elapsed|NCPUS\n1|{submit}|00:01:00|1\n");
    let (plain, patterned) = (
        ReadOptions::new(),
        ReadOptions::new().with_time_format("%s"),
    );
    for (options, text, remedy) in [
        (&plain, dump("01/02/2024 10:00"), Some(Remedy::TimeFormat)),
        (&patterned, dump("Monday"), Some(Remedy::TimeFormat)),
        (&plain, "1|00:01:00|4\n".into(), Some(Remedy::Columns)),
        (
            &plain,
            "; MaxProcs: 4\n".to_owned() + &swf(&[[1, 0, 9, 2, 1, 1]]) + "2 0 time format\n",
            Some(Remedy::Lenient),
        ),
        (&plain, "Please give its columns".into(), None),
    ] {
        let error = crate::records_with(options, &text).unwrap_err();
        assert_eq!(error.remedy(), remedy, "{error}");
    }
}

#[test]
fn an_endless_stream_is_refused_at_a_limit() {
    use std::io::{BufReader, Read, repeat};
    // A rebased trace is read twice, and so is copied as far as it is read.
    let rebased = gridloom_trace::Transform::new().with_rebase(true);
    let options = ReadOptions::new().with_transform(rebased);
    for (start, filler, cause) in [
        ("", 0, "binary"),
        ("JobID|Elapsed\n1|", b'9', "limit of 4 MiB"),
        (
            r#"{"meta": {"slurm": 1}, "jobs": [{"name": ""#,
            b'a',
            "limit of 16 MiB",
        ),
    ] {
        let endless = BufReader::new(start.as_bytes().chain(repeat(filler)));
        let message = options.read(endless).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
