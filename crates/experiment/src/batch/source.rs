//! Where jobs come from, and telling a class table from a trace.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};

use gridloom_trace::ErrorKind;
use gridloom_workload::classes::ClassTable;

use super::{ClassLoad, Error, Horizon, Trace, TraceFile};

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
        let mut input: Box<dyn Read + Send> = match file.path.to_str() {
            Some("-") => Box::new(io::stdin()),
            _ => Box::new(File::open(&file.path).map_err(|error| fault(error.into()))?),
        };
        let mut head = Vec::new();
        input
            .by_ref()
            .take(4096)
            .read_to_end(&mut head)
            .map_err(|error| fault(error.into()))?;
        // Someone who gives a horizon means a class table, and is best served by its errors.
        let is_no_trace = || {
            file.options
                .open(&file.path)
                .is_err_and(|error| matches!(error.kind(), ErrorKind::Unrecognised(_)))
        };
        let is_table =
            names_rates(&head) || (horizon.is_some() && file.can_reopen() && is_no_trace());
        let input = BufReader::new(Cursor::new(head).chain(input));
        if is_table {
            let table = ClassTable::read(input).map_err(fault)?;
            Ok(ClassLoad::new(table, horizon.ok_or(Error::NoHorizon)?).into())
        } else if file.path.as_os_str() != "-" && file.path.is_file() {
            Ok(file.into())
        } else {
            Trace::read(file.options.read(input)?, file.group_by).map(Self::Trace)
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

/// Whether a line that is no trace's comment names an arrival rate and a service rate.
/// Looking at letters alone sees through separators, quotes and UTF-16.
fn names_rates(head: &[u8]) -> bool {
    head.split(|&byte| byte == b'\n')
        .filter(|line| !line.starts_with(b"; ") && !line.starts_with(b"#"))
        .any(|line| {
            let letters = line.iter().filter(|byte| byte.is_ascii_alphabetic());
            let letters: String = letters
                .map(|byte| char::from(byte.to_ascii_lowercase()))
                .collect();
            ["arrival", "service"]
                .iter()
                .all(|word| letters.contains(word))
                && ["sperhour", "rate"]
                    .iter()
                    .any(|word| letters.contains(word))
        })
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
