//! A job as a policy sees it.

use std::sync::Arc;

use gridloom_core::Label;

use super::Amounts;
use crate::admission::{Demand, Needs};
use crate::{Resources, Share};

/// Names a job from its submission until it leaves. Tickets sort in the order of submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ticket {
    pub(super) serial: u64,
    pub(super) slot: u32,
}

impl Ticket {
    /// A small index that no other job on the site has, for tables kept beside it. An index is
    /// given out again after its job has left.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// A job as a scheduler knows it, which is without its run time.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// Its name on the site.
    pub ticket: Ticket,
    /// Its name in its trace.
    pub id: Label,
    /// When it was submitted, in seconds.
    pub submit: f64,
    /// When it last became eligible, in seconds.
    pub eligible: f64,
    /// Who submitted it.
    pub user: Option<Label>,
    /// Its class.
    pub class: Option<Label>,
    /// The array of which it is a task.
    pub array: Option<Label>,
    /// What is taken from its priority.
    pub nice: i32,
    /// Whether it only holds a place: the log says that it was cancelled before it started.
    pub never_starts: bool,
    pub(crate) needs: Arc<Needs>,
    pub(crate) run: Option<Run>,
}

/// A job's present stay on its nodes.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    /// Which of its demands was met.
    pub(crate) demand: usize,
    pub(crate) start: f64,
    pub(crate) expected_end: f64,
    pub(crate) shares: Vec<Share>,
    pub(crate) amounts: Amounts,
}

impl Request {
    /// The demand that was met or, while it waits, its first.
    pub(crate) fn demand(&self) -> &Demand {
        &self.needs.demands[self.run.as_ref().map_or(0, |run| run.demand)]
    }

    /// The account that it is charged to.
    pub fn account(&self) -> Option<&Label> {
        self.needs.account.as_ref()
    }

    /// Its quality of service.
    pub fn qos(&self) -> Option<&Label> {
        self.needs.qos_name.as_ref()
    }

    /// The partitions that could run it.
    pub fn partitions(&self) -> impl Iterator<Item = &Label> {
        self.needs
            .demands
            .iter()
            .map(|demand| &demand.partition_name)
    }

    /// What it holds or, while it waits, the least that it will hold.
    pub fn resources(&self) -> Resources {
        let amounts = self
            .run
            .as_ref()
            .map_or(&self.demand().amounts, |run| &run.amounts);
        Resources {
            nodes: amounts.nodes as u32,
            cores: amounts.cores as u32,
            memory_mb: amounts.memory_mb as u64,
            gpus: amounts.gpus as u64,
        }
    }

    /// How long it is expected to run: its time limit, or else its partition's, or else its run time.
    pub fn estimate(&self) -> f64 {
        self.demand().estimate
    }

    /// When it started, if it is running.
    pub fn start(&self) -> Option<f64> {
        self.run.as_ref().map(|run| run.start)
    }

    /// Its nodes; none while it waits.
    pub fn shares(&self) -> &[Share] {
        self.run.as_ref().map_or(&[], |run| &run.shares)
    }
}
