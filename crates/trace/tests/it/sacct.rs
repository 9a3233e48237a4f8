use gridloom_trace::{ReadOptions, Status, WarningKind};
use proptest::prelude::*;

use crate::{count, error, fixture, records, records_with, summary};

const NEW_YEAR: f64 = 1_704_067_200.0;

#[test]
fn a_bar_inside_a_name_is_rejoined() {
    let job = records("JobID|JobName|Elapsed|NCPUS\n7|a|b|00:01:00|2").remove(0);
    assert_eq!(job.executable, Some("a|b".into()));
    assert_eq!(
        (job.job.run_time, job.job.processors),
        (Some(60.0), Some(2))
    );
}

#[test]
fn an_ambiguous_row_is_reported() {
    let message = error("JobID|JobName|User|Comment|Elapsed\n7|a|b|c|d|00:01:00");
    assert!(
        message.starts_with("line 2, column 1: JobName:"),
        "{message}"
    );
    assert!(message.contains("ambiguous"), "{message}");
    // Here the doubt lies between two columns that no job is made from.
    let job = records("JobID|Comment|Constraints|Elapsed\n7|a|b|c|00:01:00").remove(0);
    assert_eq!(job.job.run_time, Some(60.0));
}

#[test]
fn a_cut_row_does_not_swallow_the_next() {
    let text = "JobID|JobName|Elapsed|NCPUS\n6|a|00:01:00|1\n7|cut\n8|b|00:02:00|2\n";
    assert!(error(text).starts_with("line 3, column 1: expected 4 columns, found 2"));
    let kept = records_with(&ReadOptions::new().with_lenient(true), text).unwrap();
    assert_eq!(
        kept.iter()
            .map(|r| r.job.id.to_string())
            .collect::<Vec<_>>(),
        ["6", "8"]
    );
}

#[test]
fn words_in_time_columns_are_unknown_values() {
    let text = "JobID|Submit|Start|Elapsed|Timelimit|State\n\
                9|2024-01-01T00:00:00|None|00:00:00|Partition_Limit|CANCELLED by 5";
    let record = records(text).remove(0);
    assert!(record.never_ran);
    let job = record.job;
    assert_eq!((job.submit, job.status), (NEW_YEAR, Status::Cancelled));
    assert_eq!(
        (job.wait, job.requested_time, job.run_time),
        (None, None, None)
    );
}

#[test]
fn a_suspended_job_ran_for_its_elapsed_time() {
    let times = "3|2024-01-01T00:00:00|2024-01-01T02:00:00";
    for (columns, rest) in [
        ("Elapsed", "00:30:00"),
        ("ElapsedRaw", "1800"),
        ("Suspended", "01:30:00"),
    ] {
        let job = records(format!("JobID|Start|End|{columns}|NCPUS\n{times}|{rest}|4"))
            .remove(0)
            .job;
        assert_eq!((job.submit, job.run_time), (NEW_YEAR, Some(1800.0)));
    }
}

#[test]
fn every_spelling_of_a_duration() {
    for (text, seconds) in [
        ("05:30", Some(330.0)),
        ("00:15.057", Some(15.057)),
        ("25:00:00", Some(90_000.0)),
        ("2-03:04:05", Some(183_845.0)),
        ("2-03:04", Some(183_840.0)),
        ("2-03", Some(183_600.0)),
        ("UNLIMITED", None),
        ("", None),
    ] {
        let job = records(format!("JobID|Elapsed|Timelimit\n1|00:01|{text}"))
            .remove(0)
            .job;
        assert_eq!(job.requested_time, seconds, "{text}");
    }
    let job = records("jobid|elapsedraw|TIMELIMITRAW\n1|5|90")
        .remove(0)
        .job;
    assert_eq!(job.requested_time, Some(5400.0));
    assert_eq!(
        error("JobID|Elapsed\n1|soon"),
        "line 2, column 3: Elapsed: expected a duration such as 1-02:30:00, found `soon`"
    );
}

#[test]
fn every_spelling_of_a_time() {
    let submit = |options: ReadOptions, text: &str| {
        let dump = format!("JobID|Submit|Elapsed\n1|{text}|00:01");
        records_with(&options, dump).map(|records| records[0].job.submit - NEW_YEAR)
    };
    for text in [
        "2024-01-01T00:00:00",
        "2024-01-01 00:00",
        "1704067200",
        "2024-01-01T01:00:00+0100",
    ] {
        assert_eq!(submit(ReadOptions::new(), text).unwrap(), 0.0, "{text}");
    }
    let in_oslo = ReadOptions::new().with_time_zone("Europe/Oslo");
    assert_eq!(submit(in_oslo, "2024-01-01T01:00:00").unwrap(), 0.0);
    let message = submit(ReadOptions::new(), "02/01/2024 00:00")
        .unwrap_err()
        .to_string();
    assert!(message.contains("ambiguous"), "{message}");
    let day_first = ReadOptions::new().with_time_format("%d/%m/%Y %H:%M");
    assert_eq!(submit(day_first, "02/01/2024 00:00").unwrap(), 86_400.0);
    assert!(submit(ReadOptions::new().with_time_zone("Mars/Olympus"), "0").is_err());
}

#[test]
fn waits_are_right_across_both_changes_of_the_clocks() {
    let text = "JobID|Submit|Start|Elapsed\n\
                1|2024-03-31T01:50:00|2024-03-31T03:10:00|00:01\n\
                2|2024-10-27T02:50:00|2024-10-27T02:10:00|00:01";
    let found = records_with(&ReadOptions::new().with_time_zone("Europe/Oslo"), text).unwrap();
    assert_eq!([found[0].job.wait, found[1].job.wait], [Some(1200.0); 2]);
}

#[test]
fn memory_becomes_kilobytes_per_processor() {
    for (text, megabytes) in [
        ("2800Mc", Some(2800.0)),
        ("1Gn", Some(256.0)),
        ("4000M", Some(500.0)),
        ("2147486648Mn", Some(3000.0)),
        ("0n", None),
        ("0?", None),
    ] {
        let job = records(format!(
            "JobID|Elapsed|NCPUS|NNodes|ReqMem\n1|00:01|8|2|{text}"
        ))
        .remove(0);
        assert_eq!(
            job.requested_memory,
            megabytes.map(|size| size * 1024.0),
            "{text}"
        );
    }
}

#[test]
fn steps_fold_into_their_job_and_attempts_do_not() {
    let text = "JobID|Elapsed|AllocTRES|State|MaxRSS|\n\
                5|10:00|cpu=2,node=1|REQUEUED||\n5.batch|10:00||CANCELLED|4M|\n5.0|09:00||FAILED|2M|\n\
                5|20:00|cpu=2,node=1|COMPLETED||\n9.0|01:00||COMPLETED||\n\
                6_1|01:00|cpu=1|COMPLETED||\n6_[2-9%2]|00:00||PENDING||\n7+1|02:00|cpu=1K|RUNNING||";
    let found = records(text);
    let ids: Vec<_> = found
        .iter()
        .map(|record| record.job.id.to_string())
        .collect();
    assert_eq!(ids.join(" "), "5 5 6_1 6_2 6_3 6_4 6_5 6_6 6_7 6_8 6_9 7+1");
    assert_eq!((found[0].memory, found[1].memory), (Some(2048.0), None));
    assert_eq!(found[11].job.processors, Some(1024));
    let summary = summary(text);
    assert_eq!((summary.run_time_sum_s, summary.never_ran), (1980.0, 8));
    let kinds = [
        WarningKind::RepeatedId,
        WarningKind::OrphanStep,
        WarningKind::Unfinished,
    ];
    assert_eq!(kinds.map(|kind| count(&summary, kind)), [1, 1, 9]);
}

#[test]
fn a_dump_without_a_header_takes_a_list_of_columns() {
    let options = ReadOptions::new().with_columns(["JobID", "user%20", "Elapsed"]);
    for text in ["1|ada|01:00\n2|bo|02:00", "1|ada|01:00|\n2|bo|02:00|"] {
        assert!(error(text).contains("give its columns"));
        assert_eq!(
            records_with(&options, text).unwrap()[1].job.user,
            Some("bo".into())
        );
    }
    let wrong = ReadOptions::new().with_columns(["JobID", "User", "Group", "Elapsed"]);
    let message = records_with(&wrong, "1|ada|01:00").unwrap_err().to_string();
    assert!(
        message.contains("4 columns were given, but the first row has 3"),
        "{message}"
    );
}

#[test]
fn dumps_may_be_joined_end_to_end() {
    assert_eq!(records(fixture("traces/slurm.sacct").repeat(2)).len(), 12);
}

proptest! {
    #![proptest_config(crate::round_trip::config())]

    #[test]
    fn any_name_survives_in_any_column(
        names in prop::collection::vec("[a-z]([a-z |&<'é]{0,4}[a-z](\n{1,2}[a-z]{1,3})?)?", 1..4),
        place in 1..4_usize,
        closing in "\\|?",
    ) {
        let row = |mut cells: Vec<String>, name: &str| {
            cells.insert(place, name.to_owned());
            cells.join("|") + &closing + "\n"
        };
        let mut text = row(["JobID", "Elapsed", "NCPUS"].map(String::from).into(), "JobName");
        for (id, name) in names.iter().enumerate() {
            text += &row(vec![id.to_string(), "01:00".into(), "2".into()], name);
        }
        let found: Vec<_> = records(&text).into_iter().map(|r| r.executable.unwrap().to_string()).collect();
        prop_assert_eq!(found, names);
    }
}
