//! Traces as sources of jobs, on disk and in memory.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use gridloom_batch::Rules;
use gridloom_core::{Job, PoolUnit};
use gridloom_trace::{Format, Log, ReadOptions, Reader};

use super::group_by::classified;
use super::{Error, GroupBy};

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
