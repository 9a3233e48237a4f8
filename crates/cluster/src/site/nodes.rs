//! Nodes and partitions.

use std::collections::BTreeMap;

use super::{PreemptMode, Tres};
use crate::Memory;

/// Nodes that are alike, and that belong to the same partitions.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct NodeType {
    /// The name by which partitions and the calendar know it.
    pub name: String,
    /// How many there are. It may be 0, for a type that could be bought.
    pub count: u32,
    /// The cores of each, counted as the jobs' log counts them: Slurm's CPUs.
    pub cores: u32,
    /// The memory of each that jobs can use. If it is unknown, it never runs out.
    pub memory_mb: Option<u64>,
    /// The GPUs of each, by model. Those of no particular model are called `gpu`.
    pub gpus: BTreeMap<String, u32>,
    /// What jobs can ask for by name.
    pub features: Vec<String>,
    /// Nodes of lower weight are taken first.
    pub weight: u32,
    /// The real nodes' names, for the reader alone.
    pub hosts: Option<String>,
    /// The price of one node.
    pub price: Option<f64>,
    /// The power that one node draws with no job on it.
    pub idle_watts: Option<f64>,
    /// The power that one node draws with all its cores in use.
    pub busy_watts: Option<f64>,
    /// The evidence for it, if it was inferred from a log.
    pub inferred: Option<String>,
}

impl NodeType {
    /// The most models of GPU in one node.
    pub const MAX_GPU_MODELS: usize = 8;
    /// The most GPUs of one model in one node.
    pub const MAX_GPUS: u32 = 255;

    /// `count` nodes of `cores` cores each.
    pub fn new(name: impl Into<String>, count: u32, cores: u32) -> Self {
        Self {
            name: name.into(),
            count,
            cores,
            memory_mb: None,
            gpus: BTreeMap::new(),
            features: Vec::new(),
            weight: 1,
            hosts: None,
            price: None,
            idle_watts: None,
            busy_watts: None,
            inferred: None,
        }
    }

    /// Sets [`memory_mb`](Self::memory_mb).
    #[must_use]
    pub fn with_memory(mut self, megabytes: u64) -> Self {
        self.memory_mb = Some(megabytes);
        self
    }

    /// Gives each node `count` GPUs of a model.
    #[must_use]
    pub fn with_gpus(mut self, model: impl Into<String>, count: u32) -> Self {
        self.gpus.insert(model.into(), count);
        self
    }

    /// Adds a feature.
    #[must_use]
    pub fn with_feature(mut self, feature: impl Into<String>) -> Self {
        self.features.push(feature.into());
        self
    }

    /// Sets [`weight`](Self::weight).
    #[must_use]
    pub fn with_weight(mut self, weight: u32) -> Self {
        self.weight = weight;
        self
    }

    /// The GPUs of one node, of all models.
    pub fn gpu_count(&self) -> u64 {
        self.gpus.values().copied().map(u64::from).sum()
    }
}

impl Default for NodeType {
    fn default() -> Self {
        Self::new("", 0, 0)
    }
}

/// A set of nodes that jobs are submitted to. Partitions may overlap.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Partition {
    /// Its name.
    pub name: String,
    /// Other names under which it takes jobs.
    pub aliases: Vec<String>,
    /// The types of its nodes. It has all the nodes of each.
    pub node_types: Vec<String>,
    /// Whether it takes the jobs that name no partition. If none does, the first takes them.
    pub default: bool,
    /// Jobs of a higher tier go before those of a lower one, whatever their priorities.
    pub tier: u32,
    /// Its part in a job's priority, against the largest of any partition.
    pub priority: u32,
    /// The longest time limit that a job may ask for.
    #[cfg_attr(feature = "toml", serde(with = "super::file::optional_time"))]
    pub max_time: Option<f64>,
    /// The time limit of a job that asks for none; failing that, `max_time`.
    #[cfg_attr(feature = "toml", serde(with = "super::file::optional_time"))]
    pub default_time: Option<f64>,
    /// The most nodes that a job may ask for.
    pub max_nodes: Option<u32>,
    /// The fewest nodes that a job may ask for.
    pub min_nodes: u32,
    /// The memory of a job that asks for none, in place of the scheduler's.
    pub default_memory: Option<Memory>,
    /// Whether each job has its nodes to itself.
    pub whole_nodes: bool,
    /// Whether jobs go to the nodes with the most free cores, instead of the best fit.
    pub least_loaded: bool,
    /// A QOS whose limits apply to all its jobs.
    pub qos: Option<String>,
    /// What becomes of its jobs when a higher tier needs their nodes, in place of the site's mode.
    pub preempt_mode: Option<PreemptMode>,
    /// What a job is charged for each resource. If this is empty, it is charged for its cores.
    pub billing: Tres,
    /// The evidence for it, if it was inferred from a log.
    pub inferred: Option<String>,
}

impl Partition {
    /// A partition of all the nodes of some types.
    pub fn new(
        name: impl Into<String>,
        node_types: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            node_types: node_types.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Takes over the nodes and the jobs of `other`.
    pub(super) fn absorb(&mut self, other: &Self) {
        for node_type in &other.node_types {
            if !self.node_types.contains(node_type) {
                self.node_types.push(node_type.clone());
            }
        }
        self.aliases.push(other.name.clone());
        self.aliases.extend_from_slice(&other.aliases);
        self.default |= other.default;
        self.max_time = self.max_time.zip(other.max_time).map(|(a, b)| a.max(b));
        self.max_nodes = self.max_nodes.zip(other.max_nodes).map(|(a, b)| a.max(b));
        self.min_nodes = self.min_nodes.min(other.min_nodes);
    }
}

impl Default for Partition {
    fn default() -> Self {
        Self {
            name: String::new(),
            aliases: Vec::new(),
            node_types: Vec::new(),
            default: false,
            tier: 1,
            priority: 1,
            max_time: None,
            default_time: None,
            max_nodes: None,
            min_nodes: 0,
            default_memory: None,
            whole_nodes: false,
            least_loaded: false,
            qos: None,
            preempt_mode: None,
            billing: Tres::new(),
            inferred: None,
        }
    }
}
