//! Synthetic traces: a generator's output in any trace format, marked as synthetic.
//!
//! ```
//! use gridloom_experiment::generate::Synthetic;
//! use gridloom_trace::Format;
//! use gridloom_workload::generate::Lublin;
//!
//! let mut swf = Vec::new();
//! let summary = Synthetic::lublin(Lublin::new(100)).write(&mut swf, Format::Swf)?;
//! assert_eq!(summary.records, 100);
//! assert!(String::from_utf8(swf)?.contains("; Note: Synthetic data"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::Write;
use std::path::Path;

use gridloom_core::{Interner, Job};
use gridloom_random::Seed;
use gridloom_trace::{Format, Header, Record, WmsKind, Writer};
use gridloom_workload::classes;
use gridloom_workload::generate::{self, JobGenerator, Lublin, TaskGenerator};

/// The most records in one trace.
pub const MAX_RECORDS: u64 = 1_000_000_000;

/// A trace that cannot be generated or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The generator's settings describe no workload.
    #[error(transparent)]
    Generator(#[from] generate::Error),
    /// The trace could not be written.
    #[error(transparent)]
    Trace(#[from] gridloom_trace::Error),
    /// The settings do not fit each other or the format.
    #[error("{0}")]
    Setting(String),
}

/// What was written.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The format.
    pub format: Format,
    /// The jobs or tasks in the trace.
    pub records: u64,
    /// The generator with its settings and seed, as the trace's note gives them.
    pub source: String,
    /// The last submit time.
    pub last_submit_s: Option<f64>,
    /// The mean run time, where records have one.
    pub mean_run_time_s: Option<f64>,
    /// The mean number of processors that the jobs would keep busy up to the last submission.
    pub offered_load_processors: Option<f64>,
    /// What the format could not hold, and whether a class table falls short of its log.
    pub notes: Vec<String>,
}

/// A generator whose output is to be saved as a trace.
///
/// SWF and GWF get a note that names the generator and its seed. The other formats have no
/// comments, so there every user's name begins with `synthetic`.
#[derive(Debug, Clone)]
pub struct Synthetic {
    source: Source,
    reference_speed: Option<f64>,
    whole_seconds: bool,
}

#[derive(Debug, Clone)]
enum Source {
    Lublin(Lublin),
    Jobs(JobGenerator),
    Tasks(TaskGenerator),
    Classes(Box<classes::Workload>, u64, Seed),
}

type Records = Box<dyn Iterator<Item = Record>>;

impl Synthetic {
    /// The jobs of the Lublin-Feitelson model.
    pub fn lublin(generator: Lublin) -> Self {
        Self::of(Source::Lublin(generator))
    }

    /// Jobs drawn from laws.
    pub fn jobs(generator: JobGenerator) -> Self {
        Self::of(Source::Jobs(generator))
    }

    /// Grid tasks drawn from laws. Only WMS holds their MFlop; any other format needs
    /// [`with_reference_speed`](Self::with_reference_speed).
    pub fn tasks(generator: TaskGenerator) -> Self {
        Self::of(Source::Tasks(generator))
    }

    /// The first `count` jobs drawn from a table of job classes.
    pub fn classes(workload: classes::Workload, count: u64, seed: impl Into<Seed>) -> Self {
        Self::of(Source::Classes(Box::new(workload), count, seed.into()))
    }

    fn of(source: Source) -> Self {
        Self {
            source,
            reference_speed: None,
            whole_seconds: false,
        }
    }

    /// Writes each task as a job: its work over this speed, in MFlop/s, is its run time.
    #[must_use]
    pub fn with_reference_speed(mut self, speed: f64) -> Self {
        self.reference_speed = Some(speed);
        self
    }

    /// Whether times are rounded to whole seconds, as many readers of SWF require.
    #[must_use]
    pub fn with_whole_seconds(mut self, whole: bool) -> Self {
        self.whole_seconds = whole;
        self
    }

    /// The format that holds its records as they are: WMS for tasks, and SWF for jobs.
    pub fn usual_format(&self) -> Format {
        match self.source {
            Source::Tasks(_) => Format::Wms,
            _ => Format::Swf,
        }
    }

    /// Writes the trace to a stream.
    ///
    /// # Errors
    /// If the settings are not valid, ask for more than [`MAX_RECORDS`], or writing fails.
    pub fn write(&self, output: impl Write + Send, format: Format) -> Result<Summary, Error> {
        self.pour(format, |header| Writer::new(output, header), |_| {})
    }

    /// Writes the trace to a file, whole or not at all, and gzipped if its name ends in `.gz`.
    /// `progress` is told now and then how many records are written.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        format: Format,
        progress: impl FnMut(u64),
    ) -> Result<Summary, Error> {
        self.pour(format, |header| Writer::create(path, header), progress)
    }

    fn pour<'a>(
        &self,
        format: Format,
        open: impl FnOnce(&Header) -> Result<Writer<'a>, gridloom_trace::Error>,
        mut progress: impl FnMut(u64),
    ) -> Result<Summary, Error> {
        let (source, records) = self.records()?;
        let mut writer = open(&self.header(format, &source)?)?;
        let (mut names, mut totals) = (Interner::new(), Totals::default());
        for (written, mut record) in (0_u64..).zip(records) {
            if let Some(speed) = self.reference_speed {
                let seconds = record.work.take().map(|work| work / speed);
                record.job.run_time = record.job.run_time.or(seconds);
            }
            let job = &mut record.job;
            if self.whole_seconds {
                job.submit = job.submit.round();
                job.run_time = job.run_time.map(f64::round);
                job.requested_time = job.requested_time.map(f64::round);
            }
            if !has_comments(format) {
                job.user = Some(match &job.user {
                    Some(user) => names.label(&format!("synthetic-{user}")),
                    None => names.label("synthetic"),
                });
            }
            totals.add(job);
            writer.write_record(&record)?;
            if written.is_multiple_of(1 << 14) {
                progress(written);
            }
        }
        let written = writer.finish()?;
        let mut notes = written.notes();
        if let Source::Classes(workload, ..) = &self.source {
            notes.extend(workload.table().shortfall());
        }
        let timed = (totals.timed > 0).then_some(totals.timed as f64);
        let span = totals
            .last_submit
            .filter(|last| *last > 0.0 && timed.is_some());
        Ok(Summary {
            format,
            records: written.records,
            source,
            last_submit_s: totals.last_submit,
            mean_run_time_s: timed.map(|jobs| totals.run_time / jobs),
            offered_load_processors: span.map(|span| totals.area / span),
            notes,
        })
    }

    /// The generator's description, and its output.
    fn records(&self) -> Result<(String, Records), Error> {
        fn boxed(items: impl Iterator<Item: Into<Record>> + 'static) -> Records {
            Box::new(items.map(Into::into))
        }
        let (description, records) = match &self.source {
            Source::Lublin(model) => (model.to_string(), boxed(model.generate()?)),
            Source::Jobs(laws) => (laws.to_string(), boxed(laws.generate()?)),
            Source::Tasks(laws) => (laws.to_string(), boxed(laws.generate()?)),
            Source::Classes(workload, count, seed) => {
                let (classes, value) = (workload.table().classes().len(), seed.value());
                let jobs = workload
                    .jobs(*seed)
                    .take(usize::try_from(*count).unwrap_or(usize::MAX));
                (
                    format!("{count} jobs of {classes} classes, seed {value}"),
                    boxed(jobs),
                )
            }
        };
        match records.size_hint().1 {
            Some(count) if count as u64 <= MAX_RECORDS => Ok((description, records)),
            _ => Err(Error::Setting(format!(
                "a synthetic trace may have at most {MAX_RECORDS} records"
            ))),
        }
    }

    fn header(&self, format: Format, source: &str) -> Result<Header, Error> {
        let mut header = Header::new(format);
        if has_comments(format) {
            header = header.with_note(&format!("Synthetic data: {source}"));
        }
        match (&self.source, self.reference_speed) {
            (_, Some(speed)) if !(speed.is_finite() && speed > 0.0) => Err(Error::Setting(
                format!("the reference speed must be positive and finite, found {speed}"),
            )),
            (Source::Tasks(_), None) if format == Format::Wms => {
                Ok(header.with_wms_kind(WmsKind::Ispd))
            }
            (Source::Tasks(_), None) => Err(Error::Setting(format!(
                "{format} holds run times, not MFlop: give a reference speed, or write WMS"
            ))),
            (Source::Lublin(model), _) if has_comments(format) || format == Format::Batsim => {
                Ok(header.with_processors(model.nodes()))
            }
            _ => Ok(header),
        }
    }
}

fn has_comments(format: Format) -> bool {
    matches!(format, Format::Swf | Format::Gwf)
}

#[derive(Default)]
struct Totals {
    last_submit: Option<f64>,
    timed: u64,
    run_time: f64,
    area: f64,
}

impl Totals {
    fn add(&mut self, job: &Job) {
        self.last_submit = Some(job.submit);
        if let Some(seconds) = job.run_time {
            self.timed += 1;
            self.run_time += seconds;
            self.area += seconds * f64::from(job.processors.unwrap_or(1));
        }
    }
}
