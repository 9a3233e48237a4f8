//! The event loop, with all that changes in a run except the policy.

use std::collections::BTreeMap;
use std::mem::take;

use gridloom_core::{Fate, Job, JobOutcome, Observer, PreemptedRun};
use gridloom_engine::Engine;
use gridloom_policy::batch::{Decisions, Moldable, Policy, Pool, Request, Ticket};

use crate::node_ids::NodeIds;
use crate::record::{self, Preemptions, Record};
use crate::{ClassId, Error, Recorder, Rules, Simulator};

/// A running job will give its nodes back, unless it has been preempted again by then.
#[derive(Debug, Clone, Copy)]
struct Release {
    ticket: Ticket,
    preemptions: u32,
    fate: Fate,
    run_time: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct State {
    rules: Rules,
    job_limit: usize,
    pool: Pool,
    /// The time of the pool once its clock has moved, and minus infinity before.
    earliest: f64,
    /// Those of the last pass.
    decisions: Decisions,
    /// Whether anything has happened since that pass.
    is_pass_due: bool,
    /// How often the policy has been woken since a job last arrived or ended.
    wakes: u32,
    /// The jobs that are submitted, but not yet due to join the queue.
    arrivals: Engine<Box<(Request, Record)>>,
    releases: Engine<Release>,
    /// By ticket index.
    records: Vec<Record>,
    preempted: BTreeMap<Ticket, Preemptions>,
    /// The outcomes of jobs that cannot run, until there is an observer to hear them.
    refused: Vec<JobOutcome>,
    node_ids: Option<NodeIds>,
    recorder: Recorder,
}

impl State {
    pub(crate) fn new(settings: &Simulator, recorder: Recorder) -> Result<Self, Error> {
        Ok(Self {
            rules: settings.rules,
            job_limit: settings.job_limit,
            pool: Pool::new(settings.nodes),
            earliest: f64::NEG_INFINITY,
            decisions: Decisions::new(),
            is_pass_due: false,
            wakes: 0,
            arrivals: Engine::starting_at(-Simulator::MAX_TIME).map_err(Error::of_time)?,
            releases: Engine::starting_at(-Simulator::MAX_TIME).map_err(Error::of_time)?,
            records: Vec::new(),
            preempted: BTreeMap::new(),
            refused: Vec::new(),
            node_ids: settings.node_ids.then(|| NodeIds::new(settings.nodes)),
            recorder,
        })
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The earliest time for which a job can still be submitted.
    pub(crate) fn earliest(&self) -> f64 {
        self.earliest
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub(crate) fn into_recorder(self) -> Recorder {
        self.recorder
    }

    pub(crate) fn attach(&mut self, policy: &mut impl Policy) {
        self.pool.attach(policy);
        (self.is_pass_due, self.wakes) = (true, 0);
    }

    /// Takes a job at any time from now on.
    pub(crate) fn submit(
        &mut self,
        job: &Job,
        moldable: Option<Moldable>,
        policy: &mut impl Policy,
    ) -> Result<(), Error> {
        let nodes = self.pool.nodes();
        let widest = if moldable.is_some() { u32::MAX } else { nodes };
        let (run_time, width) = match record::size(job, &self.rules, widest) {
            Ok(size) => size,
            Err(fate) => return self.refuse_later(job, fate),
        };
        self.check(job, run_time)?;
        let mut request = record::request(job, run_time, width, &self.rules);
        if let Some(moldable) = moldable {
            let Some(moldable) = moldable.within(nodes) else {
                return self.refuse_later(job, Fate::Rejected);
            };
            request = request.with_moldable(moldable);
        }
        self.accept(job, request, run_time, policy)
    }

    /// Takes the next of a series of jobs in order, and first plays everything before it.
    #[inline]
    pub(crate) fn feed(
        &mut self,
        job: &Job,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        match record::size(job, &self.rules, self.pool.nodes()) {
            Ok((run_time, width)) => {
                self.check(job, run_time)?;
                let request = record::request(job, run_time, width, &self.rules);
                self.play_until(job.submit, policy, observer)?;
                self.accept(job, request, run_time, policy)
            }
            Err(fate) => {
                observer.observe(&self.refuse(job, fate));
                Ok(())
            }
        }
    }

    #[inline]
    fn check(&self, job: &Job, run_time: f64) -> Result<(), Error> {
        let in_range = |time: f64| time.abs() <= Simulator::MAX_TIME;
        let (line, submit) = (job.line, job.submit);
        let times = [submit, run_time, job.eligible.unwrap_or(submit)];
        if let Some(time) = times.into_iter().find(|&time| !in_range(time)) {
            return Err(Error::TimeOutOfRange {
                id: job.id.clone(),
                line,
                time,
            });
        }
        if submit < self.earliest {
            return Err(Error::OutOfOrder {
                id: job.id.clone(),
                line,
                submit,
            });
        }
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, job: &Job, fate: Fate) -> JobOutcome {
        let mut outcome = JobOutcome::new(job, fate);
        outcome.width = self.rules.width_of(job);
        self.recorder.record(ClassId::NONE, &outcome);
        outcome
    }

    fn refuse_later(&mut self, job: &Job, fate: Fate) -> Result<(), Error> {
        let outcome = self.refuse(job, fate);
        self.refused.push(outcome);
        Ok(())
    }

    #[inline]
    fn accept(
        &mut self,
        job: &Job,
        request: Request,
        run_time: f64,
        policy: &mut impl Policy,
    ) -> Result<(), Error> {
        if self.arrivals.len() + self.pool.queue().len() + self.pool.running().len()
            >= self.job_limit
        {
            return Err(Error::TooManyJobs {
                limit: self.job_limit,
            });
        }
        let record = Record::new(job, run_time, self.recorder.class(job.class.as_ref())?);
        let due = job
            .eligible
            .map_or(job.submit, |eligible| eligible.max(job.submit));
        if due > self.earliest {
            return (self.arrivals.schedule_at(due, Box::new((request, record))))
                .map_err(Error::of_time);
        }
        self.enqueue(request, record, policy);
        Ok(())
    }

    #[inline]
    fn enqueue(&mut self, request: Request, record: Record, policy: &mut impl Policy) {
        self.recorder.enqueue(record.class, self.pool.now());
        let ticket = self.pool.submit(request, policy);
        match self.records.get_mut(ticket.index()) {
            Some(vacant) => *vacant = record,
            None => self.records.push(record),
        }
        (self.is_pass_due, self.wakes) = (true, 0);
    }

    pub(crate) fn step(
        &mut self,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<Option<f64>, Error> {
        self.refused
            .drain(..)
            .for_each(|job| observer.observe(&job));
        loop {
            if !self.advance(f64::INFINITY, policy, observer)? {
                return Ok(None);
            }
            // Otherwise this was only the time at which a preempted job would have ended.
            if self.is_pass_due {
                return Ok(Some(self.earliest));
            }
        }
    }

    pub(crate) fn run_until(
        &mut self,
        time: f64,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        self.refused
            .drain(..)
            .for_each(|job| observer.observe(&job));
        self.play_until(time, policy, observer)
    }

    pub(crate) fn finish(
        &mut self,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        self.run_until(f64::INFINITY, policy, observer)?;
        match self.pool.queue().len() {
            0 => Ok(()),
            queued => Err(Error::Stalled { queued }),
        }
    }

    fn play_until(
        &mut self,
        time: f64,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<(), Error> {
        while self.earliest < time && self.advance(time, policy, observer)? {}
        Ok(())
    }

    /// Finishes the present instant and begins the next, or the one at `horizon` if that is sooner.
    /// False if there is none. A job of no length ends in a further instant of the same time.
    #[inline]
    fn advance(
        &mut self,
        horizon: f64,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) -> Result<bool, Error> {
        if take(&mut self.is_pass_due) && self.pool.queue().len() > 0 {
            self.pass(policy)?;
        }
        let mut next = horizon;
        if let Some((time, _)) = self.releases.peek()
            && time < next
            && self.pool.running().len() > 0
        {
            next = time;
        }
        if let Some((time, _)) = self.arrivals.peek() {
            next = next.min(time);
        }
        if let Some(wake) = self
            .decisions
            .wake()
            .filter(|&wake| wake <= next && self.pool.queue().len() > 0)
        {
            self.wake(next == f64::INFINITY)?;
            next = wake;
        }
        if next == f64::INFINITY {
            return Ok(false);
        }

        self.pool.advance_to(next)?;
        self.earliest = next;
        while self.releases.peek().is_some_and(|(time, _)| time <= next)
            && let Some((_, release)) = self.releases.step()
        {
            self.release(release, policy, observer);
        }
        if !self.arrivals.is_empty() {
            self.admit_arrivals(policy);
        }
        Ok(true)
    }

    #[cold]
    fn admit_arrivals(&mut self, policy: &mut impl Policy) {
        while let Some((_, arrival)) = self.arrivals.step_until(self.pool.now()) {
            let (request, record) = *arrival;
            self.enqueue(request, record, policy);
        }
    }

    /// Counts a wake-up, so that a policy that does nothing else cannot keep a run going for ever.
    fn wake(&mut self, nothing_else_is_due: bool) -> Result<(), Error> {
        (self.is_pass_due, self.wakes) = (true, self.wakes + 1);
        if nothing_else_is_due && self.wakes > Simulator::MAX_IDLE_WAKES {
            Err(Error::Stalled {
                queued: self.pool.queue().len(),
            })
        } else if self.wakes > Simulator::MAX_WAKES {
            Err(Error::Setting(format!(
                "the policy asked for more than {} passes while no job arrived or ended",
                Simulator::MAX_WAKES
            )))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(crate) fn pass(&mut self, policy: &mut impl Policy) -> Result<(), Error> {
        self.is_pass_due = false;
        self.pool.schedule(policy, &mut self.decisions)?;
        for place in 0..self.decisions.preemptions().len() {
            self.preempt(self.decisions.preemptions()[place].0)?;
        }
        let now = self.pool.now();
        for job in self
            .decisions
            .starts()
            .iter()
            .filter_map(|&ticket| self.pool.job(ticket))
        {
            let record = &mut self.records[job.ticket.index()];
            let (fate, run_time) = record.ending(job, &self.rules);
            let hold = self.rules.hold(run_time) - job.held;
            let release = Release {
                ticket: job.ticket,
                preemptions: record.preemptions,
                fate,
                run_time,
            };
            (self.releases.schedule_at(now + hold.max(0.0), release)).map_err(Error::of_time)?;
            record.allocated = now;
            if let Some(ids) = &mut self.node_ids {
                ids.take(job.ticket, job.width);
            }
            self.recorder.dequeue(record.class, now);
        }
        Ok(())
    }

    #[cold]
    fn preempt(&mut self, ticket: Ticket) -> Result<(), Error> {
        let Some(job) = self.pool.job(ticket) else {
            return Ok(());
        };
        let (record, now) = (&mut self.records[ticket.index()], self.pool.now());
        if record.preemptions == Simulator::MAX_PREEMPTIONS {
            return Err(Error::Setting(format!(
                "the policy preempted job {} more than {} times",
                job.id,
                Simulator::MAX_PREEMPTIONS
            )));
        }
        record.preemptions += 1;
        let mut run = PreemptedRun::new(record.allocated, now);
        if let Some(ids) = &mut self.node_ids {
            run.nodes = ids.give_back(ticket);
        }
        let (_, run_time) = record.ending(job, &self.rules);
        let progress = Record::progress(job, run_time, &self.rules);
        self.preempted
            .entry(ticket)
            .or_default()
            .push(run, progress);
        self.recorder.enqueue(record.class, now);
        Ok(())
    }

    #[inline]
    fn release(
        &mut self,
        release: Release,
        policy: &mut impl Policy,
        observer: &mut impl Observer<JobOutcome>,
    ) {
        let Release {
            ticket,
            preemptions,
            fate,
            run_time,
        } = release;
        let record = self.records.get(ticket.index());
        let Some(record) = record.filter(|record| record.preemptions == preemptions) else {
            return;
        };
        let Some(job) = &mut self.pool.end(ticket, fate, run_time, policy) else {
            return;
        };
        let run = record.execution(job, run_time, self.pool.now(), &self.rules);
        let mut outcome = JobOutcome::ran(take(&mut job.id), job.submit, job.width, run);
        outcome.fate = fate;
        record.describe(job, &mut outcome);
        if let (Some(ids), Some(run)) = (&mut self.node_ids, &mut outcome.execution) {
            run.nodes = ids.give_back(ticket);
        }
        if preemptions > 0 {
            outcome.preempted = self.preempted.remove(&ticket).unwrap_or_default().runs;
        }
        self.recorder.record(record.class, &outcome);
        self.records.truncate(self.pool.table_len());
        (self.is_pass_due, self.wakes) = (true, 0);
        observer.observe(&outcome);
    }
}
