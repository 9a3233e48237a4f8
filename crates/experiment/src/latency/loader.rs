//! Telling a trace from a probe CSV, and reading either.

use std::io::Read;
use std::path::Path;

use gridloom_latency::{Filter, ProbeLog, ReadOptions, TimeZone};
use gridloom_trace::{self as trace, Format, Input, Reader, Record};

use super::waits::waits;
use super::{Error, ErrorKind};
use crate::given::Given;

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
///
/// A trace gives its recorded waits, with the context columns `user`, `group`, `queue`,
/// `partition`, `processors` and `status`. A job that was cancelled before it ran counts as a
/// cancelled probe.
#[derive(Debug, Clone, Default)]
pub struct Loader {
    probes: ReadOptions,
    trace: trace::ReadOptions,
    pub(super) zone: Option<TimeZone>,
    /// Those of the scenario. They apply in reading, so that a row that they drop is never checked.
    pub(super) filters: Vec<Filter>,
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
        let load = || self.load(Input::open(path).map_err(unreadable)?);
        load().map_err(|error| error.at(path))
    }

    /// Reads a stream.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(&self, input: impl Read + Send) -> Result<Loaded, Error> {
        self.load(Input::new(input))
    }

    fn load(&self, mut input: Input<'_>) -> Result<Loaded, Error> {
        let loaded = match self.probes == ReadOptions::new() && self.is_trace(&mut input)? {
            true => self.waits(input)?,
            false => self.probes(input)?,
        };
        match loaded.log.is_empty() {
            true => Err(ErrorKind::NonePass.into()),
            false => Ok(loaded),
        }
    }

    /// Asks the reader of traces and, where that leaves a doubt, the reader of probes.
    fn is_trace(&self, input: &mut Input<'_>) -> Result<bool, Error> {
        let has_wait = |record: Result<Record, _>| record.is_ok_and(|it| it.job.wait.is_some());
        let Ok(format) = self.trace.format_of(input) else {
            return Ok(false);
        };
        let start = input.start().map_err(unreadable)?;
        // Any table with bars between its columns, and one called `elapsed`, passes for sacct's.
        let is_sure =
            |reader: Reader<'_>| format != Format::Sacct || reader.records().any(has_wait);
        Ok(self.trace.preview(input).is_ok_and(is_sure)
            || self.probe_options().read(&start[..]).is_err())
    }

    fn probe_options(&self) -> ReadOptions {
        (self.probes.clone())
            .given(self.zone.clone(), ReadOptions::with_time_zone)
            .given(self.filters.clone(), ReadOptions::with_filter)
            .given(self.trace.time_format(), ReadOptions::with_time_format)
    }

    fn probes(&self, input: Input<'_>) -> Result<Loaded, Error> {
        if !self.trace.is_verbatim() {
            return Err(ErrorKind::NotATrace.into());
        }
        let bytes = input.into_bytes().map_err(unreadable)?;
        let (log, warnings) = self.probe_options().read_with_assumptions(bytes)?;
        Ok(Loaded {
            log,
            trace_format: None,
            skipped: 0,
            warnings,
        })
    }

    fn waits(&self, input: Input<'_>) -> Result<Loaded, Error> {
        let zone = self.zone.iter().map(TimeZone::to_string);
        let options = zone.fold(self.trace.clone(), trace::ReadOptions::with_time_zone);
        let mut loaded = waits(options.read_input(input)?)?;
        for filter in &self.filters {
            if !loaded.log.is_empty() {
                loaded.log = loaded.log.filter(filter)?;
            }
        }
        Ok(loaded)
    }
}

/// A file that cannot be read at all is not yet known to be a trace.
fn unreadable(error: trace::Error) -> Error {
    match error.kind() {
        trace::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()).into(),
        _ => error.into(),
    }
}
