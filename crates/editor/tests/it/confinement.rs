//! No path from a page or a model leads out of the folder.

use gridloom_editor::Editor;
use serde_json::json;

use crate::rules::form;
use crate::support::{CLUSTER, Served};

/// A server, and spellings of a folder outside its own that holds a model, a trace and rules.
fn with_outside() -> (Served, Vec<String>) {
    let served = Served::new();
    // Its name starts with the served folder's.
    std::fs::create_dir(served.path("../work2")).unwrap();
    served.write("../work2/m.iconic", CLUSTER);
    served.write(
        "../work2/t.swf",
        "1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1\n",
    );
    served.write(
        "../work2/r.gsx",
        "SCHEDULER s STATIC TASK SCHEDULER: FIFO RESOURCE SCHEDULER: FIFO",
    );
    let absolute = served
        .path("../work2")
        .canonicalize()
        .unwrap()
        .to_string_lossy()
        .into_owned();
    let mut ways = ["../work2", "inner/../../work2", "absent/../../work2"]
        .map(String::from)
        .to_vec();
    ways.push(absolute);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../work2", served.path("door")).unwrap();
        std::os::unix::fs::symlink("..", served.path("up")).unwrap();
        ways.extend(["door", "absent/../door", "up/work2"].map(String::from));
    }
    (served, ways)
}

#[test]
fn no_call_reads_or_writes_outside() {
    let (served, ways) = with_outside();
    let model = served.model(CLUSTER);
    for way in ways {
        let at = |name: &str| format!("{way}/{name}");
        for (name, request) in [
            ("list", json!({ "path": way })),
            ("open", json!({ "path": at("m.iconic") })),
            ("open", json!({ "path": at("absent.iconic") })),
            (
                "save",
                json!({ "path": at("new.iconic"), "model": model, "format": "iconic" }),
            ),
            (
                "save",
                json!({ "path": "new.iconic", "from": at("m.iconic"), "model": model, "format": "iconic" }),
            ),
            ("check", json!({ "file": at("m.iconic"), "model": model })),
            ("policies", json!({ "file": at("m.iconic") })),
            ("rules/open", json!({ "path": at("r.gsx") })),
            (
                "rules/save",
                json!({ "path": at("new.gsx"), "form": form() }),
            ),
            (
                "runs/start",
                json!({ "file": at("m.iconic"), "model": model, "seed": 1, "policies": [] }),
            ),
            (
                "runs/start",
                json!({ "model": model, "seed": 1, "policies": [at("r.gsx")] }),
            ),
        ] {
            assert_eq!(served.post(name, request).0, 403, "{name} by {way}");
        }
    }
    assert_eq!(served.path("../work2").read_dir().unwrap().count(), 3);
    assert_eq!(
        served.call("list", json!({ "path": "" }))["folders"],
        json!(["inner"])
    );
}

#[test]
fn a_model_cannot_name_a_trace_or_rule_file_outside() {
    let (served, ways) = with_outside();
    let naming = |way: &str| {
        let [mut trace, mut rules] = [CLUSTER; 2].map(|text| served.model(text));
        trace["load"] =
            json!({ "trace": { "path": format!("{way}/t.swf"), "tasks": null, "format": null } });
        rules["clusters"][0]["policy"] = json!(format!("{way}/r.gsx"));
        [trace, rules]
    };
    for model in ways.iter().flat_map(|way| naming(way)) {
        let problems = served.call("check", json!({ "model": model }));
        assert!(
            problems[0]["message"]
                .as_str()
                .unwrap()
                .contains("outside the editor's folder"),
            "{problems}"
        );
        let (status, answer) = served.post(
            "runs/start",
            json!({ "model": model, "seed": 1, "policies": [] }),
        );
        assert!(
            status == 422 && answer["message"] == problems[0]["message"],
            "{answer}"
        );
    }
    // The same files run once they are inside.
    std::fs::rename(served.path("../work2"), served.path("moved")).unwrap();
    for model in naming("../moved") {
        assert_eq!(
            served.simulate(&model, Some("inner/m.iconic"), &[])["state"],
            "done"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_save_follows_no_link_out() {
    let (served, _) = with_outside();
    let model = served.model(CLUSTER);
    for (link, target, path, format) in [
        ("a.iconic", "m.iconic", "a.iconic", "iconic"),
        ("b.iconic", "absent", "b.iconic", "iconic"),
        ("c_deployment.xml", "absent", "c.xml", "simgrid"),
    ] {
        std::os::unix::fs::symlink(format!("../work2/{target}"), served.path(link)).unwrap();
        assert_eq!(
            served
                .save_despite_losses(json!({ "path": path, "model": model, "format": format }))
                .0,
            403
        );
    }
    assert_eq!(served.path("../work2").read_dir().unwrap().count(), 3);
}

#[test]
fn a_trace_named_like_standard_input_is_a_file() {
    let served = Served::new();
    let mut model = served.model(CLUSTER);
    model["load"] = json!({ "trace": { "path": "-", "tasks": null, "format": null } });
    assert_eq!(
        served.call("check", json!({ "model": model }))[0]["message"],
        "the trace: there is no file `-`"
    );
}

#[test]
fn the_first_model_must_lie_in_the_folder() {
    let (served, _) = with_outside();
    let editor = Editor::new(served.path(""))
        .with_port(0)
        .with_model(served.path("../work2/m.iconic"));
    assert!(
        editor
            .bind()
            .unwrap_err()
            .to_string()
            .contains("outside the editor's folder")
    );
}
