//! Outcomes as CSV.

use std::io::{self, Write};

use gridloom_core::{Observer, TaskOutcome, table};
use gridloom_model::Platform;

const COLUMNS: [&str; 16] = [
    "id",
    "user",
    "master",
    "host",
    "submit_s",
    "start_s",
    "end_s",
    "finish_s",
    "work_mflop",
    "data_mbit",
    "master_wait_s",
    "communication_wait_s",
    "communication_time_s",
    "processing_wait_s",
    "attempts",
    "policy",
];

/// An observer that writes one CSV row for each task. The first error comes from
/// [`finish`](Self::finish).
#[derive(Debug)]
pub struct OutcomeWriter<'a, W: Write> {
    table: table::Writer<W>,
    platform: &'a Platform,
    policy: String,
    written: io::Result<()>,
}

impl<'a, W: Write> OutcomeWriter<'a, W> {
    /// Writes the header for outcomes on `platform`.
    ///
    /// # Errors
    /// If writing fails.
    pub fn new(inner: W, platform: &'a Platform) -> io::Result<Self> {
        Ok(Self {
            table: table::Writer::new(inner, &COLUMNS)?,
            platform,
            policy: String::new(),
            written: Ok(()),
        })
    }

    /// Sets the `policy` column of the rows that follow, so that one file can hold several runs.
    pub fn set_policy(&mut self, name: &str) {
        name.clone_into(&mut self.policy);
    }

    /// Flushes the rows, and returns the inner writer.
    ///
    /// # Errors
    /// If any row could not be written.
    pub fn finish(self) -> io::Result<W> {
        self.written?;
        self.table.finish()
    }

    fn write(&mut self, outcome: &TaskOutcome) -> io::Result<()> {
        let (task, platform) = (&outcome.task, self.platform);
        let master = task
            .origin
            .and_then(|origin| platform.masters().get(origin as usize));
        let owner = master.map(|master| &platform.owners()[master.owner as usize]);
        (self.table.text(&task.id)?)
            .optional_text(task.user.as_ref().or(owner))?
            .optional_text(master.map(|master| &master.name))?
            .optional_text(
                platform
                    .workers()
                    .get(outcome.host as usize)
                    .map(|host| &host.name),
            )?;
        for number in [
            task.submit,
            outcome.start,
            outcome.end,
            outcome.finish,
            task.work,
            task.data,
            outcome.master_wait,
            outcome.communication_wait,
            outcome.communication_time,
            outcome.processing_wait,
            outcome.attempts.into(),
        ] {
            self.table.number(number)?;
        }
        self.table.text(&self.policy)?.end_row()
    }
}

impl<W: Write> Observer<TaskOutcome> for &mut OutcomeWriter<'_, W> {
    fn observe(&mut self, outcome: &TaskOutcome) {
        if self.written.is_ok() {
            self.written = self.write(outcome);
        }
    }
}
