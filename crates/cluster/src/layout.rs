//! A site with its names resolved and its nodes numbered.

use std::collections::HashMap;
use std::ops::Range;

use gridloom_core::Label;

use crate::node_set::NodeSet;
use crate::site::{NodeType, Nodes, Partition, PreemptBy, PreemptMode, Site, Tres};
use crate::state::{Amounts, Occupancy, Resource, Room};

#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) site: Site,
    pub(crate) size: u32,
    pub(crate) cores: u32,
    pub(crate) types: Vec<TypeLayout>,
    pub(crate) partitions: Vec<PartitionLayout>,
    pub(crate) all_nodes: NodeSet,
    /// The site with no job on it.
    pub(crate) empty: Occupancy,
    /// For each QOS, those whose jobs it may preempt.
    pub(crate) preempts: Vec<Vec<usize>>,
    partition_names: HashMap<Label, usize>,
    qos_names: HashMap<Label, usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct TypeLayout {
    pub(crate) nodes: Range<u32>,
    /// What an idle node has.
    pub(crate) room: Room,
    /// 0 if it is unknown.
    pub(crate) memory_mb: u64,
    pub(crate) weight: u32,
}

#[derive(Debug)]
pub(crate) struct PartitionLayout {
    pub(crate) name: Label,
    pub(crate) settings: Partition,
    pub(crate) types: Vec<usize>,
    pub(crate) nodes: NodeSet,
    pub(crate) qos: Option<usize>,
    pub(crate) billing: Vec<(Resource, f64)>,
}

/// The resources of a valid site's list, with their numbers.
pub(crate) fn resources(tres: &Tres) -> impl Iterator<Item = (Resource, f64)> {
    (tres.iter()).filter_map(|(name, &amount)| Some((Resource::named(name)?, amount)))
}

impl Layout {
    /// `site` must be valid.
    pub(crate) fn new(site: &Site) -> Self {
        let mut size = 0;
        let number = |node: &NodeType| {
            size += node.count;
            TypeLayout {
                nodes: size - node.count..size,
                room: Room::of(node),
                memory_mb: node.memory_mb.unwrap_or(0),
                weight: node.weight,
            }
        };
        let types: Vec<TypeLayout> = site.node_types.iter().map(number).collect();
        let qos_names: HashMap<Label, usize> =
            (site.qos.iter().map(|qos| Label::from(&*qos.name)).zip(0..)).collect();
        let qos_named = |name: &String| qos_names.get(&Label::from(&**name)).copied();

        let whole_site = [Partition::new(
            "all",
            site.node_types.iter().map(|node| &node.name),
        )];
        let listed = if site.partitions.is_empty() {
            &whole_site[..]
        } else {
            &site.partitions
        };
        let type_names: HashMap<&String, usize> = site
            .node_types
            .iter()
            .map(|node| &node.name)
            .zip(0..)
            .collect();
        let lay_out = |settings: &Partition| {
            let mut held: Vec<usize> = settings
                .node_types
                .iter()
                .map(|name| type_names[name])
                .collect();
            held.sort_unstable();
            held.dedup();
            PartitionLayout {
                name: Label::from(&*settings.name),
                nodes: NodeSet::new(size, held.iter().map(|&index| types[index].nodes.clone())),
                types: held,
                qos: settings.qos.as_ref().and_then(qos_named),
                billing: resources(&settings.billing).collect(),
                settings: settings.clone(),
            }
        };
        let partition_names = listed.iter().enumerate().flat_map(|(index, partition)| {
            let names = std::iter::once(&partition.name).chain(&partition.aliases);
            names.map(move |name| (Label::from(&**name), index))
        });
        Self {
            site: site.clone(),
            size,
            cores: site.cores() as u32,
            partitions: listed.iter().map(lay_out).collect(),
            partition_names: partition_names.collect(),
            all_nodes: NodeSet::new(size, std::iter::once(0..size)),
            empty: Occupancy::new(&types, size),
            preempts: (site.qos.iter())
                .map(|qos| qos.preempts.iter().filter_map(qos_named).collect())
                .collect(),
            types,
            qos_names,
        }
    }

    pub(crate) fn partition_named(&self, name: &Label) -> Option<usize> {
        match self.site.partitions.is_empty() {
            true => Some(0),
            false => self.partition_names.get(name).copied(),
        }
    }

    pub(crate) fn default_partition(&self) -> usize {
        (self
            .partitions
            .iter()
            .position(|partition| partition.settings.default))
        .unwrap_or(0)
    }

    pub(crate) fn qos_named(&self, name: &Label) -> Option<usize> {
        self.qos_names.get(name).copied()
    }

    /// The site-wide numbers of the nodes of a calendar entry.
    pub(crate) fn numbers(&self, nodes: &Nodes) -> Range<u32> {
        let index = self
            .site
            .node_types
            .iter()
            .position(|node| node.name == nodes.node_type);
        let all = index.map_or(0..0, |index| self.types[index].nodes.clone());
        match &nodes.numbers {
            Some(numbers) => all.start + numbers.start() - 1..all.start + numbers.end(),
            None => all,
        }
    }

    /// How much of `resource` a partition has.
    pub(crate) fn capacity(&self, partition: usize, resource: &Resource) -> f64 {
        let of_type = |&index: &usize| {
            let node = &self.site.node_types[index];
            let mut amounts = Amounts {
                nodes: 1.0,
                cores: node.cores.into(),
                memory_mb: self.types[index].memory_mb as f64,
                gpus: node.gpu_count() as f64,
                ..Amounts::default()
            };
            amounts.billing = self.bill(partition, &amounts);
            let each = match resource {
                Resource::Gpus(Some(model)) => {
                    let of_model = node
                        .gpus
                        .iter()
                        .filter(|(name, _)| name.eq_ignore_ascii_case(model));
                    of_model.map(|(_, &count)| f64::from(count)).sum()
                }
                _ => amounts.of(resource),
            };
            each * f64::from(node.count)
        };
        self.partitions[partition].types.iter().map(of_type).sum()
    }

    /// What a job that holds `amounts` in a partition is charged each second.
    pub(crate) fn bill(&self, partition: usize, amounts: &Amounts) -> f64 {
        let weights = &self.partitions[partition].billing;
        let charges = weights
            .iter()
            .map(|(resource, weight)| weight * amounts.of(resource));
        match (weights.is_empty(), self.site.priority.bill_largest) {
            (true, _) => amounts.cores,
            (false, true) => charges.fold(0.0, f64::max),
            (false, false) => charges.sum::<f64>().max(0.0),
        }
    }

    /// What becomes of a job of this partition and QOS when it is preempted.
    pub(crate) fn preempt_mode(&self, partition: usize, qos: Option<usize>) -> PreemptMode {
        let own = match self.site.preemption.by {
            Some(PreemptBy::Partition) => self.partitions[partition].settings.preempt_mode,
            Some(PreemptBy::Qos) => qos.and_then(|qos| self.site.qos[qos].preempt_mode),
            None => None,
        };
        own.unwrap_or(self.site.preemption.mode)
    }
}
