//! Policies that decide which queued jobs start on a site.
//!
//! [`Slurm`] schedules as Slurm does, and [`Pooled`] runs any batch policy. For your own, one
//! method is enough. The site sees to nodes, limits and the calendar, so no decision can break them:
//!
//! ```
//! use gridloom_cluster::policy::{Decisions, Policy};
//!
//! /// Starts whatever fits, the jobs with the most GPUs first.
//! struct GpusFirst;
//!
//! impl Policy for GpusFirst {
//!     fn schedule(&mut self, decisions: &mut Decisions<'_>) {
//!         let mut queue: Vec<_> = decisions.queue().map(|job| (job.resources().gpus, job.ticket)).collect();
//!         queue.sort_by_key(|&(gpus, _)| std::cmp::Reverse(gpus));
//!         for (_, ticket) in queue {
//!             decisions.try_start(ticket);
//!         }
//!     }
//! }
//! ```

mod backfill;
mod decisions;
mod factory;
mod fair_share;
mod main_pass;
mod plan;
mod pooled;
mod preemption;
mod priority;
mod queue;
mod slurm;

pub use decisions::Decisions;
pub(crate) use decisions::{Decision, Workspace};
pub use factory::Factory;
pub use pooled::Pooled;
pub use priority::{Factors, Priority};
pub use slurm::Slurm;

pub use crate::state::{Cluster, NodeChoice, Offer, Request, Ticket};

/// Decides which queued jobs start.
pub trait Policy {
    /// Starts and preempts jobs. Called once in each instant, after its ends and arrivals.
    fn schedule(&mut self, decisions: &mut Decisions<'_>);

    /// Hears that `job` has joined the queue: it has become eligible, or has been requeued.
    fn on_submit(&mut self, cluster: &Cluster, job: &Request) {
        let _ = (cluster, job);
    }

    /// Hears that `job` has given its nodes back.
    fn on_release(&mut self, cluster: &Cluster, job: &Request) {
        let _ = (cluster, job);
    }

    /// Hears that `job` has left the queue without starting.
    fn on_cancel(&mut self, cluster: &Cluster, job: &Request) {
        let _ = (cluster, job);
    }

    /// Forgets any earlier run, and learns of the jobs in `cluster`. Called before the first pass.
    fn attach(&mut self, cluster: &Cluster) {
        cluster.queue().for_each(|job| self.on_submit(cluster, job));
    }

    /// A copy that shares nothing that can change, if the policy can make one.
    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        None
    }
}

macro_rules! forward_policy {
    ($($pointer:ty),*) => {$(
        impl<P: Policy + ?Sized> Policy for $pointer {
            fn schedule(&mut self, decisions: &mut Decisions<'_>) {
                (**self).schedule(decisions);
            }

            fn on_submit(&mut self, cluster: &Cluster, job: &Request) {
                (**self).on_submit(cluster, job);
            }

            fn on_release(&mut self, cluster: &Cluster, job: &Request) {
                (**self).on_release(cluster, job);
            }

            fn on_cancel(&mut self, cluster: &Cluster, job: &Request) {
                (**self).on_cancel(cluster, job);
            }

            fn attach(&mut self, cluster: &Cluster) {
                (**self).attach(cluster);
            }

            fn fork(&self) -> Option<Box<dyn Policy + Send>> {
                (**self).fork()
            }
        }
    )*};
}

forward_policy!(Box<P>, &mut P);

/// Decides nothing, and leaves that to [`Simulation::decide`](crate::Simulation::decide).
#[derive(Debug, Clone, Copy, Default)]
pub struct Manual;

impl Policy for Manual {
    fn schedule(&mut self, _: &mut Decisions<'_>) {}

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(Self))
    }
}
