use gridloom_trace::{BatsimVersion, Converter, Format, ReadOptions, Status, WarningKind};
use serde_json::{Value, json};

use crate::{convert, convert_with, count, error, fixture, records, records_with, summary, swf};

fn workload(profiles: Value) -> String {
    json!({"jobs": [{"id": 1, "subtime": 0, "res": 2, "profile": "a"}], "profiles": profiles})
        .to_string()
}

fn run_times(text: &str, options: &ReadOptions) -> Vec<Option<f64>> {
    let found = records_with(options, text).unwrap();
    found.iter().map(|record| record.job.run_time).collect()
}

#[test]
fn work_becomes_time_only_at_a_stated_speed() {
    let text = fixture("traces/batsim.json");
    assert_eq!(
        run_times(&text, &ReadOptions::new()),
        [Some(90.0), None, None]
    );
    assert_eq!(count(&summary(&text), WarningKind::NoDuration), 2);
    // 1.6e6 MFlop on 8 processors; then twice 90 s and the same work on 4.
    let at_speed = ReadOptions::new().with_reference_speed(1000.0);
    assert_eq!(run_times(&text, &at_speed), [90.0, 200.0, 980.0].map(Some));

    let version_5 = Converter::new()
        .with_format(Format::Batsim)
        .with_batsim_version(BatsimVersion::V5);
    let (text, notes) = convert_with(version_5, &text);
    assert!(notes.is_empty() && text.contains("DefinedAmountsSpreadUniformly"));
    assert!(text.contains("DelayProfile") && !text.contains("composed"));
    assert_eq!(run_times(&text, &at_speed), [90.0, 200.0, 980.0].map(Some));

    let uneven =
        workload(json!({"a": {"type": "parallel", "cpu": [1e9, 3e9], "com": [0, 0, 0, 0]}}));
    assert_eq!(run_times(&uneven, &at_speed), [Some(3.0)]);
    assert_eq!(
        run_times(&workload(json!({"a": {"type": "smpi"}})), &at_speed),
        [None]
    );
}

#[test]
fn the_same_format_keeps_every_key() {
    let mut original: Value = serde_json::from_str(&fixture("traces/batsim.json")).unwrap();
    original["jobs"][0]["extra"] = json!({"gpus": [1, 2], "note": "<&>"});
    let copy = convert(&original.to_string(), Format::Batsim);
    assert_eq!(serde_json::from_str::<Value>(&copy).unwrap(), original);
}

#[test]
fn what_is_written_keeps_to_batsim_s_rules() {
    let log = swf(&[[1, 0, 0, 2, 1, 1], [1, 5, 9, 6, 1, 1], [3, 6, -1, 1, 1, 1]]);
    let (text, notes) = convert_with(Converter::new().with_format(Format::Batsim), &log);
    let file: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&file["nb_res"], &file["jobs"][1]["id"]),
        (&json!(6), &json!("1#2"))
    );
    assert_ne!(
        file["profiles"]["delay_0"]["type"], "delay",
        "a delay must be positive"
    );
    assert!(
        notes.iter().any(|note| note.ends_with("left out: 1")),
        "{notes:?}"
    );
    assert_eq!(
        run_times(&text, &ReadOptions::new()),
        [Some(0.0), Some(9.0)]
    );
}

#[test]
fn faults_are_named() {
    let looped = workload(json!({"a": {"type": "composed", "seq": ["a", "a"]}}));
    for (text, cause) in [
        (looped, "does not hold itself"),
        (
            workload(json!({})),
            "profile: expected the name of a profile in the file",
        ),
        (
            "{\"jobs\": [\n {\"id\": 1, \"subtime\": true}]}".into(),
            "line 2, column 23: subtime:",
        ),
        ("{\"jobs\": [{\"id\": 1,".into(), "the JSON is broken"),
        ("{\"name\": 1}".into(), "not a Batsim workload"),
        (
            format!(
                "{{\"jobs\": [], \"profiles\": {}1{}}}",
                "{\"a\":".repeat(9999),
                "}".repeat(9999)
            ),
            "nested",
        ),
    ] {
        assert!(error(&text).contains(cause), "{}", error(&text));
    }
}

#[test]
fn simulation_output_reads_under_old_and_new_column_names() {
    let text = "job_id,submission_time,requested_number_of_resources,requested_time,final_state,\
                starting_time,finish_time,allocated_resources\n\
                1,10,5,-1,COMPLETED_WALLTIME_REACHED,12.5,42.5,0-3 7\n2,11,99,60,REJECTED,,,\n";
    for text in [text.to_owned(), text.replace("_resources", "_processors")] {
        let [ran, rejected] = [0, 1].map(|index| records(&text).remove(index).job);
        assert_eq!(
            (ran.wait, ran.run_time, ran.requested_time),
            (Some(2.5), Some(30.0), None)
        );
        assert_eq!((ran.processors, ran.status), (Some(5), Status::Failed));
        assert_eq!(
            (rejected.run_time, rejected.requested_processors),
            (None, Some(99))
        );
    }
}
