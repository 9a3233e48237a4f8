//! Reads a trace in any format.

use std::fmt;
use std::io::BufRead;
use std::path::Path;

use crate::audit::{Audit, Repeats};
use crate::input::Input;
use crate::stream::{Opened, Stream};
use crate::transform::{Boxed, merge};
use crate::{Error, Format, Header, Job, Log, ReadOptions, Record, TraceExt};

/// An open trace: its header, and its jobs to come.
///
/// [`ReadOptions`] opens one with other settings than the defaults.
pub struct Reader<'a> {
    header: Header,
    log: Log,
    body: Body<'a>,
}

enum Body<'a> {
    Verbatim(Box<Opened<'a>>),
    Transformed(Boxed<'a>),
}

impl Reader<'static> {
    /// Opens a file, or standard input if the path is `-`.
    ///
    /// # Errors
    /// If the file cannot be read, is no trace, or starts with a malformed record.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        ReadOptions::new().open(path)
    }
}

impl<'a> Reader<'a> {
    /// Reads a stream.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn new(input: impl BufRead + Send + 'a) -> Result<Self, Error> {
        ReadOptions::new().read(input)
    }

    /// What the trace says of itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// A handle on the warnings, the count of skipped records and the progress.
    pub fn log(&self) -> Log {
        self.log.clone()
    }

    /// The jobs, in the file's order. This is faster than [`records`](Self::records).
    pub fn jobs(self) -> Jobs<'a> {
        Jobs(match self.body {
            Body::Verbatim(file) if self.header.format == Format::Swf => {
                JobsFrom::File(file.into_stream(), Some(Audit::new(&self.log)))
            }
            _ => JobsFrom::Records(self.records()),
        })
    }

    /// The jobs with all that the trace says of them, in the file's order.
    pub fn records(self) -> Records<'a> {
        let records = match self.body {
            Body::Verbatim(file) => Box::new(file.into_stream()),
            Body::Transformed(records) => records,
        };
        Records(records, Some(Audit::new(&self.log)))
    }

    pub(crate) fn start(input: &mut Input<'a>, options: &ReadOptions) -> Result<Self, Error> {
        options.validate()?;
        let log = Log::default();
        if options.is_verbatim() {
            let (header, file) = Opened::new(input, options, &log)?;
            let body = Body::Verbatim(Box::new(file));
            return Ok(Self { header, log, body });
        }
        let transform = &options.transform;
        let others = options.merged.iter().map(Input::open);
        let mut others = others.collect::<Result<Vec<_>, _>>()?;
        if transform.needs_first_submit() {
            input.make_rewindable()?;
            others.iter_mut().try_for_each(Input::make_rewindable)?;
        }
        let mut pass = |log: &Log| open_merged(input, &mut others, options, log);

        // In an unsorted trace the first submission can be anywhere, so it takes a pass to find.
        let unheard = Log::default();
        let mut first = 0.0;
        if transform.has_window() {
            first = earliest(pass(&unheard)?.1)?;
        }
        let mut first_kept = 0.0;
        if transform.moves_submits() {
            first_kept = earliest(transform.select(pass(&unheard)?.1, first, &unheard))?;
        }
        let (mut header, records) = pass(&log)?;
        let records = transform.select(records, first, &log);
        let body = Body::Transformed(transform.change(records, first_kept, &mut header));
        Ok(Self { header, log, body })
    }
}

/// The earliest submit time, or 0 if there are no jobs.
pub(crate) fn earliest(
    mut records: impl Iterator<Item = Result<Record, Error>>,
) -> Result<f64, Error> {
    let least = records.try_fold(f64::INFINITY, |least, record| {
        record.map(|record| record.submit().map_or(least, |submit| submit.min(least)))
    })?;
    Ok(if least.is_finite() { least } else { 0.0 })
}

fn open_merged<'a>(
    input: &mut Input<'a>,
    others: &mut [Input<'a>],
    options: &ReadOptions,
    log: &Log,
) -> Result<(Header, Boxed<'a>), Error> {
    let (mut header, file) = Opened::new(input, options, log)?;
    if others.is_empty() {
        return Ok((header, Box::new(file.into_stream())));
    }
    let mut streams = vec![file.into_stream().unchecked()];
    for other in others {
        let (its_header, file) = Opened::new(other, options, log)?;
        let is_dated = |header: &Header| header.start_time == Some(0.0);
        if is_dated(&header) != is_dated(&its_header) {
            let cause = "of the traces to merge, one has dates as submit times and one has \
                         offsets; rebase the dated one first";
            return Err(Error::setting(cause).at(other.name.as_deref()));
        }
        header.join(its_header);
        streams.push(file.into_stream::<Record>().unchecked());
    }
    let mut repeats = Repeats::new(log);
    let check =
        move |record: &Result<Record, _>| record.iter().for_each(|it| repeats.check(&it.job));
    let merged = merge(streams).inspect(check).renumber().map(|record| {
        record.map(|mut record| {
            // Both belong to one file's numbering.
            record.extras.negatives.clear();
            let is_link = |name: &crate::Label| name.as_text() == Some("preceding_job");
            record.others.retain(|(name, _)| !is_link(name));
            record
        })
    });
    Ok((header, Box::new(merged)))
}

/// The jobs of a trace. The iterator ends at its first error.
pub struct Jobs<'a>(JobsFrom<'a>);

#[expect(clippy::large_enum_variant, reason = "there is one per trace")]
enum JobsFrom<'a> {
    File(Stream<'a, Job>, Option<Audit>),
    Records(Records<'a>),
}

impl Iterator for Jobs<'_> {
    type Item = Result<Job, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            JobsFrom::File(jobs, audit) => {
                let job = jobs.next();
                match (&job, audit) {
                    (Some(Ok(job)), Some(audit)) => audit.add(job, jobs.partition().as_ref(), None),
                    (_, audit) => *audit = None,
                }
                job
            }
            JobsFrom::Records(records) => Some(records.next()?.map(|record| record.job)),
        }
    }
}

/// The full records of a trace. The iterator ends at its first error.
pub struct Records<'a>(Boxed<'a>, Option<Audit>);

impl Iterator for Records<'_> {
    type Item = Result<Record, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let record = self.0.next();
        match (&record, &mut self.1) {
            (Some(Ok(record)), Some(audit)) => {
                audit.add(&record.job, record.partition.as_ref(), record.cluster());
            }
            (_, audit) => *audit = None,
        }
        record
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Reader").field("header", &self.header)).finish_non_exhaustive()
    }
}

impl fmt::Debug for Jobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs").finish_non_exhaustive()
    }
}

impl fmt::Debug for Records<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").finish_non_exhaustive()
    }
}
