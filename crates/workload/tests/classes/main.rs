//! Job classes: tables, their streams of jobs, and finding them in logs.

mod finding;
mod logs;
mod stream;
mod tables;

use gridloom_workload::classes::{Class, ClassTable};

/// The five classes measured by Lu et al. (2006).
fn lu_classes() -> ClassTable {
    ClassTable::new([
        Class::new("A", 23.72, 12.63, 2.07),
        Class::new("B", 5.66, 7.03, 14.16),
        Class::new("C", 8.01, 4.83, 6.23),
        Class::new("D", 1.41, 0.792, 11.06),
        Class::new("E", 0.0907, 0.0707, 16.0),
    ])
    .unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}

fn config() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}
