//! SWF.

use gridloom_core::Job;
use gridloom_core::records::Error;
use gridloom_core::records::support::fill_job;
use gridloom_swf as swf;

use super::archive::{self, fill_native, fill_record};
use super::numbering::{JobNumbers, NameNumbers};
use super::{Facts, Opening, Source, Target};
use crate::input::Bytes;
use crate::record::{FieldSet, number_label};
use crate::sink::Sink;
use crate::{Format, Header, Label, Log, Record};

const OTHERS: [&str; 2] = ["preceding_job", "think_time"];

pub(super) fn open<'a>(bytes: Bytes<'a>, log: &Log) -> Opening<'a> {
    let reader = swf::Reader::new(bytes)?;
    archive::warn_of_titles(reader.title_lines(), log);
    let mut header = Header::from_comments(Format::Swf, reader.header());
    header.other_fields = OTHERS.map(Label::from).into();
    let source = Reader {
        reader,
        native: swf::Record::default(),
        others: OTHERS.map(Label::from),
        log: log.clone(),
    };
    Ok((header, Box::new(source)))
}

struct Reader<'a> {
    reader: swf::Reader<Bytes<'a>>,
    native: swf::Record,
    others: [Label; 2],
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
        archive::warn_of_line(&native.extras, is_short, line, &swf::FIELDS, &self.log);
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
        if let Some(job) = self.native.preceding_job {
            record.others.push((self.others[0].clone(), job.into()));
        }
        if let Some(time) = self.native.think_time {
            (record.others).push((self.others[1].clone(), number_label(time)));
        }
        Ok(true)
    }
}

pub(super) struct Writer<'a> {
    writer: swf::Writer<Sink<'a>>,
    native: swf::Record,
    same_format: bool,
    is_blank: bool,
    ids: JobNumbers,
    names: [NameNumbers; 5],
}

impl<'a> Writer<'a> {
    pub(super) fn new(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let comments = header.to_comments();
        Ok(Self {
            writer: swf::Writer::new(sink, &comments)?,
            native: swf::Record::default(),
            same_format: header.keeps_format(),
            is_blank: comments.lines().len() == 0,
            ids: JobNumbers::default(),
            names: Default::default(),
        })
    }
}

impl<'a> Target<'a> for Writer<'a> {
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, Error> {
        let native = &mut self.native;
        fill_native!(&mut *native, record, self.same_format);
        native.id = self.ids.number(&record.job.id);
        let names = [
            (&mut native.user, &record.job.user),
            (&mut native.group, &record.group),
            (&mut native.executable, &record.executable),
            (&mut native.queue, &record.queue),
            (&mut native.partition, &record.partition),
        ];
        // Other tools expect numbers here, so only an SWF file's own names are kept.
        for ((field, name), numbers) in names.into_iter().zip(&mut self.names) {
            *field = match self.same_format {
                true => name.clone(),
                false => name.as_ref().map(|name| numbers.number(name)),
            };
        }
        native.preceding_job = record.other(OTHERS[0]).and_then(Label::as_number);
        native.think_time = record.other_number(OTHERS[1]);
        self.is_blank = false;
        self.writer.write_record(native)?;
        Ok(Some(FieldSet::ARCHIVE))
    }

    fn holds(&self, name: &Label) -> bool {
        name.as_text().is_some_and(|name| OTHERS.contains(&name))
    }

    fn comment(&mut self, text: &str) -> Result<(), Error> {
        self.writer.write_comment(text)
    }

    fn changes(&self) -> Vec<String> {
        let fields = swf::FIELDS[11..].iter().zip(&self.names);
        let replaced = fields.filter(|(_, numbers)| numbers.has_replaced());
        let replaced: Vec<_> = replaced.map(|(field, _)| *field).collect();
        let names = (!replaced.is_empty())
            .then(|| format!("names were replaced by numbers in: {}", replaced.join(", ")));
        self.ids.change().into_iter().chain(names).collect()
    }

    fn finish(mut self: Box<Self>) -> Result<Sink<'a>, Error> {
        // An empty file would not read back as a trace.
        if self.is_blank {
            self.writer.write_comment(" Version: 2.2")?;
        }
        self.writer.finish()
    }
}
