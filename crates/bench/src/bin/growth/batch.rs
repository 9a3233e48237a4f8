//! Batch policies against `easy` on real logs, against themselves on a longer queue, and forks.

use std::path::Path;

use anyhow::{Result, ensure};
use gridloom::batch::policy::{Builtin, Policy};
use gridloom::batch::{Job, Simulation, Simulator};
use gridloom::experiment::batch::TraceFile;
use gridloom::random::Seed;
use gridloom_bench::{
    Target, cpu_seconds, gridloom, report, report_against, run, shared, side_by_side,
};

pub fn policies() -> Result<()> {
    let ricc = shared("data/traces/RICC-2010-2.swf.gz")?;
    let lcg = shared("data/traces/LCG-2005.swf.gz")?;
    let users = shared("cases/growth/users1000.swf.gz")?;
    against_easy("RICC", &ricc, 8192, Builtin::Conservative, 30.0)?;
    for policy in [Builtin::EasyExpansion, Builtin::FairShare] {
        against_easy("RICC", &ricc, 8192, policy, 10.0)?;
        against_easy("LCG on 1,000 nodes", &lcg, 1000, policy, 10.0)?;
        against_easy("users1000", &users, 4096, policy, 10.0)?;
    }
    Builtin::ALL
        .iter()
        .try_for_each(|&policy| ten_times_the_queue(policy))
}

fn simulate(jobs: &[Job], nodes: u32, policy: Builtin) -> Result<f64> {
    let (seconds, summary) = cpu_seconds(|| Simulator::new(nodes).run(jobs, policy.build(), ()));
    ensure!(summary?.read == jobs.len() as u64);
    Ok(seconds)
}

fn against_easy(name: &str, log: &Path, nodes: u32, policy: Builtin, most: f64) -> Result<()> {
    let command = |policy: Builtin| {
        let flags = ["--nodes", &nodes.to_string(), "--policy", policy.name()];
        Ok(run(gridloom().arg("batch").arg(log).args(flags))?.cpu_seconds)
    };
    let trace = TraceFile::new(log).load()?;
    let [whole, whole_easy, alone, alone_easy] = side_by_side(
        3,
        [
            &mut || command(policy),
            &mut || command(Builtin::Easy),
            &mut || simulate(trace.jobs(), nodes, policy),
            &mut || simulate(trace.jobs(), nodes, Builtin::Easy),
        ],
    )?;
    let what = format!("{policy} on {name}");
    report_against(
        &format!("{what}, whole command"),
        whole / whole_easy,
        "x easy",
        Target::AtMost(most),
    );
    report(
        &format!("{what}, the loop alone"),
        alone / alone_easy,
        "x easy",
    );
    Ok(())
}

/// Synthetic jobs of mixed shapes for 128 nodes, `gap` seconds apart, with a user for every 20.
fn jobs(count: u64, gap: f64) -> Vec<Job> {
    let mut stream = Seed::new(1).stream("jobs");
    let job = |id| {
        let run_time = 1.0 + stream.exponential(3000.0);
        Job::new(id, id as f64 * gap)
            .with_run_time(run_time)
            .with_processors(stream.between(0.0, 7.0).exp2().round() as u32)
            .with_requested_time(run_time * stream.between(1.0, 4.0))
            .with_user(stream.bits() % count.div_ceil(20))
    };
    (0..count).map(job).collect()
}

fn ten_times_the_queue(policy: Builtin) -> Result<()> {
    // By its definition, conservative backfilling moves every queued job after every early end.
    let count = if policy == Builtin::Conservative {
        200
    } else {
        20_000
    };
    let (few, many) = (jobs(count, 1.0), jobs(10 * count, 1.0));
    let [short, long] = side_by_side(
        3,
        [&mut || simulate(&few, 128, policy), &mut || {
            simulate(&many, 128, policy)
        }],
    )?;
    report(
        &format!("{policy}, 10 times {count} queued jobs and their users"),
        long / short,
        "x the time",
    );
    Ok(())
}

type Run = Simulation<Box<dyn Policy + Send>>;

/// A run that has served `past`, and now has `in_flight` jobs.
fn after(past: &[Job], in_flight: u64) -> Result<Run> {
    let mut simulation = Simulator::new(128).start(Builtin::Easy.build())?;
    for job in past {
        simulation.run_until(job.submit, ())?;
        simulation.submit(job)?;
    }
    while simulation.step(())?.is_some() {}
    let now = simulation.now();
    for mut job in jobs(in_flight, 0.0) {
        job.submit = now;
        simulation.submit(job)?;
    }
    simulation.run_until(now + 0.5, ())?;
    Ok(simulation)
}

pub fn forks() -> Result<()> {
    let fork = |simulation: &Run| {
        let (seconds, forked) = cpu_seconds(|| {
            (0..500).try_for_each(|_| std::hint::black_box(simulation.fork()).map(drop))
        });
        forked?;
        Ok(seconds / 500.0)
    };
    let (fresh, larger) = (after(&[], 1000)?, after(&[], 10_000)?);
    let (old, drained) = (
        after(&jobs(1_000_000, 1000.0), 1000)?,
        after(&jobs(1_000_000, 1.0), 1000)?,
    );
    let [fresh, larger, old, drained] = side_by_side(
        5,
        [
            &mut || fork(&fresh),
            &mut || fork(&larger),
            &mut || fork(&old),
            &mut || fork(&drained),
        ],
    )?;
    report("a fork with 1,000 jobs in flight", 1e6 * fresh, "µs");
    for (what, seconds, most) in [
        ("with 10,000 in flight", larger, 20.0),
        ("after a million jobs", old, 1.5),
        ("after a queue of a million has drained", drained, 1.5),
    ] {
        report_against(
            &format!("the same {what}"),
            seconds / fresh,
            "x the time",
            Target::AtMost(most),
        );
    }
    Ok(())
}
