//! A job as it is submitted to a site.

use gridloom_core::Label;

/// A job and all that it asks of a site.
///
/// ```
/// use gridloom_cluster::{Job, Memory};
///
/// let base = gridloom_core::Job::new(1, 0.0).with_run_time(600.0).with_processors(8);
/// let job = Job::from(base.with_nodes(1)).with_partition("gpu").with_gpus(2);
/// let job = job.with_memory(Memory::PerNode(32_000));
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Job {
    /// Its name, times, cores and user. If `nodes` is set, its cores are spread evenly over that
    /// many nodes; otherwise they may lie anywhere. It does not start before `eligible`.
    pub base: gridloom_core::Job,
    /// The account that it is charged to.
    pub account: Option<Label>,
    /// Its quality of service.
    pub qos: Option<Label>,
    /// The partitions that it may run in. With none, it goes to the site's default.
    pub partitions: Vec<Label>,
    /// The cores of one task, which must lie on one node.
    pub task_cores: Option<u32>,
    /// Its memory. With none, it gets the site's default.
    pub memory: Option<Memory>,
    /// Its GPUs.
    pub gpus: Option<Gpus>,
    /// The features that its nodes must have, joined by `&` and `|`, with parentheses.
    pub features: Option<Label>,
    /// Whether it has its nodes to itself. It then holds all their cores and GPUs, but only the
    /// memory that it asks for, if it asks for any.
    pub exclusive: bool,
    /// The reservation that it runs in.
    pub reservation: Option<Label>,
    /// What is taken from its priority.
    pub nice: i32,
    /// Whether it goes back to the queue when it is stopped, in place of the site's setting.
    pub requeue: Option<bool>,
    /// What must happen before it is eligible.
    pub dependencies: Vec<Dependency>,
    /// The array of which it is a task.
    pub array: Option<Array>,
    /// How long after its submission it is cancelled, if it is still waiting then. A job that has
    /// this and no run time holds its place in the queue, and never starts.
    pub cancel_after: Option<f64>,
}

/// An amount of memory, in megabytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "toml", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Memory {
    /// For each core.
    #[cfg_attr(feature = "toml", serde(rename = "per_core_mb"))]
    PerCore(u64),
    /// On each node.
    #[cfg_attr(feature = "toml", serde(rename = "per_node_mb"))]
    PerNode(u64),
    /// For each GPU.
    #[cfg_attr(feature = "toml", serde(rename = "per_gpu_mb"))]
    PerGpu(u64),
}

/// The GPUs that a job asks for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Gpus {
    /// How many on each of its nodes.
    pub per_node: u32,
    /// Their model, unless any will do.
    pub model: Option<Label>,
}

impl Gpus {
    /// `per_node` GPUs on each node, of a model or of any.
    pub fn new(per_node: u32, model: Option<Label>) -> Self {
        Self { per_node, model }
    }
}

/// What a job waits for. A name is that of a job or of a whole array. One that is not in the
/// system when the job is submitted is taken to have ended.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dependency {
    /// That job has started, or has left without starting.
    Started(Label),
    /// That job has left, in whatever way.
    Ended(Label),
    /// The same user's earlier jobs with this dependency and this name have left.
    Singleton(Label),
}

/// A job array.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Array {
    /// The name that its tasks share.
    pub id: Label,
    /// The most tasks that run at once.
    pub throttle: Option<u32>,
}

impl Array {
    /// The array called `id`.
    pub fn new(id: impl Into<Label>, throttle: Option<u32>) -> Self {
        Self {
            id: id.into(),
            throttle,
        }
    }
}

impl Job {
    /// Adds to [`partitions`](Self::partitions).
    #[must_use]
    pub fn with_partition(mut self, partition: impl Into<Label>) -> Self {
        self.partitions.push(partition.into());
        self
    }

    /// Sets [`account`](Self::account).
    #[must_use]
    pub fn with_account(mut self, account: impl Into<Label>) -> Self {
        self.account = Some(account.into());
        self
    }

    /// Sets [`qos`](Self::qos).
    #[must_use]
    pub fn with_qos(mut self, qos: impl Into<Label>) -> Self {
        self.qos = Some(qos.into());
        self
    }

    /// Sets [`memory`](Self::memory).
    #[must_use]
    pub fn with_memory(mut self, memory: Memory) -> Self {
        self.memory = Some(memory);
        self
    }

    /// Asks for GPUs of any model on each node.
    #[must_use]
    pub fn with_gpus(mut self, per_node: u32) -> Self {
        self.gpus = Some(Gpus::new(per_node, None));
        self
    }

    /// Adds to [`dependencies`](Self::dependencies).
    #[must_use]
    pub fn with_dependency(mut self, dependency: Dependency) -> Self {
        self.dependencies.push(dependency);
        self
    }

    /// The names in [`features`](Self::features).
    pub fn feature_names(&self) -> impl Iterator<Item = String> + use<> {
        let expression = self
            .features
            .as_ref()
            .map(Label::to_string)
            .unwrap_or_default();
        let terms = expression
            .split(crate::features::is_sign)
            .filter_map(|term| term.split('*').next());
        let names: Vec<String> = terms
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect();
        names.into_iter()
    }
}

impl From<gridloom_core::Job> for Job {
    fn from(base: gridloom_core::Job) -> Self {
        Self {
            base,
            ..Self::default()
        }
    }
}
