//! The life of a job: from its arrival, through the queue and its nodes, to its outcome.

use gridloom_batch::{ClassId, Overrun};
use gridloom_core::{Execution, Fate, JobOutcome, Observer, PreemptedRun};
use gridloom_engine::Engine;

use crate::admission::Admission;
use crate::gates::{Gate, GateName, Gates};
use crate::measurements::Recorder;
use crate::policy::{Decision, Policy, Workspace};
use crate::site::PreemptMode;
use crate::state::{Cluster, Run, Ticket};
use crate::waits::WaitClocks;
use crate::{
    Attempt, Cause, Dependency, Ending, Error, Job, Outcome, Rejection, Resources, Simulator, Waits,
};

/// A job that is stopped this often is not requeued again, so that every run ends.
const MAX_ATTEMPTS: usize = 100_000;
/// After this many half-lives, past usage holds no job back.
const HALF_LIVES_REMEMBERED: f64 = 40.0;

#[derive(Debug, Clone, Copy)]
enum Event {
    Eligible(Ticket),
    End(Ticket),
    Cancel(Ticket),
    /// Its nodes have closed for ever.
    Reject(Ticket),
}

#[derive(Debug, Clone, Copy)]
enum Phase {
    /// Outside the queue, for this cause.
    Outside(Cause),
    /// With the readings of its wait clocks when it joined.
    Queued(Waits),
    Running,
}

/// What is known of a job and kept from the policy.
#[derive(Debug, Clone)]
struct Flight {
    outcome: Outcome,
    class: ClassId,
    /// How long it runs, after any time limit.
    run_time: f64,
    begin: f64,
    requeues: bool,
    unmet_dependencies: u32,
    gates: Vec<Gate>,
    is_through_gates: bool,
    phase: Phase,
    since: f64,
    /// Its end, or the time at which it becomes eligible.
    event: Option<gridloom_engine::Ticket>,
    cancellation: Option<gridloom_engine::Ticket>,
}

#[derive(Debug, Clone)]
pub(super) struct Jobs {
    pub(super) cluster: Cluster,
    pub(super) workspace: Workspace,
    pub(super) recorder: Recorder,
    settings: Simulator,
    /// By ticket index.
    flights: Vec<Option<Flight>>,
    events: Engine<Event>,
    admission: Admission,
    gates: Gates,
    clocks: WaitClocks,
    /// When a job last changed its phase.
    last_change: f64,
    /// When the limits that change with time are next looked at.
    next_tick: f64,
}

/// Schedulers write 0 or a huge value for "no limit".
fn time_limit(job: &Job) -> Option<f64> {
    job.base
        .requested_time
        .filter(|&time| time > 0.0 && time <= Simulator::MAX_TIME)
}

fn run_time(job: &Job) -> Option<f64> {
    job.base.run_time.filter(|&time| time >= 0.0)
}

fn outcome(job: &Job, width: Option<u32>) -> Outcome {
    let mut base = JobOutcome::new(&job.base, Fate::Completed);
    // Here a wait includes the time before a job is eligible, as one of its causes.
    (base.eligible, base.measured_wait, base.width) = (None, job.base.wait, width);
    Outcome {
        base,
        ending: Ending::Completed,
        partition: job.partitions.first().cloned(),
        account: job.account.clone(),
        qos: job.qos.clone(),
        held: Resources::default(),
        attempts: Vec::new(),
        causes: Waits::default(),
    }
}

impl Jobs {
    pub(super) fn new(settings: &Simulator, recorder: Recorder) -> Self {
        Self {
            cluster: Cluster::new(settings),
            workspace: Workspace::default(),
            recorder,
            settings: settings.clone(),
            flights: Vec::new(),
            events: Engine::starting_at(f64::MIN).unwrap_or_default(),
            admission: Admission::default(),
            gates: Gates::default(),
            clocks: WaitClocks::default(),
            last_change: f64::NEG_INFINITY,
            next_tick: f64::NEG_INFINITY,
        }
    }

    fn flight(&mut self, ticket: Ticket) -> &mut Flight {
        self.flights[ticket.index()]
            .as_mut()
            .expect("the job has not left")
    }

    fn schedule(&mut self, time: f64, event: Event) -> Option<gridloom_engine::Ticket> {
        self.events
            .schedule_cancellable_at(time.max(self.cluster.now), event)
            .ok()
    }

    /// When something next happens to the jobs that have arrived.
    pub(super) fn next_event(&self) -> f64 {
        if self.cluster.is_empty() {
            return f64::INFINITY;
        }
        let event = self.events.peek().map_or(f64::INFINITY, |(time, _)| time);
        let next = event.min(self.cluster.calendar.next_edge());
        let memory = HALF_LIVES_REMEMBERED * self.cluster.site().priority.half_life;
        let limits_may_ease = self.cluster.counters.any_over_time
            && self.cluster.queue().len() > 0
            && (self.cluster.running().len() > 0 || self.next_tick < self.last_change + memory);
        if limits_may_ease {
            next.min(self.next_tick)
        } else {
            next
        }
    }

    /// Moves from the instant `from` to the instant `to`, and applies what is due there.
    pub(super) fn advance(
        &mut self,
        from: f64,
        to: f64,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) {
        self.cluster.now = from;
        self.clocks.sample(&self.cluster, to);
        self.cluster.now = to;
        if to >= self.next_tick {
            // The step grows through a long quiet time, so that the ticks in it are few.
            let quiet = if self.cluster.is_empty() {
                0.0
            } else {
                to - self.last_change
            };
            self.next_tick = to + self.cluster.site().priority.period.max(quiet / 1024.0);
            self.cluster.ticks += u64::from(self.cluster.counters.any_over_time);
        }
        while let Some((_, event)) = self.events.step_until(to) {
            match event {
                Event::Eligible(ticket) => self.become_eligible(ticket, policy),
                Event::End(ticket) => {
                    if let Some(run) = self.cluster.stop(ticket) {
                        self.end_attempt(ticket, run, policy);
                        self.leave(ticket, None, policy, observer);
                    }
                }
                Event::Cancel(ticket) => {
                    self.leave(ticket, Some(Ending::Cancelled), policy, observer)
                }
                Event::Reject(ticket) => self.leave(
                    ticket,
                    Some(Ending::Rejected(Rejection::Closed)),
                    policy,
                    observer,
                ),
            }
        }
        if self.cluster.calendar.next_edge() <= to {
            self.follow_calendar(policy, observer);
        }
    }

    fn follow_calendar(&mut self, policy: &mut impl Policy, observer: &mut impl Observer<Outcome>) {
        let lasting = self.cluster.calendar.lasting.clone();
        let failed = self.cluster.calendar.advance(self.cluster.now);
        self.cluster.changes += 1;
        let struck = self.cluster.running().filter(|job| {
            job.shares()
                .iter()
                .any(|share| failed.has_any(share.nodes()))
        });
        for ticket in struck.map(|job| job.ticket).collect::<Vec<_>>() {
            if let Some(run) = self.cluster.stop(ticket) {
                self.interrupt(ticket, run, (Ending::NodeFailure, true), policy, observer);
            }
        }
        if lasting != self.cluster.calendar.lasting {
            let queued = self.cluster.queue().map(|job| job.ticket);
            for ticket in queued
                .filter(|&ticket| self.is_shut_out(ticket))
                .collect::<Vec<_>>()
            {
                self.leave(
                    ticket,
                    Some(Ending::Rejected(Rejection::Closed)),
                    policy,
                    observer,
                );
            }
        }
    }

    /// Whether the nodes that could run a job have closed for ever.
    fn is_shut_out(&self, ticket: Ticket) -> bool {
        let (cluster, job) = (&self.cluster, self.cluster.request(ticket));
        (cluster.calendar.lasting.as_ref()).is_some_and(|lasting| {
            !job.needs
                .demands
                .iter()
                .any(|demand| demand.fits(&cluster.layout.empty, lasting))
        })
    }

    /// Counts a job of which too little is known, and says whether this is one.
    pub(super) fn skip(
        &mut self,
        job: &Job,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<bool, Error> {
        let width = self.settings.rules.width_of(&job.base);
        let fate = match (run_time(job).or(job.cancel_after), width) {
            (None, _) => Fate::NoRunTime,
            (_, None) => Fate::NoWidth,
            _ => return Ok(false),
        };
        let mut outcome = outcome(job, width);
        (outcome.base.fate, outcome.ending) = (fate, Ending::Skipped);
        let class = self.recorder.class(job)?;
        self.recorder.record(class, &outcome);
        observer.observe(&outcome);
        Ok(true)
    }

    pub(super) fn arrive(
        &mut self,
        job: &Job,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<(), Error> {
        let (now, width) = (self.cluster.now, self.settings.rules.width_of(&job.base));
        let (class, limit) = (self.recorder.class(job)?, time_limit(job));
        let mut outcome = outcome(job, width);
        let needs = match self
            .admission
            .needs(job, width.unwrap_or(1), limit, &mut self.cluster)
        {
            Ok(needs) => needs,
            Err(reason) => {
                (outcome.base.fate, outcome.ending) = (Fate::Rejected, Ending::Rejected(reason));
                self.recorder.record(class, &outcome);
                observer.observe(&outcome);
                return Ok(());
            }
        };
        self.recorder.admit(class, needs.lacks, now);
        (outcome.account, outcome.qos) = (needs.account.clone(), needs.qos_name.clone());
        outcome.partition = Some(needs.demands[0].partition_name.clone());

        let scheduler = &self.settings.site().scheduler;
        let wanted = run_time(job).unwrap_or(0.0);
        let kills = self.settings.rules.overrun == Overrun::Kill;
        let allowed = limit.filter(|_| kills).map_or(wanted, |limit| {
            wanted.min(limit + scheduler.over_time_limit)
        });
        if allowed < wanted {
            outcome.ending = Ending::TimedOut;
        }
        let mut gates = needs.demands[0].gates.clone();
        gates.extend(job.array.as_ref().and_then(|array| {
            let max = array.throttle.filter(|&max| max > 0)?;
            Some(Gate {
                name: GateName::Array(array.id.clone()),
                max,
            })
        }));
        gates.extend(
            job.dependencies
                .iter()
                .find_map(|dependency| match dependency {
                    Dependency::Singleton(name) => Some(Gate {
                        name: GateName::Singleton(job.base.user.clone(), name.clone()),
                        max: 1,
                    }),
                    _ => None,
                }),
        );
        let requeues = job.requeue.unwrap_or(scheduler.requeue);

        let ticket = self.cluster.add(job, needs, run_time(job).is_none());
        let unmet_dependencies = self
            .gates
            .arrive(self.cluster.request(ticket), &job.dependencies);
        let flight = Flight {
            outcome,
            class,
            run_time: allowed,
            begin: job.base.eligible.unwrap_or(now),
            requeues,
            unmet_dependencies,
            gates,
            is_through_gates: false,
            phase: Phase::Outside(Cause::Dependency),
            since: now,
            event: None,
            cancellation: job
                .cancel_after
                .and_then(|after| self.schedule(now + after, Event::Cancel(ticket))),
        };
        if ticket.index() == self.flights.len() {
            self.flights.push(None);
        }
        self.flights[ticket.index()] = Some(flight);
        if unmet_dependencies == 0 {
            self.await_begin(ticket, Cause::Hold, policy);
        }
        Ok(())
    }

    /// Moves a job to another phase, and counts the time that it spent in the last.
    fn enter(&mut self, ticket: Ticket, phase: Phase) {
        let now = self.cluster.now;
        let Some(flight) = &mut self.flights[ticket.index()] else {
            return;
        };
        let (causes, since) = (&mut flight.outcome.causes, flight.since);
        match &flight.phase {
            Phase::Outside(cause) => causes[*cause] += now - since,
            Phase::Queued(readings) => {
                *causes +=
                    &self
                        .clocks
                        .leave(&self.cluster.request(ticket).needs, since, readings, now);
            }
            Phase::Running => causes[Cause::Preemption] += now - since,
        }
        (flight.phase, flight.since) = (phase, now);
        self.last_change = now;
        self.next_tick = self
            .next_tick
            .min(now + self.settings.site().priority.period);
    }

    fn await_begin(&mut self, ticket: Ticket, cause: Cause, policy: &mut impl Policy) {
        let begin = self.flight(ticket).begin;
        if begin > self.cluster.now {
            self.enter(ticket, Phase::Outside(cause));
            self.flight(ticket).event = self.schedule(begin, Event::Eligible(ticket));
        } else {
            self.become_eligible(ticket, policy);
        }
    }

    fn become_eligible(&mut self, ticket: Ticket, policy: &mut impl Policy) {
        self.cluster.request_mut(ticket).eligible = self.cluster.now;
        self.join_queue(ticket, policy);
    }

    fn join_queue(&mut self, ticket: Ticket, policy: &mut impl Policy) {
        let Some(flight) = &mut self.flights[ticket.index()] else {
            return;
        };
        if !flight.is_through_gates
            && let Some(gate) = self.gates.enter(ticket, &flight.gates)
        {
            let is_singleton = matches!(gate.name, GateName::Singleton(..));
            return self.enter(
                ticket,
                Phase::Outside(if is_singleton {
                    Cause::Dependency
                } else {
                    Cause::Limit
                }),
            );
        }
        flight.is_through_gates = true;
        if self.is_shut_out(ticket) {
            // It leaves by an event, so that a long chain of such jobs takes no deep recursion.
            self.flight(ticket).event = self.schedule(self.cluster.now, Event::Reject(ticket));
            return;
        }
        let readings = self
            .clocks
            .join(&self.cluster.request(ticket).needs, self.cluster.now);
        self.enter(ticket, Phase::Queued(readings));
        self.cluster.enqueue(ticket);
        policy.on_submit(&self.cluster, self.cluster.request(ticket));
    }

    fn meet_dependencies(&mut self, tickets: Vec<Ticket>, policy: &mut impl Policy) {
        for ticket in tickets {
            if self.cluster.job(ticket).is_some() {
                let unmet = &mut self.flight(ticket).unmet_dependencies;
                *unmet -= 1;
                if *unmet == 0 {
                    self.await_begin(ticket, Cause::Hold, policy);
                }
            }
        }
    }

    /// Follows up the decisions of a pass, and says whether any of them stopped a job.
    pub(super) fn carry_out(
        &mut self,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) -> bool {
        let mut any_stopped = false;
        while let Some(decision) = self.workspace.decisions.pop_front() {
            match decision {
                Decision::Started(ticket) => self.begin_attempt(ticket, policy),
                Decision::Preempted(ticket, run) => {
                    let demand = &self.cluster.request(ticket).needs.demands[run.demand];
                    let requeues = self
                        .cluster
                        .layout
                        .preempt_mode(demand.partition, demand.qos)
                        != PreemptMode::Cancel;
                    self.recorder.count_preemption();
                    self.interrupt(ticket, run, (Ending::Preempted, requeues), policy, observer);
                    any_stopped = true;
                }
            }
        }
        any_stopped
    }

    fn begin_attempt(&mut self, ticket: Ticket, policy: &mut impl Policy) {
        let now = self.cluster.now;
        self.enter(ticket, Phase::Running);
        let end = now + self.flight(ticket).run_time;
        let event = self.schedule(end, Event::End(ticket));
        let flight = self.flight(ticket);
        flight.event = event;
        let (class, is_first, cancellation) = (
            flight.class,
            flight.outcome.attempts.is_empty(),
            flight.cancellation.take(),
        );
        cancellation.map(|event| self.events.cancel(event));
        self.recorder.pool.dequeue(class, now);
        if is_first {
            let freed = self.gates.start(self.cluster.request(ticket));
            self.meet_dependencies(freed, policy);
        }
    }

    fn end_attempt(&mut self, ticket: Ticket, run: Run, policy: &mut impl Policy) {
        let job = self.cluster.request(ticket);
        policy.on_release(&self.cluster, job);
        let partition = job.needs.demands[run.demand].partition_name.clone();
        let (start, end) = (run.start, self.cluster.now);
        self.last_change = end;
        self.next_tick = self
            .next_tick
            .min(end + self.settings.site().priority.period);
        let outcome = &mut self.flight(ticket).outcome;
        outcome.partition = Some(partition);
        outcome.attempts.push(Attempt {
            start,
            end,
            shares: run.shares,
        });
    }

    /// Requeues a job that was stopped, if both the cause and the job allow it, or else ends it.
    fn interrupt(
        &mut self,
        ticket: Ticket,
        run: Run,
        (ending, may_requeue): (Ending, bool),
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) {
        self.end_attempt(ticket, run, policy);
        let (now, delay) = (
            self.cluster.now,
            self.settings.site().scheduler.requeue_delay,
        );
        let flight = self.flight(ticket);
        if !(may_requeue && flight.requeues && flight.outcome.attempts.len() < MAX_ATTEMPTS) {
            return self.leave(ticket, Some(ending), policy, observer);
        }
        flight.begin = now + delay;
        let (class, end) = (flight.class, flight.event.take());
        end.map(|event| self.events.cancel(event));
        self.recorder.pool.enqueue(class, now);
        self.await_begin(ticket, Cause::Preemption, policy);
    }

    /// Gives the outcome of a job that is not on its nodes. With no `ending`, it ran to its end.
    fn leave(
        &mut self,
        ticket: Ticket,
        ending: Option<Ending>,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) {
        let ran = matches!(self.flight(ticket).phase, Phase::Running);
        if !ran {
            self.enter(ticket, Phase::Running);
            let class = self.flight(ticket).class;
            self.recorder.pool.dequeue(class, self.cluster.now);
        }
        if self.cluster.is_queued(ticket) {
            self.cluster.dequeue(ticket);
            policy.on_cancel(&self.cluster, self.cluster.request(ticket));
        }
        let Some(mut flight) = self.flights[ticket.index()].take() else {
            return;
        };
        for event in [
            flight.event.filter(|_| ending.is_some()),
            flight.cancellation,
        ]
        .into_iter()
        .flatten()
        {
            self.events.cancel(event);
        }
        let job = self.cluster.request(ticket);
        let mut freed = if flight.outcome.attempts.is_empty() {
            self.gates.start(job)
        } else {
            Vec::new()
        };
        freed.append(&mut self.gates.end(job));
        self.cluster.remove(ticket);

        self.complete(&mut flight.outcome, ending, ran);
        self.recorder.record(flight.class, &flight.outcome);
        observer.observe(&flight.outcome);

        self.meet_dependencies(freed, policy);
        if flight.is_through_gates {
            self.gates.exit(&flight.gates);
            for gate in &flight.gates {
                while let Some(next) = self.gates.next_in_line(gate) {
                    if self.cluster.job(next).is_some() {
                        self.join_queue(next, policy);
                    }
                }
            }
        }
    }

    fn complete(&self, outcome: &mut Outcome, ending: Option<Ending>, ran: bool) {
        if let Some(ending) = ending {
            outcome.ending = ending;
        }
        outcome.base.fate = match outcome.ending {
            Ending::Completed => Fate::Completed,
            Ending::Rejected(_) => Fate::Rejected,
            Ending::Cancelled => Fate::NoRunTime,
            _ => Fate::Killed,
        };
        let nodes = |attempt: &Attempt| {
            let shares = attempt.shares.iter().filter(|_| self.settings.node_ids);
            shares
                .map(|share| share.first..=share.nodes().end - 1)
                .collect()
        };
        if let Some((last, earlier)) = outcome.attempts.split_last().filter(|_| ran) {
            let mut execution = Execution::new(last.start, last.end);
            execution.nodes = nodes(last);
            for attempt in earlier {
                let mut run = PreemptedRun::new(attempt.start, attempt.end);
                run.nodes = nodes(attempt);
                outcome.base.preempted.push(run);
            }
            outcome.held = Resources::of(&last.shares);
            (outcome.base.width, outcome.base.execution) =
                (Some(outcome.held.cores), Some(execution));
        }
    }

    /// With nothing to come, rejects the waiting jobs that nothing could ever start.
    pub(super) fn reject_stranded(
        &mut self,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) -> Result<(), Error> {
        let cluster = &self.cluster;
        let reason = |ticket| match cluster.obstacle(ticket)? {
            Cause::Priority if cluster.can_start(ticket) => None,
            Cause::Priority | Cause::Limit => Some((ticket, Rejection::LimitUsedUp)),
            _ => Some((ticket, Rejection::Closed)),
        };
        let stranded: Vec<(Ticket, Rejection)> = match cluster.queue().len() {
            0 => cluster
                .tickets()
                .min()
                .map(|ticket| (ticket, Rejection::Dependency))
                .into_iter()
                .collect(),
            _ => cluster
                .queue()
                .filter_map(|job| reason(job.ticket))
                .collect(),
        };
        if stranded.is_empty() {
            return Err(Error::Stalled {
                queued: cluster.queue().len(),
            });
        }
        for (ticket, reason) in stranded {
            self.leave(ticket, Some(Ending::Rejected(reason)), policy, observer);
        }
        Ok(())
    }
}
