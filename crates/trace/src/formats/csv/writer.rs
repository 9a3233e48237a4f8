//! Writes a table of jobs.

use gridloom_core::records::{Error, MAX_NUMBER};
use gridloom_core::{Label, Status, table};

use super::{ROLES, Role, STATUSES, VERSION};
use crate::formats::Target;
use crate::record::{Field, FieldSet, status_of};
use crate::sink::Sink;
use crate::{Header, Record};

pub(in crate::formats) struct Writer<'a> {
    table: table::Writer<Sink<'a>>,
    has_eligible: bool,
    others: Vec<Label>,
}

impl<'a> Writer<'a> {
    pub(in crate::formats) fn new(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let has_eligible = header.has_eligible;
        let written = &ROLES[..Role::Eligible as usize + usize::from(has_eligible)];
        let mut names: Vec<_> = written.iter().map(|it| it.names()[0].to_owned()).collect();
        let mut taken: std::collections::HashSet<_> =
            names.iter().map(|n| table::fold(n)).collect();
        let mut others = header.other_fields.clone();
        others
            .retain(|name| !header.restates(name) && taken.insert(table::fold(&name.to_string())));
        names.extend(others.iter().map(Label::to_string));
        let table = table::Writer::new(sink, &names)?;
        Ok(Self {
            table,
            has_eligible,
            others,
        })
    }
}

impl<'a> Target<'a> for Writer<'a> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        let job = &record.job;
        let times = [record.submit(), job.wait, job.run_time];
        let usage = [record.cpu_time, record.memory, record.requested_memory];
        let sizes = [record.work, job.data, job.requested_time];
        let mut numbers = [times, usage, sizes].into_iter().flatten().flatten();
        if let Some(number) = numbers.find(|number| !(0.0..=MAX_NUMBER).contains(number)) {
            let cause = "it must lie between 0 and 1e30";
            return Err(Error::unwritable("the number", number, cause));
        }
        let status = STATUSES.iter().find(|(_, status)| *status == job.status);
        let status = status.filter(|_| job.status != Status::Unknown);
        let code = record
            .status_code
            .filter(|&code| status_of(Some(code)) == job.status);

        let row = self.table.text(&job.id)?;
        times
            .into_iter()
            .try_fold(&mut *row, table::Writer::number)?;
        row.optional_text(job.processors)?
            .optional_text(job.requested_processors)?
            .number(job.requested_time)?
            .optional_text(status.map(|(name, _)| name))?
            .optional_text(job.user.as_ref())?
            .optional_text(record.group.as_ref())?
            .optional_text(record.executable.as_ref())?
            .optional_text(record.queue.as_ref())?
            .optional_text(record.partition.as_ref())?;
        usage
            .into_iter()
            .try_fold(&mut *row, table::Writer::number)?;
        row.optional_text(record.nodes.or(job.nodes.filter(|_| !record.never_ran)))?
            .optional_text(job.class.as_ref())?
            .number(record.work)?
            .number(job.data)?
            .optional_text(code)?
            .text(VERSION)?;
        if self.has_eligible {
            row.number(job.eligible)?;
        }
        for name in &self.others {
            let entry = record.others.iter().find(|(key, _)| key == name);
            row.optional_text(entry.map(|(_, value)| value))?;
        }
        row.end_row()?;
        Ok(Some(const { FieldSet::of(Field::ALL) }))
    }

    fn holds(&self, name: &Label) -> bool {
        self.others.contains(name)
    }

    fn finish(self: Box<Self>) -> Result<Sink<'a>, Error> {
        Ok(self.table.finish()?)
    }
}
