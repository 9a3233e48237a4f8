//! A job's stays on its nodes: their starts, their ends, and what cuts them short.

use gridloom_core::Observer;

use super::{Event, Jobs, Phase};
use crate::policy::{Decision, Policy};
use crate::site::PreemptMode;
use crate::state::{Run, Ticket};
use crate::{Attempt, Cause, Ending, Outcome};

/// A job that is stopped this often is not requeued again, so that every run ends.
const MAX_ATTEMPTS: usize = 100_000;

impl Jobs {
    /// Follows up the decisions of a pass, and says whether any of them stopped a job.
    pub(in crate::simulation) fn carry_out(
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

    pub(super) fn end_attempt(&mut self, ticket: Ticket, run: Run, policy: &mut impl Policy) {
        let job = self.cluster.request(ticket);
        policy.on_release(&self.cluster, job);
        let partition = job.needs.demands[run.demand].partition_name.clone();
        let (start, end) = (run.start, self.cluster.now);
        self.note_change();
        let outcome = &mut self.flight(ticket).outcome;
        outcome.partition = Some(partition);
        outcome.attempts.push(Attempt {
            start,
            end,
            shares: run.shares,
        });
    }

    /// Requeues a job that was stopped, if both the cause and the job allow it, or else ends it.
    pub(super) fn interrupt(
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
}
