//! The scheduler form.

use serde_json::{Value, json};

use crate::support::Served;

pub(crate) fn form() -> Value {
    json!({
        "name": "Mine",
        "task": { "order": "decreasing", "formula": "[TCP]" },
        "resource": { "order": "crescent", "formula": "[MFE] / [PP]" },
        "tasks_per_resource": 2,
        "tasks_per_user": null,
        "update": "interval",
        "interval_s": 30.0,
    })
}

#[test]
fn the_form_writes_a_rule_file_and_reads_it_back() {
    let served = Served::new();
    let request = json!({ "form": form(), "path": "Mine.gsx" });
    served.call("rules/save", request.clone());
    assert_eq!(
        served.read("Mine.gsx"),
        "SCHEDULER Mine\nRESTRICT 2 TASKPER RESOURCE\nDYNAMIC TIME INTERVAL 30\n\
         TASK SCHEDULER: DECREASING([TCP])\nRESOURCE SCHEDULER: CRESCENT([MFE] / [PP])\n"
    );
    assert_eq!(
        served.call("rules/open", json!({ "path": "Mine.gsx" }))["form"],
        form()
    );
    assert_eq!(
        served
            .call("policies", json!({}))
            .as_array()
            .unwrap()
            .last()
            .unwrap()["name"],
        "Mine.gsx"
    );
    assert_eq!(served.post("rules/save", request).0, 409);
}

#[test]
fn a_faulty_formula_is_explained_and_not_written() {
    let served = Served::new();
    let mut faulty = form();
    faulty["task"]["formula"] = json!("[PP]");
    let (status, answer) = served.post("rules/save", json!({ "form": faulty, "path": "Mine.gsx" }));
    assert!(
        status == 422
            && answer["message"]
                .as_str()
                .unwrap()
                .starts_with("in the formula for the task")
    );
    assert!(!served.path("Mine.gsx").exists());
}
