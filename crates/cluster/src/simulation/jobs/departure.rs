//! A job's departure, and its outcome.

use gridloom_core::{Execution, Fate, Observer, PreemptedRun};

use super::{Jobs, Phase};
use crate::policy::Policy;
use crate::state::Ticket;
use crate::{Attempt, Cause, Ending, Error, Outcome, Rejection, Resources};

impl Jobs {
    /// Gives the outcome of a job that is not on its nodes. With no `ending`, it ran to its end.
    pub(super) fn leave(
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
    pub(in crate::simulation) fn reject_stranded(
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
