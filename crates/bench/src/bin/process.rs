//! The tandem queue of the examples, beside the same model in SimPy.

use anyhow::{Context, Result, anyhow, ensure};
use gridloom_bench::{
    Target, cpu_seconds, peer, python, report, report_against, run, side_by_side,
};

#[expect(dead_code, reason = "its `main` only prints")]
#[path = "../../../../examples/examples/tandem_queue.rs"]
mod tandem_queue;

const REPLICATIONS: u64 = 4;

/// Both must have simulated the same queue, in which 3.68 customers are present on average.
fn checked(seconds: f64, in_system: f64) -> Result<f64> {
    ensure!(
        (in_system - 3.68).abs() < 0.15,
        "{in_system} customers are in the system"
    );
    Ok(seconds)
}

fn main() -> Result<()> {
    let mut ours = || {
        let (seconds, runs) = cpu_seconds(|| {
            (0..REPLICATIONS)
                .map(tandem_queue::replicate)
                .collect::<Result<Vec<_>, _>>()
        });
        let sum: f64 = runs
            .map_err(|error| anyhow!("{error}"))?
            .iter()
            .map(|run| run[0])
            .sum();
        checked(seconds, sum / REPLICATIONS as f64)
    };
    let mut theirs = || {
        let printed = run(python()
            .arg(peer("tandem_simpy.py"))
            .arg(REPLICATIONS.to_string()))?
        .stdout;
        let figure = |name| {
            anyhow::Ok(
                printed
                    .lines()
                    .find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
                    .context("no figure")?
                    .parse()?,
            )
        };
        checked(figure("seconds")?, figure("in system")?)
    };
    let [ours, theirs] = side_by_side(3, [&mut ours, &mut theirs])?;
    report(
        "tandem queue, 84,000 customers: gridloom-process",
        ours,
        "s",
    );
    report("  SimPy, without its start-up", theirs, "s");
    report_against(
        "  against SimPy",
        theirs / ours,
        "times",
        Target::AtLeast(50.0),
    );
    Ok(())
}
