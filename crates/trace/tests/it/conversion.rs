use std::{fs, io};

use gridloom_trace::{Converter, Format, Header, Job, Reader, Writer};

use crate::{WRITABLE, convert, convert_with, fixture, jobs, records, summary, swf};

#[test]
fn the_same_format_loses_nothing() {
    let odd = "; MaxJobs: 9\n;\n0 1356996147 -5 0.25 1 -1 -1 1 -1 -1 143 user_A -1 -1 -1 -1 3 1.5 {1,2} q\n\
               ; a remark\n-1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1\n; the end\n";
    let gwf = fixture("traces/sites.gwf");
    let wms = convert(&gwf, Format::Wms).replace("usr=\"U3\"", "usr=\"U3\" site=\"x\"");
    let csv = convert(&fixture("traces/slurm.sacct"), Format::Csv);
    for (text, format) in [
        (odd, Format::Swf),
        (&gwf, Format::Gwf),
        (&wms, Format::Wms),
        (&csv, Format::Csv),
    ] {
        let (copy, notes) = convert_with(Converter::new().with_format(format), text);
        assert_eq!((copy.as_str(), notes), (text, vec![]));
    }
}

#[test]
fn every_format_converts_to_every_other_with_its_run_times() {
    for (name, sum) in [
        ("slurm.sacct", 98_910.0),
        ("sites.gwf", 7511.0),
        ("batsim.json", 90.0),
    ] {
        for first in WRITABLE {
            let between = convert(&fixture(&format!("traces/{name}")), first);
            for second in WRITABLE {
                let found = summary(&convert(&between, second)).run_time_sum_s;
                assert_eq!(found, sum, "{name} to {first} to {second}");
            }
        }
    }
}

#[test]
fn wms_counts_arrivals_from_the_earliest_submission() {
    for submits in [[500, 600, 700], [600, 700, 500]] {
        let log = swf(&submits.map(|submit| [submit, submit, 9, 2, 1, 12]));
        let tasks = jobs(&convert(&log, Format::Wms));
        let arrivals: Vec<_> = tasks.iter().map(|task| task.submit as i64 + 500).collect();
        assert_eq!(arrivals, submits);
        assert_eq!(tasks[0].user, Some("user12".into()));
    }
}

#[test]
fn a_dump_becomes_an_swf_file_of_numbers_that_keeps_its_dates() {
    let dump = fixture("traces/slurm.sacct");
    let (text, notes) = convert_with(Converter::new().with_format(Format::Swf), &dump);
    assert!(text.contains("; UnixStartTime: 1710403200\n"), "{text}");
    let last = "4106 86400 1 2700 16 -1 -1 16 7200 4194304 1 2 2 4 2 1 -1 -1";
    assert_eq!(text.lines().last(), Some(last));
    assert_eq!(notes[0], "SWF cannot hold: nodes, Account, NodeList, State");
}

#[test]
fn gwf_s_network_rate_becomes_a_size_and_back() {
    let wms = convert(&fixture("traces/sites.gwf"), Format::Wms);
    assert!(
        wms.contains("kind=\"GWF\"") && wms.contains("cpsz=\"250\" cmsz=\"250\""),
        "{wms}"
    );
    let back = records(convert(&wms, Format::Gwf));
    assert_eq!(back[0].other("UsedNetwork"), Some(&125.into()));
}

#[test]
fn a_failed_conversion_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (
        folder.path().join("in.swf"),
        folder.path().join("out.wmsx.gz"),
    );
    fs::write(&input, fixture("traces/cluster.swf")).unwrap();
    Converter::new().convert(&input, &output).unwrap();
    fs::write(&input, fixture("traces/cluster.swf") + "9 9 x 9").unwrap();
    let error = Converter::new().convert(&input, &output).unwrap_err();
    assert_eq!(error.path(), Some(input.as_path()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    let older = Reader::open(output).unwrap();
    assert!(older.header().compressed);
    assert_eq!(older.jobs().count(), 1500);
}

#[test]
fn a_full_disk_is_an_error_in_every_format() {
    for format in WRITABLE {
        let mut disk = io::Cursor::new([0; 20]);
        let mut writer = Writer::new(&mut disk, &Header::new(format)).unwrap();
        writer
            .write_job(&Job::new(1, 0.0).with_run_time(5.0).with_processors(1))
            .unwrap();
        assert!(writer.finish().is_err(), "{format}");
    }
}

#[test]
fn files_that_the_first_release_wrote_still_open() {
    for extension in ["swf", "gwf", "wmsx", "json", "csv"] {
        let found = jobs(&fixture(&format!("compat/v1/trace.{extension}")));
        let first = found[0].submit;
        let ran = found
            .iter()
            .filter_map(|job| Some((job.submit - first, job.run_time?)));
        assert_eq!(
            ran.collect::<Vec<_>>(),
            [(0.0, 250.0), (60.0, 7200.0), (3600.0, 61.0)]
        );
        assert!(found.iter().all(|job| job.user.is_some()), "{extension}");
    }
}
