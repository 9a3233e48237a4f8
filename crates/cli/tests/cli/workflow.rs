//! `gridloom workflow`.

use crate::support::{Scratch, repository};

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for name in ["diamond.dax", "mosaic.json", "eight.iconic"] {
        scratch.write(
            name,
            std::fs::read(repository("fixtures/workflow").join(name)).unwrap(),
        );
    }
    scratch
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn the_diamond_has_the_figures_worked_out_by_hand() {
    let scratch = scratch();
    let run = scratch.json(&words(
        "workflow diamond.dax --model eight.iconic --outcomes out.csv --report out.html",
    ));
    assert_eq!([&run["tasks"], &run["dependencies"]], [4, 4]);
    assert_eq!(
        [&run["critical_path_s"], &run["lower_bound_s"]],
        [23.5, 5.875]
    );
    // All runs on the fastest host. A megabyte comes in at 1,000 Mbit/s, and 250 bytes go out.
    assert!((run["makespan_s"].as_f64().unwrap() - 5.883_002).abs() < 1e-9);
    let chain = run["critical_chain"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["name"]);
    assert!(chain.eq(["input", "split", "right", "join", "result"].iter()));
    assert!(
        scratch
            .read("out.csv")
            .contains("\nsplit,0,w7,1,0,0.008,0.008,0.633,2500,1,heft")
    );
    assert!(scratch.read("out.html").contains("run right"));
    let slower = scratch.json(&words(
        "workflow diamond.dax --model eight.iconic --reference-speed 4000",
    ));
    assert_eq!(
        [&slower["critical_path_s"], &slower["lower_bound_s"]],
        [23.5, 23.5]
    );
}

#[test]
fn every_policy_runs_workflows_that_arrive_over_time() {
    let line = "workflow diamond.dax mosaic.json --model eight.iconic --policy all --copies 2 --gap 30 --run-time-factor uniform(1,2)";
    let runs = scratch().json(&words(line));
    let runs = runs["runs"].as_array().unwrap();
    assert!(runs.len() >= 20);
    for run in runs {
        assert_eq!(
            (&run["tasks"], &run["arrivals"][3]["submit_s"]),
            (&46.into(), &90.0.into())
        );
        assert!(run["makespan_s"].as_f64() >= runs[0]["lower_bound_s"].as_f64());
    }
}

#[test]
fn a_saved_workflow_has_the_same_description() {
    let scratch = scratch();
    let described = scratch.json(&words("workflow diamond.dax --save saved.json"));
    assert_eq!(
        scratch.json(&words("workflow saved.json --save saved.dot")),
        described
    );
    assert!(scratch.read("saved.dot").starts_with("digraph \"diamond\""));
}

#[test]
fn a_task_that_is_wider_than_any_host_takes_longer_with_a_warning() {
    let scratch = scratch();
    scratch.write(
        "wide.dax",
        r#"<adag><job id="a" runtime="8" cores="12"/></adag>"#,
    );
    let run = scratch.json(&words("workflow wide.dax --model eight.iconic"));
    assert_eq!(
        (
            &run["makespan_s"],
            run["warnings"].as_array().unwrap().len()
        ),
        (&6.0.into(), 1)
    );
    assert_eq!(
        scratch.json(&words("workflow wide.dax --model eight.iconic --one-core"))["makespan_s"],
        2.0
    );
}

#[test]
fn faults_name_their_file_and_leave_no_output() {
    let scratch = scratch();
    scratch.write(
        "bad.dax",
        scratch
            .read("diamond.dax")
            .replace("ref=\"right\"/>", "ref=\"wrong\"/>"),
    );
    for (flags, code, cause) in [
        ("bad.dax", 1, "bad.dax:22"),
        ("absent.json", 1, "absent.json"),
        ("diamond.dax --policy hetf", 2, "`heft`"),
        ("diamond.dax --storage w0", 1, "none called `w0`"),
        ("diamond.dax --copies 2000000", 1, "5,000,000 tasks"),
    ] {
        let message = scratch
            .run(&words(&format!(
                "workflow --model eight.iconic --outcomes out.csv {flags}"
            )))
            .failure(code);
        assert!(
            message.contains(cause) && !scratch.path("out.csv").exists(),
            "{message}"
        );
    }
}
