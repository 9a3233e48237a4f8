use gridloom_model::platform::{Node, RouteId};
use gridloom_model::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{pair, two_way};

fn names(platform: &Platform, route: RouteId) -> String {
    let names: Vec<_> = platform
        .route(route)
        .iter()
        .map(|&hop| platform.elements()[hop as usize].name.to_string())
        .collect();
    names.join(" ")
}

fn both_ways(model: &Model, master: usize, slave: usize) -> [String; 2] {
    let platform = Platform::new(model).unwrap();
    let slave = platform.masters()[master].slaves[slave];
    [slave.down, slave.up].map(|route| names(&platform, route))
}

fn two_clusters() -> Model {
    Model::new()
        .with_cluster(Cluster::new("headed", 2, 30.0, 1.0, 0.0).with_head("rr"))
        .with_cluster(Cluster::new("flat", 2, 10.0, 1.0, 0.0))
        .with_host(Host::new("m", 1000.0).with_master("rr", ["flat", "headed"]))
        .with_link(two_way("f", "m", "flat"))
        .with_link(two_way("h", "m", "headed").with_duplex(Duplex::Shared))
}

#[test]
fn a_head_is_one_slave_and_a_headless_cluster_is_its_nodes() {
    let model = two_clusters().with_outage(Outage::listed("flat#2", [(1.0, 2.0)]));
    let platform = Platform::new(&model).unwrap();
    let workers: Vec<_> = platform
        .workers()
        .iter()
        .map(|worker| worker.name.to_string())
        .collect();
    assert_eq!(workers, ["headed#1", "headed#2", "flat#1", "flat#2"]);
    let nodes: Vec<_> = platform.masters()[0]
        .slaves
        .iter()
        .map(|slave| slave.node)
        .collect();
    assert_eq!(nodes, [Node::Worker(2), Node::Worker(3), Node::Master(1)]);
    assert_eq!((platform.host_count(), platform.mean_power()), (5, 20.0));
    assert_eq!(platform.outages()[0].workers, 3..4);
    assert_eq!(both_ways(&model, 0, 1), ["f flat", "flat f:back"]);
    assert_eq!(both_ways(&model, 0, 2), ["h", "h"]);
    assert_eq!(both_ways(&model, 1, 0), ["headed", "headed"]);
}

#[test]
fn receivers_are_resolved_in_order() {
    let named = Receivers::Named(vec!["headed".into(), "m".into()]);
    for (receivers, expected) in [
        (Receivers::All, &[0, 1][..]),
        (Receivers::Top, &[0]),
        (named, &[1, 0]),
    ] {
        let platform = Platform::new(&two_clusters().with_receivers(receivers)).unwrap();
        assert_eq!(platform.receiving_masters(), expected);
    }
}

#[test]
fn a_given_route_replaces_the_shortest_in_its_direction() {
    let slow = Link::new("slow", 1.0, 9.0).with_duplex(Duplex::Split);
    let route = Route::new(
        "m",
        "a",
        [Hop::new("slow").with_reversed(true), Hop::new("l")],
    );
    let model = pair().with_link(slow);
    assert_eq!(
        both_ways(&model.clone().with_route(route.clone()), 0, 0),
        ["slow:back l", "l:back"]
    );
    assert_eq!(
        both_ways(&model.with_route(route.with_two_way(true)), 0, 0),
        ["slow:back l", "l:back slow"]
    );

    let to_cluster = two_clusters().with_route(Route::new("m", "flat", ["h"]).with_two_way(true));
    assert_eq!(both_ways(&to_cluster, 0, 0), ["h flat", "flat h"]);
}

/// Vertices 0 to 3 are hosts, and 4 to 8 are internet nodes.
const HOSTS: usize = 4;
const VERTICES: usize = 9;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Floyd and Warshall's algorithm, through internet nodes only, is the reference.
    #[test]
    fn routes_are_the_shortest_that_cross_no_host(
        edges in prop::collection::vec((0..VERTICES, 0..VERTICES, 1.0..1000.0, 0.0..50.0, 0.0..0.9), 15..70),
        delays in prop::array::uniform9(0.0..50.0),
    ) {
        let name = |vertex: usize| format!("v{vertex}");
        let mut model = Model::new();
        model.hosts.extend([0, 1].map(|master| Host::new(name(master), 1.0).with_master("rr", [name(2), name(3)])));
        model.hosts.extend([2, 3].map(|worker| Host::new(name(worker), 1.0)));
        model.internets.extend((HOSTS..VERTICES).map(|vertex| Internet::new(name(vertex), 10_000.0, delays[vertex])));
        let mut cost = [[f64::INFINITY; VERTICES]; VERTICES];
        for (index, &(from, to, bandwidth, latency, load)) in edges.iter().enumerate() {
            model.links.push(Link::new(format!("l{index}"), bandwidth, latency).with_load(load).with_ends(name(from), name(to)));
            cost[from][to] = cost[from][to].min(10_000.0 / (bandwidth * (1.0 - load)) + latency);
        }
        for via in HOSTS..VERTICES {
            for (from, to) in (0..VERTICES).flat_map(|from| (0..VERTICES).map(move |to| (from, to))) {
                cost[from][to] = cost[from][to].min(cost[from][via] + 1.0 + delays[via] + cost[via][to]);
            }
        }
        let pairs = [(0, 2), (0, 3), (1, 2), (1, 3)];
        let missing = pairs.iter().flat_map(|&(m, s)| [cost[m][s], cost[s][m]]).filter(|cost| cost.is_infinite()).count();
        match Platform::new(&model) {
            Err(error) => prop_assert_eq!(error.problems.iter().filter(|problem| problem.is_error()).count(), missing),
            Ok(platform) => for (master, worker) in pairs {
                let slave = platform.masters()[master].slaves[worker - 2];
                for (route, from, to) in [(slave.down, master, worker), (slave.up, worker, master)] {
                    let elements = platform.route(route).iter().map(|&hop| &platform.elements()[hop as usize]);
                    let time: f64 = elements.map(|element| element.transfer_time(10_000.0)).sum();
                    prop_assert!((time - cost[from][to]).abs() < 1e-6);

                    let hops = names(&platform, route);
                    let mut at = name(from);
                    for link in hops.split(' ').step_by(2) {
                        let ends = model.links[link[1..].parse::<usize>().unwrap()].ends.as_ref().unwrap();
                        prop_assert_eq!(&ends.from, &at);
                        at.clone_from(&ends.to);
                    }
                    prop_assert_eq!(at, name(to));
                }
            },
        }
    }
}

#[test]
fn any_two_hosts_have_a_route() {
    let model = two_clusters()
        .with_host(Host::new("top", 1.0).with_master("rr", ["m", "a", "b", "c"]))
        .with_host(Host::new("a", 1.0))
        .with_host(Host::new("b", 1.0))
        .with_host(Host::new("c", 1.0))
        .with_internet(Internet::new("net", 100.0, 0.0))
        .with_link(two_way("tm", "top", "m"))
        .with_link(two_way("t", "top", "net"))
        .with_link(two_way("la", "a", "net"))
        .with_link(two_way("lb", "b", "net"))
        .with_link(two_way("lc", "top", "c"))
        .with_route(Route::new("b", "a", ["lb"]));
    let platform = Platform::new(&model).unwrap();
    let mut router = platform.router();
    let [a, b, c, headed, headed_2, flat, flat_2] = [0, 1, 2, 3, 4, 5, 6].map(Node::Worker);
    let (m, head) = (Node::Master(0), Node::Master(2));
    for (from, to, expected) in [
        (a, a, ""),
        (a, b, "la net lb:back"),
        (b, a, "lb"),
        (a, c, "la net t:back lc"),
        (flat, flat_2, "flat"),
        (headed, headed_2, "headed"),
        (head, headed, "headed"),
        (m, flat, "f flat"),
        (m, headed, "h headed"),
        (flat, headed, "flat f:back h headed"),
        (headed, c, "headed h tm:back lc"),
    ] {
        let hops = router.route(from, to).unwrap().into_iter();
        let names: Vec<_> = hops
            .map(|hop| platform.elements()[hop as usize].name.to_string())
            .collect();
        assert_eq!(names.join(" "), expected);
    }
    assert_eq!(router.route(a, Node::Worker(7)), None);
}
