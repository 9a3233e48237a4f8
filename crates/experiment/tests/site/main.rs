//! Replays on a site, and the plans that are made from them.

mod draft;
mod energy;
mod purchase;
mod recorded;
mod what_if;

use gridloom_cluster::{Job, NodeType, Partition, Site};
use gridloom_experiment::site::{Scenario, Workload};
use gridloom_random::Seed;

const HOUR: f64 = 3600.0;

fn job(id: u64, submit: f64, run_time: f64, cores: u32) -> Job {
    let job = gridloom_core::Job::new(id, submit)
        .with_run_time(run_time)
        .with_requested_time(2.0 * run_time);
    job.with_processors(cores)
        .with_nodes(1)
        .with_user(id % 3)
        .into()
}

/// Two plain nodes, a large one and one with GPUs, and more jobs than they can serve promptly.
fn busy_site(seed: u64) -> Scenario {
    let site = Site::new("busy")
        .with_node_type(NodeType::new("cpu", 2, 4))
        .with_node_type(NodeType::new("big", 1, 12))
        .with_node_type(NodeType::new("gpu", 1, 4).with_gpus("gpu", 2))
        .with_partition(Partition::new("batch", ["cpu", "big"]))
        .with_partition(Partition::new("gpu", ["gpu"]));
    let (mut random, mut now) = (Seed::new(seed).stream("jobs"), 0.0);
    let jobs = (0..80).map(|id| {
        now += random.exponential(100.0).round();
        let job = |cores, run_time: f64| {
            job(id, now, run_time.round() + 60.0, cores).with_account(["a", "b"][id as usize % 2])
        };
        match random.index(4) {
            0 => job(1, random.exponential(700.0))
                .with_partition("gpu")
                .with_gpus(1),
            _ => job(1 << random.index(4), random.exponential(700.0)).with_partition("batch"),
        }
    });
    Scenario::new(Workload::new(jobs), site).with_policy(
        "easy"
            .parse::<gridloom_experiment::site::Factory>()
            .unwrap(),
    )
}
