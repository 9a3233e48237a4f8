//! SWF and GWF, the formats of the workload archives, which share their first 16 fields.

use gridloom_core::Job;
use gridloom_core::records::{Error, Header as Comments};
use gridloom_lines::{self as lines, Format as _, Record as _};

use super::numbering::JobNumbers;
use super::{Facts, Opening, Source, Target};
use crate::input::Bytes;
use crate::record::{FieldSet, number_label};
use crate::sink::Sink;
use crate::{Extras, Format, Header, Label, Log, Record, WarningKind};

/// What sets one of the two formats apart. A value of it is what a writer must remember.
pub(super) trait Dialect: Default + Send + 'static {
    type Native: lines::Format + Send;
    const FORMAT: Format;
    /// What [`Record::others`] calls the fields after the common ones.
    const OTHERS: &[&str];
    /// The numeric fields, by index, on which no simulation depends.
    const UNUSED: &[usize];
    /// The comment of a file that would otherwise be empty, and so not read back as a trace.
    const PLACEHOLDER: &str;

    /// The fields named in [`OTHERS`](Self::OTHERS).
    fn others(native: &mut Self::Native) -> impl Iterator<Item = Slot<'_>>;

    /// Whether this entry of [`Record::others`] goes into the file.
    fn holds(name: &str) -> bool;

    fn comments(header: &Header) -> Comments {
        header.to_comments()
    }

    /// `name` as field `index` can hold it. `is_own` says that it was read from this format.
    fn spell(&mut self, index: usize, name: &Label, is_own: bool) -> Option<Label>;

    /// Sets what only this format can hold of a job, and says which fields it now holds.
    fn complete(_native: &mut Self::Native, _job: &Job) -> FieldSet {
        FieldSet::ARCHIVE
    }

    /// What [`spell`](Self::spell) has changed, as a sentence.
    fn change(&self) -> Option<String>;
}

pub(super) enum Slot<'a> {
    Name(&'a mut Option<Label>),
    Number(&'a mut Option<f64>),
    Whole(&'a mut Option<u64>),
}

/// The index of the user's field, after which come four more names.
pub(super) const FIRST_NAME: usize = 11;
pub(super) const COMMON_FIELDS: usize = 16;

pub(super) fn open<'a, D: Dialect>(bytes: Bytes<'a>, log: &Log) -> Opening<'a> {
    let reader = lines::Reader::new(bytes)?.with_optional_fields(D::UNUSED);
    for &line in reader.title_lines() {
        log.warn(WarningKind::Title, line);
    }
    let mut header = Header::from_comments(D::FORMAT, reader.header());
    header.other_fields = D::OTHERS.iter().copied().map(Label::from).collect();
    let source = Reader::<D> {
        reader,
        native: D::Native::default(),
        others: header.other_fields.clone(),
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a, D: Dialect> {
    reader: lines::Reader<Bytes<'a>, D::Native>,
    native: D::Native,
    others: Vec<Label>,
    log: Log,
}

/// Logs what is irregular about a line.
#[inline]
pub(super) fn warn_of_line(extras: &Extras, is_short: bool, line: u64, fields: &[&str], log: &Log) {
    if is_short {
        log.warn(WarningKind::ShortLine, line);
    }
    if !extras.tail.is_empty() {
        log.warn(WarningKind::ExtraColumns, line);
    }
    if let Some(&(index, value)) = extras.negatives.first() {
        let detail = || format!("{} {value}", fields[index]);
        log.warn_with(WarningKind::Negative, line, detail);
    }
}

impl<D: Dialect> Source for Reader<'_, D> {
    fn read_job(&mut self, job: &mut Job) -> Result<Option<Facts>, Error> {
        if !self.reader.read_record(&mut self.native)? {
            (self.log).set_closing_comments(self.reader.closing_comments());
            return Ok(None);
        }
        let (line, is_short) = (self.reader.line(), self.reader.was_short());
        let names = D::Native::LAYOUT.fields;
        warn_of_line(self.native.extras(), is_short, line, names, &self.log);
        if let Some(odd) = self.reader.odd_value() {
            self.log.warn_of_odd_value(odd);
        }
        self.native.fill_job(job);
        job.line = Some(line);
        let fields = self.native.common_fields();
        Ok(Some(Facts {
            status_code: *fields.status,
            submit_unknown: fields.submit.is_none(),
        }))
    }

    fn partition(&mut self) -> Option<&Label> {
        self.native.common_fields().partition.as_ref()
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some(facts) = self.read_job(&mut record.job)? else {
            return Ok(false);
        };
        let fields = self.native.common_fields();
        record.submit_unknown = facts.submit_unknown;
        record.status_code = facts.status_code;
        record.cpu_time = *fields.cpu_time;
        record.memory = *fields.memory;
        record.requested_memory = *fields.requested_memory;
        record.group = fields.group.take();
        record.executable = fields.executable.take();
        record.queue = fields.queue.take();
        record.partition = fields.partition.take();
        std::mem::swap(&mut record.extras, self.native.extras_mut());
        record.others.clear();
        for (slot, name) in D::others(&mut self.native).zip(&self.others) {
            let value = match slot {
                Slot::Name(value) => value.take(),
                Slot::Number(value) => value.map(number_label),
                Slot::Whole(value) => value.map(Label::from),
            };
            if let Some(value) = value {
                record.others.push((name.clone(), value));
            }
        }
        Ok(true)
    }
}

pub(super) struct Writer<'a, D: Dialect> {
    writer: lines::Writer<Sink<'a>, D::Native>,
    native: D::Native,
    dialect: D,
    same_format: bool,
    is_blank: bool,
    ids: JobNumbers,
}

impl<'a, D: Dialect> Writer<'a, D> {
    pub(super) fn new(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let comments = D::comments(header);
        Ok(Self {
            writer: lines::Writer::new(sink, &comments)?,
            native: D::Native::default(),
            dialect: D::default(),
            same_format: header.keeps_format(),
            is_blank: comments.lines().len() == 0,
            ids: JobNumbers::default(),
        })
    }
}

impl<'a, D: Dialect> Target<'a> for Writer<'a, D> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        let (fields, job) = (self.native.common_fields(), &record.job);
        *fields.id = self.ids.number(&job.id);
        *fields.submit = record.submit();
        *fields.wait = job.wait;
        *fields.run_time = job.run_time;
        *fields.processors = job.processors;
        *fields.cpu_time = record.cpu_time;
        *fields.memory = record.memory;
        *fields.requested_processors = job.requested_processors;
        *fields.requested_time = job.requested_time;
        *fields.requested_memory = record.requested_memory;
        *fields.status = record.code();
        let mut spell =
            |index, name: Option<&Label>| self.dialect.spell(index, name?, self.same_format);
        let names = [
            (fields.user, &job.user),
            (fields.group, &record.group),
            (fields.executable, &record.executable),
            (fields.queue, &record.queue),
            (fields.partition, &record.partition),
        ];
        for ((field, name), index) in names.into_iter().zip(FIRST_NAME..) {
            *field = spell(index, name.as_ref());
        }
        let others = D::others(&mut self.native).zip(D::OTHERS);
        for ((slot, name), index) in others.zip(COMMON_FIELDS..) {
            match slot {
                Slot::Name(value) => *value = spell(index, record.other(name)),
                Slot::Number(value) => *value = record.other_number(name),
                Slot::Whole(value) => *value = record.other(name).and_then(Label::as_number),
            }
        }
        let extras = self.native.extras_mut();
        match self.same_format {
            true => extras.clone_from(&record.extras),
            false => extras.comments.clone_from(&record.extras.comments),
        }
        let held = D::complete(&mut self.native, job);
        self.is_blank = false;
        self.writer.write_record(&self.native)?;
        Ok(Some(held))
    }

    fn holds(&self, name: &Label) -> bool {
        name.as_text().is_some_and(D::holds)
    }

    fn comment(&mut self, text: &str) -> Result<(), Error> {
        self.writer.write_comment(text)
    }

    fn changes(&self) -> Vec<String> {
        let changes = [self.ids.change(), self.dialect.change()];
        changes.into_iter().flatten().collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Sink<'a>, Error> {
        if self.is_blank {
            self.writer.write_comment(D::PLACEHOLDER)?;
        }
        self.writer.finish()
    }
}
