//! The same trace, as different people and programs save it.

use gridloom_trace::{Format, Header, Job, ReadOptions, Record, Writer};

use crate::{WRITABLE, convert, fixture, records_with};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Record>, String> {
    let mut found = records_with(&ReadOptions::new(), bytes).map_err(|error| error.to_string())?;
    found.iter_mut().for_each(|record| record.job.line = None);
    Ok(found)
}

fn samples() -> Vec<String> {
    let dump = fixture("traces/slurm.sacct");
    let mut samples = WRITABLE.map(|format| convert(&dump, format)).to_vec();
    samples.push(dump);
    samples
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn encodings_line_ends_and_blank_lines_change_nothing() {
    for text in samples() {
        let marked = format!("\u{feff}{text}");
        let variants: [Vec<u8>; _] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \n\n").into(),
            format!("\n\n{}", text.trim_end()).into(),
            text.chars().map(|c| c as u8).collect(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&text, u16::to_le_bytes),
            marked.into(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(
                read(variant).unwrap(),
                read(&text).unwrap(),
                "variant {index} of {text}"
            );
        }
    }
}

#[test]
fn a_title_is_passed_over_or_named() {
    for text in samples() {
        let titled = read(format!("Jobs of March 2024\n\n{text}"));
        match text.starts_with(['<', '{']) {
            true => assert!(titled.unwrap_err().contains("text before its start")),
            false => assert_eq!(titled.unwrap(), read(&text).unwrap()),
        }
    }
}

#[test]
fn rows_that_people_add_to_a_sheet_are_not_jobs() {
    for (row, cause) in [
        ("Total,30,12", "a row of totals"),
        ("see above,,", "no values"),
        ("1,2,3,4", "3 cells"),
    ] {
        let text = format!("id,submit_s,run_time_s\n1,10,5\n2,20,7\n{row}\n");
        assert!(read(&text).unwrap_err().contains(cause), "{row}");
        assert_eq!(
            records_with(&ReadOptions::new().with_lenient(true), text)
                .unwrap()
                .len(),
            2
        );
    }
}

#[test]
fn letter_case_changes_no_figure() {
    for text in samples() {
        let figures = |text: &str| {
            let jobs = read(text).unwrap().into_iter().map(|record| record.job);
            jobs.map(|job| (job.submit, job.run_time, job.processors, job.status))
                .collect::<Vec<_>>()
        };
        assert_eq!(figures(&text.to_uppercase()), figures(&text));
        assert_eq!(figures(&text.to_lowercase()), figures(&text));
    }
}

#[test]
fn a_job_that_looks_like_a_row_of_totals_survives_our_csv() {
    for id in ["sum", "Total", "mean", "see above"] {
        let mut bare = Record::from(Job::new(id, 0.0));
        bare.submit_unknown = true;
        let timed = Record::from(Job::new(id, 5.0).with_run_time(3.0));
        let mut text = Vec::new();
        let mut writer = Writer::new(&mut text, &Header::new(Format::Csv)).unwrap();
        writer.write_record(&bare).unwrap();
        writer.write_record(&timed).unwrap();
        writer.finish().unwrap();
        assert_eq!(read(text).unwrap(), [bare, timed]);
    }
}

#[test]
fn a_newer_csv_is_refused_even_leniently() {
    let text = "id,submit_s,run_time_s,gridloom_format\n1,10,5,v2\n";
    let error = records_with(&ReadOptions::new().with_lenient(true), text).unwrap_err();
    assert!(error.to_string().contains("upgrade Gridloom"), "{error}");
}
