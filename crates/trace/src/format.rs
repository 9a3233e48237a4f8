//! The formats, by name and by extension.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use gridloom_core::text::fold_name;

use crate::Error;
use crate::record::{Field, FieldSet};

/// A trace format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Format {
    /// The Standard Workload Format.
    Swf,
    /// The Grid Workload Format.
    Gwf,
    /// iSPD's XML format.
    Wms,
    /// The output of Slurm's `sacct`: delimited, in aligned columns or in JSON. It is only read.
    Sacct,
    /// A Batsim workload, in JSON.
    Batsim,
    /// Batsim's `out_jobs.csv`. It is only read.
    BatsimOutput,
    /// A table with one row per job.
    Csv,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[
        Self::Swf,
        Self::Gwf,
        Self::Wms,
        Self::Sacct,
        Self::Batsim,
        Self::BatsimOutput,
        Self::Csv,
    ];

    /// The format's name on a command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Swf => "swf",
            Self::Gwf => "gwf",
            Self::Wms => "wms",
            Self::Sacct => "sacct",
            Self::Batsim => "batsim",
            Self::BatsimOutput => "batsim-output",
            Self::Csv => "csv",
        }
    }

    /// Whether a [`Writer`](crate::Writer) can write it.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Sacct | Self::BatsimOutput)
    }

    /// The fields that its records can have.
    pub(crate) fn fields(self) -> FieldSet {
        use Field::{
            Data, Nodes, Processors, RequestedTime, RunTime, Status, Submit, User, Wait, Work,
        };
        match self {
            Self::Swf => FieldSet::ARCHIVE,
            Self::Gwf => FieldSet::ARCHIVE.with(Data, true),
            Self::Sacct => FieldSet::ARCHIVE.with(Nodes, true),
            Self::Wms => FieldSet::of(&[Submit, RunTime, Status, User, Work, Data]),
            Self::Batsim => FieldSet::of(&[Submit, RunTime, Processors, RequestedTime]),
            Self::BatsimOutput => {
                FieldSet::of(&[Submit, Wait, RunTime, Processors, RequestedTime, Status])
            }
            Self::Csv => FieldSet::of(Field::ALL),
        }
    }

    /// The format that a file's extension names, before any `.gz`.
    ///
    /// ```
    /// use gridloom_trace::Format;
    ///
    /// assert_eq!(Format::from_path("nasa.WMSX.gz"), Some(Format::Wms));
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        extension.parse().ok()
    }
}

/// The format's name in a sentence.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Swf => "SWF",
            Self::Gwf => "GWF",
            Self::Wms => "WMS",
            Self::Sacct => "Slurm sacct",
            Self::Batsim => "Batsim JSON",
            Self::BatsimOutput => "Batsim output",
            Self::Csv => "CSV",
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = fold_name(text);
        let name = match name.as_str() {
            "wmsx" | "xml" => "wms",
            "json" => "batsim",
            "slurm" => "sacct",
            name => name,
        };
        let mut formats = Self::ALL.iter().copied();
        formats
            .find(|f| fold_name(f.name()) == name)
            .ok_or_else(|| {
                let known: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
                Error::setting(format!(
                    "expected one of {}, found `{text}`",
                    known.join(", ")
                ))
            })
    }
}

/// The release of Batsim for which a workload is written. They name profile types differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatsimVersion {
    /// `delay`, `parallel` and so on.
    V4,
    /// `DelayProfile`, `ParallelTaskProfile` and so on.
    V5,
}
