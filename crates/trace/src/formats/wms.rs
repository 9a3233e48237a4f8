//! WMS.

use std::collections::HashMap;

use gridloom_core::records::Error;
use gridloom_wms as wms;

use super::numbering::JobNumbers;
use super::{Opening, Source, Target, archive};
use crate::input::Bytes;
use crate::record::{Field, FieldSet, status_of};
use crate::sink::Sink;
use crate::{Format, Header, Job, Label, Log, ReadOptions, Record, WarningKind, WmsKind};

/// What iSPD makes of SWF's unknown user.
const UNKNOWN_USER: &str = "user-1";

pub(super) fn open<'a>(bytes: Bytes<'a>, options: &ReadOptions, log: &Log) -> Opening<'a> {
    let reader = wms::Reader::new(bytes)?;
    let kind = &reader.header().kind;
    let header = Header::new(Format::Wms).with_wms_kind(kind.clone());
    let source = Reader {
        counts_mflop: options.wms_kind.as_ref().unwrap_or(kind).counts_mflop(),
        speed: options.reference_speed,
        mbit_per_unit: if options.wms_megabytes { 8.0 } else { 1.0 },
        reader,
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    reader: wms::Reader<Bytes<'a>>,
    counts_mflop: bool,
    speed: Option<f64>,
    mbit_per_unit: f64,
    log: Log,
}

impl Source for Reader<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some(task) = self.reader.next().transpose()? else {
            return Ok(false);
        };
        let line = self.reader.line();
        archive::warn_of_line(&task.extras, false, line, &wms::FIELDS, &self.log);
        if let Some((name, _)) = task.other_attributes.first() {
            let detail = || format!("`{name}`");
            (self.log).warn_with(WarningKind::UnknownAttribute, line, detail);
        }
        let work = task.computing_size.filter(|_| self.counts_mflop);
        // A task is sequential.
        let mut job = Job::new(task.id, task.arrival.unwrap_or(0.0)).with_processors(1);
        job.run_time = match work {
            Some(work) => self.speed.map(|speed| work / speed),
            None => task.computing_size,
        };
        job.data = task
            .communication_size
            .map(|size| size * self.mbit_per_unit);
        job.status = status_of(task.status);
        job.user = Some(task.user).filter(|user| user.as_text() != Some(UNKNOWN_USER));
        job.line = Some(line);
        let others = task.other_attributes.into_iter();
        *record = Record {
            submit_unknown: task.arrival.is_none(),
            status_code: task.status,
            work,
            others: others
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            extras: task.extras,
            ..Record::from(job)
        };
        Ok(true)
    }
}

pub(super) struct Writer<'a> {
    writer: wms::Writer<Sink<'a>>,
    native: wms::Record,
    counts_mflop: bool,
    same_format: bool,
    ids: JobNumbers,
    /// The names of SWF's numbered users, as iSPD spells them.
    numbered_users: Option<HashMap<u64, Label>>,
    unknown_user: Label,
}

impl<'a> Writer<'a> {
    pub(super) fn new(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let kind = header.wms_kind.clone().unwrap_or(match header.origin {
            Some(Format::Gwf) => WmsKind::Gwf,
            _ => WmsKind::Swf,
        });
        Ok(Self {
            counts_mflop: kind.counts_mflop(),
            writer: wms::Writer::new(sink, &wms::Header::new(kind))?,
            native: wms::Record::default(),
            same_format: header.keeps_format(),
            ids: JobNumbers::default(),
            numbered_users: (header.origin == Some(Format::Swf)).then(HashMap::new),
            unknown_user: UNKNOWN_USER.into(),
        })
    }

    fn user(&mut self, user: Option<&Label>) -> Label {
        const MOST_KEPT: usize = 1 << 14;
        let user = user.unwrap_or(&self.unknown_user);
        let (Some(names), Some(number)) = (&mut self.numbered_users, user.as_number()) else {
            return user.clone();
        };
        if names.len() == MOST_KEPT {
            names.clear();
        }
        let name = || format!("user{number}").into();
        names.entry(number).or_insert_with(name).clone()
    }
}

impl<'a> Target<'a> for Writer<'a> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        const ALWAYS: FieldSet =
            FieldSet::of(&[Field::Submit, Field::Status, Field::User, Field::Data]);
        let job = &record.job;
        self.native.user = self.user(job.user.as_ref());
        let native = &mut self.native;
        native.arrival = record.submit();
        native.status = record.code();
        native.communication_size = job.data;
        let size_field;
        (native.computing_size, size_field) = match self.counts_mflop {
            true => (record.work, Field::Work),
            false => (job.run_time, Field::RunTime),
        };
        if self.same_format {
            native.id.clone_from(&job.id);
            native.extras.clone_from(&record.extras);
            let others = record.others.iter();
            native.other_attributes = others
                .map(|(k, v)| (k.to_string(), v.to_string()))
                .collect();
        } else {
            // iSPD reads only whole numbers here.
            let number = self.ids.number(&job.id);
            native.id = number.map_or_else(|| gridloom_lines::UNKNOWN_ID.into(), Label::from);
        }
        self.writer.write_record(native)?;
        let held = ALWAYS.with(size_field, true);
        Ok(Some(
            held.with(Field::Processors, job.processors == Some(1)),
        ))
    }

    fn holds(&self, _: &Label) -> bool {
        self.same_format
    }

    fn changes(&self) -> Vec<String> {
        self.ids.change().into_iter().collect()
    }

    fn finish(self: Box<Self>) -> Result<Sink<'a>, Error> {
        self.writer.finish()
    }
}
