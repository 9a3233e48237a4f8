//! The capacity search, against exact results and reference simulations.

mod exact;
mod search;
mod shared;
mod spellings;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gridloom_experiment::batch::{Factory, Scenario, Source, TraceFile};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

fn table_1(horizon: &str, policy: &str) -> Scenario {
    let source = Source::open(
        TraceFile::new(fixture("classes/lu-2006.csv")),
        horizon.parse().ok(),
    );
    Scenario::new(source.unwrap()).with_policy(policy.parse::<Factory>().unwrap())
}

/// The rows of a tab-separated file, by column name.
fn rows(path: impl AsRef<Path>) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let names = lines.next().unwrap();
    lines
        .map(|cells| names.clone().zip(cells).collect())
        .collect()
}
