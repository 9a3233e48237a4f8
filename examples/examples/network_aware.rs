//! Where the `network-aware` policy wins, and where it does not.
//!
//! Every policy runs the same synthetic workloads. The table gives seconds, averaged over seeds.

use std::fmt::Write;

use gridloom::experiment::grid::{Scenario, policy};
use gridloom::experiment::model;
use gridloom::grid::{Network, Summary};

const POLICIES: [&str; 5] = [
    "round-robin",
    "workqueue",
    "dynamic-fpltf",
    "min-min",
    "network-aware",
];
const SEEDS: u64 = 10;

/// The MFlop/s and the Mbit/s of each host. The fastest are the hardest to reach.
const UNEVEN: [(f64, f64); 4] = [(100.0, 100.0), (100.0, 50.0), (200.0, 10.0), (400.0, 5.0)];
const EVEN: [(f64, f64); 4] = [(200.0, 1000.0); 4];

const UPLINK: &str = "HOST m 100 0 MASTER RoundRobin LMAQ c
    CLUSTER c 8 100 10000 0 --- HEADLESS
    LINK up 40 0.01 0 CONNECTS m c SPLIT";

const STREAM: &str = "TASKS 2000 WORK exponential(500) DATA exponential(100) POISSON 3";
const BUSY_STREAM: &str = "TASKS 2000 WORK exponential(2200) DATA 1 POISSON 3";
const ALIKE: &str = "TASKS 2000 WORK 2000 DATA 1 POISSON 3";
const BAG: &str = "TASKS 40 WORK exponential(2000) DATA 1 BURST 0";

type Measure = (&'static str, fn(&Summary) -> Option<f64>);
const MEAN: Measure = ("mean turnaround", |run| {
    Some(run.turnaround_s.as_ref()?.mean)
});
const WORST: Measure = ("worst turnaround", |run| {
    Some(run.turnaround_s.as_ref()?.max)
});
const MAKESPAN: Measure = ("makespan", |run| run.makespan_s);

fn star(hosts: [(f64, f64); 4]) -> anyhow::Result<String> {
    let mut text = "HOST m 100 0 MASTER RoundRobin LMAQ h0 h1 h2 h3\n".to_owned();
    for (at, (power, bandwidth)) in hosts.iter().enumerate() {
        writeln!(text, "HOST h{at} {power} 0 SLAVE")?;
        writeln!(text, "LINK l{at} {bandwidth} 0.01 0 CONNECTS m h{at} SPLIT")?;
    }
    Ok(text)
}

fn main() -> anyhow::Result<()> {
    let (uneven, even) = (star(UNEVEN)?, star(EVEN)?);
    let (queues, flows) = (Network::StoreAndForward, Network::Flow);
    let cases = [
        ("uneven links", &*uneven, STREAM, queues, MEAN),
        ("uneven links, as flows", &uneven, STREAM, flows, MEAN),
        ("one shared uplink", UPLINK, STREAM, queues, MEAN),
        ("one shared uplink, as flows", UPLINK, STREAM, flows, MEAN),
        ("fast links, equal tasks", &even, ALIKE, queues, MEAN),
        ("fast links, busy hosts", &even, BUSY_STREAM, queues, MEAN),
        ("fast links, busy hosts", &even, BUSY_STREAM, queues, WORST),
        ("fast links, one bag", &even, BAG, queues, MAKESPAN),
    ];
    let policies = POLICIES
        .map(policy)
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    println!(
        "{:46}{}",
        "",
        POLICIES.map(|name| format!("{name:>15}")).concat()
    );
    for (name, grid, load, network, (measure, read)) in cases {
        let model = model::parse(&format!("VERSION 1\n{grid}\nLOAD RANDOM {load}"))?;
        let scenario = Scenario::from_document(&model)?.with_network(network);
        let mut means = [0.0; POLICIES.len()];
        for seed in 1..=SEEDS {
            let runs = scenario.clone().with_seed(seed).compare(&policies)?;
            for (mean, run) in means.iter_mut().zip(runs) {
                *mean += read(&run.summary).unwrap_or(0.0) / SEEDS as f64;
            }
        }
        let least = means.into_iter().fold(f64::INFINITY, f64::min);
        let mark = |mean: f64| if mean <= least * 1.01 { '*' } else { ' ' };
        let cells = means.map(|mean| format!("{mean:>14.1}{}", mark(mean)));
        println!("{name:<29}{measure:<17}{}", cells.concat().trim_end());
    }
    println!("\n* within 1% of the best");
    Ok(())
}
