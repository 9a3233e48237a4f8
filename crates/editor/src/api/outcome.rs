//! What the page shows of one run.

use std::collections::{BTreeMap, HashMap};

use gridloom::core::units::{
    format_count, format_duration, format_fixed_percent, format_seconds, or_dash,
};
use gridloom::experiment::grid::Results;
use gridloom::grid::Summary;
use gridloom::model::Model;
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub(super) struct Outcome {
    policy: String,
    simulated_time_s: f64,
    /// What the page ranks policies by, as the report does.
    mean_turnaround_s: Option<f64>,
    mean_turnaround: String,
    headline: String,
    facts: Vec<(&'static str, String)>,
    /// By the name of an icon or a link. A list, since names make poor keys in JavaScript.
    busy_pct: Vec<(String, f64)>,
    warnings: Vec<String>,
}

impl Outcome {
    pub(super) fn new(model: &Model, results: &Results) -> Self {
        let summary = &results.summary;
        let percent = |share: Option<f64>| share.map(|share| format_fixed_percent(share, 1));
        let in_seconds = format_seconds(summary.simulated_time_s, 6);
        let headline = format_duration(summary.simulated_time_s);
        let turnaround = summary.turnaround_s.map(|time| time.mean);
        let facts = [
            (
                "In seconds",
                Some(in_seconds).filter(|_| !headline.ends_with(" s")),
            ),
            ("Tasks completed", Some(format_count(summary.completed))),
            (
                "Records skipped",
                (results.skipped > 0).then(|| format_count(results.skipped)),
            ),
            ("Mean turnaround", turnaround.map(format_duration)),
            ("Efficiency", percent(summary.efficiency_pct)),
            ("Processors idle", percent(summary.processor_idle_pct)),
            ("Network idle", percent(summary.network_idle_pct)),
        ];
        Self {
            policy: results.policy.clone(),
            simulated_time_s: summary.simulated_time_s,
            mean_turnaround_s: turnaround,
            mean_turnaround: or_dash(turnaround, format_duration),
            headline,
            facts: facts
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
                .collect(),
            busy_pct: busy(model, summary).into_iter().collect(),
            warnings: [results.warnings.as_slice(), &results.notes].concat(),
        }
    }
}

/// A cluster is as busy as its nodes on average, and a two-way link as its busier way.
fn busy(model: &Model, summary: &Summary) -> BTreeMap<String, f64> {
    let nodes: HashMap<&str, u64> = model
        .clusters
        .iter()
        .map(|cluster| (cluster.name.as_str(), cluster.nodes))
        .collect();
    let mut busy = BTreeMap::new();
    for host in &summary.hosts {
        let name = host.name.to_string();
        let cluster = name
            .rsplit_once('#')
            .and_then(|(cluster, _)| nodes.get_key_value(cluster));
        let (icon, count) =
            cluster.map_or((name.as_str(), 1), |(cluster, count)| (*cluster, *count));
        *busy.entry(icon.to_owned()).or_default() +=
            host.utilisation_pct.unwrap_or(0.0) / count as f64;
    }
    let elements: HashMap<String, f64> = summary
        .links
        .iter()
        .filter_map(|link| Some((link.name.to_string(), link.utilisation_pct?)))
        .collect();
    for link in &model.links {
        let ways = [link.name.clone(), format!("{}:back", link.name)];
        let busier = ways
            .iter()
            .filter_map(|way| elements.get(way).copied())
            .reduce(f64::max);
        busy.extend(busier.map(|share| (link.name.clone(), share)));
    }
    busy
}
