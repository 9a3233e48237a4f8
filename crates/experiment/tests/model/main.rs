//! Models across formats.

mod arbitrary;
mod compat;
mod files;
mod round_trips;
mod shared;
mod variations;

use std::path::PathBuf;

use gridloom_experiment::grid::{Results, Scenario};
use gridloom_experiment::model::Document;

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

#[track_caller]
fn simulate(document: &Document) -> Results {
    Scenario::from_document(document).unwrap().run().unwrap()
}
