//! The exchange formats. Round trips of random models are tested with the other formats, in
//! `gridloom-experiment`.

mod gridsim;
mod imsx;
mod other_programs;
mod shared;
mod simgrid;
mod simgrid_oracle;

use std::collections::BTreeMap;

use gridloom_model::platform::Node;
use gridloom_model::{Model, Platform};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../fixtures/models/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn iconic(name: &str) -> Model {
    gridloom_iconic::parse(&fixture(name)).unwrap().model
}

/// A route's links, its latency in seconds, and its narrowest bandwidth in Mbit/s.
type Way = (Vec<String>, f64, f64);

/// The routes between each master and its slaves, by the names of their ends.
fn ways(model: &Model) -> BTreeMap<(String, String), Way> {
    let platform = Platform::new(model).unwrap();
    let mut ways = BTreeMap::new();
    for master in platform.masters() {
        for slave in &master.slaves {
            let name = match slave.node {
                Node::Worker(index) => &platform.workers()[index as usize].name,
                Node::Master(index) => &platform.masters()[index as usize].name,
            };
            for (from, to, route) in [
                (&master.name, name, slave.down),
                (name, &master.name, slave.up),
            ] {
                let elements = || {
                    platform
                        .route(route)
                        .iter()
                        .map(|&hop| &platform.elements()[hop as usize])
                };
                let way = (
                    elements().map(|element| element.name.to_string()).collect(),
                    elements().map(|element| element.latency).sum(),
                    elements()
                        .map(|element| element.speed())
                        .fold(f64::INFINITY, f64::min),
                );
                ways.insert((from.to_string(), to.to_string()), way);
            }
        }
    }
    ways
}

fn way(model: &Model, from: &str, to: &str) -> Way {
    ways(model)
        .remove(&(from.to_owned(), to.to_owned()))
        .unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-9 * expected.abs().max(0.01),
        "{found} is not {expected}"
    );
}
