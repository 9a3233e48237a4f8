//! A job's way into the queue: past its dependencies, its begin time and its gates.

use super::{Event, Jobs, Phase};
use crate::Cause;
use crate::gates::GateName;
use crate::policy::Policy;
use crate::state::Ticket;

impl Jobs {
    pub(super) fn meet_dependencies(&mut self, tickets: Vec<Ticket>, policy: &mut impl Policy) {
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

    pub(super) fn await_begin(&mut self, ticket: Ticket, cause: Cause, policy: &mut impl Policy) {
        let begin = self.flight(ticket).begin;
        if begin > self.cluster.now {
            self.enter(ticket, Phase::Outside(cause));
            self.flight(ticket).event = self.schedule(begin, Event::Eligible(ticket));
        } else {
            self.become_eligible(ticket, policy);
        }
    }

    pub(super) fn become_eligible(&mut self, ticket: Ticket, policy: &mut impl Policy) {
        self.cluster.request_mut(ticket).eligible = self.cluster.now;
        self.join_queue(ticket, policy);
    }

    pub(super) fn join_queue(&mut self, ticket: Ticket, policy: &mut impl Policy) {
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
}
