//! What becomes of jobs when their nodes close.

use gridloom_core::Observer;

use super::Jobs;
use crate::policy::Policy;
use crate::state::Ticket;
use crate::{Ending, Outcome, Rejection};

impl Jobs {
    pub(super) fn follow_calendar(
        &mut self,
        policy: &mut impl Policy,
        observer: &mut impl Observer<Outcome>,
    ) {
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
    pub(super) fn is_shut_out(&self, ticket: Ticket) -> bool {
        let (cluster, job) = (&self.cluster, self.cluster.request(ticket));
        (cluster.calendar.lasting.as_ref()).is_some_and(|lasting| {
            !job.needs
                .demands
                .iter()
                .any(|demand| demand.fits(&cluster.layout.empty, lasting))
        })
    }
}
