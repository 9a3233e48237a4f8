//! The event loop.

use std::borrow::Borrow;

use gridloom_core::{Execution, Fate, Job, JobOutcome, Label, Observer};
use gridloom_engine::Engine;
use gridloom_policy::batch::{Decisions, Policy, Pool, Request, Ticket};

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
    releases: Engine<Ticket>,
    /// The time of the first of `releases`; infinite if there is none.
    next_release: f64,
    node_ids: Option<NodeIds>,
    totals: Totals,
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
            releases: Engine::starting_at(-Simulator::MAX_TIME).expect("the limit is finite"),
            next_release: f64::INFINITY,
            node_ids: settings.node_ids.then(|| NodeIds::new(settings.nodes)),
            totals: Totals::new(settings.bounds()),
        }
    }

    pub(crate) fn simulate(
        mut self,
        jobs: impl IntoIterator<Item = impl Borrow<Job>>,
    ) -> Result<Summary, Error> {
        for job in jobs {
            self.submit(job.borrow())?;
        }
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
        let mut request = Request::new(width, rules.hold(limit.unwrap_or(wanted)));
        (request.user, request.class) = (job.user.clone(), job.class.clone());
        let ticket = self.pool.submit(request, &mut self.policy);
        if ticket.index() >= self.jobs.len() {
            self.jobs.resize_with(ticket.index() + 1, Hidden::default);
        }
        let hidden = &mut self.jobs[ticket.index()];
        (hidden.id, hidden.line) = (job.id.clone(), job.line);
        (hidden.run_time, hidden.wanted) = (rules.run_time(wanted, limit), wanted);
        hidden.requested_time = job.requested_time.unwrap_or(f64::NAN);
        hidden.measured_wait = job.wait.unwrap_or(f64::NAN);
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
    #[inline]
    fn advance(&mut self, until: f64) -> Result<(), Error> {
        loop {
            let mut next = until;
            if self.pool.queue().len() > 0 {
                self.pass()?;
                if let Some(wake) = self.decisions.wake().filter(|&wake| wake > self.pool.now()) {
                    next = next.min(wake);
                }
            }
            if self.next_release < next {
                next = self.next_release;
            }
            self.pool.set_time(next);
            while self.next_release <= next
                && let Some((_, ticket)) = self.releases.step()
            {
                self.next_release = self.releases.peek().map_or(f64::INFINITY, |(time, _)| time);
                self.release(ticket);
            }
            if next >= until {
                return Ok(());
            }
        }
    }

    #[inline]
    fn pass(&mut self) -> Result<(), Error> {
        self.pool.schedule(&mut self.policy, &mut self.decisions)?;
        let now = self.pool.now();
        for &ticket in self.decisions.starts() {
            let released = now + self.settings.rules.hold(self.jobs[ticket.index()].run_time);
            self.releases
                .schedule_at(released, ticket)
                .map_err(|error| Error::Setting(error.to_string()))?;
            self.next_release = if released < self.next_release {
                released
            } else {
                self.next_release
            };
            if let Some(ids) = &mut self.node_ids {
                ids.take(ticket, self.pool.job(ticket).map_or(0, |job| job.width));
            }
            self.monitor.started(ticket, now);
        }
        Ok(())
    }

    #[inline]
    fn release(&mut self, ticket: Ticket) {
        let Some(Request {
            submit,
            width,
            start: Some(allocated),
            user,
            class,
            ..
        }) = self.pool.release(ticket, &mut self.policy)
        else {
            unreachable!("only running jobs are due for release");
        };
        let hidden = &mut self.jobs[ticket.index()];
        let delay = self.settings.rules.allocation_delay_s;
        let mut execution =
            Execution::new(allocated + delay, allocated + (delay + hidden.run_time));
        (execution.allocated, execution.released) = (allocated, self.pool.now());
        if let Some(ids) = &mut self.node_ids {
            execution.nodes = ids.give_back(ticket);
        }
        let fate = if hidden.run_time < hidden.wanted {
            Fate::Killed
        } else {
            Fate::Completed
        };
        let mut outcome = JobOutcome::ran(std::mem::take(&mut hidden.id), submit, width, execution);
        (outcome.fate, outcome.line, outcome.user, outcome.class) =
            (fate, hidden.line, user, class);
        outcome.requested_time = known(hidden.requested_time);
        (outcome.measured_wait, outcome.measured_run_time) =
            (known(hidden.measured_wait), Some(hidden.wanted));
        self.totals.finish(&outcome);
        self.monitor.released(ticket, &outcome);
        self.observer.observe(&outcome);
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
