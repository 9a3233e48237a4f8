//! Finds the columns of a probe log, and reads their cells.

use std::collections::HashMap;
use std::io::BufRead;
use std::sync::LazyLock;

use gridloom_core::dates::DateParser;
use gridloom_core::table::{self, Row};
use gridloom_core::units::{HOUR, MINUTE, parse_duration};

use super::{ReadOptions, Status, fault, fold, word};
use crate::Outcome;
use crate::error::{Error, Remedy, positive};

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

/// Each name for a latency, bare and with each unit.
static LATENCY_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let with_units = |name| UNITS.iter().map(move |(unit, _)| format!("{name} {unit}"));
    LATENCY
        .iter()
        .flat_map(|&name| [name.to_owned()].into_iter().chain(with_units(name)))
        .collect()
});

pub(super) fn usual_names<'a>() -> impl Iterator<Item = &'a str> {
    LATENCY_NAMES
        .iter()
        .map(String::as_str)
        .chain(STATUS)
        .chain(SUBMITTED)
}

/// Whether the top of a bare column is a damaged value, which must not pass for its name.
fn is_value(name: &str) -> bool {
    let is_number = |word: &str| word.parse::<f64>().is_ok() || word.starts_with(char::is_numeric);
    name.starts_with('#') || name.split_whitespace().any(is_number)
}

/// Where everything is in one table.
pub(super) struct Columns {
    latency: usize,
    unit: f64,
    status: Option<usize>,
    date: Option<usize>,
    /// The time of day, where it is not in the date's column.
    clock: Option<usize>,
    dates: DateParser,
    pub(super) context: Vec<usize>,
}

impl Columns {
    pub(super) fn find(
        table: &table::Reader<impl BufRead>,
        settings: &ReadOptions,
    ) -> Result<Self, Error> {
        let find = |given: &Option<String>, usual: &[&str]| match given {
            Some(name) => table.require(&[name]).map(Some),
            None => table.find(usual),
        };
        let latency_names: Vec<&str> = LATENCY_NAMES.iter().map(String::as_str).collect();
        let names = table.names();
        let mut named =
            (0..names.len()).filter(|&column| !names[column].is_empty() || names.len() == 1);
        let latency = match (
            find(&settings.latency, &latency_names)?,
            named.next(),
            named.next(),
        ) {
            (Some(column), ..) => column,
            (None, Some(column), None) if is_value(&names[column]) => {
                let found = &names[column];
                return Err(fault(
                    format!("expected a number or a column name at the top, found `{found}`"),
                    None,
                ));
            }
            (None, Some(column), None) => column,
            _ => table
                .require(&latency_names)
                .map_err(|error| fault(error, Some(Remedy::LatencyColumn)))?,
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

    pub(super) fn outcome(
        &self,
        row: &Row<'_>,
        words: &HashMap<String, Status>,
    ) -> Result<Outcome, Error> {
        let time = match row.number(self.latency) {
            Ok(Some(number)) if number < 0.0 => {
                let found = row.text(self.latency);
                let cause = format!("expected a latency of 0 or more, found `{found}`");
                return Err(row.error(self.latency, cause).into());
            }
            Ok(number) => number.map(|number| number * self.unit),
            // A cell may carry its own unit, as in `250 ms`.
            Err(error) if row.text(self.latency).ends_with(char::is_alphabetic) => {
                Some(parse_duration(&row.text(self.latency)).map_err(|_| error)?)
            }
            Err(error) => return Err(error.into()),
        };
        let Some(column) = self.status else {
            return Ok(time.map_or(Outcome::Lost, Outcome::Completed));
        };
        let text = row.text(column);
        match (words.get(&*text).or_else(|| words.get(&word(&text))), time) {
            (None, _) => {
                let cause = format!("expected completed, failed or timeout, found `{text}`");
                Err(fault(row.error(column, cause), Some(Remedy::Statuses)))
            }
            (Some(Status::Completed), None) => Err(row
                .error(self.latency, "a completed probe needs a latency")
                .into()),
            (Some(Status::Completed), Some(time)) => Ok(Outcome::Completed(time)),
            (Some(Status::Failed), Some(time)) => Ok(Outcome::Failed(time)),
            (Some(Status::Cancelled), Some(time)) => Ok(Outcome::Cancelled(time)),
            (Some(_), None) => Ok(Outcome::Lost),
        }
    }

    pub(super) fn submitted(&self, row: &Row<'_>) -> Result<Option<f64>, Error> {
        let Some(column) = self.date.filter(|&column| !row.is_missing(column)) else {
            return Ok(None);
        };
        let mut text = row.text(column);
        if let Some(clock) = self.clock {
            text = format!("{text} {}", row.text(clock)).into();
        }
        self.dates.parse(&text).map(Some).map_err(|error| {
            let remedy = error.is_ambiguous().then_some(Remedy::DateOrder);
            fault(row.error(column, error), remedy)
        })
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
