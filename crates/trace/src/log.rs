//! What a reader has to say beside its jobs.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gridloom_core::units::format_count;

use crate::{Census, Error, ErrorKind, Malformed};

macro_rules! kinds {
    ($($kind:ident $noun:literal $text:literal,)*) => {
        /// Something odd about a trace.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum WarningKind {
            $(#[doc = concat!("A ", $noun, " ", $text, ".")] $kind,)*
        }

        impl WarningKind {
            fn words(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$kind => ($noun, $text),)*
                }
            }
        }
    };
}

kinds! {
    Malformed "malformed record" "skipped",
    Title "line" "of text before the records, passed over",
    ShortLine "line" "with too few fields, the rest taken as unknown",
    ExtraColumns "line" "with extra columns, kept as text",
    Negative "record" "with a negative value other than -1, taken as unknown",
    UnknownSubmit "record" "with no submit time, given the previous job's",
    Pieces "partial record" "counted once with the rest of the job",
    UnknownStatus "record" "with a status that the format does not define",
    UnknownAttribute "task" "with an attribute that WMS does not define",
    Rejoined "row" "with a separator or line break inside a text field, rejoined",
    RepeatedId "row" "repeating a job's identifier, kept as another attempt",
    OrphanStep "step" "with no row for the job before it, left out",
    Unfinished "job" "still pending or running, with the run time so far",
    AmbiguousTime "job" "with a time in an hour that came twice, taken as the first",
    NoDuration "job" "whose Batsim profile gives no run time",
    Unusable "job" "with no run time or no width, left out",
    Unsorted "job" "submitted earlier than the one before",
    NeverRan "job" "that never started",
    NoRunTime "job" "with no run time",
    ZeroRunTime "job" "with a run time of zero",
    NoWidth "job" "with no positive processor count",
    Overrun "job" "running past the requested time",
    WidthMismatch "job" "given another width than requested",
    CancelledYetRan "cancelled job" "that had started, and so used the machine",
    TooWide "job" "wider than the machine",
    Overcommitted "recorded schedule" "that uses more processors than the machine has",
    WrongCount "header" "that miscounts the records",
    NoMachineSize "trace" "that does not state the machine's size",
    UnixTimes "trace" "whose submit times are Unix times, not offsets",
    LateStart "trace" "whose first job comes long after time 0",
    Assumed "trace" "that leaves a column, a unit, a time zone or the machine's size to be guessed",
    GuessedSubmit "job" "with no submit time, taken as submitted at another of its times, which hides how long it had queued",
    OddValue "record" "with an odd value in a field that no job's times or width depend on, taken as unknown",
    CutShort "row" "with a value that sacct's aligned columns cut short, so that names may merge and amounts are lost",
    ShortenedArray "job array" "whose list of waiting tasks Slurm cut short, counted as far as the list goes",
    Repeated "job" "repeating an earlier job's identifier and submit time, as where dumps overlap, and so counted twice",
    EarlySubmit "trace" "whose span a few early submissions stretch",
    NothingKept "trace" "of which the filters keep no job",
}

/// One kind of oddity, with how often it occurs and where it first does.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Warning {
    /// What is odd.
    pub kind: WarningKind,
    /// How many records it concerns; 1 if it concerns the whole file.
    pub count: u64,
    /// The line of the first of them.
    pub line: Option<u64>,
    /// All that as a sentence.
    pub message: String,
}

impl Warning {
    /// A warning about the trace as a whole.
    pub(crate) fn about_trace(kind: WarningKind, message: String) -> Self {
        Self {
            kind,
            count: 1,
            line: None,
            message,
        }
    }

    /// A warning about `count` records, with what there is to add about the first.
    pub(crate) fn counted(kind: WarningKind, count: u64, line: Option<u64>, detail: &str) -> Self {
        let (noun, text) = kind.words();
        let (plural, first) = if count == 1 {
            ("", "")
        } else {
            ("s", "first: ")
        };
        let place = match (line, detail) {
            (None, "") => String::new(),
            (Some(line), "") => format!(" ({first}line {line})"),
            (Some(line), _) if kind != WarningKind::Malformed => {
                format!(" ({first}line {line}, {detail})")
            }
            _ => format!(" ({first}{detail})"),
        };
        let message = format!("{} {noun}{plural} {text}{place}", format_count(count));
        Self {
            kind,
            count,
            line,
            message,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.message)
    }
}

/// A handle on what a [`Reader`](crate::Reader) skips and notices, which outlives the reader.
///
/// It is complete once the last job has been read.
#[derive(Debug, Clone, Default)]
pub struct Log(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    notes: Mutex<Notes>,
    bytes_read: AtomicU64,
    bytes_in_all: AtomicU64,
}

#[derive(Debug, Default)]
struct Notes {
    /// For each kind: how often, the first line, and a detail of the first.
    seen: BTreeMap<WarningKind, (u64, Option<u64>, String)>,
    /// Sentences about the trace as a whole.
    statements: Vec<Warning>,
    census: Census,
    closing_comments: Vec<String>,
}

impl Log {
    /// How many malformed records lenient reading has skipped.
    pub fn skipped(&self) -> u64 {
        self.count(WarningKind::Malformed)
    }

    /// What was assumed so far, and then one warning for each kind of odd record.
    pub fn warnings(&self) -> Vec<Warning> {
        let notes = self.notes();
        let seen = notes.seen.iter();
        let counted = seen
            .map(|(&kind, (count, line, detail))| Warning::counted(kind, *count, *line, detail));
        notes.statements.iter().cloned().chain(counted).collect()
    }

    /// What the jobs lack and where they ran. It is taken when the iterator ends or is dropped.
    pub fn census(&self) -> Census {
        self.notes().census.clone()
    }

    /// Refuses a trace that gave no job at all, once it has been read. A result computed from
    /// nothing is seldom what a user wants.
    ///
    /// # Errors
    /// If no job came out. The error names the filter that is to blame, if one is.
    pub fn require_jobs(&self) -> Result<(), Error> {
        self.require_kept()?;
        match self.notes().census.jobs {
            0 => Err(ErrorKind::Invalid("the trace holds no job".into()).into()),
            _ => Ok(()),
        }
    }

    /// Refuses a trace that has jobs, but of which the filters kept none.
    pub(crate) fn require_kept(&self) -> Result<(), Error> {
        let notes = self.notes();
        let mut statements = notes.statements.iter();
        let blame = statements.find(|warning| warning.kind == WarningKind::NothingKept);
        blame.map_or(Ok(()), |warning| Err(Error::setting(&warning.message)))
    }

    /// The share of the file that has been read, from 0 to 1. A stream has none.
    pub fn progress(&self) -> Option<f64> {
        let all = self.0.bytes_in_all.load(Relaxed);
        (all > 0).then(|| (self.bytes_read() as f64 / all as f64).min(1.0))
    }

    /// The bytes read so far, before decompression.
    pub fn bytes_read(&self) -> u64 {
        self.0.bytes_read.load(Relaxed)
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn count(&self, kind: WarningKind) -> u64 {
        self.notes().seen.get(&kind).map_or(0, |(count, ..)| *count)
    }

    pub(crate) fn warn(&self, kind: WarningKind, line: impl Into<Option<u64>>) {
        self.warn_with(kind, line, String::new);
    }

    #[cold]
    pub(crate) fn warn_with(
        &self,
        kind: WarningKind,
        line: impl Into<Option<u64>>,
        detail: impl FnOnce() -> String,
    ) {
        let mut notes = self.notes();
        let first = || (0, line.into(), detail());
        notes.seen.entry(kind).or_insert_with(first).0 += 1;
    }

    #[cold]
    pub(crate) fn warn_of_odd_value(&self, fault: &Malformed) {
        let detail = || {
            format!(
                "{} {}",
                fault.field.as_deref().unwrap_or_default(),
                fault.found
            )
        };
        self.warn_with(WarningKind::OddValue, fault.position.line, detail);
    }

    /// Says something of the trace as a whole, once.
    pub(crate) fn state(&self, kind: WarningKind, message: impl Into<String>) {
        let (warning, mut notes) = (Warning::about_trace(kind, message.into()), self.notes());
        if !notes.statements.contains(&warning) {
            notes.statements.push(warning);
        }
    }

    pub(crate) fn set_census(&self, census: Census) {
        self.notes().census = census;
    }

    pub(crate) fn expect_bytes(&self, count: u64) {
        self.0.bytes_in_all.fetch_add(count, Relaxed);
    }

    pub(crate) fn add_bytes(&self, count: usize) {
        self.0.bytes_read.fetch_add(count as u64, Relaxed);
    }

    pub(crate) fn set_closing_comments(&self, comments: &[String]) {
        self.notes().closing_comments = comments.to_vec();
    }

    pub(crate) fn take_closing_comments(&self) -> Vec<String> {
        std::mem::take(&mut self.notes().closing_comments)
    }
}
