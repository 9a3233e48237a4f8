//! Where jobs come from, and telling a class table from a trace.

use gridloom_core::files::is_stream;
use gridloom_trace::{Input, ReadOptions};
use gridloom_workload::classes::ClassTable;

use super::{ClassLoad, Error, Horizon, Trace, TraceFile};
use crate::traces::unreadable;

/// The jobs of a [`Scenario`](super::Scenario).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Source {
    /// A trace that each run reads.
    File(Box<TraceFile>),
    /// A trace in memory.
    Trace(Trace),
    /// Jobs drawn from classes.
    Classes(ClassLoad),
}

impl Source {
    /// Opens a trace or a class table, whichever the content shows it to be. A class table needs
    /// `horizon`. A trace is its own horizon, and is read at once only if it comes down a pipe.
    ///
    /// # Errors
    /// If the file cannot be read or recognised, or a class table has no horizon.
    pub fn open(file: TraceFile, horizon: Option<Horizon>) -> Result<Self, Error> {
        let fault = |cause| Error::File {
            path: file.path.clone(),
            cause,
        };
        let mut input = Input::open(&file.path).map_err(|error| fault(unreadable(error)))?;
        let start = input.start().map_err(|error| fault(unreadable(error)))?;
        let mut is_no_trace = |options: &ReadOptions| options.format_of(&mut input).is_err();
        // Someone who gives a horizon means a class table, and is best served by its errors.
        let is_table = is_no_trace(&ReadOptions::new()) && ClassTable::recognises(&start)
            || horizon.is_some() && is_no_trace(&file.options);
        if is_table {
            let bytes = input.into_bytes().map_err(unreadable);
            let table = bytes.and_then(ClassTable::read).map_err(fault)?;
            Ok(ClassLoad::new(table, horizon.ok_or(Error::NoHorizon)?).into())
        } else if is_stream(&file.path) {
            file.load_from(file.options.read_input(input)?)
                .map(Self::Trace)
        } else {
            Ok(file.into())
        }
    }

    /// The same jobs, with a trace file read into memory.
    ///
    /// # Errors
    /// If the trace cannot be read.
    pub fn loaded(&self) -> Result<Self, Error> {
        match self {
            Self::File(file) => file.load().map(Self::Trace),
            _ => Ok(self.clone()),
        }
    }

    /// The horizon of a class load.
    pub fn horizon(&self) -> Option<Horizon> {
        match self {
            Self::Classes(load) => Some(load.horizon),
            _ => None,
        }
    }
}

impl From<TraceFile> for Source {
    fn from(file: TraceFile) -> Self {
        Self::File(Box::new(file))
    }
}

impl From<Trace> for Source {
    fn from(trace: Trace) -> Self {
        Self::Trace(trace)
    }
}

impl From<ClassLoad> for Source {
    fn from(load: ClassLoad) -> Self {
        Self::Classes(load)
    }
}
