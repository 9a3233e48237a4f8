//! How to read a trace.

use std::io::{BufRead, Cursor};
use std::path::{Path, PathBuf};

use gridloom_core::dates::{DateError, TimeZone};

use crate::detect::detect;
use crate::formats::csv;
use crate::input::Input;
use crate::{Error, Format, Reader, Transform, WmsKind};

/// Every setting for reading and transforming a trace. One value can open any number of files.
///
/// ```
/// use gridloom_trace::ReadOptions;
///
/// let log = "1 0 0 60 4 -1 -1 4 90 -1 1 1 1 1 1 1 -1 -1\n2 5 0 oops\n";
/// let reader = ReadOptions::new().with_lenient(true).read(log.as_bytes())?;
/// let log = reader.log();
/// assert_eq!((reader.jobs().count(), log.skipped()), (1, 1));
/// # Ok::<(), gridloom_trace::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) lenient: bool,
    pub(crate) columns: Vec<String>,
    pub(crate) roles: Vec<(String, String)>,
    pub(crate) time_zone: Option<String>,
    pub(crate) time_format: Option<String>,
    pub(crate) reference_speed: Option<f64>,
    pub(crate) wms_kind: Option<WmsKind>,
    pub(crate) wms_megabytes: bool,
    pub(crate) pieces: bool,
    pub(crate) merged: Vec<PathBuf>,
    pub(crate) transform: Transform,
}

impl ReadOptions {
    /// Strict reading of any format, with no transformation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this format, whatever the content looks like.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Skips and counts malformed records. Otherwise the first is an error.
    #[must_use]
    pub fn with_lenient(mut self, lenient: bool) -> Self {
        self.lenient = lenient;
        self
    }

    /// Names the columns of a `sacct` dump that has no header.
    #[must_use]
    pub fn with_columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = names.into_iter().map(Into::into).collect();
        self
    }

    /// Says that the column `name` of a table plays `role`, which is one of
    /// [`roles`](Self::roles). A site's own CSV can be read in this way.
    ///
    /// ```
    /// # use gridloom_trace::ReadOptions;
    /// let table = "Queued;Used (min);Cores\n31.01.2024 09:30;1,5;4\n";
    /// let options = ReadOptions::new().with_column("submit", "Queued").with_column("run_time", "Used (min)");
    /// let job = options.read(table.as_bytes())?.jobs().next().unwrap()?;
    /// assert_eq!((job.run_time, job.processors), (Some(90.0), Some(4)));
    /// # Ok::<(), gridloom_trace::Error>(())
    /// ```
    #[must_use]
    pub fn with_column(mut self, role: impl Into<String>, name: impl Into<String>) -> Self {
        self.roles.push((role.into(), name.into()));
        self
    }

    /// The roles that a table's column can play.
    pub fn roles() -> impl Iterator<Item = &'static str> {
        csv::role_names()
    }

    /// Whether `name` is one of [`roles`](Self::roles), or another word for one.
    pub fn is_role(name: &str) -> bool {
        csv::role_called(name).is_some()
    }

    /// The machine's time zone, such as `Europe/Oslo` or `+01:00`. Times that give no offset
    /// are read in it; they are UTC otherwise.
    #[must_use]
    pub fn with_time_zone(mut self, name: impl Into<String>) -> Self {
        self.time_zone = Some(name.into());
        self
    }

    /// The `strftime` pattern of the times in a dump or a table, where it is unusual or ambiguous.
    /// `%s` means seconds, and `spreadsheet` a spreadsheet's day numbers.
    #[must_use]
    pub fn with_time_format(mut self, pattern: impl Into<String>) -> Self {
        self.time_format = Some(pattern.into());
        self
    }

    /// The speed of one processor in MFlop/s, which gives a run time to jobs that state only
    /// their work.
    #[must_use]
    pub fn with_reference_speed(mut self, mflops: f64) -> Self {
        self.reference_speed = Some(mflops);
        self
    }

    /// Reads a WMS file as this kind. [`Header::wms_kind`](crate::Header::wms_kind) still gives
    /// the file's own, so that a caller can warn of the difference.
    #[must_use]
    pub fn with_wms_kind(mut self, kind: WmsKind) -> Self {
        self.wms_kind = Some(kind);
        self
    }

    /// Reads WMS's `cmsz` as megabytes, as the paper has it, and not as Mbit, as iSPD does.
    #[must_use]
    pub fn with_wms_megabytes(mut self, megabytes: bool) -> Self {
        self.wms_megabytes = megabytes;
        self
    }

    /// Gives each piece of an interrupted job as a record of its own. Otherwise the job comes
    /// once.
    #[must_use]
    pub fn with_pieces(mut self, pieces: bool) -> Self {
        self.pieces = pieces;
        self
    }

    /// Merges another trace in by submit time, before any transformation. The jobs are then
    /// numbered afresh, from 1.
    #[must_use]
    pub fn with_merged(mut self, path: impl Into<PathBuf>) -> Self {
        self.merged.push(path.into());
        self
    }

    /// Filters and changes the jobs as they are read.
    #[must_use]
    pub fn with_transform(mut self, transform: Transform) -> Self {
        self.transform = transform;
        self
    }

    /// The filters and changes that are applied.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// The pattern of the times, if one was given.
    pub fn time_format(&self) -> Option<&str> {
        self.time_format.as_deref()
    }

    /// The traces that are merged in.
    pub fn merged(&self) -> &[PathBuf] {
        &self.merged
    }

    /// Opens a file, or standard input if the path is `-`.
    ///
    /// # Errors
    /// If the file cannot be read or is no trace, or a setting makes no sense.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Reader<'static>, Error> {
        Reader::start(&mut Input::open(path.as_ref())?, self)
    }

    /// Reads a stream.
    ///
    /// A transformation that counts from the first submission needs two passes, so it keeps a
    /// copy of the stream in a temporary file.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read<'a>(&self, input: impl BufRead + Send + 'a) -> Result<Reader<'a>, Error> {
        Reader::start(&mut Input::new(input), self)
    }

    /// Reads an input that may already have been looked into.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read_input<'a>(&self, mut input: Input<'a>) -> Result<Reader<'a>, Error> {
        Reader::start(&mut input, self)
    }

    /// The format that `input` would be read in, which stays at its start. It lets a program that
    /// takes other kinds of file too ask whether this one is a trace.
    ///
    /// # Errors
    /// If it is no trace, or cannot be read.
    pub fn format_of(&self, input: &mut Input<'_>) -> Result<Format, Error> {
        let extension = input.name.as_ref().and_then(Format::from_path);
        match self.format {
            Some(format) => Ok(format),
            None => Ok(detect(Box::new(Cursor::new(input.start()?)), extension, self)?.0),
        }
    }

    /// The first records of `input`, unfiltered, which stays at its start.
    ///
    /// # Errors
    /// As for [`open`](Self::open), and if the header does not fit in [`Input::start`].
    pub fn preview(&self, input: &mut Input<'_>) -> Result<Reader<'static>, Error> {
        let mut start = Input::new(Cursor::new(input.start()?));
        start.name.clone_from(&input.name);
        let mut plain = self.clone().with_transform(Transform::new());
        plain.merged.clear();
        Reader::start(&mut start, &plain)
    }

    /// Whether the jobs come out as the file has them, neither filtered, changed nor merged.
    pub fn is_verbatim(&self) -> bool {
        self.merged.is_empty() && self.transform == Transform::new()
    }

    pub(crate) fn zone(&self) -> Result<TimeZone, Error> {
        let zone = self.time_zone.as_deref().unwrap_or("UTC").parse();
        zone.map_err(|error: DateError| Error::setting(error.to_string()))
    }

    /// Checks the settings alone, as opening a trace does first.
    ///
    /// # Errors
    /// If one makes no sense.
    pub fn validate(&self) -> Result<(), Error> {
        self.zone()?;
        if let Some((role, _)) = self.roles.iter().find(|(role, _)| !Self::is_role(role)) {
            let roles = Self::roles().collect::<Vec<_>>().join(", ");
            let cause =
                format!("expected the role of a column, found `{role}`; the roles are {roles}");
            return Err(Error::setting(cause));
        }
        match self.reference_speed {
            Some(speed) if !(1e-9..=1e30).contains(&speed) => Err(Error::setting(format!(
                "the reference speed must be a positive number of MFlop/s, not {speed}"
            ))),
            _ => self.transform.check(),
        }
    }
}
