//! Accounting logs in CSV, with named columns.

mod times;

use std::io::BufRead;

use gridloom_core::dates::{DateOrder, DateParser, TimeZone};
use gridloom_core::table::{Error, Reader};
use gridloom_core::text::fold_name;
use gridloom_core::units::{HOUR, MINUTE};
use gridloom_core::{Interner, PoolUnit};

use super::{Log, feature};
use times::{Clock, duration};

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

/// The units that may end the name of a column of times.
const UNITS: [(&[&str], f64); 4] = [
    (&["", "s", "sec", "secs", "seconds"], 1.0),
    (&["ms"], 1e-3),
    (&["min", "mins", "minutes"], MINUTE),
    (&["h", "hr", "hrs", "hours"], HOUR),
];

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
    zone: TimeZone,
    order: Option<DateOrder>,
    columns: Vec<(String, String)>,
    features: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
struct Source {
    column: usize,
    /// Seconds in the unit that the column's name ends with.
    unit: f64,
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
        self.zone = zone;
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

    /// Whether the text that begins with `start` has a header with the columns that are needed.
    pub fn recognises(&self, start: &[u8]) -> bool {
        let Ok(reader) = self.reader(start) else {
            return false;
        };
        let has = |role| matches!(self.find(&reader, role), Ok(Some(_)));
        has("submit")
            && (has(feature::ELAPSED) || has("end"))
            && (has("nodes") || has(feature::PROCESSORS))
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
        let lacks = |wanted: &str| {
            let found: String = reader.names().join("`, `").chars().take(400).collect();
            Error::new(format!("expected a column {wanted}, found `{found}`"))
        };
        let clock = |role| {
            Ok::<_, Error>(
                self.find(&reader, role)?
                    .map(|source| self.clock(&reader, source)),
            )
        };
        let submit = clock("submit")?.ok_or_else(|| lacks("`submit`"))?;
        let (elapsed, span) = (
            self.find(&reader, feature::ELAPSED)?,
            clock("start")?.zip(clock("end")?),
        );
        if elapsed.is_none() && span.is_none() {
            return Err(lacks("`elapsed`, or `start` and `end`"));
        }
        let (width, unit) = match (
            self.find(&reader, "nodes")?,
            self.find(&reader, feature::PROCESSORS)?,
        ) {
            (Some(nodes), _) => (nodes.column, PoolUnit::Nodes),
            (None, Some(processors)) => (processors.column, PoolUnit::Processors),
            (None, None) => return Err(lacks("`nodes` or `processors`")),
        };
        let features = self.feature_sources(&reader)?;

        let (mut log, mut names) = (Log::new(unit).with_dates(true), Interner::new());
        while let Some(row) = reader.read_row()? {
            let no_time = || row.error(submit.source.column, "expected a time, found no value");
            let mut time = submit.read(&row)?.ok_or_else(no_time)?;
            log.dated &= time >= LEAST_DATE;
            if time >= LEAST_DATE {
                time += f64::from(self.zone.offset_at(time).unwrap_or(0));
            }
            let mut run_time = elapsed.map_or(Ok(None), |source| duration(&row, source))?;
            if let (None, Some((start, end))) = (run_time, &span) {
                run_time = start
                    .read(&row)?
                    .zip(end.read(&row)?)
                    .map(|(start, end)| end - start);
            }
            let entry = log.push(time, run_time, row.number(width)?);
            let mut entry = entry.map_err(|error| row.error(usize::MAX, error))?;
            for &(name, source, kind) in &features {
                let column = source.column;
                match kind {
                    Kind::Count => {
                        entry.quantity(name, row.number(column)?.filter(|&count| count >= 0.0))
                    }
                    Kind::Duration => entry.quantity(name, duration(&row, source)?),
                    Kind::Number => entry.quantity(name, row.number(column)?),
                    Kind::Category => entry.category(
                        name,
                        (!row.is_missing(column)).then(|| names.label(&row.text(column))),
                    ),
                };
            }
        }
        Ok(log)
    }

    fn check_roles(&self) -> Result<(), Error> {
        let roles = ROLES.map(|(role, _)| role);
        let unknown = |(role, _): &&(String, String)| !roles.iter().any(|known| same(known, role));
        match self.columns.iter().find(unknown) {
            Some((role, _)) => Err(Error::new(format!(
                "a column cannot be `{role}`; expected one of {}",
                roles.join(", ")
            ))),
            None => Ok(()),
        }
    }

    fn reader<R: BufRead>(&self, input: R) -> Result<Reader<R>, Error> {
        let usual = ROLES
            .iter()
            .flat_map(|(role, others)| others.iter().chain([role]).copied());
        let given = self.columns.iter().map(|(_, name)| name.as_str());
        Reader::new(input, &usual.chain(given).collect::<Vec<_>>())
    }

    fn find(&self, reader: &Reader<impl BufRead>, role: &str) -> Result<Option<Source>, Error> {
        if let Some((_, name)) = self.columns.iter().rfind(|(given, _)| same(given, role)) {
            let last_word = name
                .rsplit(|c: char| !c.is_alphanumeric())
                .find(|word| !word.is_empty());
            let last_word = last_word.unwrap_or_default().to_lowercase();
            let unit = UNITS
                .iter()
                .find(|(endings, _)| endings.contains(&last_word.as_str()));
            return Ok(Some(Source {
                column: reader.require(&[name])?,
                unit: unit.map_or(1.0, |(_, seconds)| *seconds),
            }));
        }
        let others = ROLES
            .iter()
            .filter(|(known, _)| *known == role)
            .flat_map(|(_, others)| *others);
        for name in [&role].into_iter().chain(others) {
            for (endings, unit) in UNITS {
                for ending in endings {
                    if let Some(column) = reader.find(&[&format!("{name}{ending}")])? {
                        return Ok(Some(Source { column, unit }));
                    }
                }
            }
        }
        Ok(None)
    }

    fn feature_sources(
        &self,
        reader: &Reader<impl BufRead>,
    ) -> Result<Vec<(&str, Source, Kind)>, Error> {
        let mut sources = Vec::new();
        for (name, kind) in [
            (feature::PROCESSORS, Kind::Count),
            (feature::RECORDS, Kind::Count),
            (feature::CPU_TIME, Kind::Duration),
            (feature::RESOURCE_TYPE, Kind::Category),
            (feature::REQUESTED_TIME, Kind::Duration),
            (feature::USER, Kind::Category),
        ] {
            sources.extend(self.find(reader, name)?.map(|source| (name, source, kind)));
        }
        for name in &self.features {
            let is_read = ROLES.iter().any(|(role, _)| same(role, name)) || same(name, "run_time");
            if let Some(column) = reader.find(&[name])?.filter(|_| !is_read) {
                let is_number = |cell: &str| {
                    cell.contains(|c: char| c.is_ascii_digit())
                        && !cell.contains(|c: char| {
                            c.is_alphabetic() && !matches!(c, 'e' | 'E') || c == ':'
                        })
                        && !cell.starts_with(['e', 'E'])
                };
                let numeric = reader.examples(column).next().is_some_and(is_number);
                let kind = if numeric {
                    Kind::Number
                } else {
                    Kind::Category
                };
                sources.push((name, Source { column, unit: 1.0 }, kind));
            }
        }
        Ok(sources)
    }

    fn clock(&self, reader: &Reader<impl BufRead>, source: Source) -> Clock {
        let parser = DateParser::new(self.zone.clone());
        let parser = self.order.into_iter().fold(parser, DateParser::with_order);
        Clock {
            source,
            parser: parser.with_examples(reader.examples(source.column)),
        }
    }
}

fn same(a: &str, b: &str) -> bool {
    fold_name(a) == fold_name(b)
}
