//! The event loop.

use std::borrow::Borrow;
use std::hint::black_box;
use std::mem::swap;

use gridloom_core::{Execution, Fate, Job, JobOutcome, Label, Observer};
use gridloom_policy::batch::{Decisions, Policy, Pool, Request, Ticket};

use crate::ends::Ends;
use crate::node_ids::NodeIds;
use crate::rules::{known_run_time, time_limit};
use crate::summary::Totals;
use crate::{Error, Simulator, Summary};

/// Hears of changes to the queue, in time order, which outcomes alone cannot give.
pub(crate) trait Monitor {
    #[inline]
    fn queued(&mut self, _: Ticket, _: &Job) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn started(&mut self, _: Ticket, _now: f64) {}

    #[inline]
    fn released(&mut self, _: Ticket, _: &JobOutcome) {}
}

impl Monitor for () {}

/// What is kept from the policy of a queued or running job. It is small, since a long queue is
/// visited in no order: NaN stands for an unknown time.
#[derive(Default)]
struct Hidden {
    id: Label,
    line: Option<u64>,
    run_time: f64,
    wanted: f64,
    requested_time: f64,
    measured_wait: f64,
}

#[inline]
fn known(time: f64) -> Option<f64> {
    (!time.is_nan()).then_some(time)
}

pub(crate) struct Run<'a, P, O, M> {
    settings: &'a Simulator,
    policy: P,
    observer: O,
    monitor: &'a mut M,
    pool: Pool,
    decisions: Decisions,
    /// By ticket index.
    jobs: Vec<Hidden>,
    ends: Ends,
    node_ids: Option<NodeIds>,
    totals: Totals,
    /// That of the last job to run. Each job writes over it, which is cheaper than making one.
    outcome: JobOutcome,
}

impl<'a, P: Policy, O: Observer<JobOutcome>, M: Monitor> Run<'a, P, O, M> {
    pub(crate) fn new(settings: &'a Simulator, policy: P, observer: O, monitor: &'a mut M) -> Self {
        let mut pool = Pool::new(settings.nodes);
        pool.set_time(f64::NEG_INFINITY);
        Self {
            settings,
            policy,
            observer,
            monitor,
            pool,
            decisions: Decisions::new(),
            jobs: Vec::new(),
            ends: Ends::new(),
            node_ids: settings.node_ids.then(|| NodeIds::new(settings.nodes)),
            totals: Totals::new(settings.bounds()),
            outcome: JobOutcome::ran(Label::default(), 0.0, 0, Execution::new(0.0, 0.0)),
        }
    }

    pub(crate) fn simulate(
        mut self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
    ) -> Result<Summary, Error> {
        for job in jobs {
            self.submit(job.borrow())?;
        }
        self.drain()
    }

    #[inline(never)]
    fn drain(&mut self) -> Result<Summary, Error> {
        self.advance(f64::INFINITY)?;
        match self.pool.queue().len() {
            0 => Ok(self.totals.summary(self.settings)),
            queued => Err(Error::Stalled { queued }),
        }
    }

    #[inline]
    fn submit(&mut self, job: &Job) -> Result<(), Error> {
        let rules = &self.settings.rules;
        let (wanted, width) = match (known_run_time(job), rules.width_of(job)) {
            (Some(run_time), Some(width)) if width <= self.settings.nodes => (run_time, width),
            (run_time, width) => {
                self.refuse(job, run_time, width);
                return Ok(());
            }
        };
        if !(job.submit.abs() <= Simulator::MAX_TIME
            && wanted <= Simulator::MAX_TIME
            && job.submit >= self.pool.now())
        {
            return Err(fault(job, wanted));
        }
        if job.submit > self.pool.now() {
            self.advance(job.submit)?;
        }

        let limit = time_limit(job);
        self.totals.admit(
            job.submit,
            limit.is_none(),
            limit.is_some_and(|limit| limit < wanted),
        );
        let describe = |request: &mut Request| {
            (request.width, request.estimate) = (width, rules.hold(limit.unwrap_or(wanted)));
            request.user.clone_from(&job.user);
            request.class.clone_from(&job.class);
        };
        let ticket = self.pool.submit_in_place(describe, &mut self.policy);
        if ticket.index() == self.jobs.len() {
            self.jobs.push(Hidden::default());
        }
        let hidden = &mut self.jobs[ticket.index()];
        hidden.line = job.line;
        (hidden.run_time, hidden.wanted) = (rules.run_time(wanted, limit), wanted);
        hidden.requested_time = job.requested_time.unwrap_or(f64::NAN);
        hidden.measured_wait = job.wait.unwrap_or(f64::NAN);
        hidden.id.clone_from(&job.id);
        self.monitor.queued(ticket, job)
    }

    #[cold]
    fn refuse(&mut self, job: &Job, run_time: Option<f64>, width: Option<u32>) {
        let fate = match (run_time, width) {
            (None, _) => Fate::NoRunTime,
            (_, None) => Fate::NoWidth,
            _ => Fate::Rejected,
        };
        let mut outcome = JobOutcome::new(job, fate);
        outcome.width = width;
        self.totals.refuse(fate);
        self.observer.observe(&outcome);
    }

    /// Closes the present instant, plays all those before `until`, and opens that one with its
    /// releases. A job of no length ends in the instant of its start, and brings another pass.
    #[inline(always)]
    fn advance(&mut self, until: f64) -> Result<(), Error> {
        loop {
            let mut next = until;
            if self.pool.queue().len() > 0 {
                self.pass()?;
                if let Some(wake) = self.decisions.wake().filter(|&wake| wake > self.pool.now()) {
                    next = next.min(wake);
                }
            }
            if self.ends.next() < next {
                next = self.ends.next();
            }
            self.pool.set_time(next);
            while let Some(index) = self.ends.take_due(next) {
                self.release(index);
            }
            if next >= until {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn pass(&mut self) -> Result<(), Error> {
        self.pool.schedule(&mut self.policy, &mut self.decisions)?;
        let now = self.pool.now();
        for &ticket in self.decisions.starts() {
            let hidden = &self.jobs[ticket.index()];
            // After a long wait this is out of cache. Its two ends are fetched in the time of one.
            black_box((hidden.id.as_number().is_some(), hidden.measured_wait));
            let released = now + self.settings.rules.hold(hidden.run_time);
            self.ends.add(released, ticket.index())?;
            if let Some(ids) = &mut self.node_ids {
                ids.take(ticket, self.pool.job(ticket).map_or(0, |job| job.width));
            }
            self.monitor.started(ticket, now);
        }
        Ok(())
    }

    #[inline(always)]
    fn release(&mut self, index: usize) {
        let (hidden, outcome) = (&mut self.jobs[index], &mut self.outcome);
        let now = self.pool.now();
        let request = self.pool.release_in_place(index, &mut self.policy);
        let (Some(request), Some(run)) = (request, &mut outcome.execution) else {
            unreachable!("only running jobs are due for release");
        };
        let (ticket, allocated) = (request.ticket, request.start.unwrap_or(now));
        let delay = self.settings.rules.allocation_delay_s;
        (run.allocated, run.released) = (allocated, now);
        (run.start, run.end) = (allocated + delay, allocated + (delay + hidden.run_time));
        (outcome.submit, outcome.width) = (request.submit, Some(request.width));
        outcome.fate = if hidden.run_time < hidden.wanted {
            Fate::Killed
        } else {
            Fate::Completed
        };
        self.totals.finish(outcome);
        swap(&mut outcome.id, &mut hidden.id);
        swap(&mut outcome.user, &mut request.user);
        swap(&mut outcome.class, &mut request.class);
        (outcome.line, outcome.measured_run_time) = (hidden.line, Some(hidden.wanted));
        outcome.requested_time = known(hidden.requested_time);
        outcome.measured_wait = known(hidden.measured_wait);
        if let (Some(ids), Some(run)) = (&mut self.node_ids, &mut outcome.execution) {
            run.nodes = ids.give_back(ticket);
        }
        self.monitor.released(ticket, outcome);
        self.observer.observe(outcome);
    }
}

#[cold]
fn fault(job: &Job, run_time: f64) -> Error {
    let (id, line) = (job.id.clone(), job.line);
    let in_range = |time: &f64| time.abs() <= Simulator::MAX_TIME;
    match [job.submit, run_time]
        .into_iter()
        .find(|time| !in_range(time))
    {
        Some(time) => Error::TimeOutOfRange { id, line, time },
        None => Error::OutOfOrder {
            id,
            line,
            submit: job.submit,
        },
    }
}
