//! Opening, checking and saving.

use serde_json::{Value, json};

use crate::support::{CLUSTER, Served};

const STAR: &str = "HOST boss 100 0 MASTER Workqueue LMAQ a b
HOST a 1000 0 SLAVE
HOST b 3000 0 SLAVE
LINK ab 100 0.01 0 CONNECTS boss a
LINK ba 100 0.01 0 CONNECTS a boss
LINK bb 100 0.01 0 CONNECTS boss b
LINK bc 100 0.01 0 CONNECTS b boss
LOAD RANDOM 10 20 30 0.5 1 2 3 0.5 0 2 30
";

#[test]
fn a_model_without_positions_is_laid_out_under_its_master() {
    let model = Served::new().model(STAR);
    let [boss, a, b] = [0, 1, 2].map(|index| {
        ["x", "y"].map(|axis| model["hosts"][index]["position"][axis].as_i64().unwrap())
    });
    assert!(
        boss[1] + 100 <= a[1] && a[1] == b[1] && a[0] + 100 <= b[0],
        "{boss:?} {a:?} {b:?}"
    );
}

#[test]
fn every_format_saves_and_opens() {
    let served = Served::new();
    let model = served.model(STAR);
    let formats = served.call("session", json!({}))["formats"].take();
    assert_eq!(formats.as_array().unwrap().len(), 5);
    for format in formats.as_array().unwrap() {
        let path = format!("star.{}", format["extension"].as_str().unwrap());
        let (status, saved) = served
            .save_despite_losses(json!({ "model": model, "path": path, "format": format["name"] }));
        assert_eq!(status, 200, "{saved}");
        let opened = served.call("open", json!({ "path": path }));
        assert_eq!(opened["file"], saved["file"]);
        let hosts = opened["model"]["hosts"].as_array().unwrap();
        assert_eq!(
            hosts.iter().find(|host| host["name"] == "b").expect(&path)["power"],
            3000.0
        );
    }
}

#[test]
fn a_save_never_silently_replaces_what_it_has_not_seen() {
    let served = Served::new();
    served.write("m.iconic", CLUSTER);
    let opened = served.call("open", json!({ "path": "m.iconic" }));
    let save = |stamp: &Value| {
        served.post("save", json!({ "model": opened["model"], "path": "m.iconic", "format": "iconic", "stamp": stamp }))
    };
    assert_eq!(save(&Value::Null).1["message"], "m.iconic already exists.");

    let elsewhere = CLUSTER.replace("768.9", "111.1");
    served.write("m.iconic", &elsewhere);
    let (status, conflict) = save(&opened["file"]["stamp"]);
    assert_eq!((status, served.read("m.iconic")), (409, elsewhere));

    let (status, saved) = save(&conflict["stamp"]);
    assert!(status == 200 && served.read("m.iconic").contains("768.9"));
    assert_eq!(save(&saved["file"]["stamp"]).0, 200);
}

#[test]
fn a_save_that_would_lose_something_waits_for_consent() {
    let served = Served::new();
    let model = served.model(STAR);
    let request = json!({ "model": model, "path": "m.queueing", "format": "queueing" });
    let (status, answer) = served.post("save", request.clone());
    assert!(
        status == 409 && answer["losses"].to_string().contains("positions"),
        "{answer}"
    );
    assert!(!served.path("m.queueing").exists());
    assert_eq!(served.save_despite_losses(request).1["is_export"], true);
}

#[test]
fn a_files_comments_are_not_dropped_unasked() {
    let served = Served::new();
    served.write(
        "m.iconic",
        CLUSTER.replace("RoundRobin", "RoundRobin # as measured"),
    );
    let opened = served.call("open", json!({ "path": "m.iconic" }));
    let mut request = json!({ "model": opened["model"], "from": "m.iconic", "path": "m.iconic", "format": "iconic", "stamp": opened["file"]["stamp"] });
    assert_eq!(
        served.post("save", request.clone()).1["losses"],
        json!(["the comments in the file are dropped"])
    );
    request["stamp"] = served.save_despite_losses(request.clone()).1["file"]["stamp"].take();
    served.call("save", request);
}

#[test]
fn a_half_drawn_model_saves_and_comes_back_the_same() {
    let served = Served::new();
    let mut model = served.model(STAR);
    model["hosts"][0]["master"]["slaves"] = json!([]);
    model["hosts"][1]["power"] = json!(0.0);
    model["hosts"][2]["position"] = json!({ "x": -40, "y": -10 });
    model["hosts"][2]["name"] = json!("<img \"onerror\"=x> # é");
    model["load"] = json!({ "trace": { "path": "", "tasks": null, "format": null } });
    served.call(
        "save",
        json!({ "model": model, "path": "m.iconic", "format": "iconic" }),
    );
    assert_eq!(
        served.call("open", json!({ "path": "m.iconic" }))["model"],
        model
    );
}

#[test]
fn a_model_saved_in_another_folder_still_finds_its_trace() {
    let served = Served::new();
    let mut model = served.model(CLUSTER);
    model["load"] = json!({ "trace": { "path": "t.swf", "tasks": null, "format": null } });
    let saved = served.call(
        "save",
        json!({ "model": model, "path": "inner/m.iconic", "format": "iconic" }),
    );
    assert_eq!(saved["model"]["load"]["trace"]["path"], "../t.swf");
    assert!(served.read("inner/m.iconic").contains("../t.swf"));
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    let served = Served::new();
    served.write("m.iconic", "HOST a 1 0 SLAVE\nHOTS b 1 0 SLAVE\n");
    let (status, answer) = served.post("open", json!({ "path": "m.iconic" }));
    assert!(
        status == 422 && answer["message"].as_str().unwrap().contains("line 2"),
        "{answer}"
    );
}

#[test]
fn problems_name_their_icons_even_beside_a_half_typed_law() {
    let served = Served::new();
    let mut model = served.model(STAR);
    assert_eq!(served.call("check", json!({ "model": model })), json!([]));
    model["hosts"][0]["master"]["policy"] = json!("workqeue");
    model["hosts"][2]["power"] = json!(-1);
    model["load"]["random"]["work"] = json!("uniform(9, 1)");
    let problems = served.call("check", json!({ "model": model }));
    let subjects: Vec<_> = problems
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["subject"].clone())
        .collect();
    assert_eq!(
        subjects,
        [("load", 0), ("host", 2), ("host", 0)]
            .map(|(kind, index)| json!({ "kind": kind, "index": index }))
    );
}

#[test]
fn a_file_for_ispd_stays_one_that_ispd_reads() {
    let served = Served::new();
    served.write("m.txt", "MAQ a 5.0 0.25 ESCRAVO\n");
    let opened = served.call("open", json!({ "path": "m.txt" }));
    let mut request = json!({
        "model": opened["model"], "has_positions": opened["has_positions"], "from": "m.txt", "path": "m.txt",
        "format": "iconic", "stamp": opened["file"]["stamp"],
    });
    served.call("save", request.clone());
    assert_eq!(served.read("m.txt"), "MAQ a 5.0 0.25 ESCRAVO\n");
    request["has_positions"] = json!(true);
    assert!(
        served.post("save", request).1["losses"]
            .to_string()
            .contains("iSPD cannot read")
    );
}

#[test]
fn a_platform_too_large_to_spell_out_is_refused() {
    let served = Served::new();
    served.write(
        "m.xml",
        include_str!("../../../../fixtures/models/exchange/two-million-hosts.xml"),
    );
    let (status, answer) = served.post("open", json!({ "path": "m.xml" }));
    assert!(
        status == 422 && answer.to_string().contains("limit of 250,000 hosts"),
        "{answer}"
    );
}

#[test]
fn a_deployment_outside_the_folder_is_not_read() {
    let served = Served::new();
    served.write(
        "m.xml",
        include_str!("../../../../fixtures/models/two-sites.xml"),
    );
    served.write(
        "../d.xml",
        include_str!("../../../../fixtures/models/two-sites_deployment.xml"),
    );
    let reading = json!({ "master": null, "deployment": "../d.xml", "mega_units": false });
    assert_eq!(
        served
            .post("open", json!({ "path": "m.xml", "reading": reading }))
            .0,
        403
    );
}
