//! Users who wait for a job to end, think, and only then submit the next.
//!
//! A trace cannot show this feedback: under a better policy the same users get more done.

use gridloom::batch::policy::Builtin;
use gridloom::batch::{Job, JobOutcome, Simulator, Summary};
use gridloom::core::units::{DAY, HOUR};
use gridloom::random::Seed;

const USERS: usize = 40;
const HORIZON: f64 = 30.0 * DAY;

fn simulate(policy: Builtin) -> anyhow::Result<Summary> {
    // Each user has a random stream, and so the same series of synthetic jobs under any policy.
    let stream = |user| Seed::new(1).child(user as u64).stream("user");
    let mut streams: Vec<_> = (0..USERS).map(stream).collect();
    let mut next_job = |user: u64, now: f64| {
        let stream = &mut streams[user as usize];
        let (thinking, run_time) = (stream.exponential(2.0 * HOUR), stream.exponential(HOUR));
        Job::new(user, now + thinking)
            .with_run_time(run_time)
            .with_requested_time(2.0 * run_time)
            .with_processors(1 << stream.index(7))
    };

    let mut simulation = Simulator::new(128).start(policy.build())?;
    for user in 0..USERS as u64 {
        simulation.submit(next_job(user, 0.0))?;
    }
    let mut ended: Vec<JobOutcome> = Vec::new();
    while let Some(now) = simulation.step(&mut ended)?
        && now < HORIZON
    {
        for user in ended.drain(..).filter_map(|job| job.id.as_number()) {
            simulation.submit(next_job(user, now))?;
        }
    }
    Ok(simulation.summary())
}

fn main() -> anyhow::Result<()> {
    println!("policy        jobs done  mean wait");
    for policy in [Builtin::Fcfs, Builtin::Easy, Builtin::Conservative] {
        let summary = simulate(policy)?;
        let wait = summary.mean_wait_s.unwrap_or_default() / HOUR;
        println!("{policy:<12} {:>10} {wait:>8.2} h", summary.completed);
    }
    Ok(())
}
