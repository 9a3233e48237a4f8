//! Behaviour of the latency model, against exact references and simulation.
#![cfg(feature = "analysis")]

mod classes;
mod empirical;
mod fitting;
mod laws;
mod online;
mod probes;
mod reading;
mod strategies;

use std::sync::LazyLock;

use gridloom_latency::ProbeLog;
use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn fixture(name: &str) -> String {
    let path = format!(
        "{}/../../fixtures/latency/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::read_to_string(path).unwrap()
}

/// The bundled log, with the planted class of each queue as one more column.
static PROBES: LazyLock<ProbeLog> = LazyLock::new(|| {
    let class = |line: &str| match &line[line.len() - 2..] {
        "ue" => "class",
        queue if "04 05 14 17 24 25 31 35 38 39 42 44 51 55 60".contains(queue) => "fast",
        queue if "02 12 13 20 26 30 37 40 45 59".contains(queue) => "slow",
        _ => "middle",
    };
    let lines: Vec<_> = fixture("probes.csv")
        .lines()
        .map(|line| format!("{line},{}", class(line)))
        .collect();
    ProbeLog::read(lines.join("\n").as_bytes()).unwrap()
});

/// `found` is within `tolerance` of `expected`.
#[track_caller]
fn near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}

/// `found` rounds to the figure as it is `printed`.
#[track_caller]
fn rounds_to(found: f64, printed: &str) {
    let (digits, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
    let decimals = digits
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len() as i32);
    near(
        found,
        printed.parse().unwrap(),
        0.51 * 10_f64.powi(exponent.parse::<i32>().unwrap() - decimals),
    );
}
