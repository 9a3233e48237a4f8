//! Capacity searches on Table 1 of Lu et al., as whole processes with the default settings.

use anyhow::{Context, Result};
use gridloom_bench::{Target, gridloom, report, report_against, repository, run};

fn main() -> Result<()> {
    for (horizon, most_seconds) in [("10h", 10.0), ("steady", 60.0)] {
        for sla in ["mean:10m", "p95:10m"] {
            let flags = ["--policy", "fill-in", "--horizon", horizon, "--sla", sla, "--json"];
            let usage = run(gridloom().arg("capacity").arg(repository("fixtures/classes/lu-2006.csv")).args(flags))?;
            let answer: serde_json::Value = serde_json::from_str(&usage.stdout)?;
            let nodes = answer["nodes"].as_u64().context("the answer has no size")?;
            let what = format!("capacity, {horizon}, {sla}: {nodes} nodes");
            report_against(&what, usage.wall_seconds, "s", Target::AtMost(most_seconds));
            report("  processor time, over all cores", usage.cpu_seconds, "s");
        }
    }
    Ok(())
}
