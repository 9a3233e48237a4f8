//! Chooses a policy every hour, by trying each on a fork of the run.
//!
//! A fork plays the true run times of the jobs in flight, which a real scheduler could only guess.
//! It knows nothing of the jobs still to come.

use gridloom::batch::policy::{Builtin, Policy};
use gridloom::batch::{Job, Simulation, Simulator};
use gridloom::core::units::HOUR;
use gridloom::random::Seed;

const CANDIDATES: [Builtin; 4] = [
    Builtin::Easy,
    Builtin::EasyShortest,
    Builtin::EasyWidest,
    Builtin::FillIn,
];

/// The candidate that would give the lowest mean wait if no more jobs came.
fn best_for(simulation: &Simulation<impl Policy>) -> anyhow::Result<Builtin> {
    let mut best = (f64::INFINITY, CANDIDATES[0]);
    for policy in CANDIDATES {
        let trial = simulation.fork_with(policy.build())?.finish(())?;
        let wait = trial.mean_wait_s.unwrap_or_default();
        if wait < best.0 {
            best = (wait, policy);
        }
    }
    Ok(best.1)
}

fn main() -> anyhow::Result<()> {
    let (mut stream, mut now) = (Seed::new(1).stream("jobs"), 0.0);
    let synthetic_job = |id| {
        now += stream.exponential(600.0);
        let run_time = stream.exponential(HOUR);
        Job::new(id, now)
            .with_run_time(run_time)
            .with_requested_time(run_time * stream.between(1.0, 5.0))
            .with_processors(1 << stream.index(7))
    };
    let jobs: Vec<_> = (0..5000).map(synthetic_job).collect();
    let simulator = Simulator::new(128);

    let mut simulation = simulator.start(CANDIDATES[0].build())?;
    let mut next_choice = 0.0;
    for job in &jobs {
        simulation.run_until(job.submit, ())?;
        simulation.submit(job)?;
        if job.submit >= next_choice {
            simulation = simulation.fork_with(best_for(&simulation)?.build())?;
            next_choice = job.submit + HOUR;
        }
    }

    let print = |name: &str, wait: Option<f64>| {
        println!("{name:<14} mean wait {:.0} s", wait.unwrap_or_default())
    };
    print("looking ahead", simulation.finish(())?.mean_wait_s);
    for policy in CANDIDATES {
        print(
            policy.name(),
            simulator.run(&jobs, policy.build(), ())?.mean_wait_s,
        );
    }
    Ok(())
}
