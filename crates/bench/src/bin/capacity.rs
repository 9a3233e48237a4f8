//! Capacity searches on Table 1 of Lu et al., as whole processes with the default settings: how
//! long each takes, and how far its answer lies from the range of a separate simulation.
//!
//! Give `window` or `steady` to run one horizon.

use anyhow::{Context, Result};
use gridloom_bench::{Target, gridloom, report, report_against, repository, run, shared};

fn main() -> Result<()> {
    let only = std::env::args().nth(1);
    let reference = std::fs::read_to_string(shared("reference/capacity/capacity-sla.tsv")?)?;
    for line in reference.lines() {
        let cells: Vec<_> = line.split('\t').collect();
        let [
            kind @ ("window" | "steady"),
            "nearest",
            policy,
            "1.0",
            metric,
            limit,
            _,
            low,
            high,
            ..,
        ] = cells[..]
        else {
            continue;
        };
        if only.as_ref().is_some_and(|only| only != kind) {
            continue;
        }
        let (horizon, most_seconds) = if kind == "window" {
            ("10h", 10.0)
        } else {
            ("steady", 60.0)
        };
        let sla = format!("{metric}:{limit}m");
        let flags = [
            "--policy",
            policy,
            "--horizon",
            horizon,
            "--sla",
            &sla,
            "--json",
        ];
        let usage = run(gridloom()
            .arg("capacity")
            .arg(repository("fixtures/classes/lu-2006.csv"))
            .args(flags))?;
        let answer: serde_json::Value = serde_json::from_str(&usage.stdout)?;
        let nodes = answer["nodes"].as_f64().context("the answer has no size")?;
        let outside = (nodes - nodes.clamp(low.parse()?, high.parse()?)).abs();
        report_against(
            &format!("capacity, {horizon}, {policy}, {sla}"),
            usage.wall_seconds,
            "s",
            Target::AtMost(most_seconds),
        );
        report("  processor time, over all cores", usage.cpu_seconds, "s");
        report_against(
            &format!("  {nodes} nodes, outside {low} to {high} by"),
            outside,
            "nodes",
            Target::AtMost(1.0),
        );
    }
    Ok(())
}
