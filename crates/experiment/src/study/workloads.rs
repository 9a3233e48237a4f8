//! The workloads that a study names.

use std::path::{Path, PathBuf};

use gridloom_core::units::format_exact_duration;
use gridloom_trace::{ReadOptions, Transform};
use gridloom_workload::classes::ClassTable;

use super::built_in::Settings;
use super::{Error, Input, Level};
use crate::batch::GroupBy;

/// A path as results and study files spell it.
pub(super) fn path_text(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

pub(super) fn file_input(folder: &Path, file: &Path) -> Result<Input, Error> {
    Input::file(path_text(file), folder.join(file))
}

/// A trace in any format, and how it is read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TraceInput {
    /// Where it is, relative to the study's folder.
    pub file: PathBuf,
    /// What results call it; by default, its path.
    pub name: Option<String>,
    /// Whether malformed records are skipped and counted.
    pub lenient: bool,
    /// The columns of a `sacct` dump that has no header.
    pub columns: Vec<String>,
    /// The time zone of a `sacct` dump.
    pub time_zone: Option<String>,
    /// The `strftime` pattern of a `sacct` dump's times.
    pub time_format: Option<String>,
    /// The MFlop/s that turn run times into work, and back.
    pub reference_speed: Option<f64>,
    /// Keeps the jobs submitted this many seconds after the first, or later.
    pub since: Option<f64>,
    /// Keeps the jobs submitted less than this many seconds after the first.
    pub until: Option<f64>,
    /// Keeps only this many jobs.
    pub first: Option<usize>,
    /// What makes the classes of a batch run.
    pub group_by: GroupBy,
}

impl TraceInput {
    /// The whole trace at `file`, read strictly.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            name: None,
            lenient: false,
            columns: Vec::new(),
            time_zone: None,
            time_format: None,
            reference_speed: None,
            since: None,
            until: None,
            first: None,
            group_by: GroupBy::default(),
        }
    }

    pub(super) fn level_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| path_text(&self.file))
    }

    pub(super) fn settings(&self) -> Settings {
        Settings::default()
            .with_changed("lenient", self.lenient)
            .with_changed("sacct-columns", self.columns.join(","))
            .with("time-zone", self.time_zone.as_ref())
            .with("time-format", self.time_format.as_ref())
            .with("reference-speed", self.reference_speed)
            .with("since", self.since.map(format_exact_duration))
            .with("until", self.until.map(format_exact_duration))
            .with("first", self.first)
            .with_changed("by", self.group_by)
    }

    pub(super) fn options(&self) -> ReadOptions {
        let transform = self
            .since
            .into_iter()
            .fold(Transform::new(), Transform::with_since);
        let transform = self
            .until
            .into_iter()
            .fold(transform, Transform::with_until);
        let transform = self
            .first
            .into_iter()
            .fold(transform, Transform::with_first);
        let options = ReadOptions::new()
            .with_lenient(self.lenient)
            .with_columns(&self.columns);
        let options = self
            .time_zone
            .iter()
            .fold(options, ReadOptions::with_time_zone);
        let options = self
            .time_format
            .iter()
            .fold(options, ReadOptions::with_time_format);
        let options = self
            .reference_speed
            .into_iter()
            .fold(options, ReadOptions::with_reference_speed);
        options.with_transform(transform)
    }

    /// Its level, once the file has been hashed and its header read.
    pub(super) fn level(&self, folder: &Path) -> Result<Level, Error> {
        let name = self.level_name();
        let level = Level::new(&name).with_input(file_input(folder, &self.file)?);
        self.options()
            .open(folder.join(&self.file))
            .map_err(Error::invalid)?;
        let settings = self.settings().input(&format!("settings of {name}"));
        Ok(settings.into_iter().fold(level, Level::with_input))
    }
}

/// Where the jobs of a batch run come from.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Workload {
    /// A trace, which is the same in every replication.
    Trace(Box<TraceInput>),
    /// A class table in CSV.
    #[non_exhaustive]
    ClassFile {
        /// Where it is, relative to the study's folder.
        file: PathBuf,
        /// What results call it; by default, its path.
        name: Option<String>,
    },
    /// A class table that the study holds itself.
    #[non_exhaustive]
    Classes {
        /// What results call it.
        name: String,
        /// The classes.
        table: ClassTable,
    },
    /// Jobs from the model of Lublin and Feitelson, drawn afresh in each replication.
    #[non_exhaustive]
    Lublin {
        /// How many.
        jobs: u32,
        /// The size of the machine that they are drawn for, and the default size of the pool.
        nodes: u32,
    },
}

impl Workload {
    /// The trace at `file`, read in the default way.
    pub fn trace(file: impl Into<PathBuf>) -> Self {
        TraceInput::new(file).into()
    }

    /// The class table at `file`.
    pub fn class_file(file: impl Into<PathBuf>) -> Self {
        Self::ClassFile {
            file: file.into(),
            name: None,
        }
    }

    /// The classes of `table`.
    pub fn classes(name: impl Into<String>, table: ClassTable) -> Self {
        Self::Classes {
            name: name.into(),
            table,
        }
    }

    /// This many synthetic jobs, for a machine of `nodes`.
    pub fn lublin(jobs: u32, nodes: u32) -> Self {
        Self::Lublin { jobs, nodes }
    }

    /// What results call it.
    pub fn name(&self) -> String {
        match self {
            Self::Trace(trace) => trace.level_name(),
            Self::ClassFile { file, name } => name.clone().unwrap_or_else(|| path_text(file)),
            Self::Classes { name, .. } => name.clone(),
            Self::Lublin { jobs, nodes } => format!("lublin-{jobs}-on-{nodes}"),
        }
    }

    pub(super) fn is_classes(&self) -> bool {
        matches!(self, Self::ClassFile { .. } | Self::Classes { .. })
    }
}

impl From<TraceInput> for Workload {
    fn from(trace: TraceInput) -> Self {
        Self::Trace(trace.into())
    }
}
