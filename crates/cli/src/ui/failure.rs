//! Errors, and the exit codes that go with them.

use std::fmt;
use std::io;
use std::process::ExitCode;

use gridloom::core::Diagnostics;
use gridloom::experiment::{batch, classes, generate, grid, latency, model};
use gridloom::trace;

use super::diagnostics::show_diagnostics;
use super::hint::hint;
use super::{printable, to_stderr};

#[derive(Debug)]
struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

/// A fault in the arguments that clap cannot see. It exits with 2, as clap's own do.
pub(crate) fn usage_error(message: impl fmt::Display) -> anyhow::Error {
    UsageError(message.to_string()).into()
}

pub(crate) fn report_failure(error: &anyhow::Error) -> ExitCode {
    if is_broken_pipe(error) {
        return ExitCode::SUCCESS;
    }
    match error
        .chain()
        .find_map(|cause| cause.downcast_ref::<Diagnostics>())
    {
        Some(diagnostics) => show_diagnostics(diagnostics),
        None => to_stderr(&printable(&format!("error: {error:#}"))),
    }
    if let Some(hint) = hint(error) {
        to_stderr(&format!("help: {hint}"));
    }
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}

/// Whether the reader of our output, such as `head`, has left with all that it wants.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match (
        trace_error(error).map(trace::Error::kind),
        error.downcast_ref(),
    ) {
        (Some(trace::ErrorKind::Io(cause)), _) | (_, Some(model::Error::Write(cause))) => {
            Some(cause)
        }
        _ => error
            .chain()
            .find_map(|cause| cause.downcast_ref::<io::Error>()),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// The fault of a trace, whichever command's error holds it.
pub(super) fn trace_error(error: &anyhow::Error) -> Option<&trace::Error> {
    if let Some(batch::Error::Trace(cause)) = error.downcast_ref() {
        Some(cause)
    } else if let Some(classes::Error::Trace(cause)) = error.downcast_ref() {
        Some(cause)
    } else if let Some(generate::Error::Trace(cause)) = error.downcast_ref() {
        Some(cause)
    } else if let Some(grid::Error::Trace(cause)) = error.downcast_ref() {
        Some(cause)
    } else if let Some(latency::ErrorKind::Trace(cause)) =
        error.downcast_ref().map(latency::Error::kind)
    {
        Some(cause)
    } else {
        error.downcast_ref()
    }
}
