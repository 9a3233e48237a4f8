//! The event loop.

use std::borrow::Borrow;

use gridloom_core::{Execution, Fate, Job, JobOutcome, Observer};
use gridloom_engine::Engine;
use gridloom_policy::batch::{Decisions, Policy, Pool, Request, Ticket};

use crate::node_ids::NodeIds;
use crate::rules::{known_run_time, time_limit};
use crate::summary::Totals;
use crate::{Error, Simulator, Summary};

/// Hears of changes to the queue, in time order, which outcomes alone cannot give.
pub(crate) trait Monitor {
    #[inline]
    fn queued(&mut self, _: Ticket, _: &JobOutcome) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn started(&mut self, _: Ticket, _now: f64) {}

    #[inline]
    fn released(&mut self, _: Ticket, _: &JobOutcome) {}
}

impl Monitor for () {}

/// A queued or running job.
struct InFlight {
    outcome: JobOutcome,
    run_time: f64,
}

pub(crate) struct Run<'a, P, O, M> {
    settings: &'a Simulator,
    policy: P,
    observer: O,
    monitor: &'a mut M,
    pool: Pool,
    decisions: Decisions,
    /// By ticket index.
    jobs: Vec<InFlight>,
    releases: Engine<Ticket>,
    /// When the policy asked to run next; infinite if it did not.
    wake: f64,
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
            wake: f64::INFINITY,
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
        let run_time = rules.run_time(wanted, limit);
        self.totals.admit(
            job.submit,
            limit.is_none(),
            limit.is_some_and(|limit| limit < wanted),
        );
        let mut request = Request::new(width, rules.hold(limit.unwrap_or(wanted)));
        (request.user, request.class) = (job.user.clone(), job.class.clone());
        let ticket = self.pool.submit(request, &mut self.policy);

        if ticket.index() >= self.jobs.len() {
            self.grow(ticket.index() + 1);
        }
        let entry = &mut self.jobs[ticket.index()];
        entry.run_time = run_time;
        entry.outcome = JobOutcome::new(
            job,
            if run_time < wanted {
                Fate::Killed
            } else {
                Fate::Completed
            },
        );
        entry.outcome.width = Some(width);
        self.monitor.queued(ticket, &entry.outcome)
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let blank = || InFlight {
            outcome: JobOutcome::new(&Job::default(), Fate::Completed),
            run_time: 0.0,
        };
        self.jobs.resize_with(len, blank);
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
            self.wake = f64::INFINITY;
            if self.pool.queue().len() > 0 {
                self.pass()?;
            }
            let mut next = if self.wake < until { self.wake } else { until };
            if let Some((time, _)) = self.releases.peek()
                && time < next
            {
                next = time;
            }
            self.pool.set_time(next);
            while let Some((_, ticket)) = self.releases.step_until(next) {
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
        let (now, rules) = (self.pool.now(), &self.settings.rules);
        if let Some(wake) = self.decisions.wake().filter(|&wake| wake > now) {
            self.wake = wake;
        }
        for &ticket in self.decisions.starts() {
            let InFlight { outcome, run_time } = &mut self.jobs[ticket.index()];
            let delay = rules.allocation_delay_s;
            let mut execution = Execution::new(now + delay, now + (delay + *run_time));
            execution.allocated = now;
            execution.released = now + rules.hold(*run_time);
            if let Some(ids) = &mut self.node_ids {
                execution.nodes = ids.take(outcome.width.unwrap_or(0));
            }
            self.releases
                .schedule_at(execution.released, ticket)
                .map_err(|error| Error::Invalid(error.to_string()))?;
            outcome.execution = Some(execution);
            self.monitor.started(ticket, now);
        }
        Ok(())
    }

    #[inline]
    fn release(&mut self, ticket: Ticket) {
        self.pool.release(ticket, &mut self.policy);
        let outcome = &self.jobs[ticket.index()].outcome;
        if let (Some(ids), Some(execution)) = (&mut self.node_ids, &outcome.execution) {
            ids.give_back(&execution.nodes);
        }
        self.totals.finish(outcome);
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
