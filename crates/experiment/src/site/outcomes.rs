//! A site's outcomes as CSV.

use std::io::{self, Write};

use gridloom_cluster::{Cause, Ending, Outcome};
use gridloom_core::Observer;

use crate::batch;

const COLUMNS: [&str; 9] = [
    "partition",
    "account",
    "qos",
    "nodes",
    "memory_mb",
    "gpus",
    "attempts",
    "ending",
    "rejected_because",
];

/// Writes one row per job: the columns of [`batch::OutcomeWriter`], then what the job held, how it
/// ended, and its wait for each cause.
///
/// `&mut OutcomeWriter` is an observer. It keeps its first error for [`finish`](Self::finish).
#[derive(Debug)]
pub struct OutcomeWriter<W: Write>(batch::OutcomeWriter<W>);

impl<W: Write> OutcomeWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// Here and in `finish`, if writing fails.
    pub fn new(inner: W) -> io::Result<Self> {
        let causes: Vec<_> = Cause::ALL
            .iter()
            .map(|cause| format!("waited_for_{cause}"))
            .collect();
        let columns = COLUMNS.into_iter().chain(causes.iter().map(String::as_str));
        batch::OutcomeWriter::with_more_columns(inner, columns).map(Self)
    }

    /// Writes out what is buffered, and gives back the wrapped writer.
    pub fn finish(self) -> io::Result<W> {
        self.0.finish()
    }
}

impl<W: Write> Observer<Outcome> for &mut OutcomeWriter<W> {
    fn observe(&mut self, job: &Outcome) {
        self.0.unless_failed(|writer| {
            let rejection = match &job.ending {
                Ending::Rejected(reason) => Some(reason),
                _ => None,
            };
            let row = writer.begin_row(&job.base)?;
            row.optional_text(job.partition.as_ref())?
                .optional_text(job.account.as_ref())?
                .optional_text(job.qos.as_ref())?
                .text(job.held.nodes)?
                .text(job.held.memory_mb)?
                .text(job.held.gpus)?
                .text(job.attempts.len())?
                .text(&job.ending)?
                .optional_text(rejection)?;
            for (_, seconds) in job.causes.iter() {
                row.number(seconds)?;
            }
            row.end_row()
        });
    }
}
