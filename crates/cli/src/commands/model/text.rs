//! A model, for people.

use std::path::PathBuf;

use gridloom::core::units::{format_count, format_number};
use gridloom::experiment::model::{Saved, Summary};

use crate::ui::{Table, facts};

/// Longer lists are cut short in the table. `--json` has all of them.
const MOST_LISTED: usize = 20;

pub(super) fn describe(summary: &Summary) -> String {
    let count = |count: usize| format_count(count as u64);
    let mut rows = vec![
        ("Format", summary.format.to_string()),
        ("Hosts", count(summary.hosts)),
        ("Workers", count(summary.workers)),
        ("Cores", format_count(summary.cores)),
        (
            "Power",
            format!("{} MFlop/s", format_number(summary.power_mflops, 4)),
        ),
    ];
    let optional = [
        ("Clusters", summary.clusters),
        ("Internet nodes", summary.internet_nodes),
        ("Links", summary.links),
        ("Given routes", summary.given_routes),
        ("Workers with outages", summary.workers_with_outages),
        ("Owners", summary.owners.len()),
    ];
    rows.extend(
        optional
            .into_iter()
            .filter(|row| row.1 > 0)
            .map(|(name, value)| (name, count(value))),
    );
    rows.push((
        "Load",
        summary
            .load
            .clone()
            .unwrap_or_else(|| "none; run it with --trace".to_owned()),
    ));
    if summary.masters.is_empty() {
        rows.push(("Masters", "none, so the model cannot be run".to_owned()));
        return facts(rows).to_string();
    }
    let mut masters = Table::new(["Master", "Policy", "Slaves"]);
    for master in summary.masters.iter().take(MOST_LISTED) {
        masters.row([&master.name, &master.policy, &count(master.slaves)]);
    }
    let rest = match summary.masters.len().saturating_sub(MOST_LISTED) {
        0 => String::new(),
        more => format!("and {} more", count(more)),
    };
    format!("{}\n{masters}{rest}", facts(rows))
}

pub(super) fn saved(saved: &Saved) -> String {
    let line = |file: &PathBuf| match saved.replaced_deployment.as_ref() == Some(file) {
        true => format!("Replaced {}\n", file.display()),
        false => format!("Wrote {}\n", file.display()),
    };
    saved.files.iter().map(line).collect()
}
