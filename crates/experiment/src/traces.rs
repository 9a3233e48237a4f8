//! What several modules ask of a trace.

use gridloom_core::{Job, PoolUnit, table};
use gridloom_trace::{Error, Format};

/// A submit time this large, in 1979, is a Unix time and not an offset into the log.
pub(crate) const FIRST_UNIX_TIME: f64 = 3e8;

/// The processors that a job was given, or else those that it asked for.
pub(crate) fn width_of(job: &Job) -> Option<u32> {
    let given = job.processors.filter(|&count| count > 0);
    given.or(job.requested_processors)
}

/// What the widths in a trace of this format count.
pub(crate) fn unit_of(format: Format) -> PoolUnit {
    match format {
        Format::Batsim | Format::BatsimOutput => PoolUnit::Nodes,
        _ => PoolUnit::Processors,
    }
}

/// Why a file cannot be opened, without its path, which the error around it gives.
pub(crate) fn unreadable(error: Error) -> table::Error {
    table::Error::new(error.kind().to_string())
}
