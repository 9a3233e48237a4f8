//! Workflows, their planners and their simulation, seen from outside.
#![cfg(all(feature = "simulator", feature = "dax", feature = "wfformat"))]

// The benchmark shares `simgrid_case`, and so that is written against the facade.
extern crate self as gridloom;
use {gridloom_model as model, gridloom_random as random, gridloom_workflow as workflow};

mod formats;
mod graphs;
mod planners;
mod properties;
mod references;
mod simgrid_case;
mod simulation;

use gridloom_model::Platform;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../fixtures/workflow/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn platform(iconic: &str) -> Platform {
    Platform::new(&gridloom_iconic::parse(iconic).unwrap().model).unwrap()
}
