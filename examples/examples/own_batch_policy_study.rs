//! Compares a batch policy of your own with two built-in ones, on common random numbers.
//!
//! ```text
//! cargo run --release --example own_batch_policy_study [REPORT.html]
//! ```

use gridloom::experiment::batch::Factory;
use gridloom::experiment::study::{BatchSweep, Study, Workload};
use gridloom::policy::batch::{Builtin, Decisions, Policy, Pool};

/// Starts whatever fits, least work first. Nothing is reserved, so large jobs may starve.
struct LeastWorkFirst;

impl Policy for LeastWorkFirst {
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
        let mut fitting: Vec<_> = pool
            .queue()
            .filter(|job| job.width <= pool.free())
            .collect();
        fitting.sort_by(|a, b| {
            (f64::from(a.width) * a.estimate).total_cmp(&(f64::from(b.width) * b.estimate))
        });
        for job in fitting {
            decisions.try_start(job);
        }
    }
}

fn main() -> anyhow::Result<()> {
    let sweep = BatchSweep::new(Workload::lublin(2000, 128))
        .with_intensities([0.8, 1.0, 1.2])
        .with_policy(Builtin::Easy)
        .with_policy(Builtin::Conservative)
        .with_policy(Factory::new("least-work-first", || LeastWorkFirst));
    let results = Study::new("Least work first")
        .with_simulation(sweep)
        .with_replications(20)
        .run()?;
    anyhow::ensure!(results.is_complete(), "{}", results.problems[0]);

    println!("{results}");
    if let Some(path) = std::env::args_os().nth(1) {
        gridloom::core::output::write(path, gridloom::report::study::page(&results).render())?;
    }
    Ok(())
}
