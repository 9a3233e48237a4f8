//! Studies of workflows.

use std::fs;

use gridloom_experiment::study::{Runner, Study};

use crate::simulators::{folder_with, mean};

/// Two independent tasks, of these run times.
fn pair(first: u32, second: u32) -> String {
    format!(
        r#"<adag name="pair"><job id="a" name="a" runtime="{first}"/><job id="b" name="b" runtime="{second}"/></adag>"#
    )
}

/// A host at the reference speed, and one at this speed.
fn model(speed: u32) -> String {
    format!(
        "VERSION 1
         HOST m 1000 0% MASTER workqueue HOST_LIST a b
         HOST a 1000 0% SLAVE
         HOST b {speed} 0% SLAVE
         LINK la 1000 0 0% CONNECTS m a SPLIT
         LINK lb 1000 0 0% CONNECTS m b SPLIT"
    )
}

#[test]
fn every_workflow_runs_on_every_model_under_every_policy() {
    let study = r#"<study version="1" replications="2"><workflow run-time-factor="2">
        <graph file="even.dax"/><graph file="odd.dax"/><model file="like.iconic"/><model file="fast.iconic"/>
        <policy name="round-robin"/><policy name="heft"/></workflow></study>"#;
    let folder = folder_with(&[
        ("even.dax", &pair(100, 100)),
        ("odd.dax", &pair(100, 20)),
        ("like.iconic", &model(1000)),
        ("fast.iconic", &model(4000)),
        ("s.xml", study),
    ]);
    let runner = Runner::new().with_store(folder.path().join("runs"));
    let run = || {
        Study::open(folder.path().join("s.xml"))
            .unwrap()
            .prepare()
            .unwrap()
            .run(&runner)
            .unwrap()
    };
    let results = run().results;
    assert_eq!(
        (results.runs.len(), results.planned),
        (16, 16),
        "{:?}",
        results.problems
    );
    // Every task takes twice its estimate. HEFT puts both even tasks on the fast host.
    for (workflow, model, policy, makespan) in [
        ("even.dax", "like.iconic", "heft", 200.0),
        ("even.dax", "fast.iconic", "round-robin", 200.0),
        ("even.dax", "fast.iconic", "heft", 100.0),
        ("odd.dax", "fast.iconic", "heft", 50.0),
    ] {
        let levels = [("workflow", workflow), ("model", model), ("policy", policy)];
        assert_eq!(
            mean(&results, "makespan_s", &levels),
            Some(makespan),
            "{levels:?}"
        );
    }
    fs::write(folder.path().join("odd.dax"), pair(100, 30)).unwrap();
    assert_eq!(run().progress.reused, 8);
}
