//! Holds the table in `docs/architecture.md` against `cargo metadata`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

const BASE: &[&str] = &["text", "core", "engine", "random", "stats"];

/// What a crate may use.
enum Uses {
    Only(&'static [&'static str]),
    BaseAnd(&'static [&'static str]),
    AllAbove,
}

const LAYERS: &[(&str, Uses)] = &[
    ("text", Uses::Only(&[])),
    ("core", Uses::Only(&["text"])),
    ("engine", Uses::Only(&[])),
    ("random", Uses::Only(&["core"])),
    ("stats", Uses::Only(&["core", "random"])),
    ("process", Uses::Only(&["engine", "stats"])),
    ("chart", Uses::Only(&["text"])),
    ("lines", Uses::Only(&["core"])),
    ("swf", Uses::Only(&["core", "lines"])),
    ("gwf", Uses::Only(&["core", "lines"])),
    ("wms", Uses::Only(&["core"])),
    ("trace", Uses::BaseAnd(&["lines", "swf", "gwf", "wms"])),
    ("workload", Uses::BaseAnd(&[])),
    ("model", Uses::BaseAnd(&[])),
    ("syntax", Uses::BaseAnd(&["model"])),
    ("iconic", Uses::BaseAnd(&["model", "syntax"])),
    ("queueing", Uses::BaseAnd(&["model", "syntax"])),
    ("exchange", Uses::BaseAnd(&["model", "syntax"])),
    ("policy", Uses::Only(&["core", "random", "stats"])),
    ("grid", Uses::BaseAnd(&["model", "policy"])),
    ("batch", Uses::BaseAnd(&["policy"])),
    ("workflow", Uses::BaseAnd(&["model", "policy", "grid"])),
    ("cluster", Uses::BaseAnd(&["policy", "batch", "trace"])),
    ("latency", Uses::BaseAnd(&[])),
    ("study", Uses::BaseAnd(&[])),
    ("experiment", Uses::AllAbove),
    ("report", Uses::AllAbove),
    ("gridloom", Uses::AllAbove),
    ("editor", Uses::Only(&["gridloom"])),
    ("cli", Uses::Only(&["gridloom", "editor"])),
];

fn cargo(args: &[&str]) -> String {
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn short_name(package: &Value) -> &str {
    let name = package["name"].as_str().unwrap();
    name.strip_prefix("gridloom-").unwrap_or(name)
}

fn metadata() -> Value {
    serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version", "1"])).unwrap()
}

#[test]
fn a_feature_brings_the_crates_that_its_users_must_name() {
    let metadata = metadata();
    let packages = metadata["packages"].as_array().unwrap();
    let package = |name| packages.iter().find(|&p| short_name(p) == name).unwrap();
    let features = &package("gridloom")["features"];
    for &(name, _) in LAYERS.iter().take_while(|(name, _)| *name != "gridloom") {
        let (mut brought, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(feature) = pending.pop() {
            let more = features[feature].as_array().into_iter().flatten();
            pending.extend(
                more.filter_map(Value::as_str)
                    .filter(|&f| brought.insert(f)),
            );
        }
        for dependency in package(name)["dependencies"].as_array().unwrap() {
            let used = short_name(dependency);
            let is_named = ["core", "random", "stats", "model", "policy"].contains(&used);
            let needed = is_named && dependency["kind"].is_null();
            assert!(!needed || brought.contains(used), "{name} lacks {used}");
        }
    }
}

#[test]
fn each_crate_uses_only_what_its_layer_allows() {
    let metadata = metadata();
    let published: Vec<_> = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|package| package["publish"].is_null())
        .collect();
    let names: Vec<_> = LAYERS.iter().map(|&(name, _)| name).collect();
    assert_eq!(
        published
            .iter()
            .map(|package| short_name(package))
            .collect::<BTreeSet<_>>(),
        names.iter().copied().collect()
    );

    for package in published {
        let row = names
            .iter()
            .position(|&name| name == short_name(package))
            .unwrap();
        let allowed = match LAYERS[row].1 {
            Uses::Only(crates) => crates.to_vec(),
            Uses::BaseAnd(crates) => [BASE, crates].concat(),
            Uses::AllAbove => names[..row].to_vec(),
        };
        for dependency in package["dependencies"].as_array().unwrap() {
            let ours = dependency["name"].as_str().unwrap().starts_with("gridloom");
            let used = short_name(dependency);
            assert!(
                !ours || dependency["kind"] == "dev" || allowed.contains(&used),
                "{} uses {used}",
                names[row]
            );
        }
    }
}

#[test]
fn the_small_crates_stay_small() {
    let tree = |package| {
        let lines = cargo(&[
            "tree",
            "--package",
            package,
            "--edges",
            "normal,no-proc-macro",
            "--prefix",
            "none",
        ]);
        lines
            .lines()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        tree("gridloom-engine"),
        BTreeSet::from(["gridloom-engine".to_owned()])
    );
    let allowed = [
        "gridloom-swf",
        "gridloom-lines",
        "gridloom-core",
        "gridloom-text",
        "cfg-if",
        "core_detect",
        "encoding_rs",
        "itoa",
        "scopeguard",
        "simdutf8",
        "memchr",
        "strsim",
        "thiserror",
    ];
    for used in tree("gridloom-swf") {
        assert!(
            allowed.contains(&used.as_str()),
            "gridloom-swf pulls in {used}"
        );
    }
}
