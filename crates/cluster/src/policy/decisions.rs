//! What a policy can do in a pass.

use std::collections::VecDeque;
use std::ops::Deref;

use crate::Error;
use crate::node_set::NodeSet;
use crate::state::{Cluster, Placer, Run, Ticket};

#[derive(Debug, Clone)]
pub(crate) enum Decision {
    Started(Ticket),
    Preempted(Ticket, Run),
}

/// The decisions that the simulation has yet to follow up, and the buffers that passes share.
#[derive(Debug, Clone, Default)]
pub(crate) struct Workspace {
    pub(crate) decisions: VecDeque<Decision>,
    pub(super) placer: Placer,
    pub(super) usable: NodeSet,
}

/// One scheduling pass. It dereferences to the [`Cluster`], which shows each decision at once.
#[derive(Debug)]
pub struct Decisions<'a> {
    pub(super) cluster: &'a mut Cluster,
    pub(super) workspace: &'a mut Workspace,
    pub(super) fault: Option<Error>,
    wake: f64,
}

impl Deref for Decisions<'_> {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        self.cluster
    }
}

impl<'a> Decisions<'a> {
    pub(crate) fn new(cluster: &'a mut Cluster, workspace: &'a mut Workspace) -> Self {
        Self {
            cluster,
            workspace,
            fault: None,
            wake: f64::INFINITY,
        }
    }

    /// Starts a queued job in the first of its partitions that has room for it, if its limits and
    /// the calendar allow, and says whether it did.
    pub fn try_start(&mut self, ticket: Ticket) -> bool {
        self.is_queued(ticket)
            && (0..self.request(ticket).needs.demands.len())
                .any(|demand| self.try_start_in(ticket, demand))
    }

    /// Takes a running job off its nodes, and says whether it was running. It is requeued, unless
    /// it forbids that or the site's mode for it is to cancel.
    pub fn preempt(&mut self, ticket: Ticket) -> bool {
        let run = self
            .job(ticket)
            .is_some()
            .then(|| self.cluster.stop(ticket))
            .flatten();
        run.map(|run| {
            self.workspace
                .decisions
                .push_back(Decision::Preempted(ticket, run))
        })
        .is_some()
    }

    /// Asks for a pass at `time`, should nothing happen before it. The request lasts until the
    /// next pass; the earliest of several counts, and a time that is not in the future is ignored.
    pub fn wake_at(&mut self, time: f64) {
        if time > self.now() {
            self.wake = self.wake.min(time);
        }
    }

    pub(super) fn try_start_in(&mut self, ticket: Ticket, demand: usize) -> bool {
        let (cluster, Workspace { placer, usable, .. }) = (&*self.cluster, &mut *self.workspace);
        let job = cluster.request(ticket);
        if job.never_starts || cluster.is_limited(&job.needs.demands[demand]) {
            return false;
        }
        cluster.usable(&job.needs.demands[demand], cluster.now, usable);
        let run = cluster.run_within(ticket, demand, usable, placer);
        run.map(|run| self.start(ticket, run)).is_some()
    }

    pub(super) fn start(&mut self, ticket: Ticket, run: Run) {
        self.cluster.start(ticket, run);
        self.workspace
            .decisions
            .push_back(Decision::Started(ticket));
    }

    /// When the policy wants its next pass.
    pub(crate) fn finish(self) -> Result<f64, Error> {
        self.fault.map_or(Ok(self.wake), Err)
    }
}
