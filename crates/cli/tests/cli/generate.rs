//! `gridloom workload generate`.

use crate::support::Scratch;

fn generate<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&["workload", "generate"], args].concat()
}

#[test]
fn every_format_reads_back_and_says_that_it_is_synthetic() {
    let scratch = Scratch::new();
    for name in ["a.swf", "a.gwf", "a.wmsx", "a.json", "a.csv"] {
        let args = [
            name,
            "-n",
            "40",
            "--run-time",
            "25",
            "--poisson",
            "1m",
            "--users",
            "3",
        ];
        assert_eq!(scratch.json(&generate(&args))["records"], 40);
        let info = scratch.json(&["trace", "info", name]);
        assert_eq!(info["records"], 40, "{name}");
        assert_eq!(info["run_time_sum_s"], 1000.0, "{name}");
        assert!(
            scratch.read(name).to_lowercase().contains("synthetic"),
            "{name}"
        );
    }
}

#[test]
fn a_seed_repeats_and_the_note_names_it() {
    let scratch = Scratch::new();
    let trace = |seed| {
        scratch
            .run(&generate(&[
                "-", "-n", "30", "--nodes", "64", "--seed", seed,
            ]))
            .success()
    };
    let first = trace("7");
    assert!(
        first.contains("seed 7") && first.contains("MaxProcs: 64"),
        "{first}"
    );
    assert_eq!(first, trace("7"));
    assert_ne!(first.lines().last(), trace("8").lines().last());
}

#[test]
fn tasks_keep_their_mflop_in_wms_and_need_a_speed_elsewhere() {
    let scratch = Scratch::new();
    let tasks = |more: &[&'static str]| {
        generate(&[more, &["-n", "4", "--work", "500", "--gaps", "2"]].concat())
    };
    assert_eq!(scratch.json(&tasks(&["t.wmsx"]))["last_submit_s"], 8.0);
    assert!(scratch.read("t.wmsx").contains(r#"kind="iSPD""#));
    assert!(
        scratch
            .run(&tasks(&["t.swf"]))
            .failure(1)
            .contains("reference speed")
    );
    assert!(!scratch.path("t.swf").exists());
    let summary = scratch.json(&tasks(&["t.swf", "--reference-speed", "100"]));
    assert_eq!(
        (
            &summary["mean_run_time_s"],
            &summary["offered_load_processors"]
        ),
        (&5.0.into(), &2.5.into())
    );
}

#[test]
fn whole_seconds_leave_no_fraction() {
    let args = [
        "-",
        "--run-time",
        "gamma(2, 9)",
        "--overestimate",
        "1.5",
        "--poisson",
        "7",
        "--whole-seconds",
    ];
    let trace = Scratch::new().run(&generate(&args)).success();
    let jobs: Vec<_> = trace
        .lines()
        .filter(|line| !line.starts_with(';'))
        .collect();
    assert!(jobs.len() == 1000 && jobs.iter().all(|line| !line.contains('.')));
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&generate(&["-", "-n", "100000"]));
    let mut child = command
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_class_table_gives_jobs() {
    let args = [
        "c.swf",
        "-n",
        "50",
        "--classes",
        "fixtures/classes/lu-2006.csv",
    ];
    assert_eq!(Scratch::new().json(&generate(&args))["records"], 50);
}

#[test]
fn bad_settings_are_refused_and_leave_no_file() {
    let scratch = Scratch::new();
    for (args, code, reason) in [
        (
            &["x.swf", "--run-time", "uniform(9, 1)"][..],
            2,
            "min must not exceed max",
        ),
        (&["x.swf", "--poisson", "5"], 2, "--run-time"),
        (
            &["x.swf", "--work", "5", "--nodes", "9"],
            2,
            "cannot be used with",
        ),
        (
            &["x.swf", "--work", "5", "--users", "9"],
            2,
            "cannot be used with",
        ),
        (&["x.dat"], 2, "--to"),
        (&["-", "--json"], 2, "standard output"),
        (&["x.swf", "--nodes", "0"], 1, "at least 1 node"),
        (&["x.swf", "-n", "1000000000000"], 1, "at most"),
        (
            &["x.swf", "--run-time", "1", "--gaps", "1e308"],
            1,
            "cannot write submit time",
        ),
        (&["x.swf", "--classes", "absent.csv"], 1, "absent.csv"),
    ] {
        let message = scratch.run(&generate(args)).failure(code);
        assert!(message.contains(reason), "{message}");
        assert!(!scratch.path(args[0]).exists());
    }
}
