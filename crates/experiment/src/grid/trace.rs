//! A trace that can be replayed any number of times.
//!
//! A first pass counts the tasks and measures their disorder. A small trace is then kept in memory,
//! and a large one is read again for each run.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use gridloom_core::Task;
use gridloom_core::files::{self, Spool};
use gridloom_core::units::{DAY, format_count, format_counted, format_duration};
use gridloom_model::{TraceFormat, TraceLoad};
use gridloom_trace::{Format, ReadOptions, Reader, Record, WmsKind};

use super::Error;
use crate::given::Given;
use crate::traces::{FIRST_UNIX_TIME, width_of};

/// The most tasks that are kept in memory: about 20 MB of them.
const MOST_KEPT: usize = 200_000;

/// A task whose sizes may still depend on the grid and the seed.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub(super) task: Task,
    pub(super) work_in_seconds: bool,
    pub(super) data_known: bool,
    /// The processors of the job, each of which did the task's work.
    pub(super) width: f64,
}

impl Row {
    /// `None` for a job that does not say how long it ran.
    fn of(record: Record) -> Option<Self> {
        let job = record.job;
        let width = width_of(&job);
        let mut task = Task::new(
            job.id,
            job.submit,
            record.work.or(job.run_time)?,
            job.data.unwrap_or(0.0),
        );
        task.user = job.user;
        Some(Self {
            task,
            work_in_seconds: record.work.is_none(),
            data_known: job.data.is_some(),
            width: f64::from(width.unwrap_or(1).max(1)),
        })
    }
}

#[derive(Debug)]
struct Source {
    path: PathBuf,
    /// A copy of what came through a pipe.
    spool: Option<Spool<Box<dyn BufRead + Send>>>,
    options: ReadOptions,
    most_records: usize,
}

impl Source {
    fn new(path: &Path, options: ReadOptions, most_records: usize) -> Result<Self, Error> {
        let copy = || files::open(path).and_then(Spool::new);
        let spool = files::is_stream(path).then(copy).transpose();
        let spool = spool.map_err(|cause| Error::Io {
            path: path.to_owned(),
            cause,
        })?;
        Ok(Self {
            path: path.to_owned(),
            spool,
            options,
            most_records,
        })
    }

    fn open(&self) -> Result<Reader<'static>, Error> {
        Ok(match &self.spool {
            Some(spool) => {
                (self.options).read(BufReader::with_capacity(1 << 16, spool.reader()))?
            }
            None => self.options.open(&self.path)?,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Trace {
    /// Present if the rows were too many to keep.
    source: Option<Source>,
    kept: Vec<Row>,
    pub(super) tasks: u64,
    pub(super) skipped: u64,
    pub(super) in_seconds: u64,
    pub(super) without_data: u64,
    /// The most by which a task is submitted before one that precedes it.
    pub(super) disorder: f64,
    pub(super) warnings: Vec<String>,
    /// What is taken off every submit time.
    pub(super) offset: f64,
    /// The work of one processor of each job, and that of all their processors.
    work: (f64, f64),
    earliest: Option<f64>,
    latest: f64,
}

impl Trace {
    pub(super) fn of_tasks(tasks: impl IntoIterator<Item = Task>) -> Self {
        let mut trace = Self::default();
        for task in tasks {
            let row = Row {
                task,
                work_in_seconds: false,
                data_known: true,
                width: 1.0,
            };
            trace.count(&row);
            trace.kept.push(row);
        }
        trace
    }

    /// `named` is what the model says of the trace, if the model names it.
    pub(super) fn open(
        path: &Path,
        options: &ReadOptions,
        named: Option<&TraceLoad>,
    ) -> Result<Self, Error> {
        let format = named.and_then(|load| load.format);
        let kind = format.map(|format| WmsKind::from(format.name()));
        let options = options.clone().given(kind, ReadOptions::with_wms_kind);
        let wanted = named.and_then(|load| load.tasks);
        let most_records = wanted.and_then(|count| count.try_into().ok());
        let source = Source::new(path, options, most_records.unwrap_or(usize::MAX))?;
        let reader = source.open()?;
        let (log, mut trace) = (reader.log(), Self::default());
        if let (Some(format), Some(kind)) = (format, &reader.header().wms_kind)
            && kind.counts_mflop() != (format == TraceFormat::Ispd)
        {
            let name = format.name();
            let unit = match kind.counts_mflop() {
                true => "seconds",
                false => "MFlop",
            };
            trace.warnings.push(format!(
                "the model gives the format {name}, but the trace's own kind is {kind}; its sizes are read as {unit}, as the model says"
            ));
        }

        let header = reader.header();
        let (is_gwf, is_saved_run) = (
            header.format == Format::Gwf,
            header.wms_kind.as_ref().is_some_and(WmsKind::counts_mflop),
        );
        let mut first_skipped = None;
        for record in reader.records().take(source.most_records) {
            let record = record?;
            let line = record.job.line;
            let Some(row) = Row::of(record) else {
                trace.skipped += 1;
                first_skipped = first_skipped.or(line);
                continue;
            };
            trace.count(&row);
            match trace.tasks as usize {
                ..=MOST_KEPT => trace.kept.push(row),
                _ => trace.kept = Vec::new(),
            }
        }

        if source.most_records > 0 {
            log.require_jobs()?;
        }
        let records = trace.tasks + trace.skipped;
        if let Some(wanted) = wanted.filter(|&wanted| wanted > records) {
            let (wanted, records) = (format_count(wanted), format_count(records));
            trace.warnings.push(format!(
                "the model asks for {wanted} tasks, but the trace has {records}"
            ));
        }
        if trace.skipped > 0 {
            let place = first_skipped
                .map(|line| format!(" (first: line {line})"))
                .unwrap_or_default();
            trace.warnings.push(format!(
                "{} with no run time skipped{place}",
                format_counted(trace.skipped, "job")
            ));
        }
        let first = trace.earliest.unwrap_or_default();
        if is_gwf || (first > FIRST_UNIX_TIME && !is_saved_run) {
            trace.offset = first;
        } else if first > DAY && first > trace.latest - first {
            trace.warnings.push(format!(
                "the grid idles for {} before the first task, which counts in the idle shares; rebase the trace to start at 0",
                format_duration(first)
            ));
        }
        trace.skipped += log.skipped();
        trace
            .warnings
            .extend(log.warnings().iter().map(ToString::to_string));
        for warning in &mut trace.warnings {
            *warning = format!("{}: {warning}", path.display());
        }
        trace.source = (trace.tasks as usize > MOST_KEPT).then_some(source);
        Ok(trace)
    }

    fn count(&mut self, row: &Row) {
        let submit = row.task.submit;
        self.tasks += 1;
        self.work.0 += row.task.work;
        self.work.1 += row.task.work * row.width;
        self.in_seconds += u64::from(row.work_in_seconds);
        self.without_data += u64::from(!row.data_known);
        self.disorder = self.disorder.max(self.latest - submit);
        self.latest = self.latest.max(submit);
        self.earliest = Some(self.earliest.unwrap_or(submit).min(submit));
    }

    /// What a replay makes of the parallel jobs, if there are any.
    pub(super) fn width_assumption(&self, whole_work: bool) -> Option<String> {
        let (one_processor, all) = self.work;
        (all > one_processor).then(|| match whole_work {
            true => "each parallel job becomes one task with the work of all its processors, and \
                     runs on one core"
                .to_owned(),
            false => format!(
                "each parallel job becomes a one-core task with the work of one of its \
                 processors, which leaves out {:.0}% of the trace's work; the setting `whole-work` \
                 keeps it",
                100.0 * (1.0 - one_processor / all)
            ),
        })
    }

    /// The rows in the file's order.
    pub(super) fn rows(
        &self,
    ) -> Result<Box<dyn Iterator<Item = Result<Row, gridloom_trace::Error>> + '_>, Error> {
        let Some(source) = &self.source else {
            return Ok(Box::new(self.kept.iter().cloned().map(Ok)));
        };
        let records = source.open()?.records().take(source.most_records);
        Ok(Box::new(
            records.filter_map(|record| record.map(Row::of).transpose()),
        ))
    }
}
