//! What can go wrong.

use gridloom_core::units::format_number;

/// Why a law, a log or a question about them is not usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A latency, a parameter or a setting is out of range.
    #[error("{name} must be {expected}, not {found:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// What the value stands for.
        name: &'static str,
        /// The values allowed.
        expected: &'static str,
        /// The value given.
        found: f64,
    },
    /// There are no probes.
    #[error("there are no probes")]
    Empty,
    /// No probe started before the others were cut off.
    #[error("no probe completed before the cut-off, so there is no latency to learn from")]
    NoneCompleted,
    /// The answer would depend on what happens after the probes were cancelled.
    #[error(
        "the probes were cut off at {} s, so they say nothing about a timeout of {} s",
        format_number(*cut_off, 6),
        format_number(*timeout, 6)
    )]
    #[non_exhaustive]
    PastCutOff {
        /// The timeout asked about, in seconds.
        timeout: f64,
        /// The end of what is known, in seconds.
        cut_off: f64,
    },
    /// The expected latency is infinite.
    #[error("with a timeout of {} s, a job may never start", format_number(*timeout, 6))]
    #[non_exhaustive]
    NeverStarts {
        /// The timeout asked about, in seconds.
        timeout: f64,
    },
    /// The log is too small for the analysis.
    #[error("{0}")]
    TooLittleData(String),
    /// A factor or filter does not fit the log.
    #[error("{0}")]
    Selection(String),
    /// A probe file cannot be read.
    #[error("{message}")]
    #[non_exhaustive]
    Input {
        /// The line and the cause.
        message: String,
        /// The setting that may get past it.
        remedy: Option<Remedy>,
    },
}

/// A setting of how a probe file is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// The name of the column of latencies.
    LatencyColumn,
    /// More words for completed, failed or cancelled probes.
    Statuses,
    /// Whether the day or the month comes first.
    DateOrder,
    /// The decimal mark.
    DecimalMark,
}

impl Error {
    /// The setting that may get past a fault of a probe file, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Input { remedy, .. } => *remedy,
            _ => None,
        }
    }
}

/// The longest time accepted, in seconds: some 30 million years. Squares stay far from overflow.
pub(crate) const MAX_SECONDS: f64 = 1e15;

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    expected: &'static str,
    found: f64,
) -> Result<f64, Error> {
    if holds {
        Ok(found)
    } else {
        Err(Error::OutOfRange {
            name,
            expected,
            found,
        })
    }
}

/// A time of zero or more. Adding zero turns −0 into 0.
pub(crate) fn seconds(name: &'static str, value: f64) -> Result<f64, Error> {
    require(
        (0.0..=MAX_SECONDS).contains(&value),
        name,
        "from 0 to 1e15 seconds",
        value + 0.0,
    )
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    require(
        value > 0.0 && value <= MAX_SECONDS,
        name,
        "above 0 and at most 1e15",
        value,
    )
}

pub(crate) fn probability(name: &'static str, value: f64) -> Result<f64, Error> {
    require(value > 0.0 && value < 1.0, name, "between 0 and 1", value)
}
