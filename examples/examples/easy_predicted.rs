//! EASY backfilling with predicted run times, in place of the times that users ask for.

use gridloom::batch::policy::{Easy, MeanOfLastTwo, Policy, Request, Shortest};
use gridloom::batch::{Job, Simulator};
use gridloom::core::units::HOUR;
use gridloom::random::Seed;

/// Synthetic users whose jobs resemble each other, and who all ask for twelve hours.
fn jobs() -> impl Iterator<Item = Job> {
    let (mut stream, mut now) = (Seed::new(1).stream("jobs"), 0.0);
    (0..20_000).map(move |id| {
        now += stream.exponential(750.0);
        let user = stream.index(20) as u64;
        let usual = 60.0 * 1.35_f64.powi(user as i32);
        Job::new(id, now)
            .with_user(user)
            .with_run_time(usual * stream.between(0.5, 1.5))
            .with_requested_time(12.0 * HOUR)
            .with_processors(1 << stream.index(8))
    })
}

fn print(name: &str, policy: impl Policy) -> anyhow::Result<()> {
    let summary = Simulator::new(192).run(jobs(), policy, ())?;
    let wait = summary.mean_wait_s.unwrap_or_default();
    let slowdown = summary.mean_bounded_slowdown.unwrap_or_default();
    println!("{name:<38} mean wait {wait:>5.0} s, bounded slowdown {slowdown:>5.1}");
    Ok(())
}

fn main() -> anyhow::Result<()> {
    print("requested times", Easy::new())?;
    print(
        "the mean of the last two",
        Easy::new().with_predictor(MeanOfLastTwo::new()),
    )?;
    let shortest_first = Easy::new().with_backfill_order(Shortest);
    print(
        "the same, shortest backfilled first",
        shortest_first.with_predictor(MeanOfLastTwo::new()),
    )?;
    // A closure is a predictor too. A job that outlives its prediction gets its requested time.
    print(
        "a tenth of the requested time",
        Easy::new().with_predictor(|job: &Request| job.requested_time / 10.0),
    )
}
