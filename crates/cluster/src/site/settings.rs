//! The scheduler's settings. Their defaults are Slurm's, and each names the setting it stands for.

use gridloom_core::units::{DAY, MINUTE};

use super::{Moment, Tres};
use crate::Memory;

/// How nodes are shared, and when the main pass runs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Scheduler {
    /// The policy to use when none is asked for, if it is not `slurm`.
    pub policy: Option<String>,
    /// When the scheduler was started (`BOOT_TIME`). Its periodic work counts from then or, if
    /// that is unknown, from the first job.
    pub started: Option<Moment>,
    /// Whether each job has its nodes to itself (`select/linear`).
    pub whole_nodes: bool,
    /// Whether the jobs on a node must fit in its memory together (`CR_Core_Memory`).
    pub track_memory: bool,
    /// Whether jobs go to the nodes with the most free cores (`CR_LLN`).
    pub least_loaded: bool,
    /// The memory of a job that asks for none (`DefMemPerCPU`, `DefMemPerNode`, `DefMemPerGPU`).
    pub default_memory: Option<Memory>,
    /// Whether the limits of associations and QOS hold (`AccountingStorageEnforce=limits`).
    pub enforce_limits: bool,
    /// Whether the main pass runs at all (`sched_interval=-1` stops it).
    pub main_pass: bool,
    /// The time between passes over the whole queue (`sched_interval`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub interval: f64,
    /// The jobs that the pass after a submission or an end looks at (`default_queue_depth`).
    pub depth: u32,
    /// The jobs of one partition that a pass looks at (`partition_job_depth`).
    pub partition_depth: Option<u32>,
    /// The jobs that one pass may start (`sched_max_job_start`).
    pub max_starts: Option<u32>,
    /// The least time between the passes that submissions cause (`batch_sched_delay`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub submit_delay: f64,
    /// How long a job may run past its time limit (`OverTimeLimit`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub over_time_limit: f64,
    /// Whether a job that is stopped goes back to the queue, unless it says otherwise (`JobRequeue`).
    pub requeue: bool,
    /// How long such a job must wait before it can start again (`requeue_delay`, or else
    /// `cred_expire`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub requeue_delay: f64,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self {
            policy: None,
            started: None,
            whole_nodes: false,
            track_memory: true,
            least_loaded: false,
            default_memory: None,
            enforce_limits: true,
            main_pass: true,
            interval: MINUTE,
            depth: 100,
            partition_depth: None,
            max_starts: None,
            submit_delay: 3.0,
            over_time_limit: 0.0,
            requeue: true,
            requeue_delay: 2.0 * MINUTE,
        }
    }
}

/// When backfill runs, and how far it looks.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Backfill {
    /// Whether it runs at all (`sched/backfill`).
    pub enabled: bool,
    /// The least time between its cycles (`bf_interval`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub interval: f64,
    /// How far ahead it books nodes (`bf_window`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub window: f64,
    /// The step to which its bookings are rounded down (`bf_resolution`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub resolution: f64,
    /// The jobs that one cycle tests (`bf_max_job_test`).
    pub max_jobs: u32,
    /// The same, for one user (`bf_max_job_user`).
    pub max_jobs_per_user: Option<u32>,
    /// The same, for one user in one account (`bf_max_job_assoc`).
    pub max_jobs_per_association: Option<u32>,
    /// The same, for one partition (`bf_max_job_part`).
    pub max_jobs_per_partition: Option<u32>,
    /// The same, for one user in one partition (`bf_max_job_user_part`).
    pub max_jobs_per_user_and_partition: Option<u32>,
    /// The jobs that one cycle may start (`bf_max_job_start`).
    pub max_starts: Option<u32>,
    /// The tasks of one array that it books nodes for (`bf_max_job_array_resv`).
    pub max_bookings_per_array: u32,
    /// The jobs of one partition that it books nodes for (`bf_job_part_count_reserve`).
    pub max_bookings_per_partition: Option<u32>,
    /// The stretches of time that its bookings may divide the window into; failing that,
    /// `max_jobs` (`bf_node_space_size`).
    pub max_slices: Option<u32>,
    /// No nodes are kept for a job that has waited less than this (`bf_min_age_reserve`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub min_age: f64,
    /// No nodes are kept for a job of lower priority than this (`bf_min_prio_reserve`).
    pub min_priority: Option<u32>,
}

impl Default for Backfill {
    fn default() -> Self {
        Self {
            enabled: true,
            interval: 30.0,
            window: DAY,
            resolution: MINUTE,
            max_jobs: 500,
            max_jobs_per_user: None,
            max_jobs_per_association: None,
            max_jobs_per_partition: None,
            max_jobs_per_user_and_partition: None,
            max_starts: None,
            max_bookings_per_array: 20,
            max_bookings_per_partition: None,
            max_slices: None,
            min_age: 0.0,
            min_priority: None,
        }
    }
}

/// A job's priority, as a weighted sum of factors from 0 to 1. With no weights, the oldest job
/// goes first.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Multifactor {
    /// The weight of the time that a job has been eligible (`PriorityWeightAge`).
    pub age: u32,
    /// The weight of its association's own priority (`PriorityWeightAssoc`).
    pub association: u32,
    /// The weight of its user's fair share (`PriorityWeightFairshare`).
    pub fair_share: u32,
    /// The weight of its size (`PriorityWeightJobSize`).
    pub size: u32,
    /// The weight of its partition's priority (`PriorityWeightPartition`).
    pub partition: u32,
    /// The weight of its QOS's priority (`PriorityWeightQOS`).
    pub qos: u32,
    /// The weight of the part of each resource of its partition that it asks for
    /// (`PriorityWeightTRES`).
    pub tres: Tres,
    /// The age at which the age factor reaches 1 (`PriorityMaxAge`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub max_age: f64,
    /// The time in which past usage loses half its weight; 0 for never (`PriorityDecayHalfLife`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub half_life: f64,
    /// The time between calculations of the priorities (`PriorityCalcPeriod`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub period: f64,
    /// How usage becomes a fair-share factor.
    pub algorithm: FairShare,
    /// What softens the classic factor (`FairShareDampeningFactor`).
    pub dampening: u32,
    /// Whether small jobs get the larger size factor (`PriorityFavorSmall`).
    pub favor_small: bool,
    /// Whether size is cores for each minute of the time limit (`SMALL_RELATIVE_TO_TIME`).
    pub size_per_minute: bool,
    /// Whether age counts from submission, even while a job is not eligible (`ACCRUE_ALWAYS`).
    pub accrue_always: bool,
    /// Whether a job is charged for its dearest resource, instead of their sum (`MAX_TRES`).
    pub bill_largest: bool,
    /// The factors that are used as they are, and not scaled to 1 (`NO_NORMAL_*`).
    pub unscaled: Vec<Factor>,
}

impl Default for Multifactor {
    fn default() -> Self {
        Self {
            age: 0,
            association: 0,
            fair_share: 0,
            size: 0,
            partition: 0,
            qos: 0,
            tres: Tres::new(),
            max_age: 7.0 * DAY,
            half_life: 7.0 * DAY,
            period: 5.0 * MINUTE,
            algorithm: FairShare::FairTree,
            dampening: 1,
            favor_small: false,
            size_per_minute: false,
            accrue_always: false,
            bill_largest: false,
            unscaled: Vec::new(),
        }
    }
}

/// How usage becomes a fair-share factor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum FairShare {
    /// Users are ranked, so that all those of a less served account go before those of its siblings.
    FairTree,
    /// The factor halves each time that a user's usage grows by their share (`NO_FAIR_TREE`).
    Classic,
}

/// A factor of the priority that can be left unscaled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Factor {
    /// The association's priority.
    Association,
    /// The partition's priority.
    Partition,
    /// The QOS's priority.
    Qos,
    /// The amounts of the resources.
    Tres,
}

/// Which jobs may stop which, to take their nodes.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Preemption {
    /// What gives a job that right, if anything does (`PreemptType`).
    pub by: Option<PreemptBy>,
    /// What becomes of the job that is stopped (`PreemptMode`).
    pub mode: PreemptMode,
    /// How long a job runs before it can be stopped (`PreemptExemptTime`).
    #[cfg_attr(feature = "toml", serde(with = "super::file::time"))]
    pub exempt_time: f64,
    /// Whether the jobs that started last are stopped first (`youngest_first`).
    pub youngest_first: bool,
}

/// What lets one job preempt another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PreemptBy {
    /// Its partition has a higher tier.
    Partition,
    /// Its QOS lists the other's in [`preempts`](super::Qos::preempts).
    Qos,
}

/// What becomes of a preempted job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "toml", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PreemptMode {
    /// It cannot be preempted.
    Off,
    /// It goes back to the queue and later starts afresh, if it allows that; otherwise it ends.
    #[default]
    Requeue,
    /// It ends.
    Cancel,
}
