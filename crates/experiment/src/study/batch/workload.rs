//! Where the jobs of a batch sweep come from.

use std::path::PathBuf;

use gridloom_workload::classes::ClassTable;

use crate::study::TraceInput;
use crate::study::kind::path_text;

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
