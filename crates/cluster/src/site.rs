//! A cluster as plain data: its nodes, partitions, scheduler settings, accounts and calendar.
//!
//! Every field is public, so a what-if is a changed copy. Times are in seconds and memory is in
//! megabytes of 2^20 bytes, as Slurm counts them.

mod accounts;
mod calendar;
#[cfg(feature = "toml")]
mod file;
mod nodes;
mod settings;
mod validation;

pub use accounts::{Association, JobLimits, Limits, Qos, Tres};
pub use calendar::{Closure, ClosureKind, Moment, Nodes};
pub use nodes::{NodeType, Partition};
pub use settings::{
    Backfill, Factor, FairShare, Multifactor, PreemptBy, PreemptMode, Preemption, Scheduler,
};
pub(crate) use validation::unknown;

use crate::Error;

/// A cluster and the way it is scheduled.
///
/// ```
/// use gridloom_cluster::{NodeType, Partition, Site};
///
/// let mut site = Site::new("small")
///     .with_node_type(NodeType::new("cpu", 8, 32).with_memory(128_000))
///     .with_node_type(NodeType::new("gpu", 2, 16).with_gpus("a100", 4))
///     .with_partition(Partition::new("batch", ["cpu"]))
///     .with_partition(Partition::new("gpu", ["gpu"]));
/// site.add_nodes("gpu", 1)?;
/// assert_eq!((site.nodes(), site.cores(), site.gpus()), (11, 304, 12));
/// # Ok::<(), gridloom_cluster::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Site {
    /// The cluster's name.
    pub name: String,
    /// The settings of the real cluster that affect scheduling and are not modelled.
    pub ignored: Vec<String>,
    /// What had to be assumed when the site was imported or drafted, in sentences.
    pub assumed: Vec<String>,
    /// The log that the site was inferred from, if it was.
    pub drafted_from: Option<Origin>,
    /// How nodes are shared, and when the main pass runs.
    pub scheduler: Scheduler,
    /// When backfill runs, and how far it looks.
    pub backfill: Backfill,
    /// How the queue is ordered.
    pub priority: Multifactor,
    /// Which jobs may stop which.
    pub preemption: Preemption,
    /// The nodes. They are numbered through the types, in this order.
    pub node_types: Vec<NodeType>,
    /// The partitions. A site without any has one that holds every node and takes every job.
    pub partitions: Vec<Partition>,
    /// The qualities of service.
    pub qos: Vec<Qos>,
    /// The accounts and their users. Those that jobs name and this list lacks get one share each.
    pub associations: Vec<Association>,
    /// When nodes are closed to jobs.
    pub calendar: Vec<Closure>,
}

/// The log that a site was drafted from.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Origin {
    /// The name of its file.
    pub trace: String,
    /// How many jobs it holds.
    pub jobs: u64,
    /// Its first submit time.
    pub first_submit_s: Option<f64>,
    /// Its last submit time.
    pub last_submit_s: Option<f64>,
}

impl Origin {
    /// The log in the file `trace`, of `jobs` jobs.
    pub fn new(trace: impl Into<String>, jobs: u64) -> Self {
        Self {
            trace: trace.into(),
            jobs,
            ..Self::default()
        }
    }
}

impl Site {
    /// The most nodes in a site.
    pub const MAX_NODES: u64 = 1 << 22;
    /// The most node types, the most partitions, and the most QOS.
    pub const MAX_TYPES: usize = 4096;
    /// The most levels of accounts.
    pub const MAX_ACCOUNT_DEPTH: usize = 64;

    /// A site with no nodes yet, and Slurm's default settings.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Adds a type of node.
    #[must_use]
    pub fn with_node_type(mut self, node_type: NodeType) -> Self {
        self.node_types.push(node_type);
        self
    }

    /// Adds a partition.
    #[must_use]
    pub fn with_partition(mut self, partition: Partition) -> Self {
        self.partitions.push(partition);
        self
    }

    /// Adds an entry to the calendar.
    #[must_use]
    pub fn with_closure(mut self, closure: Closure) -> Self {
        self.calendar.push(closure);
        self
    }

    /// The number of nodes.
    pub fn nodes(&self) -> u64 {
        self.total(|_| 1)
    }

    /// The number of cores.
    pub fn cores(&self) -> u64 {
        self.total(|node| node.cores.into())
    }

    /// The number of GPUs.
    pub fn gpus(&self) -> u64 {
        self.total(NodeType::gpu_count)
    }

    /// The memory of the nodes whose memory is known.
    pub fn memory_mb(&self) -> u64 {
        self.total(|node| node.memory_mb.unwrap_or(0))
    }

    fn total(&self, each: impl Fn(&NodeType) -> u64) -> u64 {
        let totals =
            (self.node_types.iter()).map(|node| each(node).saturating_mul(node.count.into()));
        totals.fold(0, u64::saturating_add)
    }

    /// Adds nodes of a type, to every partition that holds the type.
    ///
    /// # Errors
    /// If the site has no such type.
    pub fn add_nodes(&mut self, node_type: &str, count: u32) -> Result<(), Error> {
        let found = self.node_type_mut(node_type)?;
        found.count = found.count.saturating_add(count);
        Ok(())
    }

    /// Removes the last nodes of a type, and what the calendar says of them.
    ///
    /// # Errors
    /// If the site has no such type, or fewer nodes of it.
    pub fn retire_nodes(&mut self, node_type: &str, count: u32) -> Result<(), Error> {
        let found = self.node_type_mut(node_type)?;
        let Some(left) = found.count.checked_sub(count) else {
            return Err(Error::Setting(format!(
                "cannot retire {count} nodes of type `{node_type}`: the site has {}",
                found.count
            )));
        };
        found.count = left;
        self.calendar.retain_mut(|closure| {
            let whole_site = closure.nodes.is_empty();
            closure.nodes.retain_mut(|nodes| match &mut nodes.numbers {
                Some(numbers) if nodes.node_type == node_type => {
                    *numbers = *numbers.start()..=left.min(*numbers.end());
                    numbers.start() <= numbers.end()
                }
                _ => true,
            });
            whole_site || !closure.nodes.is_empty()
        });
        Ok(())
    }

    /// Replaces partitions by one, called `into`, that has all their nodes and takes all their
    /// jobs. It has the loosest of their limits on time and nodes, and otherwise the settings of
    /// the first.
    ///
    /// # Errors
    /// If a partition is unknown, or another one is already called `into`.
    pub fn merge_partitions(&mut self, names: &[impl AsRef<str>], into: &str) -> Result<(), Error> {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        let find = |&name: &&str| {
            let known = self.partitions.iter().map(|partition| &*partition.name);
            let found = self.partitions.iter().find(|known| known.name == name);
            found.ok_or_else(|| Error::Setting(unknown("partition", name, known)))
        };
        let parts: Vec<&Partition> = names.iter().map(find).collect::<Result<_, _>>()?;
        let Some((&first, others)) = parts.split_first() else {
            return Err(Error::Setting("name the partitions to merge".into()));
        };
        let mut merged = first.clone();
        others.iter().for_each(|other| merged.absorb(other));
        merged
            .aliases
            .push(std::mem::replace(&mut merged.name, into.into()));
        merged.aliases.retain(|alias| alias != into);
        merged.aliases.sort();
        merged.aliases.dedup();

        let mut changed = self.clone();
        changed
            .partitions
            .retain(|partition| !names.contains(&&*partition.name));
        changed.partitions.push(merged);
        changed.validate()?;
        *self = changed;
        Ok(())
    }

    /// Checks the site, as every simulator does.
    ///
    /// # Errors
    /// If a value is out of range, or a name is repeated or unknown.
    pub fn validate(&self) -> Result<(), Error> {
        validation::check(self).map_err(|fault| Error::Setting(fault.message))
    }

    fn node_type_mut(&mut self, name: &str) -> Result<&mut NodeType, Error> {
        let names = || self.node_types.iter().map(|node| &*node.name);
        match names().position(|known| known == name) {
            Some(index) => Ok(&mut self.node_types[index]),
            None => Err(Error::Setting(unknown("node type", name, names()))),
        }
    }
}
