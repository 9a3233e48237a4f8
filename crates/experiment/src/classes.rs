//! From any trace or CSV log to job classes.
//!
//! ```
//! use gridloom_experiment::classes::Scenario;
//!
//! let log = "submit,elapsed,nodes\n2024-03-04 09:00,30m,2\n2024-03-04 09:30,30m,2\n";
//! let found = Scenario::new().run_on(log.as_bytes())?;
//! assert_eq!(found.table.offered_load(), 2.0);
//! # Ok::<(), gridloom_experiment::classes::Error>(())
//! ```

use std::io::{BufRead, Cursor, Read};
use std::path::{Path, PathBuf};

use gridloom_core::dates::TimeZone;
use gridloom_core::{PoolUnit, table};
use gridloom_trace::{self as trace, Format, Record, Transform};
use gridloom_workload::classes::{self, ClassTable, Classification, Finder, Log, feature};

use crate::files;

/// Why no classes could be found or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The trace cannot be read.
    #[error(transparent)]
    Trace(#[from] trace::Error),
    /// The CSV log or the class table cannot be read.
    #[error("{}{cause}", path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default())]
    #[non_exhaustive]
    Log {
        /// The file, if it has a name.
        path: Option<PathBuf>,
        /// The line and the cause.
        cause: table::Error,
    },
    /// The log, with these settings, gives no classes.
    #[error(transparent)]
    Classes(#[from] classes::Error),
}

/// Reads the class table in a file, or in standard input if the path is `-`.
///
/// # Errors
/// If the file cannot be read, or is not a valid class table.
pub fn open_table(path: impl AsRef<Path>) -> Result<ClassTable, Error> {
    let path = path.as_ref();
    let input = files::open(path).map_err(table::Error::from);
    input
        .and_then(ClassTable::read)
        .map_err(|cause| in_log(Some(path), cause))
}

/// How to read a log, and how to find its classes.
///
/// From a trace, the resource type is the partition, or else the queue. Beside the paper's
/// features it offers `nodes`, `memory`, `requested_memory`, `requested_time`, `user`, `group`,
/// `executable`, `queue` and `partition`, where it has them.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    finder: Finder,
    trace: trace::ReadOptions,
    csv: classes::ReadOptions,
    cores_per_node: Option<u32>,
}

/// The start of a file that tells its format.
const START_BYTES: u64 = 1 << 18;
/// A submit time this large is a date, not an offset into the log.
const LEAST_DATE: f64 = 3e8;

impl Scenario {
    /// Any format, with the default [`Finder`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how classes are found.
    #[must_use]
    pub fn with_finder(self, finder: Finder) -> Self {
        Self { finder, ..self }
    }

    /// Sets how a trace is read.
    #[must_use]
    pub fn with_trace_options(self, trace: trace::ReadOptions) -> Self {
        Self { trace, ..self }
    }

    /// Sets how a CSV log is read.
    #[must_use]
    pub fn with_csv_options(self, csv: classes::ReadOptions) -> Self {
        Self { csv, ..self }
    }

    /// Counts whole nodes of this many processors.
    #[must_use]
    pub fn with_cores_per_node(mut self, cores: u32) -> Self {
        self.cores_per_node = Some(cores);
        self
    }

    /// Finds the classes in a file, or in standard input if the path is `-`.
    ///
    /// # Errors
    /// If the file cannot be read, or its jobs cannot be classified.
    pub fn run(&self, path: impl AsRef<Path>) -> Result<Classification, Error> {
        let path = path.as_ref();
        let input = files::open(path).map_err(|error| in_log(Some(path), error.into()))?;
        self.find(input, Some(path).filter(|&path| path != Path::new("-")))
    }

    /// Finds the classes in a stream.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_on(&self, input: impl BufRead + Send) -> Result<Classification, Error> {
        self.find(input, None)
    }

    fn find(
        &self,
        mut input: impl BufRead + Send,
        path: Option<&Path>,
    ) -> Result<Classification, Error> {
        let mut start = Vec::new();
        let read = input.by_ref().take(START_BYTES).read_to_end(&mut start);
        read.map_err(|error| in_log(path, error.into()))?;
        let is_csv_log = self.is_csv_log(&start);
        let input = Cursor::new(start).chain(input);

        let mut warnings = Vec::new();
        let log = if is_csv_log {
            if changes_jobs(&self.trace) {
                let cause = table::Error::new(
                    "this is a CSV log, and only traces can be filtered or merged",
                );
                return Err(in_log(path, cause));
            }
            let csv = self.csv.clone().with_features(self.finder.features());
            csv.read(input).map_err(|cause| in_log(path, cause))?
        } else {
            // Opened by name, a trace's errors carry that name. A pipe cannot be opened twice.
            let reader = match path.filter(|path| path.is_file()) {
                Some(path) => self.trace.open(path)?,
                None => self.trace.read(input)?,
            };
            log_of(reader, &mut warnings)?
        };
        if !log.has_dates() {
            warnings.push("the log has no dates, so its time 0 is taken for midnight".to_owned());
        }
        let log = self
            .cores_per_node
            .into_iter()
            .try_fold(log, Log::in_nodes_of)?;
        let mut found = self.finder.find(&log)?;
        found.warnings.splice(..0, warnings);
        Ok(found)
    }

    /// A dump of sacct has named columns too, but needs the reader that knows its job steps.
    fn is_csv_log(&self, start: &[u8]) -> bool {
        let plain = self.trace.clone().with_transform(Transform::new());
        match plain.read(start).map(|reader| reader.header().format) {
            Ok(Format::Csv | Format::BatsimOutput) => {
                !changes_jobs(&self.trace) && self.csv.recognises(start)
            }
            Ok(_) => false,
            Err(error) => {
                let is_no_trace = matches!(error.kind(), trace::ErrorKind::Unrecognised(_));
                (is_no_trace || !start.contains(&b'|')) && self.csv.resembles(start)
            }
        }
    }
}

/// Whether these options filter or merge, which only a trace can be.
pub(crate) fn changes_jobs(options: &trace::ReadOptions) -> bool {
    *options.transform() != Transform::new() || !options.merged().is_empty()
}

fn in_log(path: Option<&Path>, cause: table::Error) -> Error {
    Error::Log {
        path: path.map(Path::to_owned),
        cause,
    }
}

fn log_of(reader: trace::Reader<'_>, warnings: &mut Vec<String>) -> Result<Log, Error> {
    let (start, notes) = (reader.header().start_time, reader.log());
    let zone = match reader
        .header()
        .time_zone
        .as_deref()
        .map(str::parse::<TimeZone>)
    {
        Some(Ok(zone)) => zone,
        Some(Err(error)) => {
            warnings.push(format!("peak hours are in UTC: {error}"));
            TimeZone::utc()
        }
        None => {
            let unknown = "the trace names no time zone, so peak hours are in UTC";
            warnings.extend(
                start
                    .filter(|&start| start > 0.0)
                    .map(|_| unknown.to_owned()),
            );
            TimeZone::utc()
        }
    };
    let unit = match reader.header().format {
        Format::Batsim | Format::BatsimOutput => PoolUnit::Nodes,
        _ => PoolUnit::Processors,
    };
    let (mut log, mut dated) = (Log::new(unit), true);
    for record in reader.records() {
        let mut record = record?;
        let time = start.unwrap_or(0.0) + record.job.submit;
        dated &= time >= LEAST_DATE;
        let offset = zone.offset_at(time).filter(|_| time >= LEAST_DATE);
        record.job.submit = time + f64::from(offset.unwrap_or(0));
        push(&mut log, record)?;
    }
    log.count_skipped(notes.skipped());
    warnings.extend(notes.warnings().iter().map(ToString::to_string));
    Ok(log.with_dates(dated))
}

fn push(log: &mut Log, record: Record) -> Result<(), Error> {
    let job = &record.job;
    let processors = job
        .processors
        .filter(|&count| count > 0)
        .or(job.requested_processors);
    let cpu_time = record
        .cpu_time
        .zip(processors)
        .map(|(each, count)| each * f64::from(count));
    log.push_job(job)?
        .quantity(feature::CPU_TIME, cpu_time)
        .quantity("nodes", record.nodes.map(f64::from))
        .quantity("memory", record.memory)
        .quantity("requested_memory", record.requested_memory)
        .category(
            feature::RESOURCE_TYPE,
            record.partition.as_ref().or(record.queue.as_ref()).cloned(),
        )
        .category("partition", record.partition)
        .category("queue", record.queue)
        .category("group", record.group)
        .category("executable", record.executable);
    Ok(())
}
