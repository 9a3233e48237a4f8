//! What a WMS file holds.

use std::fmt;

use gridloom_core::Label;
use gridloom_core::records::Extras;

/// The attributes of a task, in the order in which they are written.
pub const FIELDS: [&str; 6] = ["id", "arr", "sts", "cpsz", "cmsz", "usr"];

/// Where a file's tasks came from, which decides the unit of their computing size.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "String", into = "String"))]
#[non_exhaustive]
pub enum Kind {
    /// Saved by iSPD. Sizes are MFlop.
    #[default]
    Ispd,
    /// Saved by a simulator. Sizes are MFlop.
    Simulator,
    /// Converted from SWF. Sizes are seconds.
    Swf,
    /// Converted from GWF. Sizes are seconds.
    Gwf,
    /// Any other origin. Sizes are seconds.
    Other(String),
}

impl Kind {
    /// Whether computing sizes are MFlop, and not seconds.
    pub fn counts_mflop(&self) -> bool {
        matches!(self, Self::Ispd | Self::Simulator)
    }

    /// The name in the file.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Ispd => "iSPD",
            Self::Simulator => "Simulator",
            Self::Swf => "SWF",
            Self::Gwf => "GWF",
            Self::Other(name) => name,
        }
    }
}

/// Letter case and surrounding space are ignored.
impl From<&str> for Kind {
    fn from(name: &str) -> Self {
        [Self::Ispd, Self::Simulator, Self::Swf, Self::Gwf]
            .into_iter()
            .find(|kind| kind.as_str().eq_ignore_ascii_case(name.trim()))
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }
}

impl From<String> for Kind {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> Self {
        kind.as_str().to_owned()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What precedes the tasks.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Header {
    /// The `kind` of the `format` element.
    pub kind: Kind,
}

impl Header {
    /// The header of a file of this kind.
    pub fn new(kind: Kind) -> Self {
        Self { kind }
    }
}

/// One `task` element. A negative number is `None`.
///
/// [`Record::default`] holds the defaults of the format's DTD.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Record {
    /// `id`: the task's name. iSPD reads only whole numbers.
    pub id: Label,
    /// `arr`: when it arrives, in seconds after the first submission.
    pub arrival: Option<f64>,
    /// `sts`: 0 failed, 1 completed, 5 cancelled; 2 to 4 mark the pieces of a preempted job.
    pub status: Option<u32>,
    /// `cpsz`: MFlop or seconds, as the file's [`Kind`] says.
    pub computing_size: Option<f64>,
    /// `cmsz`: Mbit, as iSPD reads it. The paper says megabytes.
    pub communication_size: Option<f64>,
    /// `usr`: who submitted it.
    pub user: Label,
    /// Attributes that the format does not define, as names and values.
    pub other_attributes: Vec<(String, String)>,
    /// Negative values other than -1. WMS has no use for the rest of [`Extras`].
    pub extras: Extras,
}

pub(crate) const DEFAULT_ID: &str = "task1";
pub(crate) const DEFAULT_USER: &str = "user1";

impl Record {
    /// The defaults, but for the two names, which would take an allocation each.
    #[inline]
    pub(crate) fn unnamed() -> Self {
        Self {
            id: Label::default(),
            arrival: Some(0.0),
            status: Some(1),
            computing_size: None,
            communication_size: None,
            user: Label::default(),
            other_attributes: Vec::new(),
            extras: Extras::default(),
        }
    }
}

impl Default for Record {
    fn default() -> Self {
        Self {
            id: DEFAULT_ID.into(),
            user: DEFAULT_USER.into(),
            ..Self::unnamed()
        }
    }
}
