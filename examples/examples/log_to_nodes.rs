//! From an accounting log to job classes, and from those to a node count.
//!
//! `cargo run --release --example log_to_nodes [LOG [SACCT_COLUMNS]]`
//!
//! The default log is synthetic. Any trace works; a sacct dump with no header needs its columns,
//! separated by commas.

use anyhow::Result;
use gridloom::core::units::format_duration;
use gridloom::experiment::batch::{ClassLoad, Horizon, Scenario};
use gridloom::experiment::capacity::{Planner, Sla};
use gridloom::experiment::classes;
use gridloom::policy::batch::Builtin;
use gridloom::trace::ReadOptions;

const BUNDLED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../fixtures/classes/accounting.csv"
);

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let log = arguments.next().unwrap_or(BUNDLED.to_owned());
    let options =
        ReadOptions::new().with_columns(arguments.next().iter().flat_map(|names| names.split(',')));

    let found = classes::Scenario::new()
        .with_trace_options(options)
        .run(log)?;
    println!(
        "{} classes in the peak hours, {}:",
        found.classes.len(),
        found.peak
    );
    for class in found.table.classes() {
        let (name, rate, run_time) = (
            &class.name,
            class.arrivals_per_hour,
            format_duration(class.mean_run_time()),
        );
        println!(
            "  {name}: {rate:.2} jobs an hour, of {run_time} on {:.1} {}",
            class.width, found.unit
        );
    }

    // The same classes need very different pools, depending on how long the peak load lasts.
    let peak = found.peak.length();
    for horizon in [
        Horizon::window(peak),
        Horizon::daily(peak),
        Horizon::steady(),
    ] {
        let scenario = Scenario::new(ClassLoad::new(found.table.clone(), horizon))
            .with_policy(Builtin::FillIn);
        let answer = Planner::new(&scenario)?
            .with_max_replications(20)
            .search(&Sla::mean(600.0))?;
        println!("\n{}", answer.describe());
        if let Some((low, high)) = answer.plausible_nodes {
            println!("  plausible: {low} to {}", answer.size(high));
        }
        answer
            .warnings
            .iter()
            .for_each(|warning| println!("  {warning}"));
    }
    Ok(())
}
