//! Gridloom's own policy: its rules in small cases, and its claim on larger ones.

use gridloom_core::Task;
use gridloom_grid::{Network, Simulator};
use gridloom_model::{Cluster, Host, Model, Platform};
use gridloom_random::Seed;

use crate::{link, named, rounded, run, star};

/// Each task's host, when it left the master and when it started.
fn departures(platform: &Platform, sizes: &[(f64, f64)]) -> Vec<(u32, f64, f64)> {
    let tasks: Vec<_> = (0..)
        .zip(sizes)
        .map(|(id, size)| Task::new(id, 0.0, size.0, size.1))
        .collect();
    let simulation = Simulator::new(platform).with_result_size(0.0);
    let (outcomes, _) = run(&simulation, named("network-aware"), &tasks);
    outcomes
        .iter()
        .map(|one| (one.host, rounded(one.master_wait), rounded(one.start)))
        .collect()
}

fn near_and_far() -> Platform {
    star([(Host::new("near", 1.0), 8.0), (Host::new("far", 2.0), 1.0)])
}

#[test]
fn the_short_task_goes_first_and_the_next_arrives_as_it_ends() {
    // The far host is faster, but would end the large task at 8 + 2, against 3 + 4.
    let found = departures(&near_and_far(), &[(4.0, 8.0), (2.0, 8.0)]);
    assert_eq!(found, [(0, 2.0, 3.0), (0, 0.0, 1.0)]);
}

#[test]
fn a_worse_host_is_used_once_enough_tasks_wait_behind() {
    // The second task loses 10 - 9 = 1 s by going far. Each task behind it gains
    // 1 / (1/4 + 1/8) s.
    let second_host = |count| departures(&near_and_far(), &vec![(4.0, 8.0); count])[1].0;
    assert_eq!([second_host(2), second_host(3)], [0, 1]);
}

fn behind_one_uplink(nodes: u64, bandwidth: f64) -> Platform {
    let model = Model::new()
        .with_host(Host::new("m", 1.0).with_master("workqueue", ["c"]))
        .with_cluster(Cluster::new("c", nodes, 100.0, 1024.0, 0.0))
        .with_link(link("m", "c", bandwidth, 0.0));
    Platform::new(&model).unwrap()
}

#[test]
fn tasks_wait_for_a_busy_link_at_the_master() {
    let found = departures(
        &behind_one_uplink(3, 8.0),
        &[(900.0, 32.0), (900.0, 16.0), (900.0, 8.0)],
    );
    assert!(
        found.iter().map(|row| row.1).eq([3.0, 1.0, 0.0]),
        "{found:?}"
    );
}

#[test]
fn it_beats_the_paper_s_policies_where_the_network_matters() {
    let uneven = [(100.0, 100.0), (100.0, 50.0), (400.0, 5.0), (200.0, 10.0)];
    let uneven = star(
        (0..)
            .zip(uneven)
            .map(|(at, (power, bandwidth))| (Host::new(format!("h{at}"), power), bandwidth)),
    );
    for platform in [uneven, behind_one_uplink(8, 40.0)] {
        for (seed, network) in
            (1..=3).flat_map(|seed| [(seed, Network::StoreAndForward), (seed, Network::Flow)])
        {
            let (mut draws, mut now) = (Seed::new(seed).stream("tasks"), 0.0);
            let task = |id| {
                now += draws.exponential(3.0);
                Task::new(id, now, draws.exponential(500.0), draws.exponential(100.0))
            };
            let tasks: Vec<_> = (0..500).map(task).collect();
            let simulation = Simulator::new(&platform).with_network(network);
            let mean = |policy| {
                run(&simulation, named(policy), &tasks)
                    .1
                    .turnaround_s
                    .unwrap()
                    .mean
            };
            let ours = mean("network-aware");
            for rival in ["round-robin", "workqueue", "dynamic-fpltf"] {
                assert!(
                    ours < 0.95 * mean(rival),
                    "{network}: {ours} against {rival} {}",
                    mean(rival)
                );
            }
        }
    }
}
