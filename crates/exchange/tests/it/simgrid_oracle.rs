//! SimGrid itself says what a platform file holds.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use gridloom_exchange::simgrid::{parse, print};
use gridloom_model::{Cluster, Model, Platform};

use crate::{assert_close, fixture, iconic, ways};

#[track_caller]
pub(crate) fn run(command: &mut Command) -> String {
    let output = command.output().expect("the program is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

static ORACLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("simgrid_oracle");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/simgrid_oracle.cpp");
    run(Command::new("g++")
        .args(["-std=c++17", source, "-lsimgrid", "-o"])
        .arg(&program));
    program
});

/// SimGrid must see in `texts`, a platform and perhaps a deployment, the hosts and routes of `model`.
pub(crate) fn assert_simgrid_sees(model: &Model, texts: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: String, text: &str| {
        fs::write(folder.path().join(&name), text).unwrap();
        folder.path().join(name)
    };
    let ways = ways(model);
    let pairs: String = ways
        .keys()
        .map(|(from, to)| format!("{from}\n{to}\n"))
        .collect();
    let files = texts
        .iter()
        .enumerate()
        .map(|(index, text)| write(format!("{index}.xml"), text));
    let output = run(Command::new(&*ORACLE)
        .args(files)
        .stdin(File::open(write("pairs".to_owned(), &pairs)).unwrap()));
    let (hosts, routes) = output.split_once("\n\n").unwrap();

    let platform = Platform::new(model).unwrap();
    let fields = |line: &'_ str| line.split('\t').map(str::to_owned).collect::<Vec<_>>();
    let hosts: BTreeMap<_, _> = hosts
        .lines()
        .map(fields)
        .map(|row| (row[0].clone(), row))
        .collect();
    assert_eq!(
        hosts.len(),
        platform.workers().len() + platform.masters().len()
    );
    for worker in platform.workers() {
        let seen = &hosts[&worker.name.to_string()];
        assert_close(seen[1].parse().unwrap(), worker.speed() * 1e6);
        assert_eq!(seen[2], worker.cores.to_string());
    }
    assert_eq!(routes.lines().count(), ways.len());
    for (seen, (ends, (links, latency, bandwidth))) in routes.lines().map(fields).zip(ways) {
        assert_eq!(seen[0], links.len().to_string(), "{ends:?} {links:?}");
        assert_close(seen[1].parse().unwrap(), latency);
        assert_close(seen[2].parse().unwrap(), bandwidth * 125_000.0);
    }
}

pub(crate) fn assert_simgrid_loads_the_export(model: &Model) {
    let files = print(model).unwrap();
    assert_simgrid_sees(model, &[&files.platform, &files.deployment]);
}

#[test]
#[ignore = "needs g++ and SimGrid"]
fn an_import_has_the_hosts_and_routes_that_simgrid_sees() {
    let text = fixture("two-sites.xml");
    let bypass = r#"<bypassZoneRoute src="office" dst="remote" gw_src="door" gw_dst="gate"><link_ctn id="wan"/></bypassZoneRoute>"#;
    for text in [
        text.replace(
            "bb_lat=",
            r#"limiter_link="1MBps" sharing_policy="SHARED" bb_lat="#,
        ),
        text.replace(
            "</zone>\n</platform>",
            &format!("{bypass}</zone></platform>"),
        ),
        text,
    ] {
        for master in ["front", "n2.lab", "s0"] {
            let model = gridloom_exchange::simgrid::ReadOptions::new()
                .with_master(master)
                .parse(&text)
                .unwrap()
                .model;
            assert_simgrid_sees(&model, &[&text]);
        }
    }
}

#[test]
#[ignore = "needs g++ and SimGrid"]
fn simgrid_loads_exports() {
    let odd_names = gridloom_iconic::parse(&fixture("lab.iconic").replace("desktop", "São<&'>"))
        .unwrap()
        .model;
    let large =
        Model::new().with_cluster(Cluster::new("grid", 5001, 1.0, 1.0, 0.5).with_head("rr"));
    let imported = parse(&fixture("two-sites.xml")).unwrap().model;
    for model in [
        iconic("lab.iconic"),
        iconic("everything.iconic"),
        odd_names,
        imported,
    ] {
        assert_simgrid_loads_the_export(&model);
    }
    assert!(print(&large).unwrap().platform.contains("DijkstraCache"));
}
