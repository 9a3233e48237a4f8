//! The tasks that a model asks to be run, as data.

use gridloom_core::Law;

use crate::DEFAULT_OWNER;

/// Where a model's tasks come from.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Load {
    /// Drawn tasks, split over the [`Receivers`]. Each belongs to its master's owner.
    Random(Tasks),
    /// Drawn tasks, each set submitted to the master that it names.
    Machine(Vec<MachineLoad>),
    /// The tasks of a trace, split over the [`Receivers`].
    Trace(TraceLoad),
}

/// A number of tasks drawn from laws.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Tasks {
    /// How many.
    pub count: u64,
    /// What each computes, in MFlop.
    pub work: Law,
    /// What each sends to its host, in Mbit.
    pub data: Law,
    /// When they are submitted.
    pub arrivals: Arrivals,
}

impl Tasks {
    /// `count` tasks, all submitted at time zero.
    pub fn new(count: u64, work: Law, data: Law) -> Self {
        Self {
            count,
            work,
            data,
            arrivals: Arrivals::Burst { mean: 0.0 },
        }
    }

    /// Sets [`arrivals`](Self::arrivals).
    #[must_use]
    pub fn with_arrivals(mut self, arrivals: Arrivals) -> Self {
        self.arrivals = arrivals;
        self
    }
}

/// When drawn tasks are submitted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Arrivals {
    /// As in iSPD: each *instant* is an exponential draw from time zero.
    Burst {
        /// The mean instant, in seconds. With 0, every task is there from the start.
        mean: f64,
    },
    /// A Poisson process: each *gap* is an exponential draw.
    Poisson {
        /// The mean gap, in seconds.
        mean_gap: f64,
    },
}

impl Arrivals {
    /// The arrivals of every `MACHINE` load in iSPD.
    pub const MACHINE: Self = Self::Burst { mean: 5.0 };

    /// The mean instant of a burst, or the mean gap of a Poisson process.
    pub fn mean(self) -> f64 {
        match self {
            Self::Burst { mean } => mean,
            Self::Poisson { mean_gap } => mean_gap,
        }
    }
}

/// Tasks submitted to one master.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MachineLoad {
    /// A master, or a cluster with a head.
    pub master: String,
    /// The tasks.
    pub tasks: Tasks,
    /// Who submits them.
    pub owner: String,
    /// A name for the set. It has no effect on a run.
    pub application: Option<String>,
}

impl MachineLoad {
    /// `tasks`, submitted to `master` by the [default owner](DEFAULT_OWNER).
    pub fn new(master: impl Into<String>, tasks: Tasks) -> Self {
        Self {
            master: master.into(),
            tasks,
            owner: DEFAULT_OWNER.to_owned(),
            application: None,
        }
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(mut self, owner: impl Into<String>) -> Self {
        self.owner = owner.into();
        self
    }

    /// Sets [`application`](Self::application).
    #[must_use]
    pub fn with_application(mut self, name: impl Into<String>) -> Self {
        self.application = Some(name.into());
        self
    }
}

/// A trace to replay.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TraceLoad {
    /// The file, relative to the model's own.
    pub path: String,
    /// How many of its first records are used. `None` is all of them.
    pub tasks: Option<u64>,
    /// How the sizes in a WMS file are read. `None` leaves that to the file.
    pub format: Option<TraceFormat>,
}

impl TraceLoad {
    /// The whole trace at `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            tasks: None,
            format: None,
        }
    }

    /// Sets [`tasks`](Self::tasks).
    #[must_use]
    pub fn with_tasks(mut self, count: u64) -> Self {
        self.tasks = Some(count);
        self
    }

    /// Sets [`format`](Self::format).
    #[must_use]
    pub fn with_format(mut self, format: TraceFormat) -> Self {
        self.format = Some(format);
        self
    }
}

/// What a WMS trace was made from, which decides the unit of its sizes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum TraceFormat {
    /// A simulation: sizes are MFlop.
    Ispd,
    /// A Standard Workload Format log: sizes are seconds.
    Swf,
    /// A Grid Workload Format log: sizes are seconds.
    Gwf,
}

impl TraceFormat {
    /// The name that iSPD gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ispd => "iSPD",
            Self::Swf => "SWF",
            Self::Gwf => "GWF",
        }
    }

    /// The format of that name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Ispd, Self::Swf, Self::Gwf]
            .into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(name))
    }
}

/// Which masters receive a random or trace load.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Receivers {
    /// As in iSPD: every master, cluster heads included, gets an equal block of consecutive
    /// tasks, and the first gets the remainder too.
    #[default]
    All,
    /// The masters that are nobody's slave get a task each in turn.
    Top,
    /// These masters get a task each in turn.
    Named(Vec<String>),
}
