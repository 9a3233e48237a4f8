//! Against other people's models and traces.

use std::path::PathBuf;

use gridloom_experiment::grid::{Masters, Scenario, policy};

use crate::{assert_within, fixture};

fn shared(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("GRIDLOOM_SHARED").expect("GRIDLOOM_SHARED is set")).join(name)
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn silva_table_3_is_reproduced() {
    let grid = Scenario::open(fixture("grid/reference/fig7.Workqueue.imsx")).unwrap();
    let grid = grid.with_trace(shared("data/traces/NASA-iPSC-1993-3.1-cln.swf.gz"));
    for (name, time, processors, points, network) in [
        ("round-robin", 7.9538e6, 76.3427, 0.1, 98.9820),
        ("workqueue", 7.9539e6, 78.4083, 4.0, 99.0194),
        ("dynamic-fpltf", 7.9492e6, 85.3618, 4.0, 97.9667),
    ] {
        let summary = grid
            .clone()
            .with_policy(policy(name).unwrap())
            .run()
            .unwrap()
            .summary;
        let found = (
            summary.simulated_time_s,
            summary.processor_idle_pct.unwrap(),
            summary.network_idle_pct.unwrap(),
        );
        println!("{name}: {found:?}");
        assert_within(found.0, time, 0.001 * time, name);
        assert_within(found.1, processors, points, name);
        assert_within(found.2, network, 1.5, name);
    }
}

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn the_authors_model_and_trace_match_ispd() {
    let grid = Scenario::open(shared("data/ispd/v1.3/some_users.imsx")).unwrap();
    let grid = grid
        .with_trace(shared("data/ispd/v1.3/iSPD_trace.wmsx"))
        .with_masters(Masters::All);
    for (name, time, processors, network) in [
        (
            "RoundRobin",
            1751.606370104396,
            82.45892905820973,
            48.57127319275102,
        ),
        (
            "Workqueue",
            1953.5861372181073,
            83.8072353455829,
            53.371503522634484,
        ),
        (
            "DynamicFPLTF",
            1762.073076717838,
            82.5363929643759,
            48.83905379135356,
        ),
    ] {
        let summary = grid
            .clone()
            .with_policy(policy(name).unwrap())
            .run()
            .unwrap()
            .summary;
        assert_within(summary.simulated_time_s, time, 1e-9, name);
        assert_within(summary.processor_idle_pct.unwrap(), processors, 1e-9, name);
        assert_within(summary.network_idle_pct.unwrap(), network, 1e-9, name);
    }
}
