//! Simulating, comparing and cancelling.

use serde_json::json;

use crate::support::{CLUSTER, Served};

#[test]
fn the_papers_cluster_takes_the_papers_time() {
    let served = Served::new();
    let status = served.simulate(&served.model(CLUSTER), None, &["round-robin", "workqueue"]);
    let [own, rival] = &status["outcomes"].as_array().unwrap()[..] else {
        panic!("{status}")
    };
    assert_eq!(
        [&own["policy"], &own["headline"], &rival["policy"]],
        ["round-robin", "1.55 s", "workqueue"]
    );
    // Twenty tasks of half a second, on eight nodes.
    assert_eq!(own["busy_pct"][0][0], "gspd");
    assert!((own["busy_pct"][0][1].as_f64().unwrap() - 100.0 * 10.0 / 8.0 / 1.55).abs() < 0.1);

    let report = served.get("report/1");
    assert!(
        report.body.contains("1.55 s")
            && report.body.contains("workqueue")
            && report.body.contains("<svg")
    );
    assert!(report.head.contains("content-security-policy: sandbox;"));
}

#[test]
fn a_long_run_shows_progress_and_can_be_cancelled() {
    let served = Served::new();
    let endless = served.model(
        &CLUSTER
            .replace("TASKS 20", "TASKS 5000000000")
            .replace("0.001", "0.001 POISSON 1"),
    );
    let run = served.call(
        "runs/start",
        json!({ "model": endless, "seed": 1, "policies": [] }),
    );
    let status = served.await_status(&run, |status| status["share"].as_f64() > Some(0.0));
    assert!(
        status["text"]
            .as_str()
            .unwrap()
            .ends_with("of 5,000,000,000 tasks"),
        "{status}"
    );
    served.call("runs/cancel", run.clone());
    assert_eq!(served.await_status(&run, |_| false)["state"], "cancelled");
    assert_eq!(served.get("report/1").status, 404);
}

#[test]
fn a_run_that_fails_says_why() {
    let served = Served::new();
    served.write("t.swf", "nothing like a trace");
    let mut model = served.model(CLUSTER);
    model["load"] = json!({ "trace": { "path": "t.swf", "tasks": null, "format": null } });
    let status = served.simulate(&model, None, &[]);
    assert!(
        status["state"] == "failed" && status["message"].as_str().unwrap().contains("t.swf"),
        "{status}"
    );
}

#[test]
fn a_run_too_large_for_the_editor_is_refused() {
    let served = Served::new();
    let model = served.model(&CLUSTER.replace("gspd 8", "gspd 200000"));
    let request = json!({ "model": model, "seed": 1, "policies": ["workqueue", "wqr"] });
    let (status, answer) = served.post("runs/start", request);
    assert!(
        status == 422 && answer.to_string().contains("limit of 500,000"),
        "{answer}"
    );

    let burst = served.model(&CLUSTER.replace("TASKS 20", "TASKS 10000000000"));
    let status = served.simulate(&burst, None, &[]);
    assert!(
        status["state"] == "failed" && status.to_string().contains("2,000,000 tasks"),
        "{status}"
    );
}

#[test]
fn a_report_says_what_was_run() {
    let served = Served::new();
    served.write("jobs.swf", "1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n");
    served.call(
        "rules/save",
        json!({ "form": crate::rules::form(), "path": "Mine.gsx" }),
    );
    let mut model = served.model(CLUSTER);
    model["load"] = json!({ "trace": { "path": "jobs.swf", "tasks": 1, "format": null } });
    for (is_saved, file) in [(true, "m.iconic"), (false, "as-run.iconic")] {
        let request = json!({ "model": model, "file": "m.iconic", "is_saved": is_saved, "seed": 77, "policies": ["Mine.gsx"] });
        let run = served.call("runs/start", request);
        served.await_status(&run, |_| false);
        let report = served.get(&format!("report/{}", run["id"])).body;
        let command = format!("gridloom grid {file} --seed 77 --policy round-robin,Mine.gsx");
        assert!(report.contains(&command) && report.contains("jobs.swf"));
        assert!(report.contains("filtered or changed: jobs.swf: first 1."));
        // As `sha256sum` prints it.
        assert!(
            report.contains(
                "SHA-256 cc747070ad505f7ad9b71899a2ce30b81f414c333003295444b80ee9af9afd30"
            )
        );
        assert_eq!(report.contains("CLUSTER gspd 8"), !is_saved);
    }
}
