//! Finds the columns of a probe log, and reads their cells.

use std::collections::{BTreeSet, HashMap};
use std::io::BufRead;

use gridloom_core::dates::DateParser;
use gridloom_core::table::{self, Column, Row, with_units};
use gridloom_core::units::parse_duration;

use super::tools::{K6_METRIC, Success, Tool};
use super::{ReadOptions, Status, fault, fold, word};
use crate::error::{Error, Remedy, positive};
use crate::{Factor, Outcome};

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

pub(super) fn usual_names() -> impl Iterator<Item = String> {
    let others = STATUS.into_iter().chain(SUBMITTED).chain(["metric_value"]);
    with_units(&LATENCY).chain(others.map(str::to_owned))
}

/// Whether the top of a bare column is a damaged value, which must not pass for its name.
fn is_value(name: &str) -> bool {
    let is_number = |word: &str| word.parse::<f64>().is_ok() || word.starts_with(char::is_numeric);
    name.starts_with('#') || name.split_whitespace().any(is_number)
}

/// The column of latencies: the one that was given, the tool's, a usual one, or the only one.
fn find_latency(table: &table::Reader<impl BufRead>, given: Option<&str>) -> Result<Column, Error> {
    let names = table.names();
    let mut named = names
        .iter()
        .filter(|name| !name.is_empty() || names.len() == 1);
    let only = named.next().filter(|_| named.next().is_none());
    let found = match (table.choose_times("latency", given, &LATENCY)?, only) {
        (None, Some(top)) if is_value(top) => {
            let cause = format!("expected a number or a column name at the top, found `{top}`");
            return Err(fault(cause, None));
        }
        (None, Some(name)) => table.choose_times("latency", Some(name), &[])?,
        (found, _) => found,
    };
    let missing = || table.require(&LATENCY).err().map(|error| error.to_string());
    found.ok_or_else(|| fault(missing().unwrap_or_default(), Some(Remedy::LatencyColumn)))
}

/// Where everything is in one table.
pub(super) struct Columns {
    latency: usize,
    unit: f64,
    status: Option<usize>,
    /// What stands in for a column of statuses.
    success: Option<Success>,
    /// The column in which only one metric marks a probe.
    metric: Option<usize>,
    date: Option<usize>,
    /// The time of day, where it is not in the date's column.
    clock: Option<usize>,
    dates: DateParser,
    pub(super) context: Vec<usize>,
    pub(super) assumptions: Vec<String>,
}

impl Columns {
    pub(super) fn find(
        table: &table::Reader<impl BufRead>,
        settings: &ReadOptions,
    ) -> Result<Self, Error> {
        let (names, tool) = (table.names(), Tool::of(table));
        let given = settings.latency.as_deref();
        let found = find_latency(table, given.or(tool.as_ref().map(|tool| tool.latency)))?;
        let mut assumptions = Vec::from_iter(found.assumption);
        let mut choose = |role, given: &Option<String>, usual: &[&str]| {
            let column = table.choose(role, given.as_deref(), usual)?;
            Ok::<_, Error>(column.map(|column| {
                assumptions.extend(column.assumption);
                column.index
            }))
        };
        // A tool's `status` is an HTTP code.
        let usual = if tool.is_some() { &[][..] } else { &STATUS };
        let (latency, status) = (found.index, choose("status", &settings.status, usual)?);
        let success = Success::of(table, tool.is_some()).filter(|_| status.is_none());
        let is_clock = |cell: &str| {
            cell.split_once(':')
                .is_some_and(|(hour, _)| hour.len() <= 2)
        };
        let time = table.find(&["time"])?.filter(|&column| column != latency);
        let all = |column: usize, test: &dyn Fn(&str) -> bool| {
            table.examples(column).next().is_some() && table.examples(column).all(test)
        };
        let date = choose("submit", &settings.submitted, &SUBMITTED)?
            .or(time.filter(|&column| all(column, &|cell| cell.len() >= 8 && !is_clock(cell))));
        let clock = time.filter(|&column| {
            date.is_some_and(|date| all(date, &|cell| !cell.contains(':')))
                && all(column, &is_clock)
        });

        let dates = DateParser::new(settings.zone.clone());
        let dates = settings
            .order
            .into_iter()
            .fold(dates, DateParser::with_order);
        let dates = (settings.time_format.iter()).fold(dates, DateParser::with_format);
        let dates = dates.with_examples(date.into_iter().flat_map(|column| table.examples(column)));

        let chooses_metric = |filter: &crate::Filter| matches!(filter.factor(), Factor::Column(name) if fold(name) == "metricname");
        let metric = tool.as_ref().and_then(|tool| tool.metric);
        let metric = metric.filter(|_| !settings.filters.iter().any(chooses_metric));
        let unit = (settings.unit.or(found.unit_s)).or(tool.as_ref().map(|_| Tool::UNIT_S));
        if let Some(tool) = &tool {
            let rows = metric.map(|_| format!(", in the rows of {K6_METRIC}"));
            let unit = settings.unit.map_or(", in milliseconds", |_| "");
            assumptions.push(format!(
                "the file is read as {}'s: the latencies are `{}`{unit}{}",
                tool.name,
                names[latency],
                rows.unwrap_or_default()
            ));
        } else {
            assumptions.extend(dates.assumption("the submit times"));
        }
        let is_bare = |cell: &str| !cell.ends_with(char::is_alphabetic);
        if unit.is_none() && table.examples(latency).any(is_bare) {
            let seconds = "the latencies are taken for seconds; the setting `unit` names another";
            assumptions.push(seconds.to_owned());
        }
        if let Some(success) = &success {
            assumptions.push(format!(
                "`{}` tells completed probes from failed ones, and a failure counts as timed out \
                 if its message says so",
                names[success.column]
            ));
        } else if status.is_none() && names.len() > 1 {
            let all = "no column gives a status, so every probe with a latency counts as \
                       completed; the setting `column` status=NAME names one";
            assumptions.push(all.to_owned());
        }
        let used = [Some(latency), status, date, clock];
        Ok(Self {
            latency,
            unit: positive("the unit", unit.unwrap_or(1.0))?,
            status,
            success,
            metric,
            date,
            clock,
            dates,
            assumptions,
            context: (0..names.len())
                .filter(|&column| {
                    (!used.contains(&Some(column)) || Some(column) == status)
                        && !names[column].is_empty()
                })
                .collect(),
        })
    }

    pub(super) fn is_probe(&self, row: &Row<'_>) -> bool {
        self.metric
            .is_none_or(|column| row.text(column) == K6_METRIC)
    }

    /// The row's outcome. Its word for the status is added to `seen`.
    pub(super) fn outcome(
        &self,
        row: &Row<'_>,
        words: &HashMap<String, Status>,
        seen: &mut BTreeSet<(Status, String)>,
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
        let (column, status) = match (self.status, &self.success) {
            (Some(column), _) => {
                let text = row.text(column);
                let known =
                    (words.get_key_value(&*text)).or_else(|| words.get_key_value(&word(&text)));
                if let Some((word, &status)) =
                    known.filter(|(word, _)| !seen.iter().any(|it| it.1 == **word))
                {
                    seen.insert((status, word.clone()));
                }
                (column, known.map(|(_, &status)| status))
            }
            (None, Some(success)) => {
                let given = words.get(&word(&row.text(success.column)));
                (
                    success.column,
                    given.copied().or_else(|| success.status(row)),
                )
            }
            (None, None) => return Ok(time.map_or(Outcome::Lost, Outcome::Completed)),
        };
        match (status, time) {
            (None, _) => {
                let text = row.text(column);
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
