//! The jobs of a site, and changed copies of them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridloom_cluster::Job;
use gridloom_cluster::trace::Jobs;
use gridloom_core::Label;
use gridloom_core::units::DAY;
use gridloom_random::Seed;

use super::Error;
use crate::batch::{Facts, TraceFile, collect, sort_by_time};

const WEEK: f64 = 7.0 * DAY;
/// Jitter delays a submission by up to this share of the median run time, and a minute at most.
const SUBMIT_JITTER: f64 = 0.02;
/// Jitter changes a run time by up to this share.
const RUN_TIME_JITTER: f64 = 0.01;

/// Jobs in memory, in order of submission, with all that they ask of a site. Clones share them.
#[derive(Clone, PartialEq)]
pub struct Workload {
    jobs: Arc<Vec<Job>>,
    /// The Unix time of the jobs' second 0.
    pub(super) start_time: f64,
    pub(super) facts: Facts,
}

impl Workload {
    /// The most jobs that growth may lead to.
    pub const MAX_JOBS: usize = 10_000_000;

    /// Any jobs. They are sorted by submit time, and ties keep their order.
    pub fn new(jobs: impl IntoIterator<Item = impl Into<Job>>) -> Self {
        Self {
            jobs: sorted(jobs.into_iter().map(Into::into).collect()),
            start_time: 0.0,
            facts: Facts::of_jobs(),
        }
    }

    /// Reads a trace. The attempts of a requeued job become one job.
    ///
    /// # Errors
    /// If the trace cannot be read, has no job, or has more than fit in memory.
    pub fn read(file: &TraceFile) -> Result<Self, Error> {
        let reader = file.options.open(&file.path)?;
        let (mut facts, log) = (Facts::of(&reader), reader.log());
        let start_time = reader.header().start_time.unwrap_or(0.0);
        let mut jobs = Jobs::new(
            reader
                .records()
                .map(|record| Ok(file.group_by.classify(record?))),
        );
        let read = collect(&mut jobs)?;
        facts.close(
            &log,
            file.group_by,
            read.iter().any(|job| job.base.class.is_some()),
        )?;
        facts.note_options(&file.options);
        if facts.census.clusters.len() > 1 {
            let count = facts.census.clusters.len();
            facts.warnings.push(format!("the jobs of {count} clusters were put on one site; the setting `cluster` keeps one of them"));
        }
        facts.warnings.extend(jobs.notes());
        Ok(Self {
            jobs: sorted(read),
            start_time,
            facts,
        })
    }

    /// The jobs.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// The first and the last submit time.
    pub(super) fn submits(&self) -> Option<(f64, f64)> {
        Some((
            self.jobs.first()?.base.submit,
            self.jobs.last()?.base.submit,
        ))
    }

    fn with_jobs(&self, jobs: Vec<Job>) -> Self {
        Self {
            jobs: sorted(jobs),
            ..self.clone()
        }
    }

    /// The same jobs and copies of some, so that those in `group` number about `1 + growth` times
    /// as many. A copy comes in a random week or day of the log, at its original's time of day, so
    /// the log keeps its length and its cycles. With one seed, more growth only adds copies.
    pub(super) fn grown(
        &self,
        growth: f64,
        group: Option<&Selection>,
        seed: Seed,
    ) -> Result<Self, Error> {
        let chosen = |job: &&Job| group.is_none_or(|group| group.contains(job));
        let count = self.jobs.iter().filter(chosen).count();
        if let Some(group) = group.filter(|_| count == 0) {
            return Err(Error::Setting(format!(
                "no job belongs to {group}, so it cannot grow"
            )));
        }
        if self.jobs.len() as f64 + count as f64 * growth > Self::MAX_JOBS as f64 {
            return Err(Error::Setting(
                "that growth would make more than 10,000,000 jobs".into(),
            ));
        }
        let (first, last) = self.submits().unwrap_or_default();
        let span = (last - first).max(1.0);
        let cycle = [WEEK, DAY]
            .into_iter()
            .find(|cycle| span >= 4.0 * cycle)
            .unwrap_or(span);
        let mut jobs = self.jobs.to_vec();
        for round in 0..growth.ceil() as u64 {
            let mut random = seed.child(round).stream("growth");
            for job in self.jobs.iter().filter(chosen) {
                let (luck, place) = (random.uniform(), random.uniform());
                if luck < growth - round as f64 {
                    let phase = if cycle == span {
                        place * span
                    } else {
                        (job.base.submit - first) % cycle
                    };
                    let cycles = ((span - phase) / cycle).floor() + 1.0;
                    let mut copy = job.clone();
                    (copy.dependencies, copy.array) = (Vec::new(), None);
                    copy.base
                        .move_to(first + phase + (place * cycles).floor() * cycle);
                    copy.base.id = format!("{}+{}", job.base.id, round + 1).into();
                    jobs.push(copy);
                }
            }
        }
        jobs.iter_mut().for_each(|job| job.base.wait = None);
        Ok(self.with_jobs(jobs))
    }

    /// The same jobs, with no time limit above `factor` times the run time.
    pub(super) fn with_limits_within(&self, factor: f64) -> Self {
        let mut jobs = self.jobs.to_vec();
        for job in jobs.iter_mut().map(|job| &mut job.base) {
            if let (Some(limit), Some(run_time)) = (&mut job.requested_time, job.run_time) {
                *limit = limit.min((factor * run_time).max(1.0));
            }
        }
        self.with_jobs(jobs)
    }

    /// The jobs as another equally likely history would have had them: in the same order, each a
    /// little later, and a little longer or shorter. A job gets the same jitter in every variant
    /// of a workload, which is what pairs their replications.
    pub(super) fn jittered(&self, seed: Seed) -> impl Iterator<Item = Job> {
        let most_delay = (SUBMIT_JITTER * self.median_run_time()).min(60.0);
        let mut latest = f64::NEG_INFINITY;
        self.jobs.iter().cloned().map(move |mut job| {
            let mut random = seed.stream(&job.base.id.to_string());
            latest = latest.max(job.base.submit + random.between(0.0, most_delay));
            job.base.move_to(latest);
            let limit = job.base.requested_time.unwrap_or(f64::INFINITY);
            if let Some(run_time) = job.base.run_time.as_mut().filter(|time| **time < limit) {
                let factor = random.between(1.0 - RUN_TIME_JITTER, 1.0 + RUN_TIME_JITTER);
                *run_time = (*run_time * factor).min(limit);
            }
            job
        })
    }

    fn median_run_time(&self) -> f64 {
        let mut times: Vec<f64> = self
            .jobs
            .iter()
            .filter_map(|job| job.base.run_time)
            .collect();
        match times.len() {
            0 => 0.0,
            count => *times.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        }
    }
}

fn sorted(mut jobs: Vec<Job>) -> Arc<Vec<Job>> {
    sort_by_time(&mut jobs, |job| job.base.submit);
    Arc::new(jobs)
}

impl fmt::Debug for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workload")
            .field("jobs", &self.jobs.len())
            .finish_non_exhaustive()
    }
}

/// Some of a workload's jobs. As text it is `account/physics`, and likewise for the others.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Those of one user.
    User(Label),
    /// Those of one account.
    Account(Label),
    /// Those that may run in one partition.
    Partition(Label),
    /// Those of one quality of service.
    Qos(Label),
    /// Those of one class.
    Class(Label),
}

impl Selection {
    fn contains(&self, job: &Job) -> bool {
        match self {
            Self::User(name) => job.base.user.as_ref() == Some(name),
            Self::Account(name) => job.account.as_ref() == Some(name),
            Self::Partition(name) => job.partitions.contains(name),
            Self::Qos(name) => job.qos.as_ref() == Some(name),
            Self::Class(name) => job.base.class.as_ref() == Some(name),
        }
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text
            .split_once('/')
            .map(|(kind, name)| (kind, Label::from(name)))
        {
            Some(("user", name)) => Ok(Self::User(name)),
            Some(("account", name)) => Ok(Self::Account(name)),
            Some(("partition", name)) => Ok(Self::Partition(name)),
            Some(("qos", name)) => Ok(Self::Qos(name)),
            Some(("class", name)) => Ok(Self::Class(name)),
            _ => Err(Error::Setting(format!(
                "expected a user, account, partition, qos or class, as in `account/physics`, found `{text}`"
            ))),
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(name) => write!(f, "user {name}"),
            Self::Account(name) => write!(f, "account {name}"),
            Self::Partition(name) => write!(f, "partition {name}"),
            Self::Qos(name) => write!(f, "QOS {name}"),
            Self::Class(name) => write!(f, "class {name}"),
        }
    }
}
