//! A dispatch policy of your own, beside a built-in one.

use gridloom::experiment::grid::{Scenario, policy};
use gridloom::experiment::model;
use gridloom::policy::dispatch::{Decisions, Factory, Policy, Request, View};

/// Sends each task to the slave where its transfer and the work ahead of it add up to least.
struct Soonest;

impl Policy for Soonest {
    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
        let slave = view.best_slave(|slave| {
            slave.transfer_time(task.data) + slave.time_for(slave.outstanding_work + task.work)
        });
        decisions.send(task.id, slave);
    }
}

const MODEL: &str = "VERSION 1
    HOST m 100 0 MASTER RoundRobin LMAQ fast slow
    HOST fast 400 0 SLAVE
    HOST slow 100 0 SLAVE
    LINK a 10 0.01 0 CONNECTS m fast SPLIT
    LINK b 100 0.01 0 CONNECTS m slow SPLIT
    LOAD RANDOM TASKS 1000 WORK exponential(500) DATA uniform(1, 20) POISSON 2";

fn main() -> anyhow::Result<()> {
    let scenario = Scenario::from_document(&model::parse(MODEL)?)?;
    for results in scenario.compare(&[Factory::new("soonest", || Soonest), policy("workqueue")?])? {
        let mean = results.summary.turnaround_s.map_or(0.0, |times| times.mean);
        println!("{:<10} mean turnaround {mean:.2} s", results.policy);
    }
    Ok(())
}
