//! `gridloom grid`.

use crate::support::Scratch;

const TINY: &str = "fixtures/grid/reference/tiny.RoundRobin.imsx";
const CAMPUS: &str = "fixtures/grid/campus.iconic";
const SITES: &str = "fixtures/grid/sites.iconic";

#[test]
fn the_json_keys_hold_ispds_figures() {
    let results = Scratch::new().json(&["grid", TINY]);
    for (key, expected) in [
        ("read", 4.0),
        ("completed", 4.0),
        ("simulated_time_s", 7.120009765625),
        ("processor_idle_pct", 39.962620018497965),
        ("network_idle_pct", 93.96035783468594),
    ] {
        assert!(
            (results[key].as_f64().unwrap() - expected).abs() < 1e-9,
            "{key}"
        );
    }
}

#[test]
fn several_policies_share_one_table_one_csv_and_one_page() {
    let scratch = Scratch::new();
    let policies = "Round_Robin,WORKQUEUE,fixtures/rules/round-robin.gsx";
    let runs = scratch.json(&[
        "grid",
        TINY,
        "--policy",
        policies,
        "--outcomes",
        "tasks.csv",
        "--report",
        "page.html",
    ]);
    let time = |run: usize| runs["runs"][run]["simulated_time_s"].as_f64().unwrap();
    assert!((time(1) - 6.9501953125).abs() < 1e-9);
    assert_eq!(time(0), time(2));
    let rows = scratch.read("tasks.csv");
    assert_eq!(rows.lines().count(), 13);
    assert!(rows.lines().any(|row| row.starts_with("0,user1,m,a,0,0.11,4.11,") && row.ends_with(",round-robin")), "{rows}");
    assert!(scratch.read("page.html").contains("workqueue"));
    let table = scratch.run(&["grid", TINY, "--policy", "all"]).success();
    assert!(
        ["min-min", "wqr", "round-robin"]
            .iter()
            .all(|name| table.lines().any(|line| line.starts_with(name)))
    );
}

#[test]
fn a_trace_on_standard_input_serves_every_policy() {
    let scratch = Scratch::new();
    let log = scratch.read("fixtures/traces/cluster.swf");
    let piped = scratch.run_with_input(
        &["grid", CAMPUS, "--trace", "-", "--policy", "rr,workqueue"],
        log.as_bytes(),
    );
    assert_eq!(
        piped.success(),
        scratch
            .run(&["grid", CAMPUS, "--policy", "rr,workqueue"])
            .success()
    );
}

#[test]
fn a_saved_run_replays_with_the_flag_that_its_note_gives() {
    let scratch = Scratch::new();
    let first = scratch.run(&[
        "grid",
        SITES,
        "--submit-to",
        "all",
        "--details",
        "--save-trace",
        "run.wmsx",
    ]);
    let split = first
        .stderr
        .split("--submit-to ")
        .nth(1)
        .unwrap()
        .trim()
        .to_owned();
    let again = scratch.run(&[
        "grid",
        SITES,
        "--trace",
        "run.wmsx",
        "--submit-to",
        &split,
        "--details",
    ]);
    assert_eq!(again.success(), first.success());
}

#[test]
fn every_setting_reaches_the_run() {
    let scratch = Scratch::new();
    let turnaround = |flags: &[&str]| {
        scratch.json(&[&["grid", CAMPUS], flags].concat())["turnaround_s"]["mean"].clone()
    };
    let plain = turnaround(&[]);
    for flags in [
        ["--seed", "2"],
        ["--network", "flow"],
        ["--result-size", "500"],
        ["--data-size", "exponential(10)"],
        ["--intensity", "1.5"],
        ["--reference-speed", "1000"],
        ["--status", "completed"],
    ] {
        assert_ne!(turnaround(&flags), plain, "{flags:?}");
    }
}

#[test]
fn bad_usage_and_bad_input_differ_and_leave_no_file() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .run(&["grid", TINY, "--policy", "workqeue"])
            .failure(2)
            .contains("did you mean `workqueue`?")
    );
    scratch.run(&["grid", TINY, "--intensity", "0"]).failure(2);
    scratch.run(&["grid", "-", "--trace", "-"]).failure(2);

    scratch.write("bare.iconic", "CLUSTER c 2 100.0 100.0 0.0 RoundRobin\n");
    scratch.write("odd.iconic", "\nCLUSTER c 2 100.0 100.0 0.0 Fastest\n");
    scratch.write("bad.gsx", "SCHEDULER x\nSTATIC\nTASK SCHEDULER: LIFO\n");
    scratch.write(
        "bad.swf",
        "1 0 0 5 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n2 oops\n",
    );
    for (args, expected) in [
        (&["bare.iconic"][..], "the model has no load"),
        (&["odd.iconic"], "odd.iconic:2:29"),
        (&[TINY, "--policy", "bad.gsx"], "bad.gsx:3:"),
        (&[TINY, "--policy", "absent.gsx"], "absent.gsx"),
        (&[TINY, "--trace", "bad.swf"], "bad.swf: line 2"),
        (
            &[TINY, "--save-trace", "nowhere/run.wmsx"],
            "nowhere/run.wmsx",
        ),
    ] {
        let message = scratch
            .run(
                &[
                    &["grid", "--outcomes", "out.csv", "--report", "out.html"],
                    args,
                ]
                .concat(),
            )
            .failure(1);
        assert!(message.contains(expected), "{message}");
        assert!(!scratch.path("out.csv").exists() && !scratch.path("out.html").exists());
    }
}
