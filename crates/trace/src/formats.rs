//! Each format's records as [`Record`]s, and back.

mod archive;
#[cfg(feature = "batsim")]
mod batsim;
pub(crate) mod csv;
mod gwf;
#[cfg(any(feature = "batsim", feature = "sacct"))]
mod json;
mod numbering;
#[cfg(feature = "sacct")]
pub(crate) mod sacct;
mod swf;
mod times;
mod wms;

use gridloom_core::{Job, records};

use crate::input::Bytes;
use crate::record::FieldSet;
use crate::sink::Sink;
use crate::{Error, Format, Header, Label, Log, ReadOptions, Record};

/// What a stream must know of a record beside its job.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub(crate) status_code: Option<u32>,
    pub(crate) submit_unknown: bool,
}

impl Facts {
    pub(crate) fn of(record: &Record) -> Self {
        Self {
            status_code: record.status_code,
            submit_unknown: record.submit_unknown,
        }
    }
}

/// The reader of one format. After a malformed record it goes on with the next.
pub(crate) trait Source: Send {
    /// Overwrites `record` with the next one, or returns `false` at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, records::Error>;

    /// As `read`, for a format that can make a job faster than a record.
    fn read_job(&mut self, job: &mut Job) -> Result<Option<Facts>, records::Error> {
        let mut record = Record::default();
        let facts = self.read(&mut record)?.then(|| Facts::of(&record));
        *job = record.job;
        Ok(facts)
    }

    /// The partition of the job that [`read_job`](Self::read_job) gave last. Only SWF is read
    /// that way, since the other formats say more than this of where a job ran.
    fn partition(&mut self) -> Option<&Label> {
        None
    }
}

/// The writer of one format.
pub(crate) trait Target<'a>: Send {
    /// Writes a record, and says which of its fields went into the file. `None` means that the
    /// format cannot hold the job at all.
    fn write(&mut self, record: &Record) -> Result<Option<FieldSet>, records::Error>;

    /// Whether this entry of [`Record::others`] goes into the file.
    fn holds(&self, name: &Label) -> bool;

    /// Writes a comment, if the format has comments.
    fn comment(&mut self, _text: &str) -> Result<(), records::Error> {
        Ok(())
    }

    /// What was written otherwise than it was given, as sentences.
    fn changes(&self) -> Vec<String> {
        Vec::new()
    }

    fn finish(self: Box<Self>) -> Result<Sink<'a>, records::Error>;
}

pub(crate) type Opening<'a> = Result<(Header, Box<dyn Source + 'a>), Error>;

pub(crate) fn open<'a>(
    format: Format,
    bytes: Bytes<'a>,
    options: &ReadOptions,
    log: &Log,
) -> Opening<'a> {
    match format {
        Format::Swf => archive::open::<swf::Swf>(bytes, log),
        Format::Gwf => archive::open::<gwf::Gwf>(bytes, log),
        Format::Wms => wms::open(bytes, options, log),
        Format::Csv | Format::BatsimOutput => csv::open(format, bytes, options, log),
        #[cfg(feature = "sacct")]
        Format::Sacct => sacct::open(bytes, options, log),
        #[cfg(feature = "batsim")]
        Format::Batsim => batsim::open(bytes, options, log),
        #[cfg(not(all(feature = "sacct", feature = "batsim")))]
        _ => Err(not_built(format)),
    }
}

pub(crate) fn create<'a>(
    sink: Sink<'a>,
    header: &Header,
) -> Result<Box<dyn Target<'a> + 'a>, Error> {
    Ok(match header.format {
        Format::Swf => Box::new(archive::Writer::<swf::Swf>::new(sink, header)?),
        Format::Gwf => Box::new(archive::Writer::<gwf::Gwf>::new(sink, header)?),
        Format::Wms => Box::new(wms::Writer::new(sink, header)?),
        Format::Csv => Box::new(csv::Writer::new(sink, header)?),
        #[cfg(feature = "batsim")]
        Format::Batsim => Box::new(batsim::Writer::new(sink, header)?),
        format if format.is_writable() => return Err(not_built(format)),
        format => {
            let cause = format!("{format} is only read; write SWF, GWF, WMS, Batsim JSON or CSV");
            return Err(Error::setting(cause));
        }
    })
}

fn not_built(format: Format) -> Error {
    let name = format.name();
    Error::setting(format!(
        "{format} needs the `{name}` feature of gridloom-trace"
    ))
}
