//! Queues at hosts and links, several masters, and the metrics.

use gridloom_core::Task;
use gridloom_grid::{Network, Simulator};
use gridloom_model::{Cluster, Host, Model, Platform};

use crate::{WIDE, assert_near, link, run, star, tasks};

#[test]
fn cores_serve_one_queue() {
    let platform = Platform::new(&star(
        "round-robin",
        [Host::new("a", 10.0).with_cores(2)],
        WIDE,
        0.0,
    ))
    .unwrap();
    let load = tasks(&[
        (0.0, 50.0, 0.0),
        (0.0, 20.0, 0.0),
        (1.0, 40.0, 0.0),
        (1.5, 30.0, 0.0),
    ]);
    let (summary, outcomes) = run(&Simulator::new(&platform), load);
    assert_near(
        outcomes.iter().map(|outcome| outcome.start),
        &[0.0, 0.0, 2.0, 5.0],
    );
    // 14 of 16 core-seconds were used.
    assert_near(
        [
            summary.simulated_time_s,
            summary.processor_idle_pct.unwrap(),
            summary.efficiency_pct.unwrap(),
        ],
        &[8.0, 12.5, 87.5],
    );
}

#[test]
fn the_parts_of_a_turnaround_are_told_apart() {
    let platform = Platform::new(&star(
        "round-robin",
        [Host::new("a", 20.0).with_load(0.5)],
        10.0,
        1.0,
    ))
    .unwrap();
    let load = tasks(&[(0.0, 100.0, 20.0), (1.0, 10.0, 10.0)]);
    let (summary, outcomes) = run(&Simulator::new(&platform).with_result_size(20.0), load);
    // The second crosses from 3 to 5, runs from 13 to 14, and returns behind the first, from 16 to 19.
    let second = &outcomes[1];
    assert_near(
        [
            second.master_wait,
            second.communication_wait,
            second.communication_time,
            second.processing_wait,
            second.finish,
        ],
        &[0.0, 4.0, 5.0, 8.0, 19.0],
    );
    assert_near(summary.links.iter().map(|link| link.busy_s), &[5.0, 6.0]);
    // At 20 MFlop/s the tasks need 5 s and 0.5 s; each took 13 s to the end of its processing.
    assert_near(
        summary.satisfaction_pct,
        &[100.0 * (5.0 + 0.5) / 13.0 / 2.0],
    );
}

#[test]
fn a_task_of_no_size_takes_only_the_latencies() {
    let platform = Platform::new(&star("workqueue", [Host::new("a", 10.0)], 10.0, 0.25)).unwrap();
    for network in [Network::StoreAndForward, Network::Flow] {
        let simulation = Simulator::new(&platform)
            .with_network(network)
            .with_result_size(0.0);
        let (summary, outcomes) = run(&simulation, tasks(&[(0.0, 0.0, 0.0); 2]));
        assert_near(outcomes.iter().map(|outcome| outcome.finish), &[0.5, 1.0]);
        assert_eq!(summary.processor_idle_pct, Some(100.0));
    }
}

#[test]
fn without_tasks_there_are_no_means() {
    let platform =
        Platform::new(&star("dynamic-fpltf", [Host::new("a", 10.0)], 10.0, 0.25)).unwrap();
    let (summary, _) = run(&Simulator::new(&platform), Vec::new());
    assert_eq!((summary.completed, summary.simulated_time_s), (0, 0.0));
    assert_eq!(
        (
            summary.processor_idle_pct,
            summary.satisfaction_pct,
            summary.turnaround_s
        ),
        (None, None, None)
    );
}

#[test]
fn a_result_climbs_through_every_master_that_passed_the_task_on() {
    let model = Model::new()
        .with_host(Host::new("top", 1.0).with_master("workqueue-per-core", ["mid"]))
        .with_host(Host::new("mid", 1.0).with_master("workqueue", ["c"]))
        .with_cluster(Cluster::new("c", 2, 10.0, WIDE, 0.25).with_head("round-robin"))
        .with_link(link("top", "mid", WIDE, 2.0))
        .with_link(link("mid", "c", WIDE, 1.0));
    let platform = Platform::new(&model).unwrap();
    let (_, outcomes) = run(&Simulator::new(&platform), tasks(&[(0.0, 100.0, 0.0); 2]));
    // The second reaches `mid` at 4, and waits until the first result does, at 14.5.
    assert_near(
        outcomes
            .iter()
            .flat_map(|outcome| [outcome.start, outcome.finish]),
        &[3.25, 16.5, 15.75, 29.0],
    );
    assert_near(
        [outcomes[1].master_wait, outcomes[1].communication_wait],
        &[10.5, 2.0],
    );
}

#[test]
fn masters_that_share_a_host_share_its_queue() {
    let model = star("workqueue", [Host::new("a", 10.0)], WIDE, 1.0)
        .with_host(
            Host::new("n", 1.0)
                .with_owner("nina")
                .with_master("workqueue", ["a"]),
        )
        .with_link(link("n", "a", WIDE, 0.5));
    let platform = Platform::new(&model).unwrap();
    let (summary, outcomes) = run(&Simulator::new(&platform), tasks(&[(0.0, 100.0, 0.0); 2]));
    assert_eq!(
        outcomes
            .iter()
            .map(|outcome| outcome.task.origin)
            .collect::<Vec<_>>(),
        [Some(0), Some(1)]
    );
    assert_near(outcomes.iter().map(|outcome| outcome.start), &[10.5, 0.5]);
    assert_near(
        summary.users.iter().flat_map(|user| user.mean_turnaround_s),
        &[21.5, 11.0],
    );
}

#[test]
fn masters_can_be_nested_deeply() {
    const DEPTH: usize = 5000;
    let mut model = Model::new().with_host(Host::new(format!("h{DEPTH}"), 1.0));
    for level in 0..DEPTH {
        let (upper, lower) = (format!("h{level}"), format!("h{}", level + 1));
        model = model
            .with_link(link(&upper, &lower, WIDE, 1.0))
            .with_host(Host::new(upper, 1.0).with_master("workqueue", [lower]));
    }
    let platform = Platform::new(&model).unwrap();
    let summary = Simulator::new(&platform)
        .run([Task::new(0, 0.0, 1.0, 0.0)], ())
        .unwrap();
    assert_near([summary.simulated_time_s], &[10_001.0]);
}

#[test]
fn idle_cores_take_no_memory() {
    let cluster = Cluster::new("c", 20_000, 1.0, WIDE, 0.0)
        .with_cores(65_536)
        .with_head("workqueue-per-core");
    let platform = Platform::new(&Model::new().with_cluster(cluster)).unwrap();
    let (summary, _) = run(&Simulator::new(&platform), tasks(&[(0.0, 5.0, 0.0); 3]));
    assert_near([summary.simulated_time_s], &[5.0]);
}
