//! Accounting logs in CSV, with named columns.

use std::io::BufRead;

use gridloom_core::dates::{DateOrder, DateParser, Reading, TimeZone};
use gridloom_core::table::{Column, Error, Reader, Row, Totalling, Totals, with_units};
use gridloom_core::text::fold_name;
use gridloom_core::{Interner, PoolUnit};

use super::{Log, feature};

/// What a column can mean, with the names that it usually has.
const ROLES: [(&str, &[&str]); 11] = [
    (
        "submit",
        &[
            "submit_time",
            "submission_time",
            "submitted",
            "submission",
            "submitted_at",
            "submit_date",
            "arrival",
            "arrival_time",
        ],
    ),
    (
        "start",
        &["start_time", "starting_time", "started", "started_at"],
    ),
    (
        "end",
        &[
            "end_time",
            "completion_time",
            "finish_time",
            "finish",
            "finished",
            "ended",
            "completed",
        ],
    ),
    (
        feature::ELAPSED,
        &[
            "elapsed_time",
            "run_time",
            "execution_time",
            "duration",
            "wall_time",
        ],
    ),
    (
        "nodes",
        &[
            "nodes_required",
            "nnodes",
            "num_nodes",
            "node_count",
            "alloc_nodes",
        ],
    ),
    (
        feature::PROCESSORS,
        &[
            "cpus",
            "ncpus",
            "cores",
            "procs",
            "nprocs",
            "threads",
            "alloc_cpus",
        ],
    ),
    (feature::RECORDS, &["records_processed", "record_count"]),
    (
        feature::CPU_TIME,
        &["total_cpu", "processor_time", "total_processor_time"],
    ),
    (
        feature::RESOURCE_TYPE,
        &["resource", "partition", "queue", "job_type"],
    ),
    (feature::REQUESTED_TIME, &["time_limit"]),
    (feature::USER, &["user_name", "owner"]),
];

/// The roles whose columns hold times, and may name a unit.
const TIMES: [&str; 6] = [
    "submit",
    "start",
    "end",
    feature::ELAPSED,
    feature::CPU_TIME,
    feature::REQUESTED_TIME,
];

const TOTALS: &str = "expected a job, found a row of totals";

/// Below this, a number is seconds into the log, not since 1970.
const LEAST_DATE: f64 = 1e8;

/// How to read a CSV log, as any spreadsheet saves it.
///
/// It needs a `submit` column, `elapsed` (or `start` and `end`), and `nodes` or `processors`;
/// where it has both, widths count nodes. The usual other names of these are known too.
///
/// ```
/// use gridloom_workload::classes::ReadOptions;
///
/// let saved = "Queued;Elapsed (min);Nodes\n31.01.2024 09:30;1,5;4\n";
/// let log = ReadOptions::new().with_column("submit", "Queued").read(saved.as_bytes())?;
/// assert_eq!(log.len(), 1);
/// # Ok::<(), gridloom_core::table::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    zone: Option<TimeZone>,
    time_format: Option<String>,
    order: Option<DateOrder>,
    columns: Vec<(String, String)>,
    features: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    /// Negative values mean unknown.
    Count,
    Duration,
    Number,
    Category,
}

impl ReadOptions {
    /// Columns by their usual names, and dates by the clock they are written in. Dates with an
    /// offset, and Unix times, are shown on UTC's clock.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the site's time zone: the clock of the peak hours, and of dates without an offset.
    #[must_use]
    pub fn with_time_zone(mut self, zone: TimeZone) -> Self {
        self.zone = Some(zone);
        self
    }

    /// Sets the spelling of the times, as [`DateParser::with_format`] takes it.
    #[must_use]
    pub fn with_time_format(mut self, format: impl Into<String>) -> Self {
        self.time_format = Some(format.into());
        self
    }

    /// Settles dates such as `01/02/2024`, for a log whose other dates do not.
    #[must_use]
    pub fn with_date_order(mut self, order: DateOrder) -> Self {
        self.order = Some(order);
        self
    }

    /// Says that the column `name` plays `role`: `submit`, `start`, `end`, `nodes` or a
    /// [feature](feature).
    #[must_use]
    pub fn with_column(mut self, role: impl Into<String>, name: impl Into<String>) -> Self {
        self.columns.push((role.into(), name.into()));
        self
    }

    /// Reads the columns of these names too, where there are any: each as a quantity if it
    /// starts with a number, else as a category.
    #[must_use]
    pub fn with_features(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.features = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether `role` is one that [`with_column`](Self::with_column) takes. `run_time`, as traces
    /// call it, is another word for `elapsed`.
    pub fn is_role(role: &str) -> bool {
        ROLES.iter().any(|(known, _)| is_called(known, role))
    }

    /// Whether the text that begins with `start` has a header with the columns that are needed.
    pub fn recognises(&self, start: &[u8]) -> bool {
        self.reader(start)
            .and_then(|reader| Layout::of(&reader, self))
            .is_ok()
    }

    /// Whether that header has any known column, so that reading would say what it lacks.
    pub fn resembles(&self, start: &[u8]) -> bool {
        let Ok(reader) = self.reader(start) else {
            return false;
        };
        ROLES
            .iter()
            .any(|(role, _)| !matches!(self.find(&reader, role), Ok(None)))
    }

    /// Reads a whole log.
    ///
    /// # Errors
    /// Names the line, the column and the cause of the first fault.
    pub fn read(&self, input: impl BufRead) -> Result<Log, Error> {
        self.check_roles()?;
        let mut reader = self.reader(input)?;
        let layout = Layout::of(&reader, self)?;
        let zone = self.zone.clone().unwrap_or_default();
        let (mut log, mut names) = (Log::new(layout.unit).with_dates(true), Interner::new());
        let (mut totals, mut last_if_totals, mut is_in_utc) = (Totals::new(), None, false);
        while let Some(row) = reader.read_row()? {
            let no_time = || row.error(layout.submit.index, "expected a time, found no value");
            let submit = layout.instant(&row, &layout.submit)?.ok_or_else(no_time)?;
            let mut time = submit.instant;
            log.dated &= time >= LEAST_DATE;
            if time >= LEAST_DATE {
                time += f64::from(zone.offset_at(time).unwrap_or(0));
                is_in_utc |= !submit.is_local && self.zone.is_none();
            }
            let (run_time, width) = (layout.run_time(&row)?, row.number(layout.width.index)?);
            last_if_totals = match totals.add(&row.text(0), [Some(time), run_time, width]) {
                Totalling::Yes => return Err(row.error(usize::MAX, TOTALS)),
                Totalling::IfLast => Some(row.error(usize::MAX, TOTALS)),
                _ => None,
            };
            let entry = log.push(time, run_time, width);
            let mut entry = entry.map_err(|error| row.error(usize::MAX, error))?;
            for (name, column, kind) in &layout.features {
                let index = column.index;
                match kind {
                    Kind::Count => entry.quantity(name, row.number(index)?.filter(|&n| n >= 0.0)),
                    Kind::Duration => entry.quantity(name, row.duration(column)?),
                    Kind::Number => entry.quantity(name, row.number(index)?),
                    Kind::Category => entry.category(
                        name,
                        (!row.is_missing(index)).then(|| names.label(&row.text(index))),
                    ),
                };
            }
        }
        log.assumptions = layout.assumptions;
        last_if_totals.map_or(Ok(log.with_unknown_zone(is_in_utc)), Err)
    }

    fn check_roles(&self) -> Result<(), Error> {
        match self.columns.iter().find(|(role, _)| !Self::is_role(role)) {
            Some((role, _)) => Err(Error::new(format!(
                "a column cannot be `{role}`; expected one of {}",
                ROLES.map(|(role, _)| role).join(", ")
            ))),
            None => Ok(()),
        }
    }

    fn reader<R: BufRead>(&self, input: R) -> Result<Reader<R>, Error> {
        let usual = ROLES
            .iter()
            .flat_map(|(role, others)| others.iter().chain([role]));
        let given = self.columns.iter().map(|(_, name)| name.clone());
        let names = usual.map(|&name| name.to_owned()).chain(given);
        let names: Vec<_> = names.chain(with_units(&TIMES)).collect();
        Reader::new(input, &names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn find(&self, reader: &Reader<impl BufRead>, role: &str) -> Result<Option<Column>, Error> {
        let given = self
            .columns
            .iter()
            .rfind(|(given, _)| is_called(role, given));
        let given = given.map(|(_, name)| name.as_str());
        let others = ROLES.iter().filter(|(known, _)| *known == role);
        let others = others.flat_map(|(_, others)| others.iter().copied());
        // A column that was given a role plays no other.
        let is_free = |name: &&str| !self.columns.iter().any(|(_, given)| same(given, name));
        let usual: Vec<_> = [role].into_iter().chain(others).filter(is_free).collect();
        match TIMES.contains(&role) {
            true => reader.choose_times(role, given, &usual),
            false => reader.choose(role, given, &usual),
        }
    }

    fn find_features(
        &self,
        reader: &Reader<impl BufRead>,
    ) -> Result<Vec<(String, Column, Kind)>, Error> {
        let mut features = Vec::new();
        for (name, kind) in [
            (feature::PROCESSORS, Kind::Count),
            (feature::RECORDS, Kind::Count),
            (feature::CPU_TIME, Kind::Duration),
            (feature::RESOURCE_TYPE, Kind::Category),
            (feature::REQUESTED_TIME, Kind::Duration),
            (feature::USER, Kind::Category),
        ] {
            features.extend(
                self.find(reader, name)?
                    .map(|column| (name.to_owned(), column, kind)),
            );
        }
        for name in self.features.iter().filter(|name| !Self::is_role(name)) {
            if let Some(column) = reader.choose(name, None, &[name])? {
                let is_number = |cell: &str| {
                    cell.contains(|c: char| c.is_ascii_digit())
                        && !cell.contains(|c: char| {
                            c.is_alphabetic() && !matches!(c, 'e' | 'E') || c == ':'
                        })
                        && !cell.starts_with(['e', 'E'])
                };
                let kind = match reader.examples(column.index).next().is_some_and(is_number) {
                    true => Kind::Number,
                    false => Kind::Category,
                };
                features.push((name.clone(), column, kind));
            }
        }
        Ok(features)
    }
}

/// Where everything is in one log, and what had to be assumed to say so.
struct Layout {
    submit: Column,
    elapsed: Option<Column>,
    start_and_end: Option<(Column, Column)>,
    width: Column,
    unit: PoolUnit,
    features: Vec<(String, Column, Kind)>,
    dates: DateParser,
    assumptions: Vec<String>,
}

impl Layout {
    fn of(reader: &Reader<impl BufRead>, options: &ReadOptions) -> Result<Self, Error> {
        let find = |role| options.find(reader, role);
        let lacks = |wanted: &str| {
            let found: String = reader.names().join("`, `").chars().take(400).collect();
            Error::new(format!(
                "expected a column {wanted}, found `{found}`; the setting `column` ROLE=NAME gives \
                 a column its role"
            ))
        };
        let submit = find("submit")?.ok_or_else(|| lacks("`submit`"))?;
        let (elapsed, start_and_end) = (find(feature::ELAPSED)?, find("start")?.zip(find("end")?));
        if elapsed.is_none() && start_and_end.is_none() {
            return Err(lacks("`elapsed`, or `start` and `end`"));
        }
        let is_given = |role| options.columns.iter().any(|(given, _)| same(role, given));
        let mut assumptions = Vec::new();
        let (width, unit) = match (find("nodes")?, find(feature::PROCESSORS)?) {
            (Some(nodes), Some(processors))
                if is_given("nodes") || !is_given(feature::PROCESSORS) =>
            {
                let [taken, rival] = [&nodes, &processors].map(|it| &reader.names()[it.index]);
                assumptions.extend((!is_given("nodes")).then(|| {
                    format!(
                        "the column `{taken}` is taken for the width, and not `{rival}`; to take \
                         that, give the setting `column` processors={rival}"
                    )
                }));
                (nodes, PoolUnit::Nodes)
            }
            (_, Some(processors)) => (processors, PoolUnit::Processors),
            (Some(nodes), None) => (nodes, PoolUnit::Nodes),
            (None, None) => return Err(lacks("`nodes` or `processors`")),
        };
        let features = options.find_features(reader)?;

        let instants = start_and_end.iter().flat_map(|(start, end)| [start, end]);
        let instants = instants.chain([&submit]);
        let dated = instants.clone().filter(|column| column.unit_s.is_none());
        let dates = DateParser::new(options.zone.clone().unwrap_or_default());
        let dates = options
            .order
            .into_iter()
            .fold(dates, DateParser::with_order);
        let dates = (options.time_format.iter()).fold(dates, DateParser::with_format);
        let dates = dates.with_examples(dated.flat_map(|column| reader.examples(column.index)));

        let others = features.iter().map(|(_, column, _)| column);
        let others = others.filter(|column| column.index != width.index);
        let chosen = instants.chain(&elapsed).chain([&width]).chain(others);
        assumptions.splice(..0, chosen.filter_map(|column| column.assumption.clone()));
        assumptions.extend(reader.unit_assumption(&elapsed));
        assumptions.extend(dates.assumption("the log's times"));
        Ok(Self {
            submit,
            elapsed,
            start_and_end,
            width,
            unit,
            features,
            dates,
            assumptions,
        })
    }

    fn instant(&self, row: &Row<'_>, column: &Column) -> Result<Option<Reading>, Error> {
        (row.instant(column, &self.dates)).map_err(|error| row.error(column.index, error))
    }

    fn run_time(&self, row: &Row<'_>) -> Result<Option<f64>, Error> {
        let elapsed = (self.elapsed.iter()).try_fold(None, |_, column| row.duration(column))?;
        let Some((start, end)) = self.start_and_end.as_ref().filter(|_| elapsed.is_none()) else {
            return Ok(elapsed);
        };
        let ends = self.instant(row, start)?.zip(self.instant(row, end)?);
        // Of an hour that came twice, the first is meant, unless the job would end before its start.
        Ok(ends.map(|(start, end)| {
            let later = end.again.filter(|_| end.instant < start.instant);
            later.unwrap_or(end.instant) - start.instant
        }))
    }
}

fn same(a: &str, b: &str) -> bool {
    fold_name(a) == fold_name(b)
}

fn is_called(role: &str, name: &str) -> bool {
    same(role, name) || role == feature::ELAPSED && same(name, "run_time")
}
