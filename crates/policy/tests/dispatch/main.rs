//! The dispatcher and the rule language, without a simulator.

mod dispatcher;
mod grammar;
mod rule_policy;

use gridloom_policy::dispatch::{Decision, Dispatcher};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The work and the slave of each task that the last event sent.
fn sent(master: &Dispatcher) -> Vec<(f64, usize)> {
    let sending = |decision: &Decision| match *decision {
        Decision::Send { task, slave } => Some((master.view(0.0).task(task)?.work, slave)),
        _ => None,
    };
    master.decisions().iter().filter_map(sending).collect()
}
