//! What the first release stored opens, whole.

use std::fs;
use std::path::Path;

use gridloom_experiment::study::{Error, ProblemKind, Results, Runner, Study};

use crate::fixture;

fn stored_results() -> Results {
    Results::read_json(fs::File::open(fixture("compat/v1/study/results.json")).unwrap()).unwrap()
}

#[test]
fn its_results_open() {
    let results = stored_results();
    assert_eq!(
        (&*results.name, results.planned, results.runs.len()),
        ("First release", 4, 4)
    );
    // A job of 90 s arrives each minute for 5 min; two nodes leave no wait, one 0, 30, 60 and 90 s.
    let wait = |nodes| {
        results
            .row("mean_wait_s", &[("nodes", nodes)])
            .unwrap()
            .estimate
            .mean
            .unwrap()
    };
    assert_eq!((wait("1").round(), wait("2")), (45.0, 0.0));
    let mut table = Vec::new();
    results.write_csv(&mut table).unwrap();
    assert_eq!(
        table,
        fs::read(fixture("compat/v1/study/results.csv")).unwrap()
    );
}

#[test]
fn its_study_files_find_their_stored_runs() {
    let runner = Runner::new().with_store(fixture("compat/v1/study/store"));
    for file in ["study.xml", "results.xml"] {
        let study = Study::open(fixture("compat/v1/study").join(file)).unwrap();
        let merged = study.prepare().unwrap().merge(&runner).unwrap();
        assert_eq!(merged.runs, stored_results().runs);
    }
}

#[test]
fn its_results_in_xml_are_those_in_json() {
    for name in ["results", "partial"] {
        let open =
            |format| Results::open(fixture(&format!("compat/v1/study/{name}.{format}"))).unwrap();
        assert_eq!(open("xml"), open("json"));
    }
}

#[test]
fn its_partial_results_keep_their_classes_differences_and_problems() {
    let results = Results::open(fixture("compat/v1/study/partial.xml")).unwrap();
    let problem = &results.problems[0];
    assert_eq!(
        (results.planned, results.runs.len(), results.problems.len()),
        (4, 3, 1)
    );
    assert_eq!(
        (problem.run, problem.kind, &*problem.id.levels["policy"]),
        (4, ProblemKind::Missing, "easy")
    );
    // On one node, no policy can backfill.
    let row = results.rows.last().unwrap();
    let difference = row.difference.as_ref().unwrap();
    assert_eq!(
        (row.class.as_deref(), row.estimate.mean),
        (Some("A"), Some(45.0))
    );
    assert_eq!(
        (&*difference.baseline, difference.estimate.mean),
        ("fcfs", Some(0.0))
    );
}

#[test]
fn every_format_that_is_read_back_refuses_a_later_version() {
    let scratch = tempfile::tempdir().unwrap();
    // A later release may add what this one would otherwise call a fault.
    let later = |file: &Path, copy: &Path| {
        let text = fs::read_to_string(file).unwrap();
        let text = (text.replacen("<study version=\"1\"", "<study version=\"2\" new=\"\"", 1))
            .replacen("\"version\": 1", "\"version\": 2", 1)
            .replacen("\"version\":1", "\"version\":2", 1)
            .replace("replication", "repeat");
        fs::write(copy, text).unwrap();
    };
    let (study, copy) = (fixture("compat/v1/study"), scratch.path().join("copy"));
    let mut refusals = Vec::new();
    for file in ["results.json", "results.xml"] {
        later(&study.join(file), &copy);
        refusals.push(Results::open(&copy).unwrap_err());
    }
    for file in ["study.xml", "results.xml"] {
        later(&study.join(file), &copy);
        refusals.push(Study::open(&copy).unwrap_err());
    }
    for run in fs::read_dir(study.join("store"))
        .unwrap()
        .map(Result::unwrap)
    {
        later(&run.path(), &scratch.path().join(run.file_name()));
    }
    let prepared = Study::open(study.join("study.xml"))
        .unwrap()
        .prepare()
        .unwrap();
    let runner = Runner::new().with_store(scratch.path());
    refusals.push(prepared.run(&runner).unwrap_err());
    refusals.push(prepared.merge(&runner).unwrap_err());
    refusals.push(runner.preview(prepared.plan()).unwrap_err());

    for refusal in refusals {
        let text = match refusal {
            Error::Text(faults) => faults.to_string(),
            other => other.to_string(),
        };
        let is_clear = text.contains("has version 2") && text.ends_with("upgrade Gridloom");
        assert!(is_clear && text.lines().count() == 1, "{text}");
    }
}
