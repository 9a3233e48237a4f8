//! Against the results of iSPD 1.3, and the table that its authors published.

use std::collections::HashMap;

use gridloom_core::Task;
use gridloom_experiment::grid::Scenario;

use crate::{assert_within, fixture, outcomes, scenario};

fn rows(name: &str) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(fixture("grid/reference").join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header = lines.next().unwrap();
    lines
        .map(|line| header.clone().zip(line).collect())
        .collect()
}

/// iSPD's own results for these depend on the order of equal-time events.
fn has_ties(run: &HashMap<String, String>) -> bool {
    run["policy"] == "DynamicFPLTF" && ["star_long", "fig7"].contains(&&*run["case"])
}

fn open(run: &HashMap<String, String>) -> Scenario {
    Scenario::open(fixture(&format!(
        "grid/reference/{}.{}.imsx",
        run["case"], run["policy"]
    )))
    .unwrap()
}

#[test]
fn the_tie_free_runs_match_ispd_task_by_task() {
    let (runs, tasks) = (rows("expected.tsv"), rows("expected_tasks.tsv"));
    let runs: Vec<_> = runs.iter().filter(|run| !has_ties(run)).collect();
    assert_eq!(runs.len(), 19);
    for run in runs {
        let name = format!("{} {}", run["case"], run["policy"]);
        let scenario = open(run);
        let (results, outcomes) = outcomes(&scenario);
        let expected: Vec<_> = tasks
            .iter()
            .filter(|task| task["case"] == run["case"] && task["policy"] == run["policy"])
            .collect();
        assert_eq!(outcomes.len(), expected.len(), "{name}");
        for task in expected {
            let name = format!("{name} task {}", task["id"]);
            let outcome = outcomes
                .iter()
                .find(|outcome| outcome.task.id.to_string() == task["id"])
                .unwrap();
            let host = &scenario.platform().workers()[outcome.host as usize].name;
            assert_eq!(host.to_string(), task["host"], "{name}");
            assert_within(outcome.start, task["start"].parse().unwrap(), 1e-9, &name);
            assert_within(outcome.end, task["end"].parse().unwrap(), 1e-9, &name);
        }
        let summary = results.summary;
        let satisfaction = |user: usize| summary.users[user].satisfaction_pct.unwrap();
        for (column, found) in [
            ("simulated_time", summary.simulated_time_s),
            ("idle_proc_pct", summary.processor_idle_pct.unwrap()),
            ("idle_comm_pct", summary.network_idle_pct.unwrap()),
            ("comm_wait", summary.communication_wait_s.unwrap().mean),
            ("comm_time", summary.communication_time_s.unwrap().mean),
            ("proc_wait", summary.processing_wait_s.unwrap().mean),
            ("proc_time", summary.processing_time_s.unwrap().mean),
            ("satisfaction_user1", satisfaction(0)),
            ("satisfaction_user2", satisfaction(1)),
        ] {
            assert_within(
                found,
                run[column].parse().unwrap(),
                1e-9,
                &format!("{name} {column}"),
            );
        }
    }
}

#[test]
fn the_two_runs_with_ties_land_within_a_tenth() {
    let runs: Vec<_> = rows("expected.tsv").into_iter().filter(has_ties).collect();
    assert_eq!(runs.len(), 2);
    for run in runs {
        let summary = open(&run).run().unwrap().summary;
        let expected: f64 = run["simulated_time"].parse().unwrap();
        println!(
            "{}: {} s, against {expected}",
            run["case"], summary.simulated_time_s
        );
        assert_within(
            summary.simulated_time_s,
            expected,
            0.1 * expected,
            &run["case"],
        );
        assert!(summary.returned > 0);
    }
}

#[test]
fn manacero_table_1_is_reproduced() {
    let cluster = scenario("CLUSTER gspd 8 768.9 100.0 0.01 RoundRobin");
    for (count, published) in [
        (20, 1.552),
        (40, 2.592),
        (60, 4.050),
        (80, 5.090),
        (100, 6.550),
        (120, 7.590),
    ] {
        let tasks = (0..count).map(|id| Task::new(id, 0.0, 384.45, 1.0 / 1024.0));
        let time = cluster
            .clone()
            .with_tasks(tasks)
            .run()
            .unwrap()
            .summary
            .simulated_time_s;
        println!("{count} tasks: {time} s, against {published}");
        assert_within(time, published, 0.005 * published, "simulated time");
    }
}
