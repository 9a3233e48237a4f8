//! `gridloom study`.

#[cfg(target_os = "linux")]
mod slurm;

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::support::Scratch;

const SUITE: &str = "fixtures/studies/suite.xml";
const PEAK_DAY: &str = "fixtures/studies/peak-day.xml";

fn stored(scratch: &Scratch, store: &str) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(scratch.path(store)).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
        .collect()
}

#[test]
fn a_suite_writes_its_outputs_and_is_not_run_twice() {
    let scratch = Scratch::new();
    let first = scratch
        .run(&[
            "study", "run", SUITE, "-o", "r.json", "--runs", "runs.csv", "--report", "r.html",
        ])
        .success();
    assert!(first.starts_with("A suite: 32 of 32 runs"), "{first}");
    assert!(
        scratch
            .read("fixtures/studies/suite.csv")
            .starts_with("simulation,")
    );
    assert!(
        scratch.read("runs.csv").contains(",replication,")
            && scratch.read("r.html").contains("<svg")
    );
    let xml = scratch.read("fixtures/studies/suite-results.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        xml.descendants()
            .filter(|node| node.has_tag_name("combination"))
            .count(),
        11
    );

    let again = scratch.run(&["study", "run", SUITE, "--json"]);
    assert!(
        again.stderr.contains("32 of 32 runs were already in"),
        "{}",
        again.stderr
    );
    assert_eq!(again.success(), scratch.read("r.json"));
    assert_eq!(scratch.json(&["study", "plan", SUITE])["stored"], 32);
}

#[test]
fn flags_and_the_file_that_they_save_give_the_same_results() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("saved")).unwrap();
    for flags in [
        "--classes fixtures/classes/lu-2006.csv --horizon 2h --nodes 30:40:10,64 --policy SFCFS,easy \
         --class-intensity B=1,2 --rounding stochastic --release-delay 1m",
        "--model fixtures/studies/rack.iconic --policy workqueue,fixtures/rules/least-work.gsx --intensity 1,2 --network flow --submit-to top --confidence 90%",
    ] {
        let flags: Vec<_> = flags
            .split_whitespace()
            .chain(["--replications", "2", "--seed", "5"])
            .collect();
        scratch
            .run(&[&["study", "plan", "--save", "saved/s.xml"], &flags[..]].concat())
            .success();
        let direct = scratch.json(&[&["study", "run", "--threads", "1"], &flags[..]].concat());
        assert_eq!(direct["problems"], serde_json::json!([]));
        assert_eq!(
            scratch.json(&["study", "run", "saved/s.xml", "--threads", "3"]),
            direct
        );
    }
}

#[test]
fn the_batch_command_repeats_a_run_from_its_recorded_seed() {
    let scratch = Scratch::new();
    let same = [
        "fixtures/classes/lu-2006.csv",
        "--horizon",
        "5h",
        "--nodes",
        "40",
        "--policy",
        "fcfs",
    ];
    let results = scratch.json(
        &[
            &["study", "run", "--replications", "2", "--classes"],
            &same[..],
        ]
        .concat(),
    );
    let run = &results["runs"][1];
    let alone = scratch.json(&[&["batch", "--seed", &run["seed"].to_string()], &same[..]].concat());
    let (wait, again) = (
        run["values"][0]["value"].as_f64().unwrap(),
        alone["mean_wait_s"].as_f64().unwrap(),
    );
    assert!(
        wait > 0.0 && (wait - again).abs() < 1e-9 * wait,
        "{wait} and {again}"
    );
}

#[test]
fn merging_names_what_is_missing_or_damaged_and_writes_nothing_until_all_is_there() {
    let scratch = Scratch::new();
    let study = |args: &[&str]| {
        scratch.run(&[&["study"], args, &[PEAK_DAY, "--replications", "1"]].concat())
    };
    let merge = |more: &[&str]| {
        study(
            &[
                &["merge", "--store", "a", "--store", "b", "-o", "r.csv"],
                more,
            ]
            .concat(),
        )
    };
    study(&["run", "--store", "a", "--shard", "1/3"]).success();
    study(&["run", "--store", "b", "--shard", "3/3"]).success();
    fs::write(&stored(&scratch, "b")[0], "{").unwrap();
    let refusal = merge(&[]).failure(1);
    assert!(refusal.contains("lack 4 of 8 runs"), "{refusal}");
    assert!(refusal.contains("run 2 of batch (intensity 1, nodes 70, policy fill-in, workload five classes, replication 1): missing"));
    assert_eq!(refusal.matches(": damaged: b/").count(), 1);
    assert!(!scratch.path("r.csv").exists());
    assert!(merge(&["--partial"]).success().contains("4 of 8 runs"));

    study(&["run", "--store", "a", "--shard", "2/3"]).success();
    study(&["run", "--store", "b", "--shard", "3/3"]).success();
    merge(&[]).success();
    assert_eq!(
        scratch.read("r.csv"),
        study(&["run", "--no-store", "-o", "-"]).success()
    );
}

#[test]
fn a_study_killed_at_random_moments_ends_with_the_same_table() {
    let scratch = Scratch::new();
    let args = |store| {
        [
            "study",
            "run",
            PEAK_DAY,
            "--replications",
            "40",
            "--store",
            store,
            "-o",
            "r.csv",
            "-o",
            "r.json",
        ]
    };
    let tables = || (scratch.read("r.csv"), scratch.read("r.json"));
    scratch.run(&args("unbroken")).success();
    let unbroken = tables();

    let mut moments = gridloom::random::Seed::new(1).stream("moments");
    let mut cut_short = 0;
    for _ in 0..15 {
        // Progress sets the moment roughly, on any machine, and the delay scatters it within a run.
        let goal = (stored(&scratch, "broken").len() + 1 + moments.index(25)).min(320);
        let mut child = scratch
            .command(&args("broken"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while stored(&scratch, "broken").len() < goal && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(Duration::from_micros(moments.index(300) as u64));
        child.kill().unwrap();
        child.wait().unwrap();
        cut_short += usize::from(stored(&scratch, "broken").len() < 320);
        assert!(tables() == unbroken, "an output was left half written");
    }
    assert!(cut_short > 0, "no attempt was killed before its end");
    fs::remove_file(scratch.path("r.csv")).unwrap();
    let last = scratch.run(&args("broken"));
    assert!(
        last.stderr.contains("runs were already in") && !last.stderr.contains("damaged"),
        "{}",
        last.stderr
    );
    last.success();
    assert!(tables() == unbroken);
}

#[test]
fn a_failed_run_is_reported_and_the_rest_are_written() {
    let scratch = Scratch::new();
    let job = "1 0 -1 100 3 -1 -1 3 100 -1 1 1 1 1 1 1 -1 -1\n";
    scratch.write("good.swf", job);
    scratch.write("bad.swf", format!("{}2 0 oops\n", job.repeat(50)));
    let run = scratch.run(&[
        "study", "run", "--trace", "bad.swf", "--trace", "good.swf", "--nodes", "4", "-o", "r.csv",
    ]);
    let error = run.failure(1);
    assert!(
        error.contains("lack 1 of 2 runs") && error.contains("bad.swf: line 51"),
        "{error}"
    );
    assert!(scratch.read("r.csv").contains("good.swf"));
}

#[test]
fn bad_files_and_bad_usage_have_their_own_exit_codes() {
    let scratch = Scratch::new();
    scratch.write(
        "s.xml",
        scratch.read(PEAK_DAY).replace("fill-in", "fill-inn"),
    );
    let error = scratch.run(&["study", "run", "s.xml"]).failure(1);
    assert!(
        error.contains("s.xml:7:13") && error.contains("did you mean `fill-in`?"),
        "{error}"
    );
    for args in [
        &["run"][..],
        &["run", PEAK_DAY, "--nodes", "4"],
        &["run", PEAK_DAY, "--overrun", "extend"],
        &[
            "run",
            "--model",
            "fixtures/studies/rack.iconic",
            "--overrun",
            "extend",
        ],
        &["run", PEAK_DAY, "--shard", "0/2"],
        &["run", PEAK_DAY, "-o", "r.txt"],
        &["run", PEAK_DAY, "-o", PEAK_DAY],
        &["run", "--lublin", "9", "--shard", "1/2"],
        &["plan", "--lublin", "9", "--slurm"],
        &["plan", PEAK_DAY, "--slurm", "--time", "1\necho"],
        &["plan", PEAK_DAY, "--slurm", "-o", PEAK_DAY],
    ] {
        scratch.run(&[&["study"], args].concat()).failure(2);
    }
}

#[test]
fn a_reference_speed_that_would_apply_to_nothing_is_refused() {
    let line = "study plan --model fixtures/grid/campus.iconic --reference-speed 50";
    let run = Scratch::new().run(&line.split(' ').collect::<Vec<_>>());
    assert!(run.failure(2).contains("--trace"));
}
