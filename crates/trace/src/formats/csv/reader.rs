//! Reads a table of jobs.

use gridloom_core::dates::Reading;
use gridloom_core::records::{Error, MAX_NUMBER, Malformed};
use gridloom_core::table::{self, Totalling, Totals};
use gridloom_core::text::fold_name;
use gridloom_core::text::number::to_whole;
use gridloom_core::{Interner, Job, Label, Position, Status};

use super::columns::{self, Columns};
use super::{Role, STATUSES, VERSION};
use crate::formats::times::{Clock, Moments};
use crate::formats::{Opening, Source};
use crate::input::Bytes;
use crate::record::FieldSet;
use crate::{ErrorKind, Format, Header, Log, ReadOptions, Record, WarningKind};

const TOTALS: &str = "a row of totals";

pub(in crate::formats) fn open<'a>(
    format: Format,
    bytes: Bytes<'a>,
    options: &ReadOptions,
    log: &Log,
) -> Opening<'a> {
    let table = table::Reader::new(bytes, &columns::expected(options))
        .map_err(|error| ErrorKind::Invalid(error.to_string()))?;
    let mut columns = Columns::find(&table, format, options, log)?;
    if format == Format::BatsimOutput {
        columns.count_times_in_seconds();
    }
    let instants = [Role::Submit, Role::Eligible, Role::Start, Role::End].map(|it| columns.get(it));
    let dated = instants.iter().flatten().filter(|it| it.unit_s.is_none());
    let examples = dated.flat_map(|column| table.examples(column.index));
    let clock = Clock::new(options, log)?.with_examples("the table's times", examples);
    let mut header = Header::new(format);
    header.other_fields = (columns.others.iter().map(|(_, name)| name.clone())).collect();
    header.has_eligible = columns.get(Role::Eligible).is_some();
    let source = Reader {
        table,
        columns,
        clock,
        names: Interner::new(),
        totals: Totals::new(),
        rows: 0,
        ahead: None,
        speed: options.reference_speed,
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

/// A row's record, and whether the row is one of totals if the table ends with it.
type Parsed = Result<Option<(Record, bool)>, Error>;

struct Reader<'a> {
    table: table::Reader<Bytes<'a>>,
    columns: Columns,
    clock: Clock,
    names: Interner,
    totals: Totals<3>,
    rows: u64,
    /// The row that was read to see whether the one before it was the last.
    ahead: Option<Parsed>,
    speed: Option<f64>,
    log: Log,
}

struct Cells<'a> {
    row: table::Row<'a>,
    columns: &'a Columns,
    clock: &'a Clock,
    log: &'a Log,
    /// Whether we wrote the row, which is then a job whatever it looks like.
    is_ours: bool,
}

impl Cells<'_> {
    /// The position's column counts cells.
    fn refuse(&self, index: usize, expected: &str) -> Malformed {
        let place = Position::new(self.row.line(), index as u64 + 1);
        let heading = &self.columns.headings[index];
        Malformed::in_field(place, heading, expected, &self.row.text(index))
    }

    /// A cell's text, unless the cell or the column is blank.
    fn filled(&self, role: Role) -> Option<usize> {
        (self.columns.index(role)).filter(|&index| !self.row.is_missing(index))
    }

    fn real(&self, role: Role) -> Result<Option<f64>, Malformed> {
        let Some(column) = self.columns.get(role) else {
            return Ok(None);
        };
        let number = match role.is_time() {
            true => self.row.duration(column),
            false => self.row.number(column.index),
        };
        let expected = match number {
            Ok(Some(number)) if number > MAX_NUMBER => "a number of at most 1e30",
            Ok(number) => return Ok(number.filter(|&number| number >= 0.0).map(f64::abs)),
            Err(_) => match self.row.text(column.index) {
                text if text.contains(':') && role.is_time() => "hours, minutes and seconds",
                text if text.contains([',', '.']) => "a number whose decimal mark is not ambiguous",
                _ => "a number",
            },
        };
        Err(self.refuse(column.index, expected))
    }

    fn count(&self, role: Role) -> Result<Option<u32>, Malformed> {
        let cell = self.real(role)?.zip(self.columns.index(role));
        let count = cell.map(|(number, index)| {
            let count = to_whole(number).and_then(|whole| whole.try_into().ok());
            count.ok_or_else(|| self.refuse(index, "a whole number below 2^32"))
        });
        count.transpose()
    }

    /// A value that no job's times or width depend on. An odd one is unknown.
    fn or_warn<T>(&self, value: Result<Option<T>, Malformed>) -> Option<T> {
        value.unwrap_or_else(|fault| {
            self.log.warn_of_odd_value(&fault);
            None
        })
    }

    fn instant(&self, role: Role) -> Result<Option<Reading>, Malformed> {
        let Some(column) = self.columns.get(role) else {
            return Ok(None);
        };
        match self.row.instant(column, &self.clock.dates) {
            Ok(time) if time.is_none_or(|time| time.instant <= MAX_NUMBER) => {
                Ok(time.filter(|time| time.instant >= 0.0))
            }
            Err(error) if column.unit_s.is_none() => {
                Err(self.refuse(column.index, self.clock.expected(&error)))
            }
            _ => self
                .real(role)
                .and(Err(self.refuse(column.index, "a number"))),
        }
    }

    /// A data frame writes the numbers of a column that has gaps as `4.0`.
    fn label(&self, role: Role, names: &mut Interner) -> Option<Label> {
        let text = self.row.text(self.columns.index(role)?);
        let whole = text
            .strip_suffix(".0")
            .and_then(|it| it.parse::<u64>().ok());
        match whole.filter(|_| !self.is_ours) {
            Some(number) => Some(number.into()),
            None => (!text.is_empty()).then(|| names.label(&text)),
        }
    }

    fn status(&self) -> Result<Status, Malformed> {
        let named = self.filled(Role::Status).map(|index| {
            let text = self.row.text(index);
            // Slurm writes `CANCELLED by 1001`.
            let word = fold_name(text.split(" by ").next().unwrap_or_default());
            let found = STATUSES.iter().find(|(name, _)| fold_name(name) == word);
            if found.is_none() {
                let line = self.row.line();
                (self.log).warn_with(WarningKind::UnknownStatus, line, || text.to_string());
            }
            found.map_or(Status::Unknown, |&(_, status)| status)
        });
        let success =
            self.filled(Role::Success)
                .map(|index| match &*fold_name(&self.row.text(index)) {
                    "1" | "1.0" | "true" => Ok(Status::Completed),
                    "0" | "0.0" | "false" => Ok(Status::Failed),
                    _ => Err(self.refuse(index, "0 or 1")),
                });
        Ok(named.or(success.transpose()?).unwrap_or_default())
    }

    fn allocation(&self) -> Result<Option<u32>, Malformed> {
        let count = |index| {
            let count = count_resources(&self.row.text(index));
            count.ok_or_else(|| self.refuse(index, "ranges such as `0-3 7`"))
        };
        self.filled(Role::Allocation).map(count).transpose()
    }

    fn record(
        &self,
        id: Label,
        speed: Option<f64>,
        names: &mut Interner,
    ) -> Result<Record, Malformed> {
        let written = Moments {
            submit: self.instant(Role::Submit)?,
            eligible: self.instant(Role::Eligible)?,
            start: self.instant(Role::Start)?,
            end: self.instant(Role::End)?,
        };
        let (run_time, work) = (self.real(Role::RunTime)?, self.real(Role::Work)?);
        let times = self.clock.settle(written, run_time, self.row.line());
        let gap = |from: Option<f64>, to: Option<f64>| Some(to? - from?).filter(|&gap| gap >= 0.0);
        let at_speed = work.zip(speed).map(|(work, speed)| work / speed);

        let mut job = Job::new(id, times.submit.unwrap_or(0.0).abs()).with_status(self.status()?);
        job.line = Some(self.row.line());
        job.eligible = times.eligible.map(|time| time.max(job.submit));
        job.wait = self.real(Role::Wait)?.or(gap(times.submit, times.start));
        job.run_time = run_time.or(gap(times.start, times.end)).or(at_speed);
        job.processors = self.count(Role::Processors)?.or(self.allocation()?);
        job.requested_processors = self.count(Role::RequestedProcessors)?;
        job.nodes = self.count(Role::Nodes)?;
        job.requested_time = self.real(Role::RequestedTime)?;
        job.data = self.real(Role::Data)?;
        job.user = self.label(Role::User, names);
        job.class = self.label(Role::Class, names);
        let others = self.columns.others.iter();
        let others = others.map(|(index, name)| (name, self.row.text(*index)));
        let others = others.filter(|(_, text)| !text.is_empty());
        Ok(Record {
            others: (others.map(|(name, text)| (name.clone(), names.label(&text)))).collect(),
            submit_unknown: times.submit.is_none(),
            status_code: self.or_warn(self.count(Role::StatusCode)),
            work,
            cpu_time: self.or_warn(self.real(Role::CpuTime)),
            memory: self.or_warn(self.real(Role::Memory)),
            requested_memory: self.or_warn(self.real(Role::RequestedMemory)),
            nodes: job.nodes,
            group: self.label(Role::Group, names),
            executable: self.label(Role::Executable, names),
            queue: self.label(Role::Queue, names),
            partition: self.label(Role::Partition, names),
            ..Record::from(job)
        })
    }
}

fn has_version(row: &table::Row<'_>, columns: &Columns) -> Result<bool, Error> {
    let Some(index) = columns.index(Role::Version) else {
        return Ok(false);
    };
    let text = row.text(index);
    let number = text.strip_prefix(['v', 'V']).map(str::parse::<u64>);
    match number {
        Some(Ok(2..)) => Err(Error::invalid(
            row.line(),
            format!("this trace is newer than {VERSION}; upgrade Gridloom to read it"),
        )),
        _ => Ok(text.eq_ignore_ascii_case(VERSION)),
    }
}

/// How many resources there are in `0-3 7`.
fn count_resources(ranges: &str) -> Option<u32> {
    let mut ranges = ranges.split([' ', ',']).filter(|range| !range.is_empty());
    ranges.try_fold(0_u32, |count, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let more = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?;
        count.checked_add(more)?.checked_add(1)
    })
}

/// What a row is, if its words show it to be one that people add to a sheet.
fn not_a_job(record: &Record, id: &str) -> Option<&'static str> {
    let id = fold_name(id);
    let is_total = ["total", "totals", "sum", "mean", "average"].contains(&id.as_str());
    if is_total && record.job.user.is_none() && record.job.status == Status::Unknown {
        return Some(TOTALS);
    }
    let is_bare = record.known() == FieldSet::default();
    (is_bare && !id.starts_with(|c: char| c.is_ascii_digit())).then_some("a row with no values")
}

fn no_job(line: u64, found: &str) -> Error {
    Malformed::new(Position::new(line, 1), "a job", found).into()
}

fn row_error(error: &table::Error) -> Error {
    let line = error.line().unwrap_or(1);
    match error.row_mismatch() {
        Some((expected, found)) => Malformed::new(Position::new(line, 1), expected, found).into(),
        None => Error::invalid(line, error.message()),
    }
}

impl Reader<'_> {
    fn parse_row(&mut self) -> Parsed {
        let Some(row) = self.table.read_row().map_err(|error| row_error(&error))? else {
            return Ok(None);
        };
        let cells = Cells {
            row,
            columns: &self.columns,
            clock: &self.clock,
            log: &self.log,
            is_ours: has_version(&row, &self.columns)?,
        };
        self.rows += 1;
        let id = cells.label(Role::Id, &mut self.names);
        let record = cells.record(id.unwrap_or(self.rows.into()), self.speed, &mut self.names)?;
        let (job, id) = (&record.job, self.columns.index(Role::Id));
        let values = [record.submit(), job.run_time, job.processors.map(f64::from)];
        let totalling = self.totals.add(&row.text(id.unwrap_or(0)), values);
        let by_words = || not_a_job(&record, &id.map(|at| row.text(at)).unwrap_or_default());
        match (totalling == Totalling::Yes)
            .then_some(TOTALS)
            .or_else(by_words)
        {
            Some(found) if !cells.is_ours => Err(no_job(row.line(), found)),
            _ => Ok(Some((
                record,
                totalling == Totalling::IfLast && !cells.is_ours,
            ))),
        }
    }
}

impl Source for Reader<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let parsed = self.ahead.take().unwrap_or_else(|| self.parse_row());
        let Some((parsed, may_be_totals)) = parsed? else {
            return Ok(false);
        };
        if may_be_totals {
            self.ahead = Some(self.parse_row());
            if matches!(self.ahead, Some(Ok(None))) {
                return Err(no_job(parsed.job.line.unwrap_or(1), TOTALS));
            }
        }
        *record = parsed;
        Ok(true)
    }
}
