//! Gridloom's policies driving a simulator of your own, which needs only `gridloom-policy`.
//!
//! This one has no network and no failures: each host runs its tasks in the order they were sent.

use gridloom::policy::dispatch::{Decision, Dispatcher, Factory, Request, Slave, TaskId};

const POWERS: [f64; 3] = [100.0, 200.0, 400.0];

/// The time at which `policy` finishes a bag of tasks.
fn makespan(policy: &Factory, works: &[f64]) -> anyhow::Result<f64> {
    let slaves = (0..)
        .zip(POWERS)
        .map(|(name, power)| Slave::new(name, power));
    let mut master = Dispatcher::new(policy.build(), slaves.collect());
    let mut arrivals = works.iter();
    let mut running: Vec<(f64, TaskId, usize)> = Vec::new();
    let (mut now, mut free_at, mut must_settle) = (0.0_f64, [0.0; POWERS.len()], false);

    master.start(now)?;
    loop {
        for decision in master.decisions() {
            match *decision {
                Decision::Send { task, slave } => {
                    let work = master.view(now).task(task).map_or(0.0, |task| task.work);
                    free_at[slave] = now.max(free_at[slave]) + work / POWERS[slave];
                    running.push((free_at[slave], task, slave));
                }
                Decision::Settle => must_settle = true,
                other => anyhow::bail!("this simulator cannot carry out {other:?}"),
            }
        }
        running.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let Some(&work) = arrivals.next() {
            master.submit(now, Request::new(now, work, 0.0))?;
        } else if std::mem::take(&mut must_settle) {
            master.settle(now)?;
        } else if let Some((end, task, slave)) = running.pop() {
            now = end;
            master.finish(now, task, slave)?;
        } else {
            return Ok(now);
        }
    }
}

fn main() -> anyhow::Result<()> {
    let works: Vec<f64> = (1..=20).map(|n| f64::from(n * 37 % 23) * 100.0).collect();
    for name in [
        "round-robin",
        "workqueue",
        "mct",
        "min-min",
        "max-min",
        "sufferage",
    ] {
        println!(
            "{name:<12} {:6.2} s",
            makespan(&Factory::named(name)?, &works)?
        );
    }
    let bound = works.iter().sum::<f64>() / POWERS.iter().sum::<f64>();
    println!("{:<12} {bound:6.2} s", "lower bound");
    Ok(())
}
