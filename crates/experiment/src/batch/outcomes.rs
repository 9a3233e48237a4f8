//! Outcomes as Batsim's `out_jobs.csv`.

use std::fmt;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use gridloom_core::table::Writer;
use gridloom_core::{Fate, JobOutcome, Observer};

const COLUMNS: [&str; 22] = [
    "job_id",
    "workload_name",
    "profile",
    "submission_time",
    "requested_number_of_resources",
    "requested_time",
    "success",
    "final_state",
    "starting_time",
    "execution_time",
    "finish_time",
    "waiting_time",
    "turnaround_time",
    "stretch",
    "allocated_resources",
    "consumed_energy",
    "metadata",
    "fate",
    "user",
    "line",
    "measured_waiting_time",
    "bounded_slowdown",
];

/// Writes one row per job, in the columns of Batsim's `out_jobs.csv` followed by five of our own.
///
/// `&mut OutcomeWriter` is an observer. It keeps its first error for [`finish`](Self::finish).
/// The column `allocated_resources` needs [`node_ids`](super::Scenario::node_ids).
///
/// ```
/// use gridloom_core::Job;
/// use gridloom_experiment::batch::{OutcomeWriter, Scenario, Trace};
///
/// let trace = Trace::new([Job::new(1, 0.0).with_run_time(60.0).with_processors(3)]);
/// let mut writer = OutcomeWriter::new(Vec::new())?;
/// Scenario::new(trace).with_nodes(4).with_node_ids(true).run_observed(&mut writer)?;
/// assert!(String::from_utf8(writer.finish()?)?.contains(",0-2,"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct OutcomeWriter<W: Write> {
    table: Writer<W>,
    failure: Option<io::Error>,
}

impl<W: Write> OutcomeWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// Here and in the other methods, if writing fails.
    pub fn new(inner: W) -> io::Result<Self> {
        Self::with_more_columns(inner, [])
    }

    pub(crate) fn with_more_columns<'a>(
        inner: W,
        more: impl IntoIterator<Item = &'a str>,
    ) -> io::Result<Self> {
        let columns: Vec<_> = COLUMNS.into_iter().chain(more).collect();
        Ok(Self {
            table: Writer::new(inner, &columns)?,
            failure: None,
        })
    }

    /// Writes one job.
    pub fn write(&mut self, job: &JobOutcome) -> io::Result<()> {
        self.begin_row(job)?.end_row()
    }

    /// Writes the cells that every job has, and leaves the row open.
    pub(crate) fn begin_row(&mut self, job: &JobOutcome) -> io::Result<&mut Writer<W>> {
        let run = job.execution.as_ref();
        let state = match job.fate {
            Fate::Completed => "COMPLETED_SUCCESSFULLY",
            Fate::Killed => "COMPLETED_WALLTIME_REACHED",
            _ => "REJECTED",
        };
        let stretch = job
            .response()
            .zip(job.run_time().filter(|&time| time > 0.0))
            .map(|(response, time)| response / time);
        // Batsim writes -1 for no time limit and for no energy model.
        self.table
            .text(&job.id)?
            .text("w0")?
            .optional_text(job.class.as_ref())?
            .number(job.submit)?
            .optional_text(job.width)?
            .number(job.requested_time.unwrap_or(-1.0))?
            .text(u8::from(job.fate == Fate::Completed))?
            .text(state)?
            .number(run.map(|run| run.start))?
            .number(job.run_time())?
            .number(run.map(|run| run.end))?
            .number(job.wait())?
            .number(job.response())?
            .number(stretch)?
            .optional_text(run.map(|run| Nodes(&run.nodes)))?
            .number(-1.0)?
            .text("")?
            .text(job.fate)?
            .optional_text(job.user.as_ref())?
            .optional_text(job.line)?
            .number(job.measured_wait)?
            .number(job.bounded_slowdown())
    }

    /// Calls `write` and keeps its error, unless there has been one.
    pub(crate) fn unless_failed(&mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = write(self).err();
        }
    }

    /// Writes out what is buffered, and gives back the wrapped writer.
    pub fn finish(self) -> io::Result<W> {
        self.failure.map_or_else(|| self.table.finish(), Err)
    }
}

impl<W: Write> Observer<JobOutcome> for &mut OutcomeWriter<W> {
    fn observe(&mut self, outcome: &JobOutcome) {
        self.unless_failed(|writer| writer.write(outcome));
    }
}

/// Ranges such as `0-3 7`.
struct Nodes<'a>(&'a [RangeInclusive<u32>]);

impl fmt::Display for Nodes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { " " }, range.start())?;
            if range.end() > range.start() {
                write!(f, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}
