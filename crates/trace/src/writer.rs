//! Writes a trace in any format.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Write;
use std::path::Path;

use gridloom_core::records;
use gridloom_core::units::format_count;

use crate::formats::{self, Target};
use crate::record::FieldSet;
use crate::sink::{Sink, is_gzip_path};
use crate::{Error, ErrorKind, Format, Header, Job, Label, Record};

/// A streaming writer of jobs or records, in the format that its header names.
///
/// Submit times are written as they are given. Nothing is complete until
/// [`finish`](Self::finish).
#[must_use = "the trace is whole only after `finish`"]
pub struct Writer<'a> {
    target: Box<dyn Target<'a> + 'a>,
    format: Format,
    same_format: bool,
    /// The other fields that need no place in the file.
    restated: Vec<Label>,
    pub(crate) records: u64,
    left_out: u64,
    lost_fields: FieldSet,
    lost_others: BTreeSet<Label>,
}

/// What a [`Writer`] wrote, and what its format could not hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Written {
    /// The format.
    pub format: Format,
    /// The records in the file.
    pub records: u64,
    /// The jobs that the format cannot hold at all: for Batsim, those with no run time or width.
    pub left_out: u64,
    /// The fields that had values and are not in the file.
    pub dropped_fields: Vec<String>,
    /// What was written otherwise than it was given, as sentences.
    pub changes: Vec<String>,
}

impl Written {
    /// Everything that was lost or changed, as sentences. There are none if nothing was.
    pub fn notes(&self) -> Vec<String> {
        let (format, mut notes) = (self.format, self.changes.clone());
        if self.left_out > 0 {
            let count = format_count(self.left_out);
            let needs = "needs a run time and a width for each job";
            notes.insert(0, format!("{format} {needs}; left out: {count}"));
        }
        if !self.dropped_fields.is_empty() {
            let fields = self.dropped_fields.join(", ");
            notes.insert(0, format!("{format} cannot hold: {fields}"));
        }
        notes
    }
}

impl Writer<'static> {
    /// Writes a file, gzipped if its name ends in `.gz`; `-` is standard output. The file
    /// appears at [`finish`](Self::finish), whole, or not at all.
    ///
    /// # Errors
    /// If the file cannot be made, or the format cannot be written.
    pub fn create(path: impl AsRef<Path>, header: &Header) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::start(Sink::create(path, is_gzip_path(path), false)?, header)
    }
}

impl<'a> Writer<'a> {
    /// Writes to a stream, through a buffer of its own. Pass `&mut vec` to keep the bytes.
    ///
    /// # Errors
    /// If writing fails, or the format cannot be written.
    pub fn new(output: impl Write + Send + 'a, header: &Header) -> Result<Self, Error> {
        Self::start(Sink::stream(output), header)
    }

    pub(crate) fn start(sink: Sink<'a>, header: &Header) -> Result<Self, Error> {
        let has_comments = matches!(header.format, Format::Swf | Format::Gwf);
        let has_size = has_comments || header.format == Format::Batsim;
        let lost = [
            (
                header.comments.lines().len() > 0 && !has_comments,
                "header comments",
            ),
            (header.processors.is_some() && !has_size, "machine size"),
        ];
        let lost = lost.into_iter().filter(|(is_lost, _)| *is_lost);
        Ok(Self {
            target: formats::create(sink, header)?,
            format: header.format,
            same_format: header.keeps_format(),
            restated: (header
                .other_fields
                .iter()
                .filter(|name| header.restates(name))
                .cloned())
            .collect(),
            records: 0,
            left_out: 0,
            lost_fields: FieldSet::default(),
            lost_others: lost.map(|(_, name)| name.into()).collect(),
        })
    }

    /// Writes one job.
    ///
    /// # Errors
    /// If writing fails, or a number is negative or not finite.
    pub fn write_job(&mut self, job: &Job) -> Result<(), Error> {
        self.write_record(&Record::from(job.clone()))
    }

    /// Writes one record.
    ///
    /// # Errors
    /// As for [`write_job`](Self::write_job).
    pub fn write_record(&mut self, record: &Record) -> Result<(), Error> {
        /// Enough for any format's fields, and a bound where each job invents its own.
        const MOST_NAMED: usize = 256;
        let held = self.target.write(record).map_err(|error| match error {
            records::Error::Unwritable { .. } => {
                ErrorKind::Unwritable(format!("job {}: {error}", record.job.id)).into()
            }
            error => Error::from(error),
        });
        let Some(held) = held? else {
            self.left_out += 1;
            return Ok(());
        };
        self.records += 1;
        self.lost_fields = self.lost_fields.union(record.known().without(held));
        for (name, _) in &record.others {
            let is_lost = !self.target.holds(name) && !self.restated.contains(name);
            if is_lost && self.lost_others.len() < MOST_NAMED {
                self.lost_others.insert(name.clone());
            }
        }
        if !record.extras.tail.is_empty() && !self.same_format {
            self.lost_others.insert("extra columns".into());
        }
        Ok(())
    }

    /// Writes a comment, if the format has comments.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_comment(&mut self, comment: &str) -> Result<(), Error> {
        Ok(self.target.comment(comment)?)
    }

    /// Completes the trace.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(self) -> Result<Written, Error> {
        let fields = self.lost_fields.iter().map(|field| field.name().to_owned());
        let others = self.lost_others.iter().map(Label::to_string);
        let written = Written {
            format: self.format,
            records: self.records,
            left_out: self.left_out,
            dropped_fields: fields.chain(others).collect(),
            changes: self.target.changes(),
        };
        self.target.finish()?.close()?;
        Ok(written)
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = f.debug_struct("Writer");
        writer.field("format", &self.format);
        (writer.field("records", &self.records)).finish_non_exhaustive()
    }
}
