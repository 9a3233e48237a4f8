//! Probe logs in CSV.

use std::collections::HashMap;
use std::io::BufRead;

use gridloom_core::Interner;
use gridloom_core::dates::{DateOrder, DateParser, TimeZone};
use gridloom_core::table::{self, DecimalMark, Row};
use gridloom_core::units::{HOUR, MINUTE, parse_duration};

use super::ProbeLog;
use super::factor::fold;
use crate::Outcome;
use crate::error::{Error, positive};

const LATENCY: [&str; 8] = [
    "latency",
    "wait",
    "wait_time",
    "waiting_time",
    "response_time",
    "delay",
    "duration",
    "elapsed",
];
const STATUS: [&str; 5] = ["status", "state", "outcome", "result", "final_status"];
const SUBMITTED: [&str; 9] = [
    "submit_time",
    "submitted",
    "submitted_at",
    "submit",
    "submission_time",
    "submission_date",
    "timestamp",
    "datetime",
    "date",
];
/// Endings of a latency column's name, and the seconds in each.
const UNITS: [(&str, f64); 10] = [
    ("s", 1.0),
    ("sec", 1.0),
    ("seconds", 1.0),
    ("ms", 1e-3),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("min", MINUTE),
    ("minutes", MINUTE),
    ("h", HOUR),
    ("hours", HOUR),
];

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
        Self::Input(error.to_string())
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
    pub fn with_zone(self, zone: TimeZone) -> Self {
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
        let with_units =
            |name: &'static str| UNITS.iter().map(move |(unit, _)| format!("{name} {unit}"));
        let latency_names: Vec<String> = LATENCY
            .iter()
            .flat_map(|&name| [name.to_owned()].into_iter().chain(with_units(name)))
            .collect();
        let latency_names: Vec<&str> = latency_names.iter().map(String::as_str).collect();
        let given = [&self.latency, &self.status, &self.submitted]
            .into_iter()
            .flatten();
        let expected: Vec<&str> = given
            .map(String::as_str)
            .chain(latency_names.clone())
            .chain(STATUS)
            .chain(SUBMITTED)
            .collect();
        let mut table = table::Reader::new(input, &expected)?;
        if let Some(mark) = self.mark {
            table = table.with_decimal_mark(mark);
        }

        let columns = Columns::find(&table, self, &latency_names)?;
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
                .map_err(|error| Error::Input(format!("line {}: {error}", row.line())))?;
        }
        if log.is_empty() {
            return Err(Error::Empty);
        }
        Ok(log.with_zone(self.zone.clone()))
    }
}

/// Where everything is in one table.
struct Columns {
    latency: usize,
    unit: f64,
    status: Option<usize>,
    date: Option<usize>,
    /// The time of day, where it is not in the date's column.
    clock: Option<usize>,
    dates: DateParser,
    context: Vec<usize>,
}

impl Columns {
    fn find(
        table: &table::Reader<impl BufRead>,
        settings: &ReadOptions,
        latency_names: &[&str],
    ) -> Result<Self, Error> {
        let find = |given: &Option<String>, usual: &[&str]| match given {
            Some(name) => table.require(&[name]).map(Some),
            None => table.find(usual),
        };
        let names = table.names();
        let mut named =
            (0..names.len()).filter(|&column| !names[column].is_empty() || names.len() == 1);
        let latency = match (
            find(&settings.latency, latency_names)?,
            named.next(),
            named.next(),
        ) {
            (Some(column), ..) | (None, Some(column), None) => column,
            _ => table.require(latency_names)?,
        };
        let status = find(&settings.status, &STATUS)?;
        let is_clock = |cell: &str| {
            cell.split_once(':')
                .is_some_and(|(hour, _)| hour.len() <= 2)
        };
        let time = table.find(&["time"])?.filter(|&column| column != latency);
        let all = |column: usize, test: &dyn Fn(&str) -> bool| {
            table.examples(column).next().is_some() && table.examples(column).all(test)
        };
        let date = find(&settings.submitted, &SUBMITTED)?
            .or(time.filter(|&column| all(column, &|cell| cell.len() >= 8 && !is_clock(cell))));
        let clock = time.filter(|&column| {
            date.is_some_and(|date| all(date, &|cell| !cell.contains(':')))
                && all(column, &is_clock)
        });

        let mut dates = DateParser::new(settings.zone.clone());
        if let Some(order) = settings.order {
            dates = dates.with_order(order);
        }
        let used = [Some(latency), status, date, clock];
        Ok(Self {
            latency,
            unit: positive(
                "the unit",
                settings.unit.unwrap_or(unit_of(&names[latency])),
            )?,
            status,
            date,
            clock,
            dates: dates.with_examples(date.into_iter().flat_map(|column| table.examples(column))),
            context: (0..names.len())
                .filter(|&column| {
                    (!used.contains(&Some(column)) || Some(column) == status)
                        && !names[column].is_empty()
                })
                .collect(),
        })
    }

    fn outcome(
        &self,
        row: &Row<'_>,
        words: &HashMap<String, Status>,
    ) -> Result<Outcome, table::Error> {
        let time = match row.number(self.latency) {
            Ok(Some(number)) if number < 0.0 => {
                return Err(row.error(
                    self.latency,
                    format!(
                        "expected a latency of 0 or more, found `{}`",
                        row.text(self.latency)
                    ),
                ));
            }
            Ok(number) => number.map(|number| number * self.unit),
            // A cell may carry its own unit, as in `250 ms`.
            Err(error) if row.text(self.latency).ends_with(char::is_alphabetic) => {
                Some(parse_duration(&row.text(self.latency)).map_err(|_| error)?)
            }
            Err(error) => return Err(error),
        };
        let Some(column) = self.status else {
            return Ok(time.map_or(Outcome::Lost, Outcome::Completed));
        };
        let text = row.text(column);
        match (words.get(&*text).or_else(|| words.get(&word(&text))), time) {
            (None, _) => Err(row.error(
                column,
                format!("expected completed, failed or timeout, found `{text}`"),
            )),
            (Some(Status::Completed), None) => {
                Err(row.error(self.latency, "a completed probe needs a latency"))
            }
            (Some(Status::Completed), Some(time)) => Ok(Outcome::Completed(time)),
            (Some(Status::Failed), Some(time)) => Ok(Outcome::Failed(time)),
            (Some(Status::Cancelled), Some(time)) => Ok(Outcome::Cancelled(time)),
            (Some(_), None) => Ok(Outcome::Lost),
        }
    }

    fn submitted(&self, row: &Row<'_>) -> Result<Option<f64>, table::Error> {
        let Some(column) = self.date.filter(|&column| !row.is_missing(column)) else {
            return Ok(None);
        };
        let mut text = row.text(column);
        if let Some(clock) = self.clock {
            text = format!("{text} {}", row.text(clock)).into();
        }
        self.dates
            .parse(&text)
            .map(Some)
            .map_err(|error| row.error(column, error))
    }
}

/// The seconds in the unit that ends a column's name, as in `wait_ms` or `LatencyMs`.
fn unit_of(name: &str) -> f64 {
    let last = name
        .split(|c: char| !c.is_alphanumeric())
        .rfind(|word| !word.is_empty());
    let folded = fold(name);
    let ends = |unit: &str| {
        last.is_some_and(|last| last.eq_ignore_ascii_case(unit))
            || LATENCY.iter().any(|stem| fold(stem) + unit == folded)
    };
    UNITS
        .iter()
        .find(|(unit, _)| ends(unit))
        .map_or(1.0, |&(_, seconds)| seconds)
}
