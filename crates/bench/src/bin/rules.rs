//! Whole simulations under a rule file, beside the same policy in Rust.

use anyhow::{Result, ensure};
use gridloom::core::Task;
use gridloom::grid::Simulator;
use gridloom::model::{Cluster, Duplex, Host, Link, Model, Platform};
use gridloom::policy::dispatch::{self, Decisions, Factory, Policy, View};
use gridloom::policy::rules;
use gridloom::workload::generate::{Arrivals, TaskGenerator};
use gridloom_bench::{Target, cpu_seconds, report, report_against, side_by_side};

/// A cost that depends on the task, so that both sides must look at every slave.
const SOONEST: &str = "CRESCENT(([MFE] + [TCT]) / [PP] + [TCMT] / [LC])";

struct Soonest;

impl Policy for Soonest {
    fn on_arrival(&mut self, task: &dispatch::Request, view: &View, decisions: &mut Decisions) {
        let slave = view.best_slave(|slave| {
            (slave.outstanding_work + task.work) / slave.power + task.data / slave.mean_bandwidth
        });
        decisions.send(task.id, slave);
    }
}

fn platform(slaves: u64) -> Result<Platform> {
    let uplink = Link::new("uplink", 1e6, 1e-6)
        .with_ends("m", "c")
        .with_duplex(Duplex::Split);
    let model = Model::new()
        .with_host(Host::new("m", 1.0).with_master("round-robin", ["c"]))
        .with_cluster(Cluster::new("c", slaves, 100.0, 1e6, 1e-6))
        .with_link(uplink);
    Ok(Platform::new(&model)?)
}

fn main() -> Result<()> {
    for (name, rule, rust, scans) in [
        ("round-robin", "FIFO", Factory::named("round-robin")?, false),
        (
            "least work",
            "CRESCENT([MFE])",
            Factory::named("least-work")?,
            false,
        ),
        (
            "soonest end",
            SOONEST,
            Factory::new("soonest", || Soonest),
            true,
        ),
    ] {
        let text = format!("SCHEDULER S STATIC TASK SCHEDULER: FIFO RESOURCE SCHEDULER: {rule}");
        let file = Factory::from(rules::parse(&text)?);
        for slaves in [10, 1000] {
            let count = if scans && slaves > 10 {
                50_000
            } else {
                500_000
            };
            // The hosts are 80% busy.
            let tasks: Vec<Task> =
                TaskGenerator::new(count, "exponential(800)".parse()?, "uniform(1, 9)".parse()?)
                    .with_arrivals(Arrivals::poisson(10.0 / slaves as f64))
                    .generate()?
                    .collect();
            let platform = platform(slaves)?;
            let run = |policy: &Factory| {
                let simulation = Simulator::new(&platform).with_policy(policy.clone());
                cpu_seconds(|| simulation.run(tasks.iter().cloned(), ()))
            };
            ensure!(
                run(&file).1? == run(&rust).1?,
                "{name}: the two schedules differ"
            );
            let [file, rust] =
                side_by_side(5, [&mut || Ok(run(&file).0), &mut || Ok(run(&rust).0)])?;
            let what = format!("{name}, {slaves} slaves");
            report(
                &format!("{what}: in Rust"),
                count as f64 / rust,
                "tasks per CPU second",
            );
            report_against(
                &format!("{what}: rule file"),
                file / rust,
                "x the time",
                Target::AtMost(3.0),
            );
        }
    }
    Ok(())
}
