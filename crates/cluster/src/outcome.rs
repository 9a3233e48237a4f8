//! What became of a job on a site.

use std::fmt;
use std::ops::Range;

use gridloom_core::{JobOutcome, Label};

use crate::Waits;
use crate::state::GpuCounts;

/// What became of one job.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Outcome {
    /// What a pool would say of it. Its width is the cores that it held, and its wait runs from
    /// its first submission to its last start.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub base: JobOutcome,
    /// How it left, in more detail than the fate in `base`.
    pub ending: Ending,
    /// The partition that it ran in or, if it did not run, the first that it asked for.
    pub partition: Option<Label>,
    /// Its account.
    pub account: Option<Label>,
    /// Its quality of service.
    pub qos: Option<Label>,
    /// What it held in its last attempt.
    pub held: Resources,
    /// Each time that it was started. All but the last were cut short, and their work was lost.
    pub attempts: Vec<Attempt>,
    /// Its wait, divided among its causes.
    pub causes: Waits,
}

/// How a job left a site.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Ending {
    /// It ran for its whole run time.
    Completed,
    /// It was stopped at its time limit.
    TimedOut,
    /// It was stopped for another job, and not requeued.
    Preempted,
    /// It was stopped by an outage, and not requeued.
    NodeFailure,
    /// It was cancelled while it waited.
    Cancelled,
    /// It could never have run.
    Rejected(Rejection),
    /// Its run time or its number of cores is unknown.
    Skipped,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Completed => "completed",
            Self::TimedOut => "timed out",
            Self::Preempted => "preempted",
            Self::NodeFailure => "node failure",
            Self::Cancelled => "cancelled",
            Self::Rejected(_) => "rejected",
            Self::Skipped => "skipped",
        })
    }
}

/// Why a job could never run. It prints as a clause about the job.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Rejection {
    /// The site has no partition of this name.
    UnknownPartition(Label),
    /// This partition has too few nodes or cores.
    Cores(Label),
    /// This partition has too few nodes with that much memory.
    Memory(Label),
    /// This partition has too few nodes with those GPUs.
    Gpus(Label),
    /// This partition has too few nodes with those features.
    Features(Label),
    /// The job alone passes the limit that is described.
    Limit(String),
    /// The nodes that could run it are closed for ever.
    Closed,
    /// Earlier jobs have used up a limit that is never restored.
    LimitUsedUp,
    /// It depends on a job that never leaves.
    Dependency,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, partition) = match self {
            Self::UnknownPartition(name) => return write!(f, "the site has no partition `{name}`"),
            Self::Limit(limit) => return write!(f, "it passes {limit}"),
            Self::Closed => return f.write_str("the nodes that could run it never open again"),
            Self::LimitUsedUp => return f.write_str("a limit that it needs is used up for ever"),
            Self::Dependency => return f.write_str("it depends on a job that never ends"),
            Self::Cores(partition) => ("that many nodes or cores", partition),
            Self::Memory(partition) => ("that much memory", partition),
            Self::Gpus(partition) => ("those GPUs", partition),
            Self::Features(partition) => ("nodes with those features", partition),
        };
        write!(f, "partition `{partition}` cannot give it {what}")
    }
}

/// Amounts of a site's resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Resources {
    /// Nodes, whole or in part.
    pub nodes: u32,
    /// Cores.
    pub cores: u32,
    /// Memory, in megabytes.
    pub memory_mb: u64,
    /// GPUs.
    pub gpus: u64,
}

impl Resources {
    pub(crate) fn of(shares: &[Share]) -> Self {
        shares.iter().fold(Self::default(), |sum, share| Self {
            nodes: sum.nodes + share.count,
            cores: sum.cores + share.count * share.cores,
            memory_mb: sum.memory_mb + u64::from(share.count) * share.memory_mb,
            gpus: sum.gpus + u64::from(share.count) * u64::from(share.gpus),
        })
    }
}

/// One stay of a job on some nodes.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Attempt {
    /// When it began, in seconds.
    #[cfg_attr(feature = "serde", serde(rename = "start_s"))]
    pub start: f64,
    /// When it ended, in seconds.
    #[cfg_attr(feature = "serde", serde(rename = "end_s"))]
    pub end: f64,
    /// What it held.
    pub shares: Vec<Share>,
}

/// The same part of each of some consecutive nodes of one type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Share {
    /// The type's place in [`Site::node_types`](crate::Site::node_types).
    pub node_type: usize,
    /// The first node. The site's nodes are numbered from 0, through the types in their order.
    pub first: u32,
    /// How many nodes.
    pub count: u32,
    /// The cores on each.
    pub cores: u32,
    /// The memory on each, in megabytes.
    pub memory_mb: u64,
    /// The GPUs on each.
    pub gpus: u32,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) gpus_by_model: GpuCounts,
}

impl Share {
    /// The numbers of its nodes.
    pub fn nodes(&self) -> Range<u32> {
        self.first..self.first + self.count
    }
}
