//! The runner with a closure: the table, the store and shards.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gridloom_random::Seed;
use gridloom_study::{
    Input, Level, Measures, Plan, ProblemKind, Run, RunError, Runner, Shard, Sweep,
};

fn sweep() -> Sweep {
    Sweep::new("toy")
        .with_factor("policy", ["a", "b"])
        .with_factor("size", [1, 2, 3])
        .with_replications(4)
}

fn plan(sweep: Sweep) -> Plan {
    Plan::new("study", [sweep]).unwrap()
}

/// Noise that both policies share, plus 10 for the second.
fn toy(run: &Run<'_>) -> Result<Measures, RunError> {
    let noise = Seed::new(run.seed()).stream("noise").exponential(1000.0);
    let cost = noise * run.parse::<f64>("size")? + 10.0 * run.index("policy")? as f64;
    Ok(Measures::new().with("cost", cost))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files
}

#[test]
fn intervals_and_paired_differences_match_scipy() {
    let values = [[12.0, 15.0, 11.0, 18.0], [10.0, 14.0, 8.0, 16.0]];
    let sweep = Sweep::new("s")
        .with_factor("policy", ["a", "b"])
        .with_replications(4);
    let simulate = |run: &Run<'_>| {
        Ok(Measures::new().with(
            "x",
            values[run.index("policy")?][run.replication() as usize - 1],
        ))
    };
    let results = Runner::new().run(&plan(sweep), simulate).unwrap().results;
    let [first, second] = &results.rows[..] else {
        panic!("{:?}", results.rows)
    };
    let difference = second.difference.as_ref().unwrap();
    // scipy.stats.ttest_1samp and ttest_rel, each with confidence_interval(0.95).
    for (estimate, expected) in [
        (first.estimate, [14.0, 8.968_110, 19.031_890]),
        (difference.estimate, [-2.0, -3.299_228, -0.700_772]),
    ] {
        for (found, expected) in [estimate.mean, estimate.low, estimate.high]
            .into_iter()
            .zip(expected)
        {
            assert!((found.unwrap() - expected).abs() < 2e-6, "{estimate:?}");
        }
    }
    assert_eq!(
        (&first.difference, difference.baseline.as_str()),
        (&None, "a")
    );
}

#[test]
fn differences_pair_equal_seeds_at_equal_levels() {
    let results = Runner::new()
        .run(&plan(sweep().with_baseline("policy", "b")), toy)
        .unwrap()
        .results;
    for size in ["1", "2", "3"] {
        let row = results
            .row("cost", &[("policy", "a"), ("size", size)])
            .unwrap();
        let difference = row.difference.as_ref().unwrap().estimate;
        assert!(row.estimate.half_width().unwrap() > 100.0);
        assert!(
            (difference.mean.unwrap() + 10.0).abs() < 1e-9
                && difference.half_width().unwrap() < 1e-9
        );
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let run = |threads| {
        Runner::new()
            .with_threads(threads)
            .run(&plan(sweep()), toy)
            .unwrap()
            .results
    };
    assert!([2, 3, 64].map(run).iter().all(|results| *results == run(1)));
}

#[test]
fn failed_runs_are_named_and_tried_again_and_the_rest_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (runner, plan) = (Runner::new().with_store(folder.path()), plan(sweep()));
    let flaky = |run: &Run<'_>| match (run.level("policy")?, run.level("size")?, run.replication())
    {
        ("a", "1", 2) => Err("out of luck".into()),
        ("b", "3", 4) => panic!("out of {}", run.level("size")?),
        ("b", "2", 1) => Ok(Measures::new().with("cost", 1.0).with("cost", 2.0)),
        _ => toy(run),
    };
    let results = runner.run(&plan, flaky).unwrap().results;
    assert_eq!(
        results
            .problems
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>(),
        [
            "run 2 of toy (policy a, size 1, replication 2): failed: out of luck",
            "run 17 of toy (policy b, size 2, replication 1): failed: the run gave `cost` twice",
            "run 24 of toy (policy b, size 3, replication 4): failed: the run panicked: out of 3",
        ]
    );
    let row = results
        .row("cost", &[("policy", "b"), ("size", "1")])
        .unwrap();
    let difference = row.difference.as_ref().unwrap().estimate;
    assert_eq!((row.estimate.runs, difference.runs), (4, 3));
    assert!(
        difference.half_width().unwrap() < 1e-9,
        "the pairs have slipped"
    );
    assert_eq!(runner.merge(&plan).unwrap(), results);

    let again = runner.run(&plan, toy).unwrap();
    assert_eq!((again.progress.reused, again.progress.failed), (21, 0));
    assert_eq!(
        again.results,
        Runner::new().run(&plan, toy).unwrap().results
    );
}

#[test]
fn a_larger_study_reuses_the_runs_of_a_smaller_one() {
    let folder = tempfile::tempdir().unwrap();
    let runner = Runner::new().with_store(folder.path());
    let small = Sweep::new("toy")
        .with_factor("size", [2])
        .with_factor("policy", ["a"])
        .with_replications(3);
    runner.run(&plan(small), toy).unwrap();
    assert_eq!(runner.run(&plan(sweep()), toy).unwrap().progress.reused, 3);
    assert_eq!(
        runner
            .with_fresh(true)
            .run(&plan(sweep()), toy)
            .unwrap()
            .progress
            .reused,
        0
    );
}

#[test]
fn a_changed_input_or_seed_is_noticed_and_old_runs_are_kept_apart() {
    let folder = tempfile::tempdir().unwrap();
    let runner = Runner::new().with_store(folder.path());
    let with_data = |data: &str, seed| {
        let levels = [
            Level::new("own").with_input(Input::new("data", data)),
            Level::new("other"),
        ];
        plan(sweep().with_levels("workload", levels).with_seed(seed))
    };
    let first = runner.run(&with_data("abc", 1), toy).unwrap();
    // The SHA-256 test vector of FIPS 180.
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(first.results.rows[0].inputs["data"], abc);

    let stale = runner.merge(&with_data("abd", 1)).unwrap();
    assert_eq!((stale.runs.len(), stale.problems.len()), (24, 24));
    assert!(
        stale
            .problems
            .iter()
            .all(|problem| problem.kind == ProblemKind::Outdated)
    );
    let second = runner.run(&with_data("abd", 1), toy).unwrap();
    assert_eq!(
        second.warnings,
        ["`data` changed, so 24 of the stored runs had to be made again"]
    );
    assert!(
        runner.run(&with_data("abc", 2), toy).unwrap().warnings[0].starts_with("the seed changed")
    );

    let back = runner
        .run(&with_data("abc", 1), |_| {
            Err("nothing is left to run".into())
        })
        .unwrap();
    assert_eq!(back.results, first.results);
}

#[test]
fn an_input_that_changes_during_the_study_fails_its_runs() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let plan = plan(sweep().with_input(Input::file("trace", file.path()).unwrap()));
    let meddle = |run: &Run<'_>| {
        if run.replication() == 3 {
            fs::write(file.path(), "new")?;
        }
        toy(run)
    };
    let results = Runner::new()
        .with_threads(1)
        .run(&plan, meddle)
        .unwrap()
        .results;
    assert_eq!(results.runs.len(), 2);
    assert_eq!(
        results.problems[0].message,
        "`trace` changed while the study was running"
    );
}

#[test]
fn shards_in_separate_folders_merge_into_the_whole() {
    let plan = plan(sweep());
    let whole = Runner::new().run(&plan, toy).unwrap().results;
    for count in [1, 5, 30] {
        let folder = tempfile::tempdir().unwrap();
        let (mut merger, mut made) = (Runner::new(), 0);
        for index in 1..=count {
            let store = folder.path().join(index.to_string());
            let runner = Runner::new()
                .with_store(&store)
                .with_shard(Shard::new(index, count).unwrap());
            made += runner.run(&plan, toy).unwrap().progress.done;
            merger = merger.with_store(store);
        }
        assert_eq!((made, &merger.merge(&plan).unwrap()), (24, &whole));
    }
    assert!(
        ["0/4", "5/4", "1/0", "2", "a/b"]
            .iter()
            .all(|text| text.parse::<Shard>().is_err())
    );
}

#[test]
fn every_kind_of_damage_is_named_by_merging_and_mended_by_running() {
    let folder = tempfile::tempdir().unwrap();
    let (runner, plan) = (Runner::new().with_store(folder.path()), plan(sweep()));
    let whole = runner.run(&plan, toy).unwrap().results;
    let files = files(folder.path());
    let text = fs::read_to_string(&files[0]).unwrap();
    fs::write(&files[0], text.replace("\"value\":", "\"value\":1")).unwrap();
    fs::write(&files[1], "").unwrap();
    fs::write(&files[2], &fs::read(&files[2]).unwrap()[..150]).unwrap();
    fs::write(&files[3], [0xff; 300]).unwrap();
    fs::copy(&files[9], &files[4]).unwrap();
    fs::remove_file(&files[5]).unwrap();
    fs::write(folder.path().join(".unfinished123"), &text[..20]).unwrap();

    let merged = runner.merge(&plan).unwrap();
    let count = |kind| {
        merged
            .problems
            .iter()
            .filter(|problem| problem.kind == kind)
            .count()
    };
    assert_eq!(
        (
            count(ProblemKind::Damaged),
            count(ProblemKind::Missing),
            merged.runs.len()
        ),
        (5, 1, 18)
    );
    let mended = runner.run(&plan, toy).unwrap();
    assert_eq!((mended.warnings.len(), mended.progress.reused), (5, 18));
    assert_eq!(
        (&mended.results, &runner.merge(&plan).unwrap()),
        (&whole, &whole)
    );
}

#[test]
fn a_run_stored_by_a_later_format_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (runner, plan) = (Runner::new().with_store(folder.path()), plan(sweep()));
    runner.run(&plan, toy).unwrap();
    let (file, later) = (
        &files(folder.path())[0],
        "{\"format\":\"gridloom-run\",\"version\":2}\n",
    );
    fs::write(file, later).unwrap();
    assert!(
        runner
            .run(&plan, toy)
            .unwrap_err()
            .to_string()
            .contains("has version 2")
    );
    assert_eq!(fs::read_to_string(file).unwrap(), later);
}

#[test]
fn progress_counts_every_run_once() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let runner = Runner::new()
        .with_progress(move |progress| log.lock().unwrap().push((progress.done, progress.total)));
    runner.run(&plan(sweep()), toy).unwrap();
    assert_eq!(
        *seen.lock().unwrap(),
        (0..=24).map(|done| (done, 24)).collect::<Vec<_>>()
    );
}

#[test]
fn senseless_plans_are_refused() {
    for (sweep, cause) in [
        (sweep().with_replications(0), "at least one replication"),
        (sweep().with_factor("size", [4]), "`size` is given twice"),
        (sweep().with_factor("x", [4, 4]), "x `4` is given twice"),
        (sweep().with_factor("x", [0; 0]), "has no levels"),
        (
            sweep().with_factor("mean", [1]),
            "the results use that column",
        ),
        (sweep().with_baseline("policy", "c"), "not a level"),
        (
            sweep()
                .with_factor("x", 0_u64..)
                .with_replications(u32::MAX),
            "limit of 250000 runs",
        ),
    ] {
        let error = Plan::new("study", [sweep]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Plan::new("study", [sweep(), sweep()]).is_err());
}
