//! GWF.

use gridloom_core::Job;
use gridloom_core::records::Error;
use gridloom_core::records::support::fill_job;
use gridloom_gwf as gwf;

use super::archive::{self, fill_native, fill_record};
use super::numbering::JobNumbers;
use super::{Facts, Opening, Source, Target};
use crate::input::Bytes;
use crate::record::{Field, FieldSet, number_label};
use crate::sink::Sink;
use crate::{Format, Header, Label, Log, Record};

/// The names of the fields that SWF lacks.
const OTHERS: &[&str] = gwf::FIELDS.split_at(16).1;
const KILOBYTES_PER_MBIT: f64 = 125.0;

enum Slot<'a> {
    Name(&'a mut Option<Label>),
    Number(&'a mut Option<f64>),
}

/// The fields named in [`OTHERS`].
fn slots(native: &mut gwf::Record) -> [Slot<'_>; OTHERS.len()] {
    [
        Slot::Name(&mut native.origin_site),
        Slot::Name(&mut native.last_run_site),
        Slot::Name(&mut native.structure),
        Slot::Name(&mut native.structure_parameters),
        Slot::Number(&mut native.network),
        Slot::Number(&mut native.disk_space),
        Slot::Name(&mut native.resources),
        Slot::Name(&mut native.requested_platform),
        Slot::Number(&mut native.requested_network),
        Slot::Number(&mut native.requested_disk_space),
        Slot::Name(&mut native.requested_resources),
        Slot::Name(&mut native.organisation),
        Slot::Name(&mut native.project),
    ]
}

pub(super) fn open<'a>(bytes: Bytes<'a>, log: &Log) -> Opening<'a> {
    let reader = gwf::Reader::new(bytes)?;
    archive::warn_of_titles(reader.title_lines(), log);
    let mut header = Header::from_comments(Format::Gwf, reader.header());
    header.other_fields = OTHERS.iter().copied().map(Label::from).collect();
    let source = Reader {
        reader,
        native: gwf::Record::default(),
        others: header.other_fields.clone(),
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    reader: gwf::Reader<Bytes<'a>>,
    native: gwf::Record,
    others: Vec<Label>,
    log: Log,
}

impl Source for Reader<'_> {
    fn read_job(&mut self, job: &mut Job) -> Result<Option<Facts>, Error> {
        let (reader, native) = (&mut self.reader, &mut self.native);
        if !reader.read_record(native)? {
            self.log.set_closing_comments(reader.closing_comments());
            return Ok(None);
        }
        let (line, is_short) = (reader.line(), reader.was_short());
        archive::warn_of_line(&native.extras, is_short, line, &gwf::FIELDS, &self.log);
        job.data = native.data();
        fill_job!(&mut *job, &*native);
        job.line = Some(line);
        Ok(Some(Facts {
            status_code: native.status,
            submit_unknown: native.submit.is_none(),
        }))
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        if self.read_job(&mut record.job)?.is_none() {
            return Ok(false);
        }
        fill_record!(&mut *record, &mut self.native);
        for (slot, name) in slots(&mut self.native).into_iter().zip(&self.others) {
            let value = match slot {
                Slot::Name(value) => value.take(),
                Slot::Number(value) => value.map(number_label),
            };
            (record.others).extend(value.map(|value| (name.clone(), value)));
        }
        Ok(true)
    }
}

pub(super) struct Writer<'a> {
    writer: gwf::Writer<Sink<'a>>,
    native: gwf::Record,
    same_format: bool,
    is_blank: bool,
    ids: JobNumbers,
    respelt: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let mut comments = header.to_comments();
        if !header.keeps_format() {
            comments.remove("Version");
            comments.push(&format!(" {}", gwf::FIELDS.join("\t")));
        }
        Ok(Self {
            writer: gwf::Writer::new(sink, &comments)?,
            native: gwf::Record::default(),
            same_format: header.keeps_format(),
            is_blank: comments.lines().len() == 0,
            ids: JobNumbers::default(),
            respelt: false,
        })
    }
}

/// The name as one field of a line can hold it. `respelt` is set if that is another.
fn fit(name: Option<&Label>, respelt: &mut bool) -> Option<Label> {
    let Some(text) = name?.as_text() else {
        return name.cloned();
    };
    let is_unknown = |text: &str| matches!(text, "" | "-1" | "-1.0");
    if !is_unknown(text) && text.trim_ascii() == text && !text.contains(|c| c < ' ') {
        return name.cloned();
    }
    *respelt = true;
    let text = text.replace(|c| c < ' ', " ");
    (!is_unknown(text.trim_ascii())).then(|| text.trim_ascii().into())
}

impl<'a> Target<'a> for Writer<'a> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        let (native, job) = (&mut self.native, &record.job);
        fill_native!(&mut *native, record, self.same_format);
        native.id = self.ids.number(&job.id);
        let mut fit = |name| fit(name, &mut self.respelt);
        native.user = fit(job.user.as_ref());
        native.group = fit(record.group.as_ref());
        native.executable = fit(record.executable.as_ref());
        native.queue = fit(record.queue.as_ref());
        native.partition = fit(record.partition.as_ref());
        for (slot, name) in slots(native).into_iter().zip(OTHERS) {
            match slot {
                Slot::Name(value) => *value = fit(record.other(name)),
                Slot::Number(value) => *value = record.other_number(name),
            }
        }
        let rate = job.data.zip(job.run_time);
        let rate = rate.map(|(data, time)| data * KILOBYTES_PER_MBIT / time);
        native.network = native.network.or(rate.filter(|rate| rate.is_finite()));
        self.is_blank = false;
        self.writer.write_record(native)?;
        let holds_data = native.network.is_some();
        Ok(Some(FieldSet::ARCHIVE.with(Field::Data, holds_data)))
    }

    fn holds(&self, name: &Label) -> bool {
        let is_it = |name: &str| OTHERS.iter().any(|own| own.eq_ignore_ascii_case(name));
        name.as_text().is_some_and(is_it)
    }

    fn comment(&mut self, text: &str) -> Result<(), Error> {
        self.writer.write_comment(text)
    }

    fn changes(&self) -> Vec<String> {
        let respelt = "names that a field cannot hold (tabs, line breaks, -1) were respelt";
        let respelt = self.respelt.then(|| respelt.to_owned());
        self.ids.change().into_iter().chain(respelt).collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Sink<'a>, Error> {
        // An empty file would not read back as a trace.
        if self.is_blank {
            self.writer.write_comment(" No jobs")?;
        }
        self.writer.finish()
    }
}
