//! Grid scenarios, from files to results.

mod compat;
mod loads;
mod reference;
mod shared;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use gridloom_core::TaskOutcome;
use gridloom_experiment::grid::{Results, Scenario};
use gridloom_experiment::model;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

fn scenario(text: &str) -> Scenario {
    Scenario::from_document(&model::parse(text).unwrap()).unwrap()
}

fn outcomes(scenario: &Scenario) -> (Results, Vec<TaskOutcome>) {
    let mut outcomes = Vec::new();
    let results = scenario.run_with_progress(&mut outcomes, |_| ControlFlow::Continue(()));
    (results.unwrap(), outcomes)
}

#[track_caller]
fn assert_within(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{what}: found {found}, expected {expected}"
    );
}
