//! A job in flight: what the policy sees of it, what is kept from the policy, and its outcome.

use gridloom_core::{Execution, Fate, Job, JobOutcome, PreemptedRun};
use gridloom_policy::batch::Request;

use crate::rules::{known_run_time, time_limit};
use crate::{ClassId, Rules};

/// What the simulator knows of a job beyond its [`Request`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record {
    pub(crate) class: ClassId,
    pub(crate) preemptions: u32,
    /// When it was last given nodes.
    pub(crate) allocated: f64,
    line: Option<u64>,
    submit: f64,
    /// Before any time limit.
    run_time: f64,
    requested_time: Option<f64>,
    measured_wait: Option<f64>,
}

/// The run time and width of a job that a pool of `nodes` can run, or else why it cannot.
#[inline]
pub(crate) fn size(job: &Job, rules: &Rules, nodes: u32) -> Result<(f64, u32), Fate> {
    let run_time = known_run_time(job).ok_or(Fate::NoRunTime)?;
    let width = rules.width_of(job).ok_or(Fate::NoWidth)?;
    if width > nodes {
        Err(Fate::Rejected)
    } else {
        Ok((run_time, width))
    }
}

#[inline]
pub(crate) fn request(job: &Job, run_time: f64, width: u32, rules: &Rules) -> Request {
    let estimate = rules.hold(time_limit(job.requested_time).unwrap_or(run_time));
    let mut request = Request::new(width, estimate);
    request.id.clone_from(&job.id);
    request.user.clone_from(&job.user);
    request.class.clone_from(&job.class);
    request
}

impl Record {
    #[inline]
    pub(crate) fn new(job: &Job, run_time: f64, class: ClassId) -> Self {
        Self {
            class,
            preemptions: 0,
            allocated: job.submit,
            line: job.line,
            submit: job.submit,
            run_time,
            requested_time: job.requested_time,
            measured_wait: JobOutcome::measured_wait_of(job),
        }
    }

    /// How the job will end, and how long it will have run by then.
    #[inline]
    pub(crate) fn ending(&self, job: &Request, rules: &Rules) -> (Fate, f64) {
        let allowed = rules.run_time(self.run_time, time_limit(self.requested_time));
        let fate = if allowed < self.run_time {
            Fate::Killed
        } else {
            Fate::Completed
        };
        (fate, allowed * job.time_scale())
    }

    /// How much of its run time a job had behind it when it was last suspended.
    #[inline]
    pub(crate) fn progress(job: &Request, run_time: f64, rules: &Rules) -> f64 {
        (job.held - rules.allocation_delay_s).max(0.0).min(run_time)
    }

    /// When a job ran, given that it returns its nodes for good at `now`.
    #[inline]
    pub(crate) fn execution(
        &self,
        job: &Request,
        run_time: f64,
        now: f64,
        rules: &Rules,
    ) -> Execution {
        let (mut delay, mut left) = (rules.allocation_delay_s, run_time);
        if job.held > 0.0 {
            delay = (delay - job.held).max(0.0);
            left -= Self::progress(job, run_time, rules);
        }
        let mut run = Execution::new(self.allocated + delay, self.allocated + (delay + left));
        (run.allocated, run.released) = (self.allocated, now);
        run
    }

    /// Adds to `outcome` what the workload said of the job.
    #[inline]
    pub(crate) fn describe(&self, job: &mut Request, outcome: &mut JobOutcome) {
        (outcome.user, outcome.class) = (job.user.take(), job.class.take());
        (outcome.line, outcome.submit) = (self.line, self.submit);
        outcome.eligible = (job.submit > self.submit).then_some(job.submit);
        outcome.requested_time = self.requested_time;
        outcome.measured_wait = self.measured_wait;
        outcome.measured_run_time = Some(self.run_time);
    }
}

/// The runs of a job that were cut short.
#[derive(Debug, Clone, Default)]
pub(crate) struct Preemptions {
    pub(crate) runs: Vec<PreemptedRun>,
    /// The first run whose work has not been thrown away.
    first_kept: usize,
    /// The run time that those runs hold between them.
    kept: f64,
}

impl Preemptions {
    /// Adds a run, after which the job has `progress` seconds of its run time behind it.
    pub(crate) fn push(&mut self, mut run: PreemptedRun, progress: f64) {
        if progress < self.kept {
            self.runs[self.first_kept..]
                .iter_mut()
                .for_each(|lost| lost.kept = 0.0);
            (self.first_kept, self.kept) = (self.runs.len(), 0.0);
        }
        run.kept = progress - self.kept;
        self.kept = progress;
        self.runs.push(run);
    }
}
