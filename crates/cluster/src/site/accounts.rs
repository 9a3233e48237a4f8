//! Accounts, qualities of service and their limits.

use std::collections::BTreeMap;

use super::PreemptMode;

/// A number for each of some resources, under Slurm's names for them: `cpu`, `mem` (in megabytes),
/// `node`, `billing`, `gres/gpu` and `gres/gpu:MODEL`.
pub type Tres = BTreeMap<String, f64>;

/// Limits on a set of jobs together. A job that would pass one waits.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Limits {
    /// The jobs that run at once.
    pub jobs: Option<u32>,
    /// The jobs that are queued or running at once.
    pub submitted_jobs: Option<u32>,
    /// The resources that running jobs hold.
    pub tres: Tres,
    /// The resources that running jobs hold, times the minutes left of their time limits.
    pub running_minutes: Tres,
    /// The resources used so far, times minutes, with the decay of fair-share usage.
    pub minutes: Tres,
    /// The time that the jobs have run, with the same decay.
    #[cfg_attr(feature = "toml", serde(with = "super::file::optional_time"))]
    pub time: Option<f64>,
}

/// Limits on one job. A job that passes one is rejected.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct JobLimits {
    /// Its time limit.
    #[cfg_attr(feature = "toml", serde(with = "super::file::optional_time"))]
    pub time: Option<f64>,
    /// Its resources.
    pub tres: Tres,
    /// Its resources on one node.
    pub tres_per_node: Tres,
    /// Its resources, times the minutes of its time limit.
    pub minutes: Tres,
    /// The least that it must ask for.
    pub min_tres: Tres,
}

/// A quality of service: a priority, limits, and a right to preempt.
///
/// Where a partition's QOS, a job's QOS and an association set the same limit, the first of them
/// holds.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Qos {
    /// Its name.
    pub name: String,
    /// Its part in a job's priority, against the largest of any QOS.
    pub priority: u32,
    /// What its jobs' usage is multiplied by, for fair share and for the limits on time and
    /// minutes that sets of jobs share (`UsageFactor`).
    pub usage_factor: f64,
    /// The QOS whose jobs it may preempt.
    pub preempts: Vec<String>,
    /// What becomes of its jobs when they are preempted, in place of the site's mode.
    pub preempt_mode: Option<PreemptMode>,
    /// How long its jobs run before they can be preempted, in place of the site's time.
    #[cfg_attr(feature = "toml", serde(with = "super::file::optional_time"))]
    pub preempt_exempt_time: Option<f64>,
    /// Whether its limits go before those of a partition's QOS (`OverPartQOS`).
    pub over_partition_qos: bool,
    /// Whether its jobs may pass a partition's `max_time` (`PartitionTimeLimit`).
    pub over_partition_time: bool,
    /// Whether its jobs may pass a partition's `max_nodes` (`PartitionMaxNodes`).
    pub over_partition_nodes: bool,
    /// Whether its jobs may have fewer than a partition's `min_nodes` (`PartitionMinNodes`).
    pub under_partition_nodes: bool,
    /// Whether backfill books no nodes for its jobs (`NoReserve`).
    pub no_bookings: bool,
    /// The limits on all its jobs together (`Grp*`).
    pub total: Limits,
    /// The limits on each account's jobs (`Max*PerAccount`).
    pub per_account: Limits,
    /// The limits on each user's jobs (`Max*PerUser`).
    pub per_user: Limits,
    /// The limits on each job.
    pub per_job: JobLimits,
}

impl Qos {
    /// A QOS with no priority and no limits.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            priority: 0,
            usage_factor: 1.0,
            preempts: Vec::new(),
            preempt_mode: None,
            preempt_exempt_time: None,
            over_partition_qos: false,
            over_partition_time: false,
            over_partition_nodes: false,
            under_partition_nodes: false,
            no_bookings: false,
            total: Limits::default(),
            per_account: Limits::default(),
            per_user: Limits::default(),
            per_job: JobLimits::default(),
        }
    }
}

impl Default for Qos {
    fn default() -> Self {
        Self::new("")
    }
}

/// An account, or a user in an account. They form a tree under the account `root`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Association {
    /// The account.
    pub account: String,
    /// The user, unless this is the account itself.
    pub user: Option<String>,
    /// For a user, the one partition that this association is for.
    pub partition: Option<String>,
    /// For an account, the account above it, unless that is `root`.
    pub parent: Option<String>,
    /// Its claim on the machine, against its siblings'.
    pub shares: u32,
    /// Whether it has no claim of its own, and is treated as its parent (`Fairshare=parent`).
    pub shares_of_parent: bool,
    /// Its part in a job's priority, against the largest of any association. It is inherited.
    pub priority: Option<u32>,
    /// The QOS of a job that names none. It is inherited, and is `normal` at the top.
    pub default_qos: Option<String>,
    /// The limits on all the jobs under it together (`Grp*`).
    pub total: Limits,
    /// The limits on the jobs of each user under it (`MaxJobs`, `MaxSubmitJobs`).
    pub per_user: Limits,
    /// The limits on each job under it.
    pub per_job: JobLimits,
}

impl Association {
    /// The name of the account at the top of the tree.
    pub const ROOT: &str = "root";

    /// An account under `root`, with one share and no limits.
    pub fn account(account: impl Into<String>) -> Self {
        Self {
            account: account.into(),
            user: None,
            partition: None,
            parent: None,
            shares: 1,
            shares_of_parent: false,
            priority: None,
            default_qos: None,
            total: Limits::default(),
            per_user: Limits::default(),
            per_job: JobLimits::default(),
        }
    }

    /// A user in an account, with one share and no limits.
    pub fn user(account: impl Into<String>, user: impl Into<String>) -> Self {
        Self {
            user: Some(user.into()),
            ..Self::account(account)
        }
    }
}

impl Default for Association {
    fn default() -> Self {
        Self::account("")
    }
}
