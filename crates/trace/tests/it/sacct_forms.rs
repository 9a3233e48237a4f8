//! The same dump reads alike, however sacct or a spreadsheet wrote it.

use gridloom_trace::{Job, ReadOptions, Reader, Record, Remedy, Status, WarningKind};

use crate::{count, error, records, records_with, summary};

fn recorded(name: &str) -> Vec<Record> {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/traces/slurm-22.05"
    );
    let reader = Reader::open(format!("{folder}/{name}")).unwrap();
    let mut all: Vec<_> = reader.records().map(Result::unwrap).collect();
    all.sort_by_key(|record| record.job.id.clone());
    all
}

fn without_line(record: &Record) -> Job {
    let mut job = record.job.clone();
    job.line = None;
    job
}

fn other(record: &Record, name: &str) -> Option<String> {
    record.other(name).map(ToString::to_string)
}

fn ids(text: &str) -> Vec<String> {
    records(text).iter().map(|r| r.job.id.to_string()).collect()
}

#[test]
fn bars_aligned_columns_and_json_give_the_same_jobs() {
    let [bars, aligned, json] = ["bars.sacct.gz", "aligned.sacct.gz", "jobs.json.gz"].map(recorded);
    for form in [&bars, &aligned, &json] {
        let run_time: f64 = form.iter().filter_map(|record| record.job.run_time).sum();
        assert_eq!((form.len(), run_time), (513, 30_197.0));
    }
    for ((bars, aligned), json) in bars.iter().zip(&aligned).zip(&json) {
        let mut job = without_line(bars);
        assert_eq!(without_line(json), job);
        assert_eq!([aligned.turnaround, json.turnaround], [bars.turnaround; 2]);
        for name in [
            "JobID",
            "JobIDRaw",
            "Account",
            "QOS",
            "ReqCPUS",
            "ReqMem",
            "ReqTRES",
            "AllocTRES",
            "End",
            "NodeList",
        ] {
            assert_eq!(other(json, name), other(bars, name), "{name} of {}", job.id);
        }
        // The aligned dump has fewer columns.
        (job.eligible, job.nodes) = (None, None);
        job.requested_processors = job.requested_processors.filter(|_| bars.never_ran);
        assert_eq!(without_line(aligned), job);
    }
}

#[test]
fn json_of_later_releases_has_its_jobs_first_and_numbers_in_objects() {
    let number = |n: u32| format!(r#"{{"set": {}, "infinite": false, "number": {n}}}"#, n > 0);
    let job = |id: u32, task: u32, tasks: &str, state: &str, start: u32| {
        format!(
            r#"{{"array": {{"job_id": 7, "task_id": {}, "task": "{tasks}"}}, "job_id": {id},
            "time": {{"elapsed": {}, "eligible": 1700000010, "end": 1700000100, "start": {start},
                      "submission": 1700000000, "limit": {}}},
            "required": {{"CPUs": 2, "memory_per_cpu": {}}}, "steps": [{{"name": "a \"}}] b"}}],
            "state": {{"current": ["{state}", "REQUEUED"]}}, "submit_line": "sbatch -a 1-3 run"}}"#,
            number(task),
            u32::from(start > 0) * 60,
            number(5),
            number(100),
        )
    };
    let (ran, waited) = (
        job(8, 1, "", "COMPLETED", 1_700_000_040),
        job(7, 0, "0x0C", "CANCELLED", 0),
    );
    let text = format!(r#"{{"jobs": [{ran}, {waited}], "meta": {{}}, "errors": []}}"#);
    assert_eq!(ids(&text), ["7_1", "7_2", "7_3"]);
    assert_eq!(ids(&text.repeat(2)).len(), 6);
    let found = records(&text);
    let job = &found[0].job;
    assert_eq!(
        (job.wait, job.run_time, job.requested_time),
        (Some(40.0), Some(60.0), Some(300.0))
    );
    assert_eq!(
        (job.status, job.eligible),
        (Status::Completed, Some(1_700_000_010.0))
    );
    assert_eq!(other(&found[0], "ReqMem").unwrap(), "100Mc");
    assert_eq!(other(&found[0], "SubmitLine").unwrap(), "sbatch -a 1-3 run");
    assert_eq!(
        (found[2].never_ran, found[2].turnaround),
        (true, Some(100.0))
    );

    assert_eq!(
        ids(&text.replace(r#""job_id": 7"#, r#""job_id": 7.0"#)),
        ids(&text)
    );
    let eligible_as_start = text.replace("1700000040", "1700000010");
    assert_eq!(records(eligible_as_start)[0].job.wait, Some(40.0));
    assert!(error(&text[..text.len() - 30]).contains("the JSON is broken"));
    let failed = text.replace(
        r#""errors": []"#,
        r#""errors": [{"description": "no database"}]"#,
    );
    assert!(error(failed).contains("sacct reported an error: no database"));
}

/// A dump of one attempt, in JSON, with this list of states.
fn attempt_in_json(states: &str) -> String {
    format!(
        r#"{{"jobs": [{{"job_id": 5, "state": {{"current": [{states}]}},
        "time": {{"submission": 1700000000, "start": 1700000040, "end": 1700000100, "elapsed": 60,
                  "limit": {{"set": true, "infinite": false, "number": 5}}}},
        "tres": {{"allocated": [{{"type": "cpu", "name": "", "count": 4}}]}}}}]}}"#
    )
}

#[test]
fn a_list_of_states_in_json_means_what_sacct_prints_in_text() {
    for (states, printed, status) in [
        (r#""PENDING", "REQUEUED""#, "REQUEUED", Status::Failed),
        (
            r#""PENDING", "LAUNCH_FAILED", "REQUEUED""#,
            "REQUEUED",
            Status::Failed,
        ),
        (r#""PENDING", "RESIZING""#, "RESIZING", Status::Completed),
        (r#""PENDING", "REVOKED""#, "REVOKED", Status::Cancelled),
        (r#""TIMEOUT""#, "TIMEOUT", Status::Failed),
    ] {
        let found = records(attempt_in_json(states));
        assert_eq!(other(&found[0], "State").unwrap(), printed);
        assert_eq!(found[0].job.status, status, "{states}");
    }
}

#[test]
fn json_is_read_alike_with_quoted_numbers_or_a_byte_order_mark() {
    let text = attempt_in_json(r#""COMPLETED""#);
    let job = &records(&text)[0].job;
    assert_eq!((job.processors, job.requested_time), (Some(4), Some(300.0)));
    let quoted = text
        .replace(": 4}", r#": "4"}"#)
        .replace(": 5}", r#": "5"}"#);
    assert_eq!(&records(quoted)[0].job, job);
    let told = ReadOptions::new().with_format(gridloom_trace::Format::Sacct);
    let marked = records_with(&told, format!("\u{feff}{text}")).unwrap();
    assert_eq!(&marked[0].job, job);
}

#[test]
fn a_dump_of_nothing_but_steps_is_refused() {
    assert!(error("JobID|Elapsed\n1.0|00:00:05\n2.0|00:00:07\n").contains("only steps"));
}

#[test]
fn any_delimiter_gives_the_same_records() {
    let header = "JobID|Submit|Elapsed|NCPUS|ReqTRES|AllocTRES|NodeList|State|JobName";
    let rows = "5|1700000000|01:00|2|cpu=2,mem=4G,node=1|cpu=2,node=1|n[1,3]|CANCELLED by 9|a, b\n\
                5.0|1700000000|01:00|2||cpu=2,node=1|n1|FAILED|step\n\
                6_[1,4]|1700000009|00:00|1|cpu=1||None assigned|PENDING|c\n";
    let bars = format!("{header}\n{rows}");
    let expected = records(&bars);
    assert_eq!(expected.len(), 3);
    let spaced = bars.replace('|', ";").replace("JobID", "Job Id");
    assert_eq!(records(spaced), expected);
    for delimiter in ["^|^", "\t", ";", ",", "@@", "§"] {
        assert_eq!(
            records(bars.replace('|', delimiter)),
            expected,
            "{delimiter}"
        );
        let quote =
            |line: &str| format!("\"{}\"\n", line.replace('|', &format!("\"{delimiter}\"")));
        let quoted: String = bars.lines().map(quote).collect();
        assert_eq!(records(quoted), expected, "{delimiter}, quoted");
        let given = ReadOptions::new().with_columns(header.split('|'));
        let found = records_with(&given, format!("\n{}", rows.replace('|', delimiter)));
        assert_eq!(found.unwrap(), expected, "{delimiter}, no header");
    }
}

#[test]
fn names_may_be_abbreviated_as_sacct_allows() {
    let given = ReadOptions::new().with_columns("job,sub,elap,time%9,ncpu,acc,q,part".split(','));
    let record = &records_with(&given, "1|1700000000|01:00|02:00|4|lab|high|gpu").unwrap()[0];
    assert_eq!(
        (record.job.requested_time, record.job.processors),
        (Some(120.0), Some(4))
    );
    assert_eq!(record.partition, Some("gpu".into()));
    assert_eq!(
        [
            other(record, "Account").unwrap(),
            other(record, "QOS").unwrap()
        ],
        ["lab", "high"]
    );
}

#[test]
fn a_name_left_out_of_the_list_is_blamed_even_when_lenient() {
    let given = ReadOptions::new()
        .with_columns(["JobID", "Elapsed", "JobName"])
        .with_lenient(true);
    let error = records_with(&given, "1|ada|01:00|x\n2|bo|01:00|y").unwrap_err();
    assert!(
        error
            .to_string()
            .contains("3 columns were given, but the first row has 4")
    );
    assert_eq!(error.remedy(), Some(Remedy::Columns));
}

#[test]
fn aligned_values_that_are_cut_short_are_never_taken_for_whole() {
    let dump = |id: &str, user: &str| {
        format!(
            "JobID             User    Elapsed    ReqTRES NCPUS\n\
             ------------ --------- ---------- ---------- -----\n\
             {id:<12} {user:>9}   00:01:00 billing=1+     4\n"
        )
    };
    let cut_name = dump("12", "alexande+");
    assert_eq!(count(&summary(&cut_name), WarningKind::CutShort), 1);
    assert_eq!(other(&records(cut_name)[0], "ReqTRES"), None);
    let cut_id = records_with(&ReadOptions::new(), dump("12345678_12+", "ada")).unwrap_err();
    assert_eq!(cut_id.remedy(), Some(Remedy::DumpAgain));
}

#[test]
fn aligned_columns_hold_jobs_and_limits_of_ten_days_or_more() {
    let dump = |limit: &str| {
        format!(
            "JobID           Elapsed  Timelimit    CPUTime      NCPUS      State \n\
             ------------ ---------- ---------- ---------- ---------- ---------- \n\
             1            12-01:00:05 {limit:>10} 192-16:01:20         16  COMPLETED \n"
        )
    };
    for (limit, seconds) in [
        ("14-00:30:+", Some(1_211_400.0)),
        ("365-00:00+", Some(31_536_000.0)),
        ("Partition+", None),
    ] {
        let job = &records(dump(limit))[0].job;
        assert_eq!(
            (job.run_time, job.processors),
            (Some(1_040_405.0), Some(16))
        );
        assert_eq!(
            (job.requested_time, job.status),
            (seconds, Status::Completed)
        );
        assert_eq!(count(&summary(&dump(limit)), WarningKind::CutShort), 0);
    }
    assert!(error(dump("1000-00:3+")).contains("cut short"));
}

#[test]
fn a_cancelled_job_that_was_allocated_nothing_never_ran() {
    let never_ran = |allocated: &str| {
        let header = "JobID|Submit|Start|End|NCPUS|AllocTRES|State";
        records(format!(
            "{header}\n1|100|160|160|4|{allocated}|CANCELLED by 7"
        ))[0]
            .never_ran
    };
    assert!(never_ran("") && !never_ran("cpu=4,node=1"));
}

#[test]
fn a_dump_that_lacks_what_we_need_is_to_be_made_again() {
    let relative = ["14:05:09", "Ystday 14:05", "Mon 09:00", "2 Jan 14:05"];
    let relative = relative.map(|time| format!("JobID|Submit|Elapsed\n1|{time}|01:00"));
    let default = "JobID    JobName State\n----- ---------- -----\n1            nap     F";
    for text in relative.iter().map(String::as_str).chain([default]) {
        for lenient in [false, true] {
            let error = records_with(&ReadOptions::new().with_lenient(lenient), text).unwrap_err();
            assert_eq!(error.remedy(), Some(Remedy::DumpAgain), "{error}");
        }
    }
}

#[test]
fn a_range_of_tasks_is_a_job_for_each() {
    let dump = |id: &str| format!("JobID|Elapsed|State\n{id}|00:00|PENDING");
    assert_eq!(ids(&dump("7_[3-4,9%2]")), ["7_3", "7_4", "7_9"]);
    assert_eq!(ids(&dump("7_[1-6:2]")), ["7_1", "7_3", "7_5"]);
    assert_eq!(ids(&dump("7_[1,20,3...]")), ["7_1", "7_20"]);
    assert_eq!(
        count(&summary(&dump("7_[1,2,...]")), WarningKind::ShortenedArray),
        1
    );
    assert!(error(dump("7_[0-4000000000]")).contains("at most 4,000,001 tasks"));
}

#[test]
fn generic_resources_of_older_releases_join_the_trackable_ones() {
    for (gres, tres) in [
        ("gpu:2", "cpu=4,gres/gpu=2"),
        ("gpu:k80:2", "cpu=4,gres/gpu=2,gres/gpu:k80=2"),
        ("PER_NODE:gpu:2", "cpu=4,gres/gpu=6"),
        ("gpu:0", "cpu=4"),
    ] {
        let dump = format!("JobID|Elapsed|NNodes|ReqTRES|ReqGRES\n1|01:00|3|cpu=4|{gres}");
        assert_eq!(other(&records(dump)[0], "ReqTRES").unwrap(), tres);
    }
}

#[test]
fn the_hour_that_came_twice_is_settled_by_the_elapsed_time() {
    let in_berlin = ReadOptions::new().with_time_zone("Europe/Berlin");
    for (end, elapsed, wait, is_doubtful) in [
        ("03:10", "00:30:00", 6600.0, false),
        ("03:10", "01:30:00", 3000.0, false),
        ("02:10", "00:30:00", 3000.0, false),
        ("02:50", "00:10:00", 3000.0, true),
    ] {
        let row = format!("3,2024-10-27T01:50,2024-10-27T02:40,2024-10-27T{end},{elapsed}");
        for header in [
            "JobID,Submit,Start,End,Elapsed",
            "id,submit,start,end,run_time",
        ] {
            let text = format!("{header}\n{row}");
            let reader = in_berlin.read(text.as_bytes()).unwrap();
            let log = reader.log();
            assert_eq!(
                reader.jobs().next().unwrap().unwrap().wait,
                Some(wait),
                "{text}"
            );
            let doubts = log
                .warnings()
                .iter()
                .any(|it| it.kind == WarningKind::AmbiguousTime);
            assert_eq!(doubts, is_doubtful, "{text}");
        }
    }
}

#[test]
fn eligible_times_move_with_submit_times_and_survive_csv() {
    let dump = "JobID|Submit|Eligible|Elapsed|NCPUS|NNodes\n1|1700000000|1700000060|01:00|4|2";
    let rebased = gridloom_trace::Transform::new().with_rebase(true);
    let job = &records_with(&ReadOptions::new().with_transform(rebased), dump).unwrap()[0].job;
    assert_eq!(
        (job.submit, job.eligible, job.nodes),
        (0.0, Some(60.0), Some(2))
    );
    let table = crate::convert(dump, gridloom_trace::Format::Csv);
    assert_eq!(records(table)[0].job, records(dump)[0].job);
}
