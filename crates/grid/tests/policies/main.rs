//! Every dispatch policy in the simulator: against its definition, and on random grids.

mod definitions;
mod network_aware;
mod properties;
mod random_grid;

use gridloom_core::{Task, TaskOutcome};
use gridloom_grid::{Simulator, Summary};
use gridloom_model::{Duplex, Host, Link, Model, Platform};
use gridloom_policy::dispatch::Factory;
use proptest::test_runner::{Config, RngSeed};

/// So fast that transfers take no time to speak of.
const IDEAL: f64 = 1e15;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn rounded(time: f64) -> f64 {
    (time * 1e6).round() / 1e6
}

fn named(policy: &str) -> Factory {
    Factory::named(policy).unwrap()
}

fn link(from: &str, to: &str, bandwidth: f64, latency: f64) -> Link {
    let link = Link::new(format!("{from}-{to}"), bandwidth, latency);
    link.with_ends(from, to).with_duplex(Duplex::Split)
}

/// A master with a link of the given bandwidth, and no latency, to each host.
fn star(hosts: impl IntoIterator<Item = (Host, f64)>) -> Platform {
    let (mut model, mut names) = (Model::new(), Vec::new());
    for (host, bandwidth) in hosts {
        names.push(host.name.clone());
        model = model
            .with_link(link("m", &host.name, bandwidth, 0.0))
            .with_host(host);
    }
    Platform::new(&model.with_host(Host::new("m", 1.0).with_master("workqueue", names))).unwrap()
}

/// The outcomes in order of task id.
#[track_caller]
fn run(simulation: &Simulator, policy: Factory, tasks: &[Task]) -> (Vec<TaskOutcome>, Summary) {
    let (name, mut outcomes) = (policy.name().to_owned(), Vec::<TaskOutcome>::new());
    let summary = simulation
        .clone()
        .with_policy(policy)
        .run(tasks.to_vec(), &mut outcomes);
    outcomes.sort_by(|a, b| a.task.id.cmp(&b.task.id));
    (
        outcomes,
        summary.unwrap_or_else(|error| panic!("{name}: {error}")),
    )
}
