//! Reads a table of jobs.

use std::borrow::Cow;

use gridloom_core::records::{Error, MAX_NUMBER, Malformed};
use gridloom_core::text::fold_name;
use gridloom_core::text::number::to_whole;
use gridloom_core::{Interner, Job, Label, Position, Status, table};

use super::{Column, NAMES, STATUSES, VERSION, WRITTEN};
use crate::formats::{Opening, Source};
use crate::input::Bytes;
use crate::record::FieldSet;
use crate::{ErrorKind, Format, Header, ReadOptions, Record};

pub(in crate::formats) fn open<'a>(
    format: Format,
    bytes: Bytes<'a>,
    options: &ReadOptions,
) -> Opening<'a> {
    let invalid = |error: table::Error| ErrorKind::Invalid(error.to_string());
    let table = table::Reader::new(bytes, &NAMES.concat()).map_err(invalid)?;
    table
        .require(NAMES[Column::Submit as usize])
        .map_err(invalid)?;
    let indices: Result<Vec<_>, _> = NAMES.iter().map(|names| table.find(names)).collect();
    let indices = indices.map_err(invalid)?;
    let headings = table.names().to_vec();
    let others = headings.iter().enumerate();
    let others =
        others.filter(|(at, name)| !name.is_empty() && !indices[..WRITTEN].contains(&Some(*at)));
    let others: Vec<(usize, Label)> = others
        .map(|(at, name)| (at, name.as_str().into()))
        .collect();
    let mut header = Header::new(format);
    header.other_fields = others.iter().map(|(_, name)| name.clone()).collect();
    let source = Reader {
        table,
        indices,
        headings,
        others,
        names: Interner::new(),
        rows: 0,
        speed: options.reference_speed,
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    table: table::Reader<Bytes<'a>>,
    /// Where each [`Column`] is.
    indices: Vec<Option<usize>>,
    headings: Vec<String>,
    others: Vec<(usize, Label)>,
    names: Interner,
    rows: u64,
    speed: Option<f64>,
}

struct Cells<'a> {
    row: table::Row<'a>,
    indices: &'a [Option<usize>],
    headings: &'a [String],
}

impl Cells<'_> {
    /// The position's column counts cells.
    fn refuse(&self, index: usize, expected: &str) -> Malformed {
        let place = Position::new(self.row.line(), index as u64 + 1);
        Malformed::in_field(
            place,
            &self.headings[index],
            expected,
            &self.row.text(index),
        )
    }

    /// A cell's value, or `None` if the cell or the column is blank.
    fn parse<T>(
        &self,
        column: Column,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Malformed> {
        let index = self.indices[column as usize].filter(|&at| !self.row.is_missing(at));
        let value =
            index.map(|at| parse(&self.row.text(at)).ok_or_else(|| self.refuse(at, expected)));
        value.transpose()
    }

    fn real(&self, column: Column) -> Result<Option<f64>, Malformed> {
        let Some(index) = self.indices[column as usize] else {
            return Ok(None);
        };
        match self.row.number(index) {
            Ok(Some(number)) if number > MAX_NUMBER => {
                Err(self.refuse(index, "a number of at most 1e30"))
            }
            Ok(number) => Ok(number.filter(|&number| number >= 0.0).map(f64::abs)),
            Err(_) if self.row.text(index).contains([',', '.']) => {
                Err(self.refuse(index, "a number whose decimal mark is not ambiguous"))
            }
            Err(_) => Err(self.refuse(index, "a number")),
        }
    }

    fn count(&self, column: Column) -> Result<Option<u32>, Malformed> {
        let cell = self.real(column)?.zip(self.indices[column as usize]);
        let count = cell.map(|(number, index)| {
            let count = to_whole(number).and_then(|whole| whole.try_into().ok());
            count.ok_or_else(|| self.refuse(index, "a whole number below 2^32"))
        });
        count.transpose()
    }

    fn label(&self, column: Column, names: &mut Interner) -> Option<Label> {
        let text = self.row.text(self.indices[column as usize]?);
        (!text.is_empty()).then(|| names.label(&text))
    }

    /// Whether we wrote the row, which is then a job whatever it looks like.
    fn has_version(&self) -> Result<bool, Error> {
        let Some(index) = self.indices[Column::Version as usize] else {
            return Ok(false);
        };
        let text = self.row.text(index);
        let number = text.strip_prefix(['v', 'V']).map(str::parse::<u64>);
        match number {
            Some(Ok(2..)) => Err(Error::invalid(
                self.row.line(),
                format!("this trace is newer than {VERSION}; upgrade Gridloom to read it"),
            )),
            _ => Ok(text.eq_ignore_ascii_case(VERSION)),
        }
    }

    fn status(&self) -> Result<Status, Malformed> {
        let named = self.parse(Column::Status, "completed, failed or cancelled", |text| {
            let text = fold_name(text);
            let found = STATUSES.iter().find(|(name, _)| fold_name(name) == text);
            found.map(|&(_, status)| status)
        })?;
        let success = self.parse(Column::Success, "0 or 1", |text| match &*fold_name(text) {
            "1" | "1.0" | "true" => Some(Status::Completed),
            "0" | "0.0" | "false" => Some(Status::Failed),
            _ => None,
        })?;
        Ok(named.or(success).unwrap_or_default())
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

/// What a row is, if it is one that people add to a sheet.
fn not_a_job(record: &Record, id: Option<Cow<'_, str>>) -> Option<&'static str> {
    let id = fold_name(&id.unwrap_or_default());
    let is_total = ["total", "totals", "sum", "mean", "average"].contains(&id.as_str());
    if is_total && record.job.user.is_none() && record.job.status == Status::Unknown {
        return Some("a row of totals");
    }
    let is_bare = record.known() == FieldSet::default();
    (is_bare && !id.starts_with(|c: char| c.is_ascii_digit())).then_some("a row with no values")
}

fn row_error(error: &table::Error) -> Error {
    let line = error.line().unwrap_or(1);
    match error.row_mismatch() {
        Some((expected, found)) => Malformed::new(Position::new(line, 1), expected, found).into(),
        None => Error::invalid(line, error.message()),
    }
}

impl Source for Reader<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some(row) = self.table.read_row().map_err(|error| row_error(&error))? else {
            return Ok(false);
        };
        let (indices, headings, names) = (&self.indices, &self.headings, &mut self.names);
        let cells = Cells {
            row,
            indices,
            headings,
        };
        let is_ours = cells.has_version()?;
        self.rows += 1;
        let id = cells.label(Column::Id, names).unwrap_or(self.rows.into());
        let submit = cells.real(Column::Submit)?;
        let (start, finish) = (cells.real(Column::Start)?, cells.real(Column::Finish)?);
        let gap = |from: Option<f64>, to: Option<f64>| Some(to? - from?).filter(|&gap| gap >= 0.0);
        let work = cells.real(Column::Work)?;
        let at_speed = work.zip(self.speed).map(|(work, speed)| work / speed);
        let allocation = cells.parse(
            Column::Allocation,
            "ranges such as `0-3 7`",
            count_resources,
        )?;

        let mut job = Job::new(id, submit.unwrap_or(0.0)).with_status(cells.status()?);
        job.line = Some(row.line());
        job.wait = cells.real(Column::Wait)?.or(gap(submit, start));
        job.run_time = cells
            .real(Column::RunTime)?
            .or(gap(start, finish))
            .or(at_speed);
        job.processors = cells.count(Column::Processors)?.or(allocation);
        job.requested_processors = cells.count(Column::RequestedProcessors)?;
        job.requested_time = cells.real(Column::RequestedTime)?;
        job.data = cells.real(Column::Data)?;
        job.user = cells.label(Column::User, names);
        job.class = cells.label(Column::Class, names);
        *record = Record {
            submit_unknown: submit.is_none(),
            status_code: cells.count(Column::StatusCode)?,
            work,
            cpu_time: cells.real(Column::CpuTime)?,
            memory: cells.real(Column::Memory)?,
            requested_memory: cells.real(Column::RequestedMemory)?,
            nodes: cells.count(Column::Nodes)?,
            group: cells.label(Column::Group, names),
            executable: cells.label(Column::Executable, names),
            queue: cells.label(Column::Queue, names),
            partition: cells.label(Column::Partition, names),
            ..Record::from(job)
        };
        let id = cells.indices[Column::Id as usize].map(|at| row.text(at));
        if !is_ours && let Some(found) = not_a_job(record, id) {
            return Err(Malformed::new(Position::new(row.line(), 1), "a job", found).into());
        }
        for (index, name) in &self.others {
            let text = row.text(*index);
            if !text.is_empty() {
                record.others.push((name.clone(), names.label(&text)));
            }
        }
        Ok(true)
    }
}
