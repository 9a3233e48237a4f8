//! The network on its own, as another simulator drives it.

use gridloom_grid::{Network, Transfers};
use gridloom_model::{Host, Platform};

use crate::{assert_near, star};

/// Elements 0 and 2 are the links of 10 Mbit/s and 1 s to two hosts.
fn network(model: Network) -> Transfers<u32> {
    let hosts = [Host::new("a", 1.0), Host::new("b", 1.0)];
    Transfers::new(
        &Platform::new(&star("rr", hosts, 10.0, 1.0)).unwrap(),
        model,
    )
}

fn ends(network: &mut Transfers<u32>) -> Vec<f64> {
    let deliveries = std::iter::from_fn(|| network.pop_finished(f64::INFINITY).unwrap());
    (deliveries.flat_map(|end| [end.tag.into(), end.time, end.transfer_s, end.wait_s])).collect()
}

#[test]
fn transfers_queue_or_share_on_a_route_that_is_added_late() {
    for (model, expected) in [
        // The second waits at the first link until 5 s, and then takes 2 s on each.
        (
            Network::StoreAndForward,
            [0.0, 5.0, 5.0, 0.0, 1.0, 9.0, 4.0, 4.0],
        ),
        // From 3 s the first has 20 Mbit left and two thirds of the link.
        (Network::Flow, [0.0, 6.0, 5.0, 1.0, 1.0, 6.0, 3.0, 2.0]),
    ] {
        let mut network = network(model);
        let near = network.add_route(&[0]).unwrap();
        network.start(0.0, near, 40.0, 0).unwrap();
        assert_eq!(network.pop_finished(1.0), Ok(None));
        let far = network.add_route(&[0, 2]).unwrap();
        network.start(1.0, far, 10.0, 1).unwrap();
        assert_eq!(network.time_alone(far, 10.0), expected[6]);
        let found = ends(&mut network.clone());
        assert_eq!(found, ends(&mut network));
        let mut rows: Vec<_> = found.chunks(4).collect();
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert_near(rows.concat(), &expected);
        assert_eq!(network.next_event(), None);
    }
}

#[test]
fn misuse_is_refused_and_does_no_harm() {
    let mut network = network(Network::Flow);
    assert!(network.add_route(&[]).is_err() && network.add_route(&[4]).is_err());
    let route = network.add_route(&[0]).unwrap();
    network.start(2.0, route, 0.0, 0).unwrap();
    for (now, mbit) in [
        (1.0, 1.0),
        (4.0, 1.0),
        (f64::NAN, 1.0),
        (2.0, -1.0),
        (2.0, f64::NAN),
    ] {
        assert!(network.start(now, route, mbit, 1).is_err(), "{now} {mbit}");
    }
    assert_eq!(ends(&mut network), [0.0, 3.0, 1.0, 0.0]);
}
