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

use std::io::BufRead;
use std::path::{Path, PathBuf};

use gridloom_core::dates::TimeZone;
use gridloom_core::files::is_standard_stream;
use gridloom_core::table;
use gridloom_trace::{self as trace, Format, Input, Record};
use gridloom_workload::classes::{self, ClassTable, Classification, Finder, Log, feature};

use crate::given::Given;
use crate::traces::{FIRST_UNIX_TIME, unit_of, unreadable, width_of};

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
    let bytes = Input::open(path).and_then(Input::into_bytes);
    let table = bytes.map_err(unreadable).and_then(ClassTable::read);
    table.map_err(|cause| in_log(Some(path), cause))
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
        let input = Input::open(path).map_err(|error| in_log(Some(path), unreadable(error)))?;
        self.find(input, Some(path).filter(|path| !is_standard_stream(path)))
    }

    /// Finds the classes in a stream.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_on(&self, input: impl BufRead + Send) -> Result<Classification, Error> {
        self.find(Input::new(input), None)
    }

    fn find(&self, mut input: Input<'_>, path: Option<&Path>) -> Result<Classification, Error> {
        let csv = self.csv.clone().with_features(self.finder.features());
        let csv = csv.given(
            self.trace.time_format(),
            classes::ReadOptions::with_time_format,
        );
        let start = input
            .start()
            .map_err(|error| in_log(path, unreadable(error)))?;
        let mut warnings = Vec::new();
        let log = if self.is_csv_log(&mut input, &start, &csv) {
            if !self.trace.is_verbatim() {
                let cause = "this is a CSV log, and only traces can be filtered or merged; it is \
                             read as one once the setting `column` names its submit and run_time";
                return Err(in_log(path, table::Error::new(cause)));
            }
            let bytes = input.into_bytes().map_err(unreadable);
            (bytes.and_then(|bytes| csv.read(bytes))).map_err(|cause| in_log(path, cause))?
        } else {
            log_of(self.trace.read_input(input)?, &mut warnings)?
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

    /// Asks both readers. A dump of sacct has named columns too, but needs the reader that knows
    /// its job steps.
    fn is_csv_log(&self, input: &mut Input<'_>, start: &[u8], csv: &classes::ReadOptions) -> bool {
        match self.trace.format_of(input) {
            Ok(Format::Csv | Format::BatsimOutput) => {
                self.trace.is_verbatim() && csv.recognises(start)
            }
            Ok(_) => self.trace.preview(input).is_err() && csv.read(start).is_ok(),
            Err(_) => csv.resembles(start),
        }
    }
}

fn in_log(path: Option<&Path>, cause: table::Error) -> Error {
    Error::Log {
        path: path.map(Path::to_owned),
        cause,
    }
}

fn log_of(reader: trace::Reader<'_>, warnings: &mut Vec<String>) -> Result<Log, Error> {
    let (start, notes) = (reader.header().start_time, reader.log());
    let zone = reader
        .header()
        .time_zone
        .as_deref()
        .map(str::parse::<TimeZone>);
    if let Some(Err(error)) = &zone {
        warnings.push(format!("the trace's time zone is not used: {error}"));
    }
    let zone = zone.and_then(Result::ok);
    let (has_zone, zone) = (zone.is_some(), zone.unwrap_or_default());
    let (mut log, mut dated) = (Log::new(unit_of(reader.header().format)), true);
    for record in reader.records() {
        let mut record = record?;
        let time = start.unwrap_or(0.0) + record.job.submit;
        dated &= time >= FIRST_UNIX_TIME;
        let offset = zone.offset_at(time).filter(|_| time >= FIRST_UNIX_TIME);
        record.job.move_to(time + f64::from(offset.unwrap_or(0)));
        push(&mut log, record)?;
    }
    notes.require_jobs()?;
    log.count_skipped(notes.skipped());
    warnings.extend(notes.warnings().iter().map(ToString::to_string));
    Ok(log.with_dates(dated).with_unknown_zone(dated && !has_zone))
}

fn push(log: &mut Log, record: Record) -> Result<(), Error> {
    let job = &record.job;
    let cpu_time = record.cpu_time.zip(width_of(job));
    let cpu_time = cpu_time.map(|(each, count)| each * f64::from(count));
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
