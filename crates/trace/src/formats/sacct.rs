//! Slurm's accounting dumps: delimited, in aligned columns, or in JSON.
//!
//! Each form is cut into the same [`Row`]s, from which one reader makes the records.

mod array;
mod columns;
mod job;
mod json;
pub(crate) mod layout;
mod rejoin;
mod row;
mod text;
mod values;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::BufRead;

use gridloom_core::Interner;
use gridloom_core::records::Error;

use self::array::Tasks;
use self::columns::{Columns, Role};
pub(crate) use self::json::is_dump as knows_json;
use self::layout::Layout;
use self::row::Row;
use super::times::Clock;
use super::{Opening, Source};
use crate::input::Bytes;
use crate::{Format, Header, Log, ReadOptions, Record, WarningKind};

/// How many identifiers are remembered, at best, in looking for a repeated one.
const REMEMBERED_IDS: usize = 1 << 16;

/// Whether `line` is a dump's header, or the first row of a dump whose columns were given.
pub(crate) fn knows(line: &str, options: &ReadOptions) -> bool {
    let given = options.columns.len();
    Layout::of_header(line).is_some_and(|(layout, names)| Columns::are_sacct(&names, &layout))
        || given > 0 && (line.contains('|') || Layout::of_row(line, given) != Layout::Bars)
}

/// The jobs and steps of a dump, in one of its forms.
trait Rows: Send {
    fn columns(&self) -> &Columns;
    fn next(&mut self) -> Result<Option<Row<'_>>, Error>;
}

pub(super) fn open<'a>(mut bytes: Bytes<'a>, options: &ReadOptions, log: &Log) -> Opening<'a> {
    let clock = Clock::new(options, log)?;
    let first = bytes.fill_buf()?.iter().find(|b| b.is_ascii_graphic());
    let rows: Box<dyn Rows> = match first {
        Some(b'{') => Box::new(json::Jobs::new(bytes, log)?),
        _ => Box::new(text::Lines::new(bytes, &options.columns, clock, log)?),
    };
    let mut header = Header::new(Format::Sacct);
    header.other_fields = rows.columns().other_names();
    header.has_eligible = rows.columns().index(Role::Eligible).is_some();
    let source = Reader {
        rows,
        names: Interner::new(),
        waiting: None,
        array: None,
        fault: None,
        seen: vec![0; REMEMBERED_IDS],
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    rows: Box<dyn Rows + 'a>,
    names: Interner,
    /// The last job, held until its steps have been read.
    waiting: Option<Record>,
    /// A row that stands for several tasks of an array, and those that are still to be given.
    array: Option<(Record, Tasks)>,
    /// An error that came after the job that waits.
    fault: Option<Error>,
    seen: Vec<u64>,
    log: Log,
}

impl Reader<'_> {
    /// The next job, after folding the steps before it into the one that waits.
    fn next_job(&mut self) -> Result<Option<Record>, Error> {
        if let Some(task) = self.next_task() {
            return Ok(Some(task));
        }
        while let Some(row) = self.rows.next()? {
            if let Some(owner) = values::owner_of_step(row.id()) {
                match &mut self.waiting {
                    Some(job) if job.job.id == owner.into() => job::fold_step(&row, job),
                    _ => self.log.warn(WarningKind::OrphanStep, row.line),
                }
                continue;
            }
            let record = job::read(&row, &mut self.names)?;
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            let key = hasher.hash_one((row.text(Role::Cluster), &record.job.id));
            if std::mem::replace(&mut self.seen[key as usize % REMEMBERED_IDS], key) == key {
                let detail = || format!("job {}", record.job.id);
                (self.log).warn_with(WarningKind::RepeatedId, row.line, detail);
            }
            let tasks = row.parse(row.id_role(), Tasks::of)?;
            if job::is_unfinished(&row, &record) {
                let count = tasks.as_ref().map_or(1, Tasks::len);
                (0..count).for_each(|_| self.log.warn(WarningKind::Unfinished, row.line));
            }
            let Some(tasks) = tasks else {
                return Ok(Some(record));
            };
            if tasks.is_shortened {
                self.log.warn(WarningKind::ShortenedArray, row.line);
            }
            self.array = Some((record.clone(), tasks));
            return Ok(self.next_task().or(Some(record)));
        }
        Ok(None)
    }

    fn next_task(&mut self) -> Option<Record> {
        let (array, tasks) = self.array.as_mut()?;
        let id = tasks.next()?;
        let mut task = array.clone();
        let is_id = |(name, _): &&mut (crate::Label, _)| name.as_text() == Some("JobID");
        if let Some((_, value)) = task.others.iter_mut().find(is_id) {
            value.clone_from(&id);
        }
        task.job.id = id;
        Some(task)
    }
}

impl Source for Reader<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        if self.waiting.is_none() {
            self.waiting = self.next_job()?;
        }
        if self.waiting.is_none() {
            return Ok(false);
        }
        let next = self.next_job().unwrap_or_else(|fault| {
            self.fault = Some(fault);
            None
        });
        *record = std::mem::replace(&mut self.waiting, next).unwrap_or_default();
        Ok(true)
    }
}
