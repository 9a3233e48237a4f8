//! Rigid jobs whose sizes and arrivals follow laws.

use std::fmt;
use std::iter::FusedIterator;

use gridloom_core::{Job, Law, Status};
use gridloom_random::{Seed, Stream};

use super::arrivals::Instants;
use super::{Arrivals, Draws, Error, brief};

/// The settings of a load of rigid jobs, numbered from 1.
///
/// ```
/// use gridloom_workload::generate::{Arrivals, JobGenerator};
///
/// let jobs = JobGenerator::new(100, "log-normal(600, 1.2)".parse()?)
///     .with_processors("empirical(1, 1, 4, 16)".parse()?)
///     .with_arrivals(Arrivals::poisson(60.0))
///     .generate()?;
/// assert!(jobs.filter_map(|job| job.processors).all(|width| [1, 4, 16].contains(&width)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct JobGenerator {
    count: u64,
    run_time: Law,
    processors: Law,
    overestimate: Option<Law>,
    arrivals: Arrivals,
    users: u32,
    seed: Seed,
}

impl JobGenerator {
    /// `count` one-processor jobs of `run_time` seconds, all submitted at time zero.
    pub fn new(count: u64, run_time: Law) -> Self {
        Self {
            count,
            run_time,
            processors: Law::Constant { value: 1.0 },
            overestimate: None,
            arrivals: Arrivals::default(),
            users: 0,
            seed: Seed::new(1),
        }
    }

    /// Sets the law of a job's width. A draw is rounded, and raised to 1 if it is less.
    #[must_use]
    pub fn with_processors(mut self, processors: Law) -> Self {
        self.processors = processors;
        self
    }

    /// Gives each job a requested time: its run time multiplied by a draw from `factor`.
    /// A factor below 1 makes a job that overruns its request.
    #[must_use]
    pub fn with_overestimate(mut self, factor: Law) -> Self {
        self.overestimate = Some(factor);
        self
    }

    /// Says when the jobs are submitted.
    #[must_use]
    pub fn with_arrivals(mut self, arrivals: Arrivals) -> Self {
        self.arrivals = arrivals;
        self
    }

    /// Gives each job one of the users 1 to `users`, all equally likely. With 0, it has none.
    #[must_use]
    pub fn with_users(mut self, users: u32) -> Self {
        self.users = users;
        self
    }

    /// Sets the seed; the default is 1.
    #[must_use]
    pub fn with_seed(mut self, seed: impl Into<Seed>) -> Self {
        self.seed = seed.into();
        self
    }

    /// The jobs, in submit order. Every call gives the same ones.
    ///
    /// # Errors
    /// If a law is not valid, or a burst that must be sorted exceeds
    /// [`MAX_SORTED_BURST`](super::MAX_SORTED_BURST).
    pub fn generate(&self) -> Result<Jobs, Error> {
        let draws = |law, what| Draws::new(law, self.seed, what);
        Ok(Jobs {
            run_time: draws(&self.run_time, "run times")?,
            processors: draws(&self.processors, "processors")?,
            overestimate: (self.overestimate.as_ref())
                .map(|law| draws(law, "overestimates"))
                .transpose()?,
            instants: Instants::new(&self.arrivals, self.count, self.seed)?,
            users: self.users,
            user_stream: self.seed.stream("users"),
            last_id: 0,
        })
    }
}

/// The count, the laws and the seed, on one line.
impl fmt::Display for JobGenerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (run_time, processors) = (brief(&self.run_time), brief(&self.processors));
        write!(
            f,
            "{} jobs, run time {run_time}, processors {processors}, ",
            self.count
        )?;
        if let Some(factor) = &self.overestimate {
            write!(f, "overestimate {}, ", brief(factor))?;
        }
        if self.users > 0 {
            write!(f, "{} users, ", self.users)?;
        }
        write!(f, "{}, seed {}", self.arrivals, self.seed.value())
    }
}

/// The jobs of a [`JobGenerator`], in submit order.
#[derive(Debug, Clone)]
pub struct Jobs {
    run_time: Draws,
    processors: Draws,
    overestimate: Option<Draws>,
    instants: Instants,
    users: u32,
    user_stream: Stream,
    last_id: u64,
}

impl Iterator for Jobs {
    type Item = Job;

    fn next(&mut self) -> Option<Job> {
        let submit = self.instants.next()?;
        self.last_id += 1;
        let run_time = self.run_time.next();
        let mut job = Job::new(self.last_id, submit)
            .with_run_time(run_time)
            .with_processors((self.processors.next().round() as u32).max(1))
            .with_status(Status::Completed);
        job.requested_time = (self.overestimate.as_mut()).map(|factor| run_time * factor.next());
        if self.users > 0 {
            job = job.with_user(self.user_stream.index(self.users as usize) as u64 + 1);
        }
        Some(job)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.instants.size_hint()
    }
}

impl FusedIterator for Jobs {}
