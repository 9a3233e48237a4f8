//! Turns one trace file into another.

use std::path::Path;

use gridloom_core::files::{FileSet, is_same_file};

use crate::header::EARLIEST_DATE;
use crate::input::Input;
use crate::reader::earliest;
use crate::sink::{Sink, is_gzip_path};
use crate::{BatsimVersion, Error, Format, ReadOptions, Reader, Warning, WmsKind, Writer, Written};

/// Converts trace files, as a stream and in constant memory.
///
/// Submit times are counted from the first submission when the target is WMS, and when they are
/// dates and the target is SWF or Batsim. Converting to the same format changes nothing.
///
/// ```no_run
/// let conversion = gridloom_trace::Converter::new().convert("nasa.swf.gz", "nasa.wmsx")?;
/// println!("lost: {:?}", conversion.written.dropped_fields);
/// # Ok::<(), gridloom_trace::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Converter {
    options: ReadOptions,
    format: Option<Format>,
    gzip: bool,
    batsim_version: Option<BatsimVersion>,
}

/// What a conversion did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Conversion {
    /// The format that was read.
    pub input_format: Format,
    /// What was written, and what was lost.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub written: Written,
    /// The malformed records that lenient reading skipped.
    pub skipped: u64,
    /// What was odd about the input.
    pub warnings: Vec<Warning>,
}

impl Converter {
    /// A converter that reads strictly, and writes the format that the output's extension names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads and transforms the input with these settings.
    #[must_use]
    pub fn with_options(mut self, options: ReadOptions) -> Self {
        self.options = options;
        self
    }

    /// Writes this format, whatever the output's extension.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Compresses the output, even if its name does not end in `.gz`.
    #[must_use]
    pub fn with_gzip(mut self, gzip: bool) -> Self {
        self.gzip = gzip;
        self
    }

    /// Writes Batsim workloads for this release. The default is the input's, or else 4.
    #[must_use]
    pub fn with_batsim_version(mut self, version: BatsimVersion) -> Self {
        self.batsim_version = Some(version);
        self
    }

    /// Converts `input` to `output`; either may be `-`. The output appears whole or not at all.
    ///
    /// # Errors
    /// If the input cannot be read, the filters keep none of its jobs, the output cannot be
    /// written, or its format is not known.
    pub fn convert(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
    ) -> Result<Conversion, Error> {
        self.convert_with_progress(input, output, |_| {})
    }

    /// As [`convert`](Self::convert), calling `progress` now and then with the share done.
    ///
    /// # Errors
    /// As for [`convert`](Self::convert).
    pub fn convert_with_progress(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        mut progress: impl FnMut(f64),
    ) -> Result<Conversion, Error> {
        let output = output.as_ref();
        let format = self.format.or_else(|| Format::from_path(output));
        let format = format.ok_or_else(|| {
            let cause = "cannot tell which format to write; name one, or end the file's name \
                         in .swf, .gwf, .wmsx, .json or .csv";
            Error::setting(cause).at(Some(output))
        })?;
        let files = FileSet::new().with_rewrite(input.as_ref(), output);
        let clash = files.with_inputs(self.options.merged()).check();
        clash.map_err(|clash| Error::setting(clash.to_string()))?;
        let is_in_place = is_same_file(input.as_ref(), output);
        let mut input = Input::open(input.as_ref())?;
        input.make_rewindable()?;

        // Most traces start with their earliest job, so only the others take a second attempt.
        let mut origin = None;
        loop {
            if let Some(done) = self.attempt(
                &mut input,
                (output, is_in_place),
                format,
                origin,
                &mut progress,
            )? {
                return Ok(done);
            }
            let records = Reader::start(&mut input, &self.options)?.records();
            origin = Some(earliest(records)?);
        }
    }

    /// Gives up if it had to guess the first submission, and guessed wrong.
    fn attempt(
        &self,
        input: &mut Input<'_>,
        (output, is_in_place): (&Path, bool),
        format: Format,
        known_origin: Option<f64>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Conversion>, Error> {
        let mut reader = Reader::start(input, &self.options)?;
        let input_format = reader.header().format;
        let is_copy = input_format == format && self.options.is_verbatim();
        if is_copy {
            reader = Reader::start(input, &self.options.clone().with_pieces(true))?;
        }
        let mut header = reader.header().clone().with_format(format);
        let log = reader.log();
        let mut records = reader.records();
        let first = records.next().transpose()?;

        header.batsim_version = self.batsim_version.or(header.batsim_version);
        header.wms_kind = self.options.wms_kind.clone().or(header.wms_kind);
        let states_work = |r: &crate::Record| r.work.is_some() && r.job.run_time.is_none();
        if input_format == Format::Csv && first.as_ref().is_some_and(states_work) {
            header.wms_kind = Some(WmsKind::Ispd);
        }
        if input_format != format {
            header.forget_counts();
        }
        let first_submit = first.as_ref().map_or(0.0, |record| record.job.submit);
        let rebases = input_format != format
            && match format {
                Format::Wms => true,
                Format::Swf | Format::Batsim => first_submit >= EARLIEST_DATE,
                _ => false,
            };
        let guess = match first.as_ref().and_then(crate::Record::submit) {
            None if first.is_some() => f64::INFINITY,
            _ => first_submit,
        };
        let origin = if rebases {
            known_origin.unwrap_or(guess)
        } else {
            0.0
        };
        if origin.is_infinite() {
            return Ok(None);
        }
        header.rebase(origin);

        let gzip = self.gzip || is_gzip_path(output);
        let mut writer = Writer::start(Sink::create(output, gzip, true)?, &header)?;
        let mut next = first.map(Ok);
        // A record is large, so it is changed where it lies.
        while let Some(Ok(record)) = &mut next {
            if record.job.submit < origin && known_origin.is_none() {
                return Ok(None);
            }
            record.job.move_to((record.job.submit - origin).max(0.0));
            if writer.records % 4096 == 0 {
                progress(log.progress().unwrap_or(0.0));
            }
            writer.write_record(record)?;
            next = records.next();
        }
        next.transpose()?;
        log.require_kept()?;
        if is_in_place && writer.records == 0 {
            let cause = "no record would be written, so the file is left as it is";
            return Err(Error::setting(cause).at(Some(output)));
        }
        if is_copy {
            let comments = log.take_closing_comments();
            comments.iter().try_for_each(|c| writer.write_comment(c))?;
        }
        Ok(Some(Conversion {
            input_format,
            written: writer.finish()?,
            skipped: log.skipped(),
            warnings: log.warnings(),
        }))
    }
}
