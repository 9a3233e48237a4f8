//! Node types and partitions from a log that names each job's nodes.

use std::collections::{BTreeMap, BTreeSet};

use gridloom_cluster::{NodeType, Partition, Site, expand_hosts};
use gridloom_core::Label;
use gridloom_core::units::format_counted;

use super::{Run, equip};

/// A node is taken to be smaller than its like if it never held more than this share of their
/// cores, over this many jobs.
const SMALLER_SHARE: f64 = 0.75;
const ENOUGH_JOBS: usize = 100;

/// What was seen of one node.
#[derive(Debug, Default)]
struct Node<'a> {
    runs: Vec<&'a Run>,
}

impl<'a> Node<'a> {
    /// The most of something that its jobs held at once.
    fn peak(&self, amount: impl Fn(&Run) -> u64) -> u64 {
        let changes = self.runs.iter().flat_map(|run| {
            let amount = i128::from(amount(run));
            [(run.start(), amount), (run.end(), -amount)]
        });
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let levels = changes.iter().scan(0, |level, (_, change)| {
            *level += change;
            Some(*level)
        });
        // A job of no length shows in no level.
        let largest = self.runs.iter().map(|run| amount(run)).max().unwrap_or(0);
        largest.max(levels.max().unwrap_or(0).try_into().unwrap_or(u64::MAX))
    }

    fn cores(&self) -> u64 {
        self.peak(|run| run.cores_a_node().into())
    }

    fn partitions(&self) -> BTreeSet<&'a Label> {
        self.runs.iter().filter_map(|run| run.partition()).collect()
    }
}

/// Adds them to `site`, and tells whether the log allowed it.
pub(super) fn infer(site: &mut Site, runs: &[Run]) -> bool {
    let (mut nodes, mut placed) = (BTreeMap::<String, Node<'_>>::new(), 0);
    for run in runs.iter().filter(|run| run.job.base.wait.is_some()) {
        let hosts = run
            .hosts
            .as_ref()
            .and_then(|hosts| expand_hosts(&hosts.to_string()).ok());
        if let Some(hosts) = hosts.filter(|hosts| Some(hosts.len() as u32) == run.job.base.nodes) {
            hosts
                .into_iter()
                .for_each(|host| nodes.entry(host).or_default().runs.push(run));
            placed += 1;
        }
    }
    if 10 * placed < 9 * runs.len() {
        return false;
    }

    // Nodes are alike if their names begin alike, and they served the same partitions in the same way.
    let mut families = BTreeMap::<_, Vec<&Node<'_>>>::new();
    for (host, node) in &nodes {
        let stem = host
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let has_gpus = node.runs.iter().any(|run| run.gpus_a_node() > 0);
        families
            .entry((node.partitions(), stem, has_gpus))
            .or_default()
            .push(node);
    }
    let mut members = BTreeMap::<&Label, Vec<String>>::new();
    for ((partitions, stem, _), family) in &families {
        let most = family.iter().map(|node| node.cores()).max().unwrap_or(1);
        let mut by_cores = BTreeMap::<u64, Vec<&Node<'_>>>::new();
        for node in family {
            let cores = node.cores();
            let is_smaller =
                node.runs.len() >= ENOUGH_JOBS && cores as f64 <= SMALLER_SHARE * most as f64;
            by_cores
                .entry(if is_smaller { cores } else { most })
                .or_default()
                .push(node);
        }
        for (cores, alike) in by_cores {
            let is_shared_stem = families
                .keys()
                .filter(|(_, other, _)| other == stem)
                .count()
                > 1;
            let name = match partitions
                .first()
                .filter(|_| partitions.len() == 1 && (is_shared_stem || stem.is_empty()))
            {
                Some(partition) => partition.to_string(),
                None => (*stem).to_owned(),
            };
            let node_type = node_type(super::pools::unused_name(site, &name), cores, &alike);
            for partition in partitions {
                members
                    .entry(partition)
                    .or_default()
                    .push(node_type.name.clone());
            }
            site.node_types.push(node_type);
        }
    }
    for (name, node_types) in members {
        let mut partition = Partition::new(name.to_string(), node_types);
        let jobs = runs
            .iter()
            .filter(|run| run.partition() == Some(name))
            .count();
        partition.inferred = Some(format!(
            "{} of this partition ran on these nodes.",
            format_counted(jobs as u64, "job")
        ));
        site.partitions.push(partition);
    }
    true
}

fn node_type(name: String, cores: u64, nodes: &[&Node<'_>]) -> NodeType {
    let peak = |amount: fn(&Run) -> u64| {
        nodes
            .iter()
            .map(|node| node.peak(amount))
            .max()
            .unwrap_or(0)
    };
    let narrow = |count: u64| count.try_into().unwrap_or(u32::MAX);
    let mut node_type = NodeType::new(name, narrow(nodes.len() as u64), narrow(cores));
    node_type.memory_mb = Some(peak(Run::memory_a_node)).filter(|&size| size > 0);
    let gpus = narrow(peak(|run| run.gpus_a_node().into()));
    equip(
        &mut node_type,
        gpus,
        nodes.iter().flat_map(|node| node.runs.iter().copied()),
    );
    node_type.inferred = Some(format!(
        "The log names {} of this kind. The cores, memory and GPUs are the most that jobs held at once on one of them.",
        format_counted(nodes.len() as u64, "node")
    ));
    node_type
}
