//! Stored results and runs that were altered afterwards.

use std::fs;

use gridloom_study::{Error, Measures, Plan, Results, Runner, Sweep};
use serde_json::Value;

fn plan() -> Plan {
    let sweep = Sweep::new("toy")
        .with_factor("size", ["small", "large"])
        .with_factor("policy", ["fast", "slow"])
        .with_replications(2);
    Plan::new("study", [sweep]).unwrap()
}

/// The last run fails, so that the results have a problem too.
fn results(runner: &Runner) -> Results {
    let completion = runner.run(&plan(), |run| {
        let place = (run.index("size")?, run.index("policy")?, run.replication());
        if place == (1, 1, 2) {
            return Err("no luck".into());
        }
        let wait = (10 * place.0 + 5 * place.1) as f64 + f64::from(place.2);
        let measures = Measures::new().with("wait_s", wait);
        Ok(measures.with_class("short", "wait_s", wait / 2.0))
    });
    completion.unwrap().results
}

fn json() -> Value {
    serde_json::to_value(results(&Runner::new())).unwrap()
}

fn read(json: &Value) -> Result<Results, Error> {
    Results::read_json(json.to_string().as_bytes())
}

#[test]
fn a_name_that_is_altered_in_one_place_is_refused() {
    let text = json().to_string();
    for name in [
        "toy", "size", "small", "policy", "fast", "slow", "wait_s", "short",
    ] {
        let quoted = format!("\"{name}\"");
        assert!(text.matches(&quoted).count() > 1, "{name}");
        for (at, _) in text.match_indices(&quoted) {
            let altered = format!("{} {}", &text[..=at], &text[at + 1..]);
            let result = Results::read_json(altered.as_bytes());
            assert!(matches!(result, Err(Error::Stored(_))), "{name} at {at}");
        }
    }
}

#[test]
fn the_refusal_says_what_disagrees() {
    let whole = json();
    for (pointer, value, cause) in [
        (
            "/rows/2/levels/policy",
            "Slow".into(),
            "row 3 of the table names the policy `Slow`, which",
        ),
        (
            "/rows/0/mean",
            1.6.into(),
            "row 1 of the table does not give its runs' mean of `wait_s`",
        ),
        ("/rows/0/mean", Value::Null, "does not give its runs' mean"),
        ("/rows/1", whole["rows"][0].clone(), "an earlier row"),
        (
            "/rows",
            Value::Array(Vec::new()),
            "a run gives `wait_s`, which its rows lack",
        ),
        (
            "/runs/0/values/0/metric",
            "wait".into(),
            "counts 2 values of `wait_s`, but its runs have 1",
        ),
        ("/runs/0/replication", 2.into(), "is listed twice"),
        (
            "/runs/0/replication",
            3.into(),
            "is not among 2 replications",
        ),
        ("/planned", 7.into(), "the simulations have 8"),
        ("/confidence", 95.into(), "between 0 and 1"),
    ] {
        let mut altered = whole.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        let refusal = read(&altered).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn results_in_xml_are_checked_too() {
    let path = "/../../fixtures/compat/v1/study/results.xml";
    let text = fs::read_to_string(env!("CARGO_MANIFEST_DIR").to_owned() + path).unwrap();
    let altered = text.replacen(
        r#"factor="policy" value="fcfs""#,
        r#"factor="policy" value="FCFS""#,
        1,
    );
    let refusal = Results::read_xml(altered.as_bytes()).unwrap_err();
    assert!(refusal.to_string().contains("policy `FCFS`"), "{refusal}");
}

#[test]
fn rows_and_runs_that_were_sorted_otherwise_are_put_back() {
    let mut altered = json();
    let runs = altered["runs"].as_array_mut().unwrap();
    runs.sort_by_key(|run| run["replication"].as_u64());
    let rows = altered["rows"].as_array_mut().unwrap();
    rows.sort_by_key(|row| row["class"].is_string());
    assert_eq!(read(&altered).unwrap(), results(&Runner::new()));
}

#[test]
fn a_stored_run_may_be_saved_again_but_not_altered() {
    let folder = tempfile::tempdir().unwrap();
    let runner = Runner::new().with_store(folder.path());
    let original = results(&runner);
    let change = |change: fn(String) -> String| {
        for entry in fs::read_dir(folder.path()).unwrap() {
            let path = entry.unwrap().path();
            fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
        }
        runner.merge(&plan()).unwrap()
    };
    let windows = change(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(windows, original);
    let renamed = change(|text| text.replace("wait_s", "Wait_s"));
    assert_eq!((renamed.runs.len(), renamed.problems.len()), (0, 8));
}
