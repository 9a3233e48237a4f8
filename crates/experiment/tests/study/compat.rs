//! What the first release stored opens, whole.

use std::fs;

use gridloom_experiment::study::{Results, Runner, Study};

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
fn results_survive_json_and_a_later_version_is_refused() {
    let mut bytes = Vec::new();
    stored_results().write_json(&mut bytes).unwrap();
    assert_eq!(Results::read_json(&bytes[..]).unwrap(), stored_results());
    let later = String::from_utf8(bytes)
        .unwrap()
        .replacen("\"version\": 1", "\"version\": 2", 1);
    assert!(
        Results::read_json(later.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("has version 2")
    );
}
