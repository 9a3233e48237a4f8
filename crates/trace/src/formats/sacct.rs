//! Slurm's accounting dumps.

mod clock;
mod columns;
mod job;
mod rejoin;
mod rows;
mod values;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use gridloom_core::Interner;
use gridloom_core::records::Error;

use self::clock::Clock;
use self::columns::Role;
use self::rows::Rows;
use super::{Opening, Source};
use crate::input::Bytes;
use crate::{Format, Header, Log, ReadOptions, Record, WarningKind};

/// How many identifiers are remembered, at best, in looking for a repeated one.
const REMEMBERED_IDS: usize = 1 << 16;

pub(super) fn open<'a>(bytes: Bytes<'a>, options: &ReadOptions, log: &Log) -> Opening<'a> {
    let rows = Rows::new(bytes, &options.columns, Clock::new(options)?, log)?;
    let mut header = Header::new(Format::Sacct);
    header.other_fields = rows
        .columns()
        .others()
        .map(|(_, name)| name.clone())
        .collect();
    let source = Reader {
        rows,
        names: Interner::new(),
        waiting: None,
        fault: None,
        seen: vec![0; REMEMBERED_IDS],
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    rows: Rows<'a>,
    names: Interner,
    /// The last job, held until its steps have been read.
    waiting: Option<Record>,
    /// An error that came after that job.
    fault: Option<Error>,
    seen: Vec<u64>,
    log: Log,
}

impl Reader<'_> {
    /// The next job, after folding the steps before it into the one that waits.
    fn next_job(&mut self) -> Result<Option<Record>, Error> {
        while let Some(row) = self.rows.next()? {
            if let Some((owner, _)) = row.id().split_once('.') {
                match &mut self.waiting {
                    Some(job) if job.job.id == owner.into() => job::fold_step(&row, job)?,
                    _ => self.log.warn(WarningKind::OrphanStep, row.line),
                }
                continue;
            }
            let record = job::read(&row, &mut self.names, &self.log)?;
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            let key = hasher.hash_one((row.text(Role::Cluster), &record.job.id));
            if std::mem::replace(&mut self.seen[key as usize % REMEMBERED_IDS], key) == key {
                let detail = || format!("job {}", record.job.id);
                (self.log).warn_with(WarningKind::RepeatedId, row.line, detail);
            }
            return Ok(Some(record));
        }
        Ok(None)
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
