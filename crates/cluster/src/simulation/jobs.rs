//! The jobs in flight, and the events that move them from one phase to the next.

mod arrival;
mod attempts;
mod closures;
mod departure;
mod eligibility;

use gridloom_batch::ClassId;
use gridloom_core::Observer;
use gridloom_engine::Engine;

use crate::admission::Admission;
use crate::gates::{Gate, Gates};
use crate::measurements::Recorder;
use crate::policy::{Policy, Workspace};
use crate::state::{Cluster, Ticket};
use crate::waits::WaitClocks;
use crate::{Cause, Ending, Outcome, Rejection, Simulator, Waits};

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
        self.note_change();
    }

    fn note_change(&mut self) {
        self.last_change = self.cluster.now;
        let period = self.settings.site().priority.period;
        self.next_tick = self.next_tick.min(self.last_change + period);
    }
}
