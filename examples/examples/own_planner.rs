//! A workflow planner of your own, beside HEFT and an online scheduler, as run times grow less sure.
//!
//! Min-min looks at every task whose parents are placed, and places the one that can end first.

use anyhow::Result;
use gridloom::model::{Cluster, Duplex, Host, Link, Model, Platform};
use gridloom::stats::Moments;
use gridloom::workflow::plan::{Plan, Planner, Problem, Schedule};
use gridloom::workflow::policy::Factory;
use gridloom::workflow::{Error, Generator, Simulator};

struct MinMin;

impl Planner for MinMin {
    fn plan(&self, problem: &Problem) -> Result<Plan, Error> {
        let mut schedule = Schedule::new(problem);
        loop {
            let open =
                (0..problem.workflow().tasks().len()).filter(|&task| schedule.slot(task).is_none());
            let pairs = open
                .flat_map(|task| (0..problem.hosts().list().len()).map(move |host| (task, host)));
            let slots =
                pairs.filter_map(|(task, host)| Some((task, schedule.earliest(task, host)?)));
            match slots.min_by(|(_, a), (_, b)| a.end.total_cmp(&b.end)) {
                Some((task, slot)) => schedule.place(task, slot.host)?,
                None => return schedule.finish(),
            };
        }
    }
}

fn main() -> Result<()> {
    let link = |to| {
        Link::new(format!("to-{to}"), 1000.0, 0.001)
            .with_ends("store", to)
            .with_duplex(Duplex::Split)
    };
    let model = Model::new()
        .with_host(Host::new("store", 1000.0).with_master("rr", ["old", "new"]))
        .with_cluster(Cluster::new("old", 4, 1000.0, 10_000.0, 0.0001))
        .with_cluster(Cluster::new("new", 2, 3000.0, 10_000.0, 0.0001))
        .with_link(link("old"))
        .with_link(link("new"));
    let platform = Platform::new(&model)?;
    let workflow = Generator::layered(6, 12, 2).generate()?;

    println!("Mean makespan of 10 runs, in seconds, by the spread of run times");
    println!("{:<8}{:>8}{:>8}{:>8}", "policy", "0", "0.3", "0.6");
    for policy in [
        Factory::of_planner("min-min", MinMin),
        "heft".parse()?,
        "list".parse()?,
    ] {
        print!("{:<8}", policy.name());
        for sigma in [0.0, 0.3, 0.6] {
            let mut makespans = Moments::new();
            for seed in 0..10 {
                let simulator = Simulator::new(&platform)
                    .with_run_time_factor(format!("log-normal(1, {sigma})").parse()?)
                    .with_seed(seed);
                makespans.push(
                    simulator
                        .run([(0.0, workflow.clone())], policy.build(), ())?
                        .makespan_s,
                );
            }
            print!("{:>8.1}", makespans.mean().unwrap_or(f64::NAN));
        }
        println!();
    }
    Ok(())
}
