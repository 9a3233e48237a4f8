//! Telling a trace from a probe CSV, and reading either.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use gridloom_latency::{ProbeLog, ReadOptions, TimeZone};
use gridloom_trace::{self as trace, Format, Reader, Transform};

use super::waits::waits;
use super::{Error, ErrorKind};
use crate::classes::changes_jobs;
use crate::files;

/// So much of a file tells a trace from a probe log.
const SAMPLE_BYTES: u64 = 1 << 20;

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
        let load = || match Format::from_path(path) {
            Some(Format::Swf | Format::Gwf | Format::Wms) => {
                self.waits(self.trace_options().open(path)?)
            }
            _ => self.read(files::open(path)?),
        };
        load().map_err(|error| error.at(path))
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
            self.waits(self.trace_options().read(input)?)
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
        match self
            .trace
            .clone()
            .with_transform(Transform::new())
            .read(start)
        {
            // Any table with bars between its columns, and one called `elapsed`, passes for sacct's.
            Ok(reader) => reader.header().format != Format::Sacct || !is_table(),
            Err(error) => !matches!(error.kind(), trace::ErrorKind::Unrecognised(_)) && !is_table(),
        }
    }

    fn trace_options(&self) -> trace::ReadOptions {
        self.zone.iter().fold(self.trace.clone(), |options, zone| {
            options.with_time_zone(zone.to_string())
        })
    }

    fn probes(&self, input: impl BufRead) -> Result<Loaded, Error> {
        if changes_jobs(&self.trace) {
            return Err(ErrorKind::NotATrace.into());
        }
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
