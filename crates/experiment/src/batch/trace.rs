//! Traces as sources of jobs, on disk and in memory.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_batch::Rules;
use gridloom_core::text::fold_name;
use gridloom_core::{Job, PoolUnit};
use gridloom_trace::{Format, Log, ReadOptions, Reader, Record};

use super::Error;

/// What makes a class of a trace's jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum GroupBy {
    /// The trace's own classes, if it has any.
    #[default]
    Class,
    /// The user.
    User,
    /// The user's group.
    Group,
    /// The queue.
    Queue,
    /// The partition.
    Partition,
    /// The processor count, rounded up to a power of two.
    Width,
}

impl GroupBy {
    const NAMES: [(Self, &str); 6] = [
        (Self::Class, "class"),
        (Self::User, "user"),
        (Self::Group, "group"),
        (Self::Queue, "queue"),
        (Self::Partition, "partition"),
        (Self::Width, "width"),
    ];

    fn classify(self, record: Record) -> Job {
        let mut job = record.job;
        let width = job
            .processors
            .filter(|&count| count > 0)
            .or(job.requested_processors);
        job.class = match self {
            Self::Class => job.class,
            Self::User => job.user.clone(),
            Self::Group => record.group,
            Self::Queue => record.queue,
            Self::Partition => record.partition,
            Self::Width => width.map(|width| u64::from(width).next_power_of_two().into()),
        };
        job
    }
}

impl FromStr for GroupBy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::NAMES
            .into_iter()
            .find(|(_, name)| *name == fold_name(text));
        let fault = || {
            Error::Setting(format!(
                "expected one of {}, found `{text}`",
                Self::NAMES.map(|(_, name)| name).join(", ")
            ))
        };
        found.map(|(by, _)| by).ok_or_else(fault)
    }
}

impl fmt::Display for GroupBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

/// A trace in any format, not yet read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TraceFile {
    /// Where it is; `-` is standard input.
    pub path: PathBuf,
    /// How it is read and filtered.
    pub options: ReadOptions,
    /// What makes its classes.
    pub group_by: GroupBy,
}

impl TraceFile {
    /// The trace at `path`, read in the default way.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            options: ReadOptions::new(),
            group_by: GroupBy::default(),
        }
    }

    /// Sets [`options`](Self::options).
    #[must_use]
    pub fn with_options(mut self, options: ReadOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets [`group_by`](Self::group_by).
    #[must_use]
    pub fn with_group_by(mut self, group_by: GroupBy) -> Self {
        self.group_by = group_by;
        self
    }

    /// Reads all of it, for runs that would otherwise each read it again.
    ///
    /// # Errors
    /// If the trace cannot be read.
    pub fn load(&self) -> Result<Trace, Error> {
        Trace::read(self.options.open(&self.path)?, self.group_by)
    }

    /// Whether it can be opened more than once, unlike a pipe.
    pub(super) fn can_reopen(&self) -> bool {
        std::iter::once(&self.path)
            .chain(self.options.merged())
            .all(|path| path.as_os_str() != "-" && path.is_file())
    }
}

/// What a trace says apart from its jobs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Facts {
    processors: Option<u32>,
    unit: PoolUnit,
    pub(crate) malformed: u64,
    pub(crate) warnings: Vec<String>,
}

impl Facts {
    pub(super) fn of(reader: &Reader<'_>) -> Self {
        let header = reader.header();
        let unit = match header.format {
            Format::Batsim | Format::BatsimOutput => PoolUnit::Nodes,
            _ => PoolUnit::Processors,
        };
        Self {
            processors: header.processors,
            unit,
            malformed: 0,
            warnings: Vec::new(),
        }
    }

    /// Takes in what was noted while the jobs were read.
    pub(super) fn close(&mut self, log: &Log) {
        self.malformed = log.skipped();
        self.warnings = log.warnings().iter().map(ToString::to_string).collect();
    }

    /// The recorded machine's size, in the pool's unit.
    pub(crate) fn nodes(&self, rules: &Rules) -> Option<u32> {
        self.processors?
            .checked_div(rules.cores_per_node.unwrap_or(1))
            .filter(|&nodes| nodes > 0)
    }

    pub(crate) fn unit(&self, rules: &Rules) -> PoolUnit {
        rules.cores_per_node.map_or(self.unit, |_| PoolUnit::Nodes)
    }
}

/// Jobs in memory, in order of submission. Clones share them.
#[derive(Clone, PartialEq)]
pub struct Trace {
    jobs: Arc<Vec<Job>>,
    pub(crate) facts: Facts,
}

impl Trace {
    /// Any jobs, such as a generator's. They are sorted by submit time, and ties keep their order.
    pub fn new(jobs: impl IntoIterator<Item = Job>) -> Self {
        let mut jobs: Vec<_> = jobs.into_iter().collect();
        if !jobs.is_sorted_by(|a, b| a.submit <= b.submit) {
            // Jobs are large, so their keys are sorted instead. Adding zero makes -0.0 tie with 0.0.
            jobs.sort_by_cached_key(|job| {
                let bits = (job.submit + 0.0).to_bits().cast_signed();
                bits ^ ((bits >> 63) & i64::MAX)
            });
        }
        let facts = Facts {
            processors: None,
            unit: PoolUnit::Processors,
            malformed: 0,
            warnings: Vec::new(),
        };
        Self {
            jobs: Arc::new(jobs),
            facts,
        }
    }

    /// Reads the rest of `reader`.
    ///
    /// # Errors
    /// If the trace cannot be read.
    pub fn read(reader: Reader<'_>, group_by: GroupBy) -> Result<Self, Error> {
        let (mut facts, log) = (Facts::of(&reader), reader.log());
        let jobs: Vec<_> = match group_by {
            GroupBy::Class => reader.jobs().collect::<Result<_, _>>()?,
            _ => classified(reader, group_by).collect::<Result<_, _>>()?,
        };
        facts.close(&log);
        Ok(Self {
            facts,
            ..Self::new(jobs)
        })
    }

    /// Sets the size of the recorded machine, which is the default size of the pool.
    #[must_use]
    pub fn with_processors(mut self, processors: u32) -> Self {
        self.facts.processors = Some(processors);
        self
    }

    /// The jobs.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace")
            .field("jobs", &self.jobs.len())
            .finish_non_exhaustive()
    }
}

pub(super) fn classified(
    reader: Reader<'_>,
    by: GroupBy,
) -> impl Iterator<Item = Result<Job, gridloom_trace::Error>> {
    reader.records().map(move |record| Ok(by.classify(record?)))
}

/// The jobs with their gaps divided by `intensity`. Recorded waits belong to the recorded load
/// alone, so they are dropped at any other.
pub(crate) fn quickened(jobs: &[Job], intensity: f64) -> impl Iterator<Item = Job> {
    let first = jobs.first().map_or(0.0, |job| job.submit);
    jobs.iter().cloned().map(move |mut job| {
        if intensity != 1.0 {
            job.submit = first + (job.submit - first) / intensity;
            job.wait = None;
        }
        job
    })
}

/// What the usable jobs of a trace ask for, summed as they pass in order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Demand {
    node_seconds: f64,
    first: Option<f64>,
    last: f64,
    pub(crate) widest: u32,
}

impl Demand {
    /// Counts `job`, unless it would be skipped, or rejected by a pool of `nodes`.
    #[inline]
    pub(crate) fn add(&mut self, job: &Job, rules: &Rules, nodes: u32) {
        if let (Some(width), Some(hold)) = (rules.width_of(job), rules.hold_of(job))
            && width <= nodes
        {
            self.node_seconds += f64::from(width) * hold;
            self.first.get_or_insert(job.submit);
            self.last = job.submit;
            self.widest = self.widest.max(width);
        }
    }

    /// The work over the time from the first submit to the last.
    pub(crate) fn offered_load(&self) -> Option<f64> {
        Some(self.node_seconds / (self.last - self.first?)).filter(|load| load.is_finite())
    }
}
