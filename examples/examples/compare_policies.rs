//! Replays two weeks of a synthetic cluster log on a grid of eight unequal hosts, under each of
//! iSPD's three policies.
//!
//! ```text
//!                 ┌─ old1 old2 old3   20 GFlop/s
//! front ── lan ───┼─ lab1 lab2        50 GFlop/s, 30% taken
//!                 ├─ new1            120 GFlop/s
//!                 └─ wan ─ far1 far2  80 GFlop/s
//! ```

use std::path::Path;

use anyhow::Context;
use gridloom::core::units::format_duration;
use gridloom::experiment::grid::{Scenario, policy};

fn main() -> anyhow::Result<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let scenario = Scenario::open(fixtures.join("grid/campus.iconic"))?
        .with_trace(fixtures.join("traces/cluster.swf"));
    let policies = [
        policy("round-robin")?,
        policy("workqueue")?,
        policy("dynamic-fpltf")?,
    ];

    println!("policy         tasks  mean turnaround  95th percentile  processors idle");
    for results in scenario.compare(&policies)? {
        let summary = results.summary;
        let turnaround = summary.turnaround_s.context("no task ran")?;
        println!(
            "{:<13}  {:>5}  {:>15}  {:>15}  {:>14.1}%",
            results.policy,
            summary.completed,
            format_duration(turnaround.mean),
            format_duration(turnaround.p95),
            summary.processor_idle_pct.context("no time passed")?,
        );
    }
    Ok(())
}
