//! Probe logs in CSV.

mod columns;
mod tools;

use std::collections::{BTreeSet, HashMap};
use std::io::BufRead;

use gridloom_core::Interner;
use gridloom_core::dates::{DateOrder, TimeZone};
use gridloom_core::table::{self, DecimalMark, Row, Totalling, Totals};

use super::factor::fold;
use super::{Filter, ProbeLog};
use crate::{Error, Outcome, Remedy};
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

const TOTALS: &str = "expected a probe, found a row of totals";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
/// The CSV of JMeter and of k6 is known by its header, and read in that tool's own terms.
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
    time_format: Option<String>,
    filters: Vec<Filter>,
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
            time_format: None,
            filters: Vec::new(),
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

    /// Sets the spelling of the submit times: a `strftime` pattern, `%s` for seconds, or
    /// `spreadsheet` for a spreadsheet's day numbers.
    #[must_use]
    pub fn with_time_format(mut self, format: impl Into<String>) -> Self {
        self.time_format = Some(format.into());
        self
    }

    /// Keeps only the probes that pass this filter too. A row that it leaves out may be faulty.
    /// If it leaves out every row, the log is empty.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Reads the whole log.
    ///
    /// # Errors
    /// With the line and the cause, if a latency is negative or not a finite number, a status
    /// is unknown, or a value is ambiguous; if there is no column of latencies, or no probe.
    pub fn read(&self, input: impl BufRead) -> Result<ProbeLog, Error> {
        self.read_with_assumptions(input).map(|(log, _)| log)
    }

    /// As [`read`](Self::read), with a sentence for each column, unit or status whose meaning
    /// had to be assumed.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_with_assumptions(
        &self,
        input: impl BufRead,
    ) -> Result<(ProbeLog, Vec<String>), Error> {
        let given = [&self.latency, &self.status, &self.submitted];
        let expected: Vec<_> = (given.into_iter().flatten().cloned())
            .chain(columns::usual_names())
            .collect();
        let expected: Vec<_> = expected.iter().map(String::as_str).collect();
        let mut table = table::Reader::new(input, &expected)?;
        if let Some(mark) = self.mark {
            table = table.with_decimal_mark(mark);
        }

        let columns = Columns::find(&table, self)?;
        let names = columns.context.iter().map(|&column| &table.names()[column]);
        let mut log = ProbeLog::new(names).with_time_zone(self.zone.clone());
        let (mut labels, mut words) = (Interner::new(), BTreeSet::new());
        let (mut totals, mut last_if_totals, mut has_rows) = (Totals::new(), None, false);
        while let Some(row) = table.read_row()? {
            if !columns.is_probe(&row) {
                continue;
            }
            has_rows = true;
            let parsed = columns.outcome(&row, &self.words, &mut words);
            let (outcome, submitted) = match (parsed, columns.submitted(&row)) {
                (Ok(outcome), Ok(submitted)) => (outcome, submitted),
                (_, time) if self.leaves_out(&row, &time, &columns, &log) => continue,
                (Err(error), _) | (_, Err(error)) => return Err(error),
            };
            let latency = match outcome {
                Outcome::Completed(time) => Some(time),
                _ => None,
            };
            last_if_totals = match totals.add(&row.text(0), [latency]) {
                Totalling::Yes => return Err(row.error(usize::MAX, TOTALS).into()),
                Totalling::IfLast => Some(row.error(usize::MAX, TOTALS)),
                _ => None,
            };
            let context = columns.context.iter();
            log.push(
                outcome,
                submitted,
                context.map(|&at| labels.label(&row.text(at))),
            )
            .map_err(|error| fault(format!("line {}: {error}", row.line()), None))?;
        }
        last_if_totals.map_or(Ok(()), Err)?;
        if !has_rows {
            return Err(Error::Empty);
        }
        for filter in &self.filters {
            if !log.is_empty() {
                log = log.filter(filter)?;
            }
        }
        let mut assumptions = columns.assumptions;
        assumptions.extend(self.word_assumption(&words));
        Ok((log, assumptions))
    }

    /// Whether a filter rejects a faulty row, by the cells of it that can be read.
    fn leaves_out(
        &self,
        row: &Row<'_>,
        submitted: &Result<Option<f64>, Error>,
        columns: &Columns,
        like: &ProbeLog,
    ) -> bool {
        let mut alone = ProbeLog::new(like.columns()).with_time_zone(self.zone.clone());
        let context = columns.context.iter().map(|&at| row.text(at).into_owned());
        let submitted = submitted.as_ref().ok().copied().flatten();
        let rejects = |alone: &ProbeLog, filter| alone.filter(filter).is_ok_and(|it| it.is_empty());
        alone.push(Outcome::Lost, submitted, context).is_ok()
            && self.filters.iter().any(|filter| rejects(&alone, filter))
    }

    /// What was made of the statuses that are neither the user's words nor the three plain ones.
    fn word_assumption(&self, seen: &BTreeSet<(Status, String)>) -> Option<String> {
        let plain = [COMPLETED[0], FAILED[0], CANCELLED[0]];
        let usual = Self::new().words;
        let is_assumed = |(status, word): &&(Status, String)| {
            !plain.contains(&word.as_str()) && usual.get(word) == Some(status)
        };
        let meaning = |(status, word): &(Status, String)| match status {
            Status::Completed => format!("`{word}` for completed"),
            Status::Failed => format!("`{word}` for failed"),
            Status::Cancelled => format!("`{word}` for timed out"),
        };
        let meanings: Vec<_> = seen.iter().filter(is_assumed).map(meaning).collect();
        (!meanings.is_empty()).then(|| format!("statuses are taken so: {}", meanings.join(", ")))
    }
}
