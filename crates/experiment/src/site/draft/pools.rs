//! Node types and partitions from a log that does not name its nodes.

use std::collections::BTreeMap;

use gridloom_cluster::{NodeType, Partition, Site};
use gridloom_core::Label;
use gridloom_core::units::format_count;

use super::{Run, equip, history};
use crate::fidelity::History;

/// Partitions are taken to share their nodes if their peaks add up to this many times the machine.
const SHARING: f64 = 1.25;

/// Adds one node type for each partition or, if they seem to share their nodes, one for all.
pub(super) fn infer(site: &mut Site, runs: &[Run], whole: &History, stated: Option<u32>) {
    let widest = runs
        .iter()
        .map(|run| u64::from(run.cores))
        .max()
        .unwrap_or(1);
    let (size, evidence) = match stated.map(u64::from).filter(|&stated| stated >= widest) {
        Some(stated) => (
            stated,
            format!(
                "The log's header gives {} processors.",
                format_count(stated)
            ),
        ),
        None => by_peak(whole.peak.max(widest)),
    };
    let mut by_partition = BTreeMap::<Option<&Label>, Vec<&Run>>::new();
    runs.iter()
        .for_each(|run| by_partition.entry(run.partition()).or_default().push(run));
    let peak = |runs: &Vec<&Run>| {
        let widest = runs.iter().map(|run| u64::from(run.cores)).max();
        history(runs.iter().copied())
            .peak
            .max(widest.unwrap_or(1))
            .min(size)
    };
    let peaks: Vec<u64> = by_partition.values().map(peak).collect();
    let sum: u64 = peaks.iter().sum();
    let are_apart =
        whole.peak > 0 && sum as f64 <= SHARING * size as f64 && !by_partition.contains_key(&None);
    if by_partition.len() == 1 || !are_apart {
        if by_partition.len() > 1 {
            let count = by_partition.len();
            site.assumed.push(format!("the log does not show that its {count} partitions had nodes of their own, so they are drafted as one"));
        }
        site.node_types.push(node_type(
            "node".into(),
            size,
            evidence,
            &runs.iter().collect::<Vec<_>>(),
        ));
        return;
    }
    for ((name, runs), peak) in by_partition.iter().zip(peaks) {
        let (name, (size, evidence)) = (
            name.map(Label::to_string).unwrap_or_default(),
            by_peak(peak),
        );
        let node_type = node_type(unused_name(site, &name), size, evidence, runs);
        let mut partition = Partition::new(name, [&node_type.name]);
        partition.inferred = Some(format!(
            "{} jobs ran in it. The partitions' peaks add up to about the whole machine, so each is taken to have nodes of its own.",
            format_count(runs.len() as u64)
        ));
        site.node_types.push(node_type);
        site.partitions.push(partition);
    }
}

fn by_peak(peak: u64) -> (u64, String) {
    (
        peak,
        format!(
            "Jobs held at most {} processors at once.",
            format_count(peak)
        ),
    )
}

/// `size` cores, in nodes that each of `runs` fits.
fn node_type(name: String, size: u64, evidence: String, runs: &[&Run]) -> NodeType {
    let most = |amount: fn(&Run) -> u32| runs.iter().map(|run| amount(run)).max().unwrap_or(0);
    let cores = most(Run::cores_a_node).max(1);
    let count = u32::try_from(size.div_ceil(cores.into())).unwrap_or(u32::MAX);
    let mut node_type = NodeType::new(
        name,
        count.max(most(|run| run.job.base.nodes.unwrap_or(0))),
        cores,
    );
    equip(&mut node_type, most(Run::gpus_a_node), runs.iter().copied());
    node_type.inferred = Some(match cores {
        1 => format!("{evidence} The log does not show how they were grouped, so each is a node."),
        _ => format!("{evidence} One job held {cores} on a node."),
    });
    node_type
}

/// A name for a node type that is like `wanted`, and new to `site`.
pub(super) fn unused_name(site: &Site, wanted: &str) -> String {
    let plain: String = wanted
        .chars()
        .filter(|c| c.is_alphanumeric() || "-_".contains(*c))
        .collect();
    let stem = if plain.starts_with(char::is_alphabetic) {
        plain
    } else {
        format!("node{plain}")
    };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let is_free = |name: &String| site.node_types.iter().all(|node| node.name != *name);
    std::iter::once(stem.clone())
        .chain(numbered)
        .find(is_free)
        .unwrap_or(stem)
}
