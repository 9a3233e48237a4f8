//! The flow network.

use gridloom_core::Task;
use gridloom_grid::{Network, Simulator};
use gridloom_model::{Duplex, Host, Link, Model, Platform, Route};

use crate::{assert_near, run, tasks};

fn shared(name: &str, bandwidth: f64, latency: f64) -> Link {
    Link::new(name, bandwidth, latency).with_duplex(Duplex::Shared)
}

/// A master whose slave `k` has the `k`-th power, behind the `k`-th route.
pub(crate) fn routed(policy: &str, links: Vec<Link>, slaves: &[(f64, Vec<String>)]) -> Platform {
    let names = (0..slaves.len()).map(|slave| format!("w{slave}"));
    let mut model = Model::new().with_host(Host::new("m", 1.0).with_master(policy, names.clone()));
    model.links = links;
    for (name, (power, hops)) in names.zip(slaves) {
        model = model
            .with_route(Route::new("m", &name, hops.clone()).with_two_way(true))
            .with_host(Host::new(name, *power));
    }
    Platform::new(&model).unwrap()
}

/// When each of the simultaneous transfers ends; transfer `k` takes route `k`, cyclically.
fn arrivals(links: Vec<Link>, routes: &[&[&str]], sizes: &[f64]) -> Vec<f64> {
    let slaves: Vec<_> = routes
        .iter()
        .map(|hops| (1.0, hops.iter().map(|&hop| hop.to_owned()).collect()))
        .collect();
    let platform = routed("round-robin", links, &slaves);
    let simulation = Simulator::new(&platform)
        .with_network(Network::Flow)
        .with_result_size(0.0);
    let load: Vec<_> = sizes.iter().map(|&data| (0.0, 0.0, data)).collect();
    run(&simulation, tasks(&load))
        .1
        .iter()
        .map(|outcome| outcome.start)
        .collect()
}

#[test]
fn what_a_narrow_route_cannot_use_goes_to_the_others() {
    let links = vec![shared("trunk", 10.0, 0.0), shared("narrow", 2.0, 0.0)];
    // Rates of 2, 4 and 4; from 2 s, of 2 and 8; from 3 s, of 2.
    assert_near(
        arrivals(
            links,
            &[&["trunk", "narrow"], &["trunk"], &["trunk"]],
            &[10.0, 8.0, 16.0],
        ),
        &[5.0, 2.0, 3.0],
    );
}

#[test]
fn flows_on_one_route_share_it() {
    assert_near(
        arrivals(vec![shared("l", 6.0, 1.0)], &[&["l"]], &[9.0, 2.0, 5.0]),
        &[11.0 / 3.0, 2.0, 3.0],
    );
}

#[test]
fn shares_are_in_inverse_proportion_to_latency() {
    let links = vec![shared("trunk", 12.0, 1.0), shared("far", 100.0, 1.0)];
    // The near flow is alone for a second; then the rates are 8 and 4 until it ends.
    assert_near(
        arrivals(links, &[&["trunk"], &["trunk", "far"]], &[20.0, 16.0]),
        &[3.0, 4.0],
    );
}

#[test]
fn an_uncontended_link_only_caps_each_flow() {
    let links = vec![shared("pipe", 4.0, 0.0).with_contended(false)];
    assert_near(
        arrivals(links, &[&["pipe"], &["pipe"]], &[8.0, 4.0, 4.0]),
        &[2.0, 1.0, 1.0],
    );
}

#[test]
fn both_recorded_simgrid_cases_are_matched() {
    const POWERS: [f64; 9] = [
        101.0, 113.0, 127.0, 139.0, 151.0, 163.0, 179.0, 191.0, 211.0,
    ];
    let recorded = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/grid/reference/flow.txt"
    );
    let recorded = std::fs::read_to_string(recorded).unwrap();
    for (case, trunk) in [("private", None), ("uplink", Some("trunk".to_owned()))] {
        let mut links: Vec<_> = (0..9)
            .map(|k| shared(&format!("l{k}"), 100.0, 0.001))
            .collect();
        links.push(shared("trunk", 200.0, 0.0005));
        let slaves: Vec<_> = (0..)
            .zip(POWERS)
            .map(|(k, power)| {
                (
                    power,
                    trunk.iter().cloned().chain([format!("l{k}")]).collect(),
                )
            })
            .collect();
        let platform = routed("workqueue", links, &slaves);
        let load = (0..30)
            .map(|k| Task::new(k, 0.0, 100.0 * (1 + k % 7) as f64, 8.0 * (1 + k % 3) as f64));
        let (_, outcomes) = run(
            &Simulator::new(&platform)
                .with_network(Network::Flow)
                .with_result_size(0.08),
            load.collect(),
        );

        let lines = recorded
            .lines()
            .skip_while(|&line| line != case)
            .skip(1)
            .take_while(|line| line.starts_with("task"));
        assert_eq!(lines.clone().count(), 30);
        for line in lines {
            let words: Vec<_> = line.split(' ').collect();
            let outcome = &outcomes[words[1].parse::<usize>().unwrap()];
            assert_eq!(outcome.host.to_string(), words[3], "{case}: {line}");
            assert!(
                (outcome.finish - words[5].parse::<f64>().unwrap()).abs() < 1e-6,
                "{case}: {line}: {}",
                outcome.finish
            );
        }
    }
}
