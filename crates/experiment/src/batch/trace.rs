//! Traces as sources of jobs, on disk and in memory.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use gridloom_core::Job;
use gridloom_core::files::is_stream;
use gridloom_trace::{ReadOptions, Reader};

use super::{Error, Facts, GroupBy};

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
        self.load_from(self.options.open(&self.path)?)
    }

    pub(super) fn load_from(&self, reader: Reader<'_>) -> Result<Trace, Error> {
        let mut trace = Trace::read(reader, self.group_by)?;
        trace.facts.note_options(&self.options);
        Ok(trace)
    }

    /// Whether it can be opened more than once, unlike a pipe.
    pub(super) fn can_reopen(&self) -> bool {
        std::iter::once(&self.path)
            .chain(self.options.merged())
            .all(|path| !is_stream(path))
    }
}

/// Jobs in memory, in order of submission. Clones share them.
#[derive(Clone, PartialEq)]
pub struct Trace {
    jobs: Arc<Vec<Job>>,
    pub(crate) facts: Facts,
}

impl Trace {
    /// The most jobs that are read into memory.
    pub const MAX_JOBS: usize = 50_000_000;

    /// Any jobs, such as a generator's. They are sorted by submit time, and ties keep their order.
    pub fn new(jobs: impl IntoIterator<Item = Job>) -> Self {
        let mut jobs: Vec<_> = jobs.into_iter().collect();
        sort_by_time(&mut jobs, |job| job.submit);
        Self {
            jobs: Arc::new(jobs),
            facts: Facts::of_jobs(),
        }
    }

    /// Reads the rest of `reader`.
    ///
    /// # Errors
    /// If the trace cannot be read, has no job, or has more than fit in memory.
    pub fn read(reader: Reader<'_>, group_by: GroupBy) -> Result<Self, Error> {
        let (mut facts, log) = (Facts::of(&reader), reader.log());
        let jobs = collect(group_by.jobs(reader))?;
        facts.close(&log, group_by, jobs.iter().any(|job| job.class.is_some()))?;
        Ok(Self {
            facts,
            ..Self::new(jobs)
        })
    }

    /// Sets the size of the recorded machine, which is the default size of the pool.
    #[must_use]
    pub fn with_processors(mut self, processors: u32) -> Self {
        self.facts.set_processors(processors);
        self
    }

    /// The jobs.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }
}

/// All the jobs, unless they are too many for memory.
pub(crate) fn collect<T>(
    jobs: impl Iterator<Item = Result<T, gridloom_trace::Error>>,
) -> Result<Vec<T>, Error> {
    let mut all = Vec::new();
    for job in jobs {
        if all.len() == Trace::MAX_JOBS || all.try_reserve(1).is_err() {
            return Err(Error::Setting(format!(
                "the trace has more than {} jobs, and this run needs them all in memory, where the \
                 limit is 50,000,000 or as many as fit; the setting `first` takes a part of it",
                gridloom_core::units::format_count(all.len() as u64)
            )));
        }
        all.push(job?);
    }
    Ok(all)
}

/// A stable sort of the keys alone, since one of the jobs would need half their memory again.
pub(crate) fn sort_by_time<T>(jobs: &mut [T], time: impl Fn(&T) -> f64) {
    if !jobs.is_sorted_by_key(&time) {
        jobs.sort_by_cached_key(|job| {
            // Adding zero makes -0.0 tie with 0.0.
            let bits = (time(job) + 0.0).to_bits().cast_signed();
            bits ^ ((bits >> 63) & i64::MAX)
        });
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
pub(crate) fn at_intensity(jobs: &[Job], intensity: f64) -> impl Iterator<Item = Job> {
    let first = jobs.first().map_or(0.0, |job| job.submit);
    jobs.iter().cloned().map(move |mut job| {
        if intensity != 1.0 {
            job.move_to(first + (job.submit - first) / intensity);
            job.wait = None;
        }
        job
    })
}
