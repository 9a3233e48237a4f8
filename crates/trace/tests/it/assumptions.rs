//! Whatever reading has to guess is said, and nothing passes for a success.

use gridloom_trace::{ReadOptions, Remedy, Status, Transform, WarningKind};

use crate::{count, error, records, records_with, summary, swf};

const DUMP: &str = "JobID|User|Account|Partition|Cluster|Submit|Elapsed|NCPUS|State
1|ada|lab|short|east|1700000000|01:00|1|COMPLETED
2|bo|lab|long|east|1700000100|01:00|1|FAILED
3|bo|shop|long|west|1700000200|01:00|1|COMPLETED";

fn assumed(options: &ReadOptions, text: &str) -> String {
    let warnings = options.read(text.as_bytes()).unwrap().log().warnings();
    let assumed = warnings.iter().filter(|it| it.kind == WarningKind::Assumed);
    assumed.map(|warning| warning.message.as_str()).collect()
}

#[test]
fn numbers_that_are_dates_are_read_as_dates_in_every_format() {
    // 2024-03-04 and 2024-03-05, at the same hour.
    for (first, second, words) in [
        ("20240304100000", "20240305100000", "UTC"),
        ("202403041000", "202403051000", "UTC"),
        ("2024030410", "2024030510", "`time-format` %s"),
        ("20240304", "20240305", "`time-format` %s"),
        ("45355.25", "45356.25", "a spreadsheet's day numbers"),
        ("1709546400000", "1709632800000", "milliseconds"),
        ("1709546400000000", "1709632800000000", "milliseconds"),
    ] {
        for (header, mark) in [
            ("JobID|Submit|ElapsedRaw", '|'),
            ("id,submit,run_time_s", ','),
        ] {
            let text = format!("{header}\n1{mark}{first}{mark}5\n2{mark}{second}{mark}5");
            let found = summary(&text);
            assert_eq!(found.span_s, Some(86_400.0), "{text}");
            assert!(
                found.first_submit_date().unwrap().starts_with("2024-03-04"),
                "{text}"
            );
            assert!(
                assumed(&ReadOptions::new(), &text).contains(words),
                "{text}"
            );
        }
    }
}

#[test]
fn the_time_format_settles_numbers_that_could_be_either() {
    let text = "submit,run_time_s\n45355,5\n45356,5";
    assert!(assumed(&ReadOptions::new(), text).contains("`time-format` spreadsheet"));
    for (format, span) in [("%s", 1.0), ("spreadsheet", 86_400.0)] {
        let options = ReadOptions::new()
            .with_time_format(format)
            .with_time_zone("UTC");
        let found = records_with(&options, text).unwrap();
        assert_eq!(found[1].job.submit - found[0].job.submit, span);
        assert_eq!(assumed(&options, text), "");
    }
}

#[test]
fn any_table_is_read_once_its_columns_have_roles() {
    let text = ",job,Queued,Waited (min),used,cpu_num,cores,team,outcome\n\
                0,71,1700000000,2,3632.5,512.0,8,4.0,Killed\n";
    let refusal = records_with(&ReadOptions::new(), text).unwrap_err();
    assert!(
        refusal.to_string().contains("`cores`, `team`, `outcome`"),
        "{refusal}"
    );
    assert_eq!(refusal.remedy(), Some(Remedy::Roles));
    let options = ReadOptions::new().with_column("submit", "queued");
    assert!(
        records_with(&options, text)
            .unwrap_err()
            .to_string()
            .contains("role run_time")
    );

    let roles = [
        ("run_time", "used"),
        ("wait", "Waited (min)"),
        ("user", "team"),
        ("status", "outcome"),
    ];
    let options = (roles.into_iter()).fold(options, |it, (role, name)| it.with_column(role, name));
    let assumed = assumed(&options, text);
    assert!(
        assumed.contains("processors=cpu_num") && assumed.contains("`used` are taken for seconds")
    );
    let job = records_with(&options.with_column("processors", "cpu_num"), text)
        .unwrap()
        .remove(0)
        .job;
    assert_eq!(
        (job.wait, job.run_time, job.processors),
        (Some(120.0), Some(3632.5), Some(512))
    );
    assert_eq!(
        (job.id, job.user, job.status),
        (71.into(), Some(4.into()), Status::Cancelled)
    );
    assert!(
        ReadOptions::new()
            .with_column("colour", "a")
            .validate()
            .is_err()
    );
}

#[test]
fn a_row_of_totals_is_known_by_its_numbers() {
    let table = |last: &str| {
        format!("id,submit_s,run_time_s,processors,user\n1,0,100,2,4\n2,10,200,2,5\n{last}")
    };
    for last in [
        "Summe,10,300,4,9",
        "合計,,300,,9",
        ",10,300,4,9",
        "3,10,300,4,9",
        "Moyenne,5,150,2,4",
    ] {
        assert!(
            error(table(last)).contains("line 4, column 1: expected a job, found a row of totals")
        );
    }
    for last in [
        "3,20,300,4,9",
        "extra,20,50,1,9",
        "3,10,300,4,9\n4,20,1,1,9",
    ] {
        assert!(records(table(last)).len() >= 3, "{last}");
    }
}

#[test]
fn an_odd_value_that_no_simulation_uses_is_a_warning() {
    for text in [
        "JobID|Elapsed|NCPUS|TotalCPU\n1|01:00|1|n.k.".to_owned(),
        "submit_s,run_time_s,memory_kb\n0,60,lots".to_owned(),
        swf(&[[1, 0, 60, 1, 1, 1]]).replace("-1 -1\n", "1&2 -1\n"),
    ] {
        let found = summary(&text);
        assert_eq!(
            (found.run_time_sum_s, count(&found, WarningKind::OddValue)),
            (60.0, 1)
        );
    }
}

#[test]
fn jobs_that_overlapping_dumps_repeat_are_counted_in_a_warning() {
    let log = swf(&[[1, 0, 9, 2, 1, 1], [2, 5, 9, 2, 1, 1]]);
    assert_eq!(count(&summary(&log), WarningKind::Repeated), 0);
    assert_eq!(count(&summary(&log.repeat(2)), WarningKind::Repeated), 2);
    assert_eq!(
        count(&summary(&format!("{DUMP}\n{DUMP}")), WarningKind::Repeated),
        3
    );
}

#[test]
fn filters_choose_by_partition_account_and_cluster() {
    let kept = |transform| {
        let found = records_with(&ReadOptions::new().with_transform(transform), DUMP).unwrap();
        found
            .iter()
            .map(|it| it.job.id.to_string())
            .collect::<String>()
    };
    assert_eq!(kept(Transform::new().with_partitions(["long"])), "23");
    assert_eq!(kept(Transform::new().with_accounts(["lab"])), "12");
    assert_eq!(
        kept(Transform::new().with_clusters(["east"]).with_users(["bo"])),
        "2"
    );
}

#[test]
fn the_filter_that_keeps_nothing_is_named() {
    let all = Transform::new;
    for (transform, cause) in [
        (
            all().with_users(["cy"]),
            "`user`: it asks for cy, and the trace's jobs have ada, bo",
        ),
        (
            all().with_users(["ada"]).with_partitions(["long"]),
            "`partition`: it asks for long, and the jobs that the other filters leave have short",
        ),
        (all().with_since(900.0), "`since`"),
        (all().with_statuses([Status::Cancelled]), "`status`"),
        (all().with_first(0), "`first`"),
    ] {
        let reader = ReadOptions::new()
            .with_transform(transform)
            .read(DUMP.as_bytes())
            .unwrap();
        let log = reader.log();
        assert_eq!(reader.jobs().count(), 0);
        let message = log.require_jobs().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_of_which_no_record_can_be_read_is_an_error_even_when_lenient() {
    for text in [
        "JobID|Elapsed\n1|soon\n2|later",
        "submit_s,run_time_s\n1,x",
        r#"{"jobs": [{"name": 1}]}"#,
    ] {
        let error = records_with(&ReadOptions::new().with_lenient(true), text).unwrap_err();
        assert!(
            error.to_string().starts_with("no record could be read"),
            "{error}"
        );
        assert_eq!(error.remedy(), None);
    }
}
