//! An accounting log, as the columns that finding classes needs.

use std::collections::HashMap;

use gridloom_core::text::fold_name;
use gridloom_core::{Job, Label, PoolUnit};

use super::Error;

/// The names of the features that mean the same in every log.
pub mod feature {
    /// The processors that a job held, or its nodes if the log counts only those.
    pub const PROCESSORS: &str = "processors";
    /// The records that it processed.
    pub const RECORDS: &str = "records";
    /// Its run time.
    pub const ELAPSED: &str = "elapsed";
    /// The processor time that it used, over all its processors.
    pub const CPU_TIME: &str = "cpu_time";
    /// The kind of resource that it ran on, such as a partition.
    pub const RESOURCE_TYPE: &str = "resource_type";
    /// Its width times its run time.
    pub const WORK: &str = "work";
    /// The time limit that it asked for.
    pub const REQUESTED_TIME: &str = "requested_time";
    /// Who submitted it.
    pub const USER: &str = "user";

    /// The five features of Lu et al.
    pub const PAPER: [&str; 5] = [PROCESSORS, RECORDS, ELAPSED, CPU_TIME, RESOURCE_TYPE];
}

/// One feature of every job. A job past the end of `values`, or NaN there, has no value.
#[derive(Debug, Clone, Default)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) values: Vec<f64>,
    /// For a category, the number that stands for each name. Empty for a quantity.
    pub(super) codes: HashMap<Label, usize>,
}

impl Column {
    fn quantity(name: &str, values: impl Iterator<Item = f64>) -> Self {
        Self {
            name: name.to_owned(),
            values: values.collect(),
            codes: HashMap::new(),
        }
    }

    pub(super) fn get(&self, job: usize) -> Option<f64> {
        self.values
            .get(job)
            .copied()
            .filter(|value| !value.is_nan())
    }

    pub(super) fn known(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Usage {
    pub(super) submit: f64,
    pub(super) run_time: f64,
    pub(super) width: f64,
}

/// Jobs that ran, with the features that they may be grouped by. They may come in any order.
///
/// Submit times are on the local clock, in seconds from a midnight, so that peak hours can be
/// told from the rest.
#[derive(Debug, Clone)]
pub struct Log {
    pub(super) jobs: Vec<Usage>,
    columns: Vec<Column>,
    pub(super) unit: PoolUnit,
    pub(super) dated: bool,
    pub(super) skipped: u64,
    /// The earliest and the latest submit time, of the skipped jobs too.
    pub(super) span: (f64, f64),
    pub(super) has_unknown_zone: bool,
    /// What its reader had to assume, as sentences.
    pub(super) assumptions: Vec<String>,
}

impl Log {
    /// The most jobs that classes are found in.
    pub const MAX_JOBS: usize = 20_000_000;
    /// Times, widths and quantities beyond this are taken for unknown.
    const LARGEST: f64 = 1e18;

    /// An empty log whose widths count `unit`.
    pub fn new(unit: PoolUnit) -> Self {
        Self {
            jobs: Vec::new(),
            columns: Vec::new(),
            unit,
            dated: false,
            skipped: 0,
            span: (f64::INFINITY, f64::NEG_INFINITY),
            has_unknown_zone: false,
            assumptions: Vec::new(),
        }
    }

    /// The log of `jobs`, counted in processors. Time 0 is taken for a midnight.
    ///
    /// # Errors
    /// If there are too many.
    pub fn from_jobs(jobs: impl IntoIterator<Item = Job>) -> Result<Self, Error> {
        let mut log = Self::new(PoolUnit::Processors);
        for job in jobs {
            log.push_job(&job)?;
        }
        Ok(log)
    }

    /// Says that time 0 is the midnight that began 1 January 1970, so that weekdays are known.
    #[must_use]
    pub fn with_dates(mut self, dated: bool) -> Self {
        self.dated = dated;
        self
    }

    /// Says that its times are on UTC's clock only because the site's own zone is not known.
    /// Classes that are found for some hours of the day then carry a warning.
    #[must_use]
    pub fn with_unknown_zone(mut self, is_unknown: bool) -> Self {
        self.has_unknown_zone = is_unknown;
        self
    }

    /// Whether its times are dates.
    pub fn has_dates(&self) -> bool {
        self.dated
    }

    /// Adds a job, to which features can then be given. One that lacks a run time or a width
    /// never held the machine, and is only counted.
    ///
    /// # Errors
    /// If the log is full.
    pub fn push(
        &mut self,
        submit: f64,
        run_time: Option<f64>,
        width: Option<f64>,
    ) -> Result<Entry<'_>, Error> {
        if self.jobs.len() == Self::MAX_JOBS {
            let limit = Self::MAX_JOBS;
            return Err(Error::Setting(format!(
                "the log has more than the limit of {limit} jobs"
            )));
        }
        if self.jobs.try_reserve(1).is_err() {
            return Err(Error::Setting(
                "the log has more jobs than fit in memory".into(),
            ));
        }
        if submit.abs() < Self::LARGEST {
            self.span = (self.span.0.min(submit), self.span.1.max(submit));
        }
        let run_time = run_time.filter(|time| (0.0..Self::LARGEST).contains(time));
        let width = width.filter(|&width| width > 0.0 && width < Self::LARGEST);
        let usage = run_time.zip(width).filter(|_| submit.abs() < Self::LARGEST);
        let Some((run_time, width)) = usage else {
            self.skipped += 1;
            return Ok(Entry(None));
        };
        self.jobs.push(Usage {
            submit,
            run_time,
            width,
        });
        Ok(Entry(Some(self)))
    }

    /// [`push`](Self::push) for a [`Job`], with its user and requested time as features.
    ///
    /// # Errors
    /// If the log is full.
    pub fn push_job(&mut self, job: &Job) -> Result<Entry<'_>, Error> {
        let width = job
            .processors
            .filter(|&width| width > 0)
            .or(job.requested_processors);
        self.span.1 = job.eligible.into_iter().fold(self.span.1, f64::max);
        let mut entry = self.push(job.submit, job.run_time, width.map(f64::from))?;
        entry.quantity(feature::REQUESTED_TIME, job.requested_time);
        entry.category(feature::USER, job.user.clone());
        Ok(entry)
    }

    /// Counts as skipped `records` that never became jobs, such as malformed lines.
    pub fn count_skipped(&mut self, records: u64) {
        self.skipped += records;
    }

    /// Turns widths in processors into whole nodes of `cores` processors.
    ///
    /// # Errors
    /// If `cores` is 0, or the log counts nodes already.
    pub fn in_nodes_of(mut self, cores: u32) -> Result<Self, Error> {
        if cores == 0 {
            return Err(Error::Setting("a node needs at least one core".into()));
        }
        if self.unit == PoolUnit::Nodes {
            let message = "the log counts nodes already, so cores per node do not apply";
            return Err(Error::Setting(message.into()));
        }
        if self.stored(feature::PROCESSORS).is_none() {
            self.columns.extend(self.column(feature::PROCESSORS));
        }
        for job in &mut self.jobs {
            job.width = (job.width / f64::from(cores)).ceil();
        }
        self.unit = PoolUnit::Nodes;
        Ok(self)
    }

    /// The number of jobs that ran.
    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    /// Whether no job ran.
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// The number of jobs that lack a run time or a width.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The features that at least one job has.
    pub fn features(&self) -> Vec<&str> {
        let mut names = vec![feature::PROCESSORS, feature::ELAPSED, feature::WORK];
        for column in &self.columns {
            if !names.contains(&column.name.as_str()) {
                names.push(&column.name);
            }
        }
        names
    }

    fn stored(&self, name: &str) -> Option<&Column> {
        self.columns
            .iter()
            .find(|column| fold_name(&column.name) == fold_name(name))
    }

    pub(super) fn column(&self, name: &str) -> Option<Column> {
        if let Some(column) = self.stored(name) {
            return Some(column.clone());
        }
        let jobs = self.jobs.iter();
        Some(match fold_name(name).as_str() {
            "processors" => Column::quantity(feature::PROCESSORS, jobs.map(|job| job.width)),
            "width" => Column::quantity("width", jobs.map(|job| job.width)),
            "nodes" if self.unit == PoolUnit::Nodes => {
                Column::quantity("nodes", jobs.map(|job| job.width))
            }
            "elapsed" | "runtime" => {
                Column::quantity(feature::ELAPSED, jobs.map(|job| job.run_time))
            }
            "work" => Column::quantity(feature::WORK, jobs.map(|job| job.width * job.run_time)),
            _ => return None,
        })
    }
}

/// The job that was last added to a [`Log`]. Give each feature always as a quantity, or always
/// as a category.
#[derive(Debug)]
pub struct Entry<'a>(Option<&'a mut Log>);

impl Entry<'_> {
    /// Gives it a feature that is a size, such as its memory.
    pub fn quantity(&mut self, name: &str, value: Option<f64>) -> &mut Self {
        if let Some(value) = value.filter(|value| value.abs() < Log::LARGEST)
            && let Some(column) = self.column(name).filter(|column| column.codes.is_empty())
        {
            column.values.push(value);
        }
        self
    }

    /// Gives it a feature that is a name, such as its queue.
    pub fn category(&mut self, name: &str, value: Option<Label>) -> &mut Self {
        if let Some(value) = value
            && let Some(column) = self.column(name)
        {
            if column.codes.is_empty() {
                column.values.fill(f64::NAN);
            }
            let next = column.codes.len();
            let code = *column.codes.entry(value).or_insert(next);
            column.values.push(code as f64);
        }
        self
    }

    /// The column, filled up to just before this job.
    fn column(&mut self, name: &str) -> Option<&mut Column> {
        let log = self.0.as_deref_mut()?;
        let place = log.columns.iter().position(|column| column.name == name);
        let place = place.unwrap_or_else(|| {
            log.columns.push(Column::quantity(name, std::iter::empty()));
            log.columns.len() - 1
        });
        let column = &mut log.columns[place];
        column.values.resize(log.jobs.len() - 1, f64::NAN);
        Some(column)
    }
}
