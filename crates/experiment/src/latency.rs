//! From a file to a probe log: a probe CSV, or the waits recorded in any trace.
//!
//! ```
//! use gridloom_experiment::latency::Loader;
//! use gridloom_latency::analysis::Analysis;
//!
//! let swf = "; Version: 2.2\n\
//!     1  0  40 60 1 -1 -1 1 90 -1 1 7 1 -1 1 -1 -1 -1\n\
//!     2 10 900 60 1 -1 -1 1 90 -1 1 8 1 -1 1 -1 -1 -1\n";
//! let loaded = Loader::new().read(swf.as_bytes())?;
//! assert_eq!(Analysis::new(&loaded.log).summary()?.optimum.timeout_s, Some(40.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use gridloom_core::units::format_count;
use gridloom_core::{Label, Status};
use gridloom_latency::{Outcome, ProbeLog, ReadOptions, TimeZone};
use gridloom_trace::{self as trace, ErrorKind, Format, Reader, Record};

/// So much of a file tells a trace from a probe log.
const SAMPLE_BYTES: u64 = 1 << 20;

/// Why a file gave no probes. The message does not name the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a faulty probe log.
    #[error(transparent)]
    Probes(#[from] gridloom_latency::Error),
    /// It is a faulty trace.
    #[error("{}", .0.kind())]
    Trace(gridloom_trace::Error),
    /// It is a trace with no waits.
    #[error("the trace records no waiting times")]
    NoWaits,
}

/// A probe log, and what there is to say about its source.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The probes.
    pub log: ProbeLog,
    /// The format, if the file was a trace.
    pub trace_format: Option<Format>,
    /// The jobs of a trace that were malformed, or had no recorded wait.
    pub skipped: u64,
    /// What the user should know.
    pub warnings: Vec<String>,
}

/// How to read a file of latencies, which is told by its content to be a trace or a probe CSV.
#[derive(Debug, Clone, Default)]
pub struct Loader {
    probes: ReadOptions,
    trace: trace::ReadOptions,
    zone: Option<TimeZone>,
}

impl Loader {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how a probe CSV is read. With any but the default, the file is taken to be one.
    #[must_use]
    pub fn with_probe_options(self, probes: ReadOptions) -> Self {
        Self { probes, ..self }
    }

    /// Sets how a trace is read.
    #[must_use]
    pub fn with_trace_options(self, trace: trace::ReadOptions) -> Self {
        Self { trace, ..self }
    }

    /// Sets the time zone. The default is a trace's own, or UTC.
    #[must_use]
    pub fn with_time_zone(self, zone: TimeZone) -> Self {
        Self {
            zone: Some(zone),
            ..self
        }
    }

    /// Reads the file at `path`; `-` is standard input.
    ///
    /// # Errors
    /// If it cannot be read, is faulty, or holds no latencies.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Loaded, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            self.read(io::stdin())
        } else if Format::from_path(path)
            .is_some_and(|format| matches!(format, Format::Swf | Format::Gwf | Format::Wms))
        {
            self.waits(self.trace_options().open(path).map_err(Error::Trace)?)
        } else {
            self.read(File::open(path)?)
        }
    }

    /// Reads a stream.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(&self, mut input: impl Read + Send) -> Result<Loaded, Error> {
        let mut start = Vec::new();
        input.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start)?;
        let is_trace = self.probes == ReadOptions::new() && self.is_trace(&start);
        let input = BufReader::new(Cursor::new(start).chain(input));
        if is_trace {
            self.waits(self.trace_options().read(input).map_err(Error::Trace)?)
        } else {
            self.probes(input)
        }
    }

    fn is_trace(&self, start: &[u8]) -> bool {
        let is_table = || {
            let lines = start
                .iter()
                .rposition(|&byte| byte == b'\n')
                .unwrap_or(start.len());
            let has_submit = start
                .windows(7)
                .any(|word| word.eq_ignore_ascii_case(b"submit|"));
            !has_submit && ProbeLog::read(&start[..lines]).is_ok()
        };
        match self.trace.read(start) {
            // Any table with bars between its columns, and one called `elapsed`, passes for sacct's.
            Ok(reader) => reader.header().format != Format::Sacct || !is_table(),
            Err(error) => !matches!(error.kind(), ErrorKind::Unrecognised(_)) && !is_table(),
        }
    }

    fn trace_options(&self) -> trace::ReadOptions {
        self.zone.iter().fold(self.trace.clone(), |options, zone| {
            options.with_time_zone(zone.to_string())
        })
    }

    fn probes(&self, input: impl BufRead) -> Result<Loaded, Error> {
        let options = self
            .zone
            .iter()
            .cloned()
            .fold(self.probes.clone(), ReadOptions::with_time_zone);
        Ok(Loaded {
            log: options.read(input)?,
            trace_format: None,
            skipped: 0,
            warnings: Vec::new(),
        })
    }

    fn waits(&self, reader: Reader<'_>) -> Result<Loaded, Error> {
        let mut loaded = waits(reader)?;
        if let Some(zone) = &self.zone {
            loaded.log = loaded.log.with_time_zone(zone.clone());
        }
        Ok(loaded)
    }
}

/// The recorded waits of a trace, as probes in the trace's time zone.
///
/// A job that was cancelled before it ran counts as a cancelled probe. The context columns are
/// `user`, `group`, `queue`, `partition`, `processors` and `status`.
///
/// # Errors
/// If the trace is faulty, or records no waits.
pub fn waits(reader: Reader<'_>) -> Result<Loaded, Error> {
    let (header, reading) = (reader.header().clone(), reader.log());
    let mut log = ProbeLog::new([
        "user",
        "group",
        "queue",
        "partition",
        "processors",
        "status",
    ]);
    let statuses = ["completed", "failed", "cancelled", "unknown"].map(Label::from);
    let (none, mut unknown) = (Label::from(""), 0);
    for record in reader.records() {
        let record = record.map_err(Error::Trace)?;
        let Some(outcome) = outcome(&record) else {
            unknown += 1;
            continue;
        };
        let job = record.job;
        let status = [Status::Completed, Status::Failed, Status::Cancelled]
            .iter()
            .position(|&known| known == job.status);
        let processors = job
            .processors
            .or(job.requested_processors)
            .map(|count| u64::from(count).into());
        let status = Some(statuses[status.unwrap_or(3)].clone());
        let context = [
            job.user,
            record.group,
            record.queue,
            record.partition,
            processors,
            status,
        ];
        let submitted =
            (!record.submit_unknown).then(|| header.start_time.unwrap_or(0.0) + job.submit);
        log.push(
            outcome,
            submitted,
            context.map(|label| label.unwrap_or_else(|| none.clone())),
        )?;
    }
    if log.is_empty() {
        return Err(Error::NoWaits);
    }

    let mut warnings: Vec<String> = reading.warnings().iter().map(ToString::to_string).collect();
    if unknown > 0 {
        warnings.push(format!(
            "jobs with no recorded wait are left out ({})",
            format_count(unknown)
        ));
    }
    if header.start_time.is_none() && log.submit_times().iter().flatten().all(|&time| time < 3e8) {
        warnings.push(
            "the trace does not say when it began, so weeks, days and hours count from 1970-01-01"
                .to_owned(),
        );
    }
    match header.time_zone.as_deref().map(str::parse) {
        Some(Ok(zone)) => log = log.with_time_zone(zone),
        Some(Err(error)) => warnings.push(format!("the trace's time zone is not used: {error}")),
        None => {}
    }
    warnings.push(
        "each wait is taken as an independent attempt, but in one batch queue a resubmitted job goes to the back".to_owned(),
    );
    Ok(Loaded {
        log,
        trace_format: Some(header.format),
        skipped: unknown + reading.skipped(),
        warnings,
    })
}

fn outcome(record: &Record) -> Option<Outcome> {
    let job = &record.job;
    let never_ran = job.status == Status::Cancelled && job.run_time.is_none_or(|time| time == 0.0);
    job.wait.map(if never_ran || record.never_ran {
        Outcome::Cancelled
    } else {
        Outcome::Completed
    })
}
