//! Energy and cost, against sums worked by hand.

use gridloom_cluster::{Closure, ClosureKind, Moment, NodeType, Nodes, Site};
use gridloom_experiment::site::{Consumption, Energy, Factory, Scenario, Tariff, Workload};

use crate::{HOUR, job};

/// Over ten hours on two nodes of 100 W idle and 500 W busy, one job holds a node for the first two
/// hours, and another holds half of it for the last four.
fn scenario() -> Scenario {
    let mut node = NodeType::new("cpu", 2, 8);
    (node.idle_watts, node.busy_watts, node.price) = (Some(100.0), Some(500.0), Some(6000.0));
    let jobs = [
        job(1, 0.0, 2.0 * HOUR, 8).with_account("a"),
        job(2, 6.0 * HOUR, 4.0 * HOUR, 4).with_account("b"),
    ];
    let tariff = Tariff::new().with_per_kwh(0.5).with_lifetime(1000.0 * HOUR);
    let scenario = Scenario::new(Workload::new(jobs), Site::new("two").with_node_type(node));
    scenario
        .with_tariff(tariff)
        .with_policy("fcfs".parse::<Factory>().unwrap())
}

fn energy(scenario: &Scenario) -> Energy {
    scenario.run().unwrap().energy.unwrap()
}

fn figures(used: &Consumption) -> [Option<f64>; 3] {
    [used.energy_kwh, used.energy_cost, used.hardware_cost]
        .map(|value| value.map(|value| (value * 1e6).round() / 1e6))
}

#[test]
fn jobs_pay_for_their_share_and_the_rest_is_idle() {
    let energy = energy(&scenario());
    assert!(
        energy
            .accounts
            .iter()
            .all(|account| figures(account) == [1.0, 0.5, 12.0].map(Some))
    );
    assert_eq!(figures(&energy.idle), [1.6, 0.8, 96.0].map(Some));
    assert_eq!(figures(&energy.total), [3.6, 1.8, 120.0].map(Some));
}

#[test]
fn nodes_that_are_off_or_absent_draw_nothing() {
    let mut scenario = scenario();
    scenario.tariff.power_down_after = Some(HOUR);
    // The first node sleeps from hour 3 to 6, and the second from hour 1 on.
    assert_eq!(
        (
            figures(&energy(&scenario).total)[0],
            energy(&scenario).wake_ups
        ),
        (Some(2.4), Some(1))
    );
    let arrival = Closure::new(ClosureKind::Absent, None, Some(Moment::Trace(7.0 * HOUR)));
    scenario
        .site
        .calendar
        .push(arrival.with_nodes(Nodes::new("cpu", 2..=2)));
    assert_eq!(
        figures(&energy(&scenario).total),
        [2.4, 1.2, 78.0].map(Some)
    );
    // A second entry for the same node and time takes nothing more away.
    let once = energy(&scenario);
    scenario.site.calendar.extend_from_within(..);
    assert_eq!(energy(&scenario), once);
}

#[test]
fn energy_is_never_counted_from_missing_figures() {
    let mut scenario = scenario();
    scenario.site.node_types[0].busy_watts = None;
    assert!(
        scenario
            .run()
            .unwrap_err()
            .to_string()
            .contains("busy_watts")
    );
    scenario.tariff.per_kwh = None;
    assert_eq!(figures(&energy(&scenario).total), [None, None, Some(120.0)]);
}
