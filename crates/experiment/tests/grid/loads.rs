//! How loads become tasks, and how runs are saved and replayed.

use std::fmt::Write;
use std::fs;
use std::ops::ControlFlow;

use gridloom_core::{Law, Task, TaskOutcome};
use gridloom_experiment::grid::{self, Error, Masters, Scenario, policy};
use gridloom_experiment::model;
use gridloom_trace::ReadOptions;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_within, fixture, outcomes, scenario};

/// A master over a host and two clusters with heads, all behind one shared link.
const THREE_MASTERS: &str = "VERSION 1
    HOST m 1 0% OWNER ana MASTER RoundRobin HOST_LIST a c d
    HOST a 100 0% SLAVE
    CLUSTER c 2 200 100 0.01 Workqueue OWNER bo
    CLUSTER d 1 700 100 0.01 RoundRobin
    INET net 1000 0 0%
    LINK m-net 50 0.01 0% CONNECTS m net SHARED
    LINK net-a 50 0.01 0% CONNECTS net a SPLIT
    LINK net-c 50 0.01 0% CONNECTS net c SPLIT
    LINK net-d 50 0.01 0% CONNECTS net d SPLIT\n";

fn by_id(scenario: &Scenario) -> Vec<Task> {
    let mut tasks: Vec<_> = outcomes(scenario)
        .1
        .into_iter()
        .map(|outcome| outcome.task)
        .collect();
    tasks.sort_by_key(|task| task.id.clone());
    tasks
}

fn origins(scenario: &Scenario) -> Vec<u32> {
    by_id(scenario)
        .iter()
        .map(|task| task.origin.unwrap())
        .collect()
}

fn swf(jobs: impl IntoIterator<Item = (f64, f64)>) -> String {
    (1..)
        .zip(jobs)
        .fold(String::new(), |mut text, (id, (submit, run))| {
            writeln!(
                text,
                "{id} {submit} 0 {run} 1 -1 -1 1 -1 -1 1 7 1 1 1 1 -1 -1"
            )
            .unwrap();
            text
        })
}

#[test]
fn a_models_own_load_is_split_in_blocks_and_belongs_to_the_masters_owners() {
    let grid = scenario(&format!(
        "{THREE_MASTERS} LOAD RANDOM TASKS 8 WORK 100 DATA 1 BURST 5"
    ));
    assert_eq!(origins(&grid), [0, 0, 0, 0, 1, 1, 2, 2]);
    let results = grid.run().unwrap();
    let users: Vec<_> = results
        .summary
        .users
        .iter()
        .map(|user| (user.name.to_string(), user.tasks))
        .collect();
    assert_eq!(
        users,
        [("ana".into(), 4), ("user1".into(), 2), ("bo".into(), 2)]
    );
    assert_eq!(
        results.notes[0],
        "the load is split in consecutive blocks over 3 masters: m (4), c (2), d (2), as in iSPD"
    );
}

#[test]
fn another_load_goes_to_the_top_masters_unless_others_are_chosen() {
    let grid = scenario(THREE_MASTERS)
        .with_tasks((0..5).map(|id| Task::new(id, 9.0 - id as f64, 1.0, 1.0)));
    assert_eq!(origins(&grid), [0; 5]);
    let to = |masters: &str| grid.clone().with_masters(masters.parse().unwrap());
    assert_eq!(origins(&to("d,m")), [2, 0, 2, 0, 2]);
    assert_eq!(origins(&to("all")), [0, 0, 0, 1, 2]);
    assert_eq!(origins(&to("c:1,d:4")), [1, 2, 2, 2, 2]);
    assert_eq!(
        to("c:1").run().unwrap_err().to_string(),
        "the masters' blocks hold 1 tasks, but the load has 5"
    );
    assert!(
        to("a")
            .run()
            .unwrap_err()
            .to_string()
            .starts_with("the model has no master `a`")
    );
}

#[test]
fn run_times_become_work_and_jobs_without_one_are_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.swf");
    fs::write(
        &path,
        swf([(0.0, 10.0), (1.0, -1.0), (2.0, 0.0)]) + "4 oops\n",
    )
    .unwrap();
    let strict = scenario(THREE_MASTERS).with_trace(&path);
    assert!(strict.run().unwrap_err().to_string().contains("line 4"));

    let grid = strict.with_trace_options(ReadOptions::new().with_lenient(true));
    let results = grid.run().unwrap();
    assert_eq!(
        (results.read, results.summary.completed, results.skipped),
        (4, 2, 2)
    );
    assert!(results.warnings[0].ends_with("1 job with no run time skipped (first: line 2)"));
    // The mean of 100, 200, 200 and 700 MFlop/s.
    let tasks = by_id(&grid);
    assert_eq!((tasks[0].work, tasks[1].work), (3000.0, 0.0));
    assert!(
        tasks
            .iter()
            .all(|task| (200.0..25_000.0).contains(&task.data))
    );
    let tasks = by_id(
        &grid
            .with_reference_speed(5.0)
            .with_data_law(Law::Constant { value: 2.0 })
            .with_intensity(4.0),
    );
    assert_eq!(
        (tasks[0].work, tasks[0].data, tasks[1].submit),
        (50.0, 2.0, 0.5)
    );
}

#[test]
fn unix_times_count_from_the_first_submission() {
    for log in ["traces/slurm.sacct", "traces/sites.gwf"] {
        let tasks = by_id(&scenario(THREE_MASTERS).with_trace(fixture(log)));
        assert_eq!(
            tasks.iter().map(|task| task.submit).reduce(f64::min),
            Some(0.0),
            "{log}"
        );
    }
}

#[test]
fn a_models_trace_follows_its_count_and_format() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(
        fixture("grid/reference/tiny.wmsx"),
        folder.path().join("t.wmsx"),
    )
    .unwrap();
    let path = folder.path().join("grid.iconic");
    fs::write(
        &path,
        format!("{THREE_MASTERS} LOAD TRACE t.wmsx TASKS 2 FORMAT SWF"),
    )
    .unwrap();
    let grid = Scenario::open(&path).unwrap();
    let sizes: Vec<_> = by_id(&grid)
        .iter()
        .map(|task| (task.work, task.data))
        .collect();
    assert_eq!(sizes, [(4000.0 * 300.0, 10.0), (6000.0 * 300.0, 9.0)]);
    assert!(grid.run().unwrap().warnings[0].contains("read as seconds"));
}

#[test]
fn a_trace_too_large_to_keep_is_read_again_for_each_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.swf");
    fs::write(
        &path,
        swf((0..200_001).map(|job| (f64::from(job ^ 1), 0.5))),
    )
    .unwrap();
    let grid = scenario("CLUSTER c 1 100.0 100.0 0.0 RoundRobin")
        .with_trace(&path)
        .with_data_law(Law::Constant { value: 0.0 });
    let summary = grid.run().unwrap().summary;
    assert_eq!(
        (summary.completed, summary.hosts[0].busy_s),
        (200_001, 100_000.5)
    );
    fs::write(&path, swf([(0.0, 1.0)])).unwrap();
    assert_eq!(
        grid.run().unwrap_err().to_string(),
        "the trace changed while it was being read"
    );
}

#[test]
fn a_saved_run_replays_to_the_same_results() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.wmsx");
    let with_load = |load: &str| scenario(&format!("{THREE_MASTERS} {load}"));
    for (grid, split) in [
        (Scenario::open(fixture("grid/campus.iconic")).unwrap(), None),
        (Scenario::open(fixture("grid/sites.iconic")).unwrap(), None),
        (
            with_load("LOAD RANDOM TASKS 50 WORK exponential(900) DATA uniform(1,9) BURST 5"),
            Some("m:18,c:16,d:16"),
        ),
        (
            with_load("LOAD RANDOM TASKS 50 WORK exponential(900) DATA uniform(1,9) BURST 0"),
            Some("m:18,c:16,d:16"),
        ),
        (
            with_load(
                "LOAD MACHINE d TASKS 9 WORK exponential(900) DATA 4 BURST 0 m TASKS 30 WORK 500 DATA 3 BURST 0",
            ),
            Some("m:30,d:9"),
        ),
    ] {
        let masters = grid.save_trace(&path).unwrap();
        assert_eq!(masters.as_ref().map(Masters::to_string).as_deref(), split);
        let replay = masters
            .into_iter()
            .fold(grid.clone().with_trace(&path), Scenario::with_masters);
        let schedule = |scenario: &Scenario| {
            let (results, outcomes) = outcomes(scenario);
            let placed =
                |outcome: &TaskOutcome| (outcome.task.id.clone(), outcome.host, outcome.finish);
            (
                results.summary,
                outcomes.iter().map(placed).collect::<Vec<_>>(),
            )
        };
        assert_eq!(schedule(&replay), schedule(&grid));
    }
}

#[test]
fn the_workload_depends_on_the_seed_and_not_on_the_policy() {
    let grid = Scenario::open(fixture("grid/sites.iconic")).unwrap();
    assert_eq!(
        by_id(&grid),
        by_id(&grid.clone().with_policy(policy("random").unwrap()))
    );
    assert_ne!(by_id(&grid), by_id(&grid.clone().with_seed(2)));
    let policies = [policy("random").unwrap(), policy("wqr").unwrap()];
    let alone = policies
        .clone()
        .map(|policy| grid.clone().with_policy(policy).run().unwrap());
    assert_eq!(grid.compare(&policies).unwrap(), alone);
}

#[test]
fn a_faulty_policy_is_located_and_matters_only_if_it_is_used() {
    let document =
        model::parse("CLUSTER c 2 100.0 100.0 0.0 Workqeue\nLOAD TRACE nowhere.swf").unwrap();
    let grid = Scenario::from_document(&document).unwrap();
    assert_eq!(grid::check(&document, grid.platform()).len(), 2);
    let grid = grid.with_tasks([Task::new(0, 0.0, 1.0, 1.0)]);
    let Err(Error::Text(faults)) = grid.run() else {
        panic!("the policy was accepted")
    };
    let fault = faults.iter().next().unwrap();
    assert_eq!(&faults.text()[fault.span.clone().unwrap()], "Workqeue");
    assert!(
        fault.message.contains("did you mean `workqueue`?"),
        "{}",
        fault.message
    );
    assert!(grid.with_policy(policy("RR").unwrap()).run().is_ok());
}

#[test]
fn a_workqueue_that_holds_a_cluster_to_one_task_gets_a_hint() {
    let grid = Scenario::open(fixture("grid/sites.iconic")).unwrap();
    assert!(grid.run().unwrap().notes.is_empty());
    let held = grid
        .with_policy(policy("workqueue").unwrap())
        .run()
        .unwrap();
    assert!(
        held.notes[0].contains("`north` one task at a time"),
        "{:?}",
        held.notes
    );
}

#[test]
fn a_run_can_be_cancelled() {
    let grid = scenario(
        "VERSION 1\nCLUSTER c 2 100 100 0 Workqueue\nLOAD RANDOM TASKS 1000000000 WORK 1 DATA 1 POISSON 1",
    );
    let error = grid.run_with_progress((), |progress| {
        assert_eq!(progress.total, 1_000_000_000);
        ControlFlow::Break(())
    });
    assert!(error.unwrap_err().is_cancelled());
}

/// The mean wait in an M/M/c queue with a mean service time of 1, by Erlang's formula.
fn erlang_wait(servers: u32, load: f64) -> f64 {
    let blocking = (1..=servers).fold(1.0, |b, n| load * b / (f64::from(n) + load * b));
    let servers = f64::from(servers);
    servers * blocking / (servers - load * (1.0 - blocking)) / (servers - load)
}

#[test]
#[ignore = "slow"]
fn markovian_queues_meet_their_formulas() {
    let host = |cores| {
        format!(
            "HOST m 1 0% MASTER RoundRobin HOST_LIST h\nHOST h 100 0% CORES {cores} SLAVE\nLINK l 1e15 0 0% CONNECTS m h SPLIT"
        )
    };
    let cluster = "CLUSTER c 4 100 1e15 0 Workqueue".to_owned();
    for (platform, servers, load) in [(host(1), 1, 0.8), (host(4), 4, 3.2), (cluster, 4, 3.2)] {
        let text = format!(
            "VERSION 1\n{platform}\nLOAD RANDOM TASKS 3000000 WORK exponential(100) DATA 0 POISSON {}",
            1.0 / load
        );
        let summary = scenario(&text).run().unwrap().summary;
        let wait = summary.processing_wait_s.unwrap().mean + summary.master_wait_s.unwrap().mean;
        let expected = erlang_wait(servers, load);
        println!("M/M/{servers}: {wait} s, against {expected}");
        assert_within(wait, expected, 0.03 * expected, "mean wait");
        assert_within(summary.processor_idle_pct.unwrap(), 20.0, 0.3, "idle share");
        if servers == 1 {
            // The time in an M/M/1 system is exponential, here with a mean of 5.
            assert_within(
                summary.turnaround_s.unwrap().p95,
                5.0 * 20_f64.ln(),
                0.5,
                "95th percentile",
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_unsorted_load_runs_as_its_stable_sort(submits in prop::collection::vec(0..40_u32, 0..60), drift in 0..4_u32) {
        let task = |(id, submit): (u32, u32)| Task::new(u64::from(id), f64::from(submit + drift * id) * 0.1, 50.0, 1.0);
        let mut tasks: Vec<_> = (0..).zip(submits).map(task).collect();
        let grid = scenario("CLUSTER c 3 100.0 100.0 0.01 RoundRobin");
        let unsorted = outcomes(&grid.clone().with_tasks(tasks.clone()));
        tasks.sort_by(|a, b| a.submit.total_cmp(&b.submit));
        prop_assert_eq!(unsorted, outcomes(&grid.with_tasks(tasks)));
    }
}

#[test]
fn a_load_that_would_exhaust_memory_is_refused_before_it_runs() {
    let grid = "VERSION 1 HOST m 1000 0% MASTER workqueue HOST_LIST c HOST c 1000 0% SLAVE
                LINK l 100 0.001 0% CONNECTS m c SPLIT LOAD RANDOM TASKS";
    let started = |load: &str| {
        let error = scenario(&format!("{grid} {load}"))
            .run_with_progress((), |_| std::ops::ControlFlow::Break(()))
            .unwrap_err();
        assert!(
            error.is_cancelled() || error.to_string().contains("20,000,000 tasks"),
            "{error}"
        );
        error.is_cancelled()
    };
    assert!(!started("10000000000 WORK 1 DATA 1"));
    assert!(
        !started("10000000000 WORK 2000 DATA 1 POISSON 1"),
        "the host cannot keep up"
    );
    assert!(
        !started("10000000000 WORK 1 DATA 200 POISSON 1"),
        "the link cannot keep up"
    );
    assert!(
        started("10000000000 WORK 1 DATA 1 POISSON 1"),
        "a load that streams"
    );
}
