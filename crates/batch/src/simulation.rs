//! The event loop.

use gridloom_core::{Execution, Fate, Job, JobOutcome, Label, Observer};
use gridloom_engine::Engine;
use gridloom_policy::batch::{Decisions, Policy, Pool, Request, Ticket};

use crate::node_ids::NodeIds;
use crate::recorder::{ClassId, Recorder};
use crate::rules::{known_run_time, time_limit};
use crate::{Error, Rules, Simulator};

/// What the simulator knows of a queued or running job, and the policy does not.
#[derive(Debug, Clone)]
struct Record {
    id: Label,
    line: Option<u64>,
    class: ClassId,
    /// How long it runs here, which its time limit may have cut short.
    run_time: f64,
    measured_run_time: f64,
    requested_time: Option<f64>,
    measured_wait: Option<f64>,
}

pub(crate) struct Simulation<P> {
    rules: Rules,
    policy: P,
    pool: Pool,
    decisions: Decisions,
    /// By ticket index.
    records: Vec<Record>,
    /// When the running jobs will really give their nodes back.
    releases: Engine<Ticket>,
    node_ids: Option<NodeIds>,
    recorder: Recorder,
}

impl<P: Policy> Simulation<P> {
    pub(crate) fn new(settings: &Simulator, policy: P, recorder: Recorder) -> Self {
        let mut pool = Pool::new(settings.nodes);
        pool.set_time(f64::NEG_INFINITY);
        Self {
            rules: settings.rules,
            policy,
            pool,
            decisions: Decisions::new(),
            records: Vec::new(),
            releases: Engine::starting_at(-Simulator::MAX_TIME).expect("the limit is finite"),
            node_ids: settings.node_ids.then(|| NodeIds::new(settings.nodes)),
            recorder,
        }
    }

    pub(crate) fn finish(
        mut self,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<Recorder, Error> {
        self.advance(f64::INFINITY, observer)?;
        match self.pool.queue().len() {
            0 => Ok(self.recorder),
            queued => Err(Error::Stalled { queued }),
        }
    }

    pub(crate) fn submit(
        &mut self,
        job: &Job,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        let (wanted, width) = match (known_run_time(job), self.rules.width_of(job)) {
            (Some(run_time), Some(width)) if width <= self.pool.nodes() => (run_time, width),
            (run_time, width) => {
                let fate = match (run_time, width) {
                    (None, _) => Fate::NoRunTime,
                    (_, None) => Fate::NoWidth,
                    _ => Fate::Rejected,
                };
                let mut outcome = JobOutcome::new(job, fate);
                outcome.width = width;
                self.recorder.record(ClassId::NONE, &outcome);
                observer.observe(&outcome);
                return Ok(());
            }
        };
        check_times(job, wanted, self.pool.now())?;
        if job.submit > self.pool.now() {
            self.advance(job.submit, observer)?;
        }

        let limit = time_limit(job.requested_time);
        let mut request = Request::new(width, self.rules.hold(limit.unwrap_or(wanted)));
        (request.user, request.class) = (job.user.clone(), job.class.clone());
        let record = Record {
            id: job.id.clone(),
            line: job.line,
            class: self.recorder.class(job.class.as_ref())?,
            run_time: self.rules.run_time(wanted, limit),
            measured_run_time: wanted,
            requested_time: job.requested_time,
            measured_wait: job.wait,
        };
        self.recorder.enqueue(record.class, job.submit);
        let ticket = self.pool.submit(request, &mut self.policy);
        match self.records.get_mut(ticket.index()) {
            Some(vacant) => *vacant = record,
            None => self.records.push(record),
        }
        Ok(())
    }

    /// Closes the present instant, plays all those before `until`, and opens that one with its
    /// releases. A job of no length ends in the instant of its start, and brings another pass.
    fn advance(
        &mut self,
        until: f64,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        loop {
            self.pass()?;
            let wake = self.decisions.wake().filter(|&wake| wake > self.pool.now());
            let release = self.releases.peek().map(|(time, _)| time);
            let next = [wake, release].into_iter().flatten().fold(until, f64::min);
            self.pool.set_time(next);
            while let Some((_, ticket)) = self.releases.step_until(next) {
                self.release(ticket, observer);
            }
            if next >= until {
                return Ok(());
            }
        }
    }

    fn pass(&mut self) -> Result<(), Error> {
        self.pool.schedule(&mut self.policy, &mut self.decisions)?;
        let now = self.pool.now();
        for &ticket in self.decisions.starts() {
            let record = &self.records[ticket.index()];
            (self
                .releases
                .schedule_at(now + self.rules.hold(record.run_time), ticket))
            .map_err(|error| Error::Setting(error.to_string()))?;
            if let Some(ids) = &mut self.node_ids {
                ids.take(ticket, self.pool.job(ticket).map_or(0, |job| job.width));
            }
            self.recorder.dequeue(record.class, now);
        }
        Ok(())
    }

    fn release(&mut self, ticket: Ticket, observer: &mut impl Observer<JobOutcome>) {
        let Some(job) = self.pool.release(ticket, &mut self.policy) else {
            return;
        };
        let (record, now) = (&self.records[ticket.index()], self.pool.now());
        let (allocated, delay) = (job.start.unwrap_or(now), self.rules.allocation_delay_s);
        let mut run = Execution::new(allocated + delay, allocated + (delay + record.run_time));
        (run.allocated, run.released) = (allocated, now);
        if let Some(ids) = &mut self.node_ids {
            run.nodes = ids.give_back(ticket);
        }
        let mut outcome = JobOutcome::ran(record.id.clone(), job.submit, job.width, run);
        if record.run_time < record.measured_run_time {
            outcome.fate = Fate::Killed;
        }
        (outcome.line, outcome.user, outcome.class) = (record.line, job.user, job.class);
        outcome.requested_time = record.requested_time;
        outcome.measured_wait = record.measured_wait;
        outcome.measured_run_time = Some(record.measured_run_time);
        self.recorder.record(record.class, &outcome);
        observer.observe(&outcome);
    }
}

#[inline]
fn check_times(job: &Job, run_time: f64, now: f64) -> Result<(), Error> {
    let (line, submit) = (job.line, job.submit);
    let in_range = |time: &f64| time.abs() <= Simulator::MAX_TIME;
    if let Some(time) = [submit, run_time].into_iter().find(|time| !in_range(time)) {
        let id = job.id.clone();
        Err(Error::TimeOutOfRange { id, line, time })
    } else if submit < now {
        let id = job.id.clone();
        Err(Error::OutOfOrder { id, line, submit })
    } else {
        Ok(())
    }
}
