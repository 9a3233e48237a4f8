//! Models that iSPD, SimGrid and Batsim themselves wrote.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gridloom::core::text::decode;
use serde_json::{Value, json};

use crate::support::Served;

/// The names of the elements in an XML text, and `!--` if it has a comment.
fn elements(text: &str) -> BTreeSet<&str> {
    let starts = text
        .split('<')
        .skip(1)
        .filter(|rest| !rest.starts_with(['/', '?']) && !rest.starts_with("!D"));
    starts
        .filter_map(|rest| rest.split([' ', '\n', '\r', '\t', '/', '>']).next())
        .collect()
}

/// The word that a list of losses must have if an element is gone. Old spellings need only `version`.
fn word_for(element: &str) -> &'static str {
    match element {
        "zone" | "AS" | "zoneRoute" => "zones",
        "cluster" => "clusters",
        "router" => "routers",
        "memory" => "memory",
        "hard_disk" => "disks",
        _ if element.starts_with("!--") => "comments",
        _ => "version",
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn opening_and_saving_keeps_what_a_file_said_or_lists_the_loss_first() {
    let shared = std::env::var_os("GRIDLOOM_SHARED").expect("GRIDLOOM_SHARED");
    let (mut whole, mut refused) = (Vec::new(), Vec::new());
    for folder in ["ispd/v1.3", "ispd/v2.1", "ispd/text", "simgrid"] {
        let served = Served::new();
        let mut names = Vec::new();
        for entry in fs::read_dir(Path::new(&shared).join("data").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            names.push(path.file_name().unwrap().to_str().unwrap().to_owned());
            served.write(&names[names.len() - 1], fs::read(&path).unwrap());
        }
        for name in names
            .into_iter()
            .filter(|name| !name.starts_with("application") && !name.ends_with("wmsx"))
        {
            let text = || decode(&fs::read(served.path(&name)).unwrap()).into_owned();
            let before = text();
            let (200, opened) = served.post("open", json!({ "path": name })) else {
                refused.push(name);
                continue;
            };
            let mut request = json!({
                "model": opened["model"], "has_positions": opened["has_positions"], "from": name, "path": name,
                "format": opened["file"]["format"], "stamp": opened["file"]["stamp"],
            });
            let (status, mut answer) = served.post("save", request.clone());
            if status == 200 {
                assert_eq!(
                    served.call("open", json!({ "path": name }))["model"],
                    opened["model"],
                    "{name}"
                );
                assert!(elements(&before).is_subset(&elements(&text())), "{name}");
                whole.push(name);
                continue;
            }
            assert_eq!((status, text()), (409, before.clone()), "{name}: {answer}");
            let losses = answer["losses"].to_string();
            assert!(
                !losses.contains("positions") && !losses.contains("only written beside"),
                "{name}: {losses}"
            );
            request["accepted_losses"] = answer["losses"].take();
            served.call("save", request);
            for gone in elements(&before).difference(&elements(&text())) {
                assert!(
                    losses.contains(word_for(gone)),
                    "{name} loses {gone}: {losses}"
                );
            }
            let powers = |opened: &Value| -> BTreeSet<String> {
                opened["model"]["hosts"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|host| format!("{} {}", host["name"], host["power"]))
                    .collect()
            };
            assert_eq!(
                powers(&served.call("open", json!({ "path": name }))),
                powers(&opened),
                "{name}"
            );
        }
    }
    assert_eq!(refused, ["malformed.imsx"]);
    for name in [
        "50machines.imsx",
        "clusters.imsx",
        "some_users.imsx",
        "paper_figure3.txt",
    ] {
        assert!(
            whole.contains(&name.to_owned()),
            "{name} is not in {whole:?}"
        );
    }
}
