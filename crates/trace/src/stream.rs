//! One file's jobs or records, after the rules that hold for every format.

use std::path::PathBuf;

use gridloom_core::{Job, records};

use crate::audit::Repeats;
use crate::detect::detect;
use crate::formats::{self, Facts, Source};
use crate::header::EARLIEST_DATE;
use crate::input::Input;
use crate::pieces::Pieces;
use crate::{Error, ErrorKind, Format, Header, Label, Log, ReadOptions, Record, WarningKind};

/// What a [`Stream`] can yield: a job, or a whole record.
pub(crate) trait Entry: Default + Send {
    fn read(&mut self, source: &mut dyn Source) -> Result<Option<Facts>, records::Error>;
    fn from_record(record: Record) -> Self;
    fn job(&self) -> &Job;
    fn job_mut(&mut self) -> &mut Job;
    /// Adds a later piece of the same job.
    fn absorb(&mut self, later: Self);
    /// Forgets that this was a piece.
    fn make_whole(&mut self) {}
}

fn sum(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}

impl Entry for Job {
    #[inline]
    fn read(&mut self, source: &mut dyn Source) -> Result<Option<Facts>, records::Error> {
        source.read_job(self)
    }

    fn from_record(record: Record) -> Self {
        record.job
    }

    #[inline]
    fn job(&self) -> &Job {
        self
    }

    #[inline]
    fn job_mut(&mut self) -> &mut Job {
        self
    }

    fn absorb(&mut self, later: Self) {
        self.run_time = sum(self.run_time, later.run_time);
        self.data = sum(self.data, later.data);
        self.processors = self.processors.max(later.processors);
        self.status = later.status;
    }
}

impl Entry for Record {
    #[inline]
    fn read(&mut self, source: &mut dyn Source) -> Result<Option<Facts>, records::Error> {
        Ok(source.read(self)?.then(|| Facts::of(self)))
    }

    fn from_record(record: Record) -> Self {
        record
    }

    fn job(&self) -> &Job {
        &self.job
    }

    fn job_mut(&mut self) -> &mut Job {
        &mut self.job
    }

    fn absorb(&mut self, later: Self) {
        self.work = sum(self.work, later.work);
        self.cpu_time = sum(self.cpu_time, later.cpu_time);
        self.job.absorb(later.job);
    }

    fn make_whole(&mut self) {
        self.status_code = None;
    }
}

/// A file whose header and first record have been read.
pub(crate) struct Opened<'a> {
    source: Box<dyn Source + 'a>,
    first: Option<Record>,
    name: Option<PathBuf>,
    log: Log,
    lenient: bool,
    /// Whether pieces are joined, and if so, whether the header promises summaries.
    joins_pieces: Option<bool>,
}

impl<'a> Opened<'a> {
    pub(crate) fn new(
        input: &mut Input<'a>,
        options: &ReadOptions,
        log: &Log,
    ) -> Result<(Header, Self), Error> {
        Self::open(input, options, log).map_err(|error| error.at(input.name.as_deref()))
    }

    fn open(
        input: &mut Input<'a>,
        options: &ReadOptions,
        log: &Log,
    ) -> Result<(Header, Self), Error> {
        let (bytes, compressed) = input.bytes(log)?;
        let extension = input.name.as_ref().and_then(Format::from_path);
        let (format, bytes) = match options.format {
            Some(format) => (format, bytes),
            None => detect(bytes, extension, options)?,
        };
        if !options.roles.is_empty() && !matches!(format, Format::Csv | Format::BatsimOutput) {
            let unused = format!("the setting `column` is not used, as the file is {format}");
            log.state(WarningKind::Assumed, unused);
        }
        let (mut header, source) = formats::open(format, bytes, options, log)?;
        header.origin = Some(format);
        header.compressed = compressed;
        header.time_zone = options.time_zone.clone().or(header.time_zone);
        let preemption = header.comments.get("Preemption").unwrap_or_default();
        let has_summaries = preemption.to_lowercase().starts_with("double");
        let mut opened = Self {
            source,
            first: None,
            name: input.name.clone(),
            log: log.clone(),
            lenient: options.lenient,
            joins_pieces: (!options.pieces).then_some(has_summaries),
        };
        let (mut first, mut fault) = (Record::default(), None);
        let steps = log.count(WarningKind::OrphanStep);
        if opened.read(&mut first, &mut fault)?.is_some() {
            if first.job.submit >= EARLIEST_DATE {
                header.start_time = Some(0.0);
            }
            opened.first = Some(first);
        } else if let Some(fault) = fault {
            let cause = format!("no record could be read; the first fault is at {fault}");
            return Err(ErrorKind::Invalid(cause).into());
        } else if log.count(WarningKind::OrphanStep) > steps {
            let cause = "the dump has no row for a job, but only steps, such as `12.0`";
            return Err(ErrorKind::Invalid(cause.into()).into());
        }
        Ok((header, opened))
    }

    /// The next entry. `first_skipped` gets the fault of a record that lenient reading skips,
    /// unless it has one.
    #[inline]
    fn read<T: Entry>(
        &mut self,
        entry: &mut T,
        first_skipped: &mut Option<Box<records::Malformed>>,
    ) -> Result<Option<Facts>, Error> {
        loop {
            match entry.read(&mut *self.source) {
                Ok(facts) => return Ok(facts),
                Err(records::Error::Malformed(fault)) if self.lenient => {
                    let (line, detail) = (fault.position.line, || fault.to_string());
                    self.log.warn_with(WarningKind::Malformed, line, detail);
                    first_skipped.get_or_insert(fault);
                }
                Err(error) => return Err(Error::from(error).at(self.name.as_deref())),
            }
        }
    }

    pub(crate) fn into_stream<T: Entry>(self) -> Stream<'a, T> {
        Stream {
            pieces: self.joins_pieces.map(Pieces::new),
            repeats: Some(Repeats::new(&self.log)),
            first_partition: self.first.as_ref().and_then(|it| it.partition.clone()),
            file: self,
            last_submit: 0.0,
            rest: None,
        }
    }
}

/// The jobs or records of one file. It ends at its first error.
pub(crate) struct Stream<'a, T> {
    file: Opened<'a>,
    pieces: Option<Pieces<T>>,
    repeats: Option<Repeats>,
    first_partition: Option<Label>,
    last_submit: f64,
    /// What is left to give once the file has ended, last first.
    rest: Option<Vec<T>>,
}

impl<T> Stream<'_, T> {
    /// For a stream that is merged with others, among all of which repeats are looked for.
    pub(crate) fn unchecked(self) -> Self {
        Self {
            repeats: None,
            ..self
        }
    }

    /// The partition of the job that was given last.
    pub(crate) fn partition(&mut self) -> Option<Label> {
        let first = self.first_partition.take();
        first.or_else(|| self.file.source.partition().cloned())
    }
}

impl<T: Entry> Iterator for Stream<'_, T> {
    type Item = Result<T, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut entry = T::default();
        loop {
            if let Some(rest) = &mut self.rest {
                return rest.pop().map(Ok);
            }
            let read = if self.file.first.is_none() {
                self.file.read(&mut entry, &mut None)
            } else {
                let first = self.file.first.take().unwrap_or_default();
                let facts = Facts::of(&first);
                entry = T::from_record(first);
                Ok(Some(facts))
            };
            let facts = match read {
                Ok(Some(facts)) => facts,
                Ok(None) => {
                    let unfinished = self.pieces.take().map(Pieces::into_unfinished);
                    self.rest = Some(unfinished.unwrap_or_default());
                    continue;
                }
                Err(error) => {
                    self.rest = Some(Vec::new());
                    return Some(Err(error));
                }
            };
            let (job, log) = (entry.job_mut(), &self.file.log);
            if facts.submit_unknown {
                job.submit = self.last_submit;
                // Only the first piece of an interrupted job has a submit time.
                if !matches!(facts.status_code, Some(2..=4)) {
                    log.warn(WarningKind::UnknownSubmit, job.line);
                }
            }
            self.last_submit = job.submit;
            if let Some(code @ 6..) = facts.status_code {
                log.warn_with(WarningKind::UnknownStatus, job.line, || code.to_string());
            }
            let pieces = self.pieces.as_mut();
            if pieces.is_none_or(|pieces| pieces.admit(&mut entry, facts.status_code, log)) {
                let is_piece = matches!(facts.status_code, Some(2..=4));
                if let Some(repeats) = self.repeats.as_mut().filter(|_| !is_piece) {
                    repeats.check(entry.job());
                }
                return Some(Ok(entry));
            }
        }
    }
}
