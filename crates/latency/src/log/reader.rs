//! Probe logs in CSV.

mod columns;

use std::collections::HashMap;
use std::io::BufRead;

use gridloom_core::Interner;
use gridloom_core::dates::{DateOrder, TimeZone};
use gridloom_core::table::{self, DecimalMark};

use super::ProbeLog;
use super::factor::fold;
use crate::{Error, Remedy};
use columns::Columns;

const COMPLETED: [&str; 10] = [
    "completed",
    "complete",
    "ok",
    "done",
    "success",
    "succeeded",
    "successful",
    "started",
    "running",
    "finished",
];
const FAILED: [&str; 6] = ["failed", "fail", "failure", "error", "aborted", "rejected"];
const CANCELLED: [&str; 10] = [
    "timeout",
    "timedout",
    "cancelled",
    "canceled",
    "censored",
    "outlier",
    "lost",
    "pending",
    "queued",
    "waiting",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Completed,
    Failed,
    Cancelled,
}

/// How to read a probe log from CSV, as spreadsheets save it.
///
/// | Column | Found by the name | Holds |
/// |---|---|---|
/// | latency | `latency`, `wait`, `response_time`, `delay`, `duration`, `elapsed`, perhaps with a unit (`_s`, `(ms)`); or it is the only one | the time to the start, failure or cancellation |
/// | status, optional | `status`, `state`, `outcome`, `result` | `completed`, `failed`, `timeout`, or a synonym |
/// | submit time, optional | `submit_time`, `submitted`, `timestamp`, `date` (with `time` beside it, if there is one) | a date in any usual spelling |
///
/// The other columns are context. With no status column, a probe completed if it has a latency.
///
/// ```
/// use gridloom_latency::{Outcome, ReadOptions};
///
/// let csv = "Attente (ms);Code\n250,5;200\n30000;504\n";
/// let log = ReadOptions::new()
///     .with_latency_column("attente ms")
///     .with_status_column("code")
///     .with_completed("200")
///     .with_cancelled("504")
///     .read(csv.as_bytes())?;
/// assert_eq!(log.outcomes()[1], Outcome::Cancelled(30.0));
/// # Ok::<(), gridloom_latency::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ReadOptions {
    latency: Option<String>,
    status: Option<String>,
    submitted: Option<String>,
    unit: Option<f64>,
    words: HashMap<String, Status>,
    zone: TimeZone,
    order: Option<DateOrder>,
    mark: Option<DecimalMark>,
}

impl From<table::Error> for Error {
    fn from(error: table::Error) -> Self {
        fault(
            &error,
            error.is_ambiguous_number().then_some(Remedy::DecimalMark),
        )
    }
}

fn fault(cause: impl ToString, remedy: Option<Remedy>) -> Error {
    Error::Input {
        message: cause.to_string(),
        remedy,
    }
}

/// A status as it is compared. The sign stays, so that `-1` is not `1`.
fn word(text: &str) -> String {
    if text.parse::<f64>().is_ok() {
        text.to_owned()
    } else {
        fold(text)
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ReadOptions {
    /// Settings that find columns by their usual names, and take local times as UTC.
    pub fn new() -> Self {
        let kinds = [
            (&COMPLETED[..], Status::Completed),
            (&FAILED, Status::Failed),
            (&CANCELLED, Status::Cancelled),
        ];
        let words = kinds
            .into_iter()
            .flat_map(|(words, status)| words.iter().map(move |&word| (word.to_owned(), status)));
        Self {
            latency: None,
            status: None,
            submitted: None,
            unit: None,
            words: words.collect(),
            zone: TimeZone::utc(),
            order: None,
            mark: None,
        }
    }

    fn with_word(mut self, text: &str, status: Status) -> Self {
        self.words.insert(word(text), status);
        self
    }

    /// Names the column of latencies.
    #[must_use]
    pub fn with_latency_column(self, name: impl Into<String>) -> Self {
        Self {
            latency: Some(name.into()),
            ..self
        }
    }

    /// Names the column of statuses.
    #[must_use]
    pub fn with_status_column(self, name: impl Into<String>) -> Self {
        Self {
            status: Some(name.into()),
            ..self
        }
    }

    /// Names the column of submit times.
    #[must_use]
    pub fn with_time_column(self, name: impl Into<String>) -> Self {
        Self {
            submitted: Some(name.into()),
            ..self
        }
    }

    /// Sets the seconds in one unit of latency, whatever the column's name says.
    #[must_use]
    pub fn with_unit(self, seconds: f64) -> Self {
        Self {
            unit: Some(seconds),
            ..self
        }
    }

    /// Adds a status that means the probe started.
    #[must_use]
    pub fn with_completed(self, status: &str) -> Self {
        self.with_word(status, Status::Completed)
    }

    /// Adds a status that means the probe visibly failed.
    #[must_use]
    pub fn with_failed(self, status: &str) -> Self {
        self.with_word(status, Status::Failed)
    }

    /// Adds a status that means the probe was still waiting when it was given up.
    #[must_use]
    pub fn with_cancelled(self, status: &str) -> Self {
        self.with_word(status, Status::Cancelled)
    }

    /// Sets the time zone of dates that give no offset, and of the log.
    #[must_use]
    pub fn with_time_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// Settles dates such as `01/02/2024`, where the file's other dates do not.
    #[must_use]
    pub fn with_date_order(self, order: DateOrder) -> Self {
        Self {
            order: Some(order),
            ..self
        }
    }

    /// Settles numbers such as `1,234`, where the file's other numbers do not.
    #[must_use]
    pub fn with_decimal_mark(self, mark: DecimalMark) -> Self {
        Self {
            mark: Some(mark),
            ..self
        }
    }

    /// Reads the whole log.
    ///
    /// # Errors
    /// With the line and the cause, if a latency is negative or not a finite number, a status
    /// is unknown, or a value is ambiguous; if there is no column of latencies, or no probe.
    pub fn read(&self, input: impl BufRead) -> Result<ProbeLog, Error> {
        let given = [&self.latency, &self.status, &self.submitted]
            .into_iter()
            .flatten();
        let expected: Vec<&str> = given
            .map(String::as_str)
            .chain(columns::usual_names())
            .collect();
        let mut table = table::Reader::new(input, &expected)?;
        if let Some(mark) = self.mark {
            table = table.with_decimal_mark(mark);
        }

        let columns = Columns::find(&table, self)?;
        let mut log = ProbeLog::new(columns.context.iter().map(|&column| &table.names()[column]));
        let mut labels = Interner::new();
        while let Some(row) = table.read_row()? {
            let (outcome, submitted) = (
                columns.outcome(&row, &self.words)?,
                columns.submitted(&row)?,
            );
            let context = columns
                .context
                .iter()
                .map(|&column| labels.label(&row.text(column)));
            log.push(outcome, submitted, context)
                .map_err(|error| fault(format!("line {}: {error}", row.line()), None))?;
        }
        if log.is_empty() {
            return Err(Error::Empty);
        }
        Ok(log.with_time_zone(self.zone.clone()))
    }
}
