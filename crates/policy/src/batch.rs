//! Policies that decide which queued jobs start on a pool of nodes.
//!
//! A [`Policy`] reads a [`Pool`] and fills in [`Decisions`]. It knows each job's width and
//! estimate, never its true run time. One method makes a policy:
//!
//! ```
//! use gridloom_policy::batch::{Decisions, Policy, Pool, Request};
//!
//! /// Starts the newest jobs first.
//! struct NewestFirst;
//!
//! impl Policy for NewestFirst {
//!     fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
//!         for job in pool.queue().rev() {
//!             decisions.try_start(job);
//!         }
//!     }
//! }
//!
//! // Any simulator can drive a policy by passing its events through a `Pool`.
//! let (mut pool, mut policy) = (Pool::new(4), NewestFirst);
//! pool.submit(Request::new(3, 60.0), &mut policy);
//! let newer = pool.submit(Request::new(2, 60.0), &mut policy);
//! let mut decisions = Decisions::new();
//! pool.schedule(&mut policy, &mut decisions)?;
//! assert_eq!((decisions.starts(), pool.free()), (&[newer][..], 2));
//! # Ok::<(), gridloom_policy::batch::Error>(())
//! ```

mod backlog;
mod builtin;
mod conservative;
mod decisions;
mod easy;
mod factory;
mod fair_share;
mod job_array;
mod lanes;
mod moldable;
mod order;
mod pool;
mod predicted;
mod profile;
mod promises;
mod queue;
mod ranking;
mod releases;
mod request;
mod rings;
mod shapes;
mod simple;
mod slots;
mod time_list;
mod tournament;
mod trend;

use gridloom_core::Fate;

pub use builtin::Builtin;
pub use conservative::Conservative;
pub use decisions::{Decisions, Preemption};
pub use easy::Easy;
pub use factory::Factory;
pub use fair_share::FairShare;
pub use moldable::{Moldable, Speedup};
pub use order::{Arrival, Expansion, Order, Shortest, Varies, Widest, by_key};
pub use pool::{Jobs, Pool};
pub use predicted::{MeanOfLastTwo, Predicted, Predictor};
pub use request::{Request, Ticket};
pub use simple::{Fcfs, FillIn, Manual, ShortestFirst};
pub use trend::Trend;

/// Decides which queued jobs start.
///
/// Only [`schedule`](Self::schedule) is required. A policy that keeps state between passes should
/// also define [`attach`](Self::attach), and one that wraps another should pass every method on.
pub trait Policy {
    /// Chooses the jobs that start now. Called once all the submits and releases of an instant
    /// have been applied, if any job is queued.
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions);

    /// The estimate with which `job` joins the queue. By default it is the job's own.
    #[inline]
    fn estimate(&mut self, pool: &Pool, job: &Request) -> f64 {
        let _ = pool;
        job.estimate
    }

    /// Hears that `job` has joined the queue, or has returned to it after a preemption.
    #[inline]
    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        let _ = (pool, job);
    }

    /// Hears that `job` has given its nodes back, because it ended or was preempted.
    #[inline]
    fn on_release(&mut self, pool: &Pool, job: &Request) {
        let _ = (pool, job);
    }

    /// Hears that `job` has ended, with its fate and its true run time in seconds.
    ///
    /// This comes in place of [`on_release`](Self::on_release), which it calls by default.
    #[inline]
    fn on_end(&mut self, pool: &Pool, job: &Request, fate: Fate, run_time: f64) {
        let _ = (fate, run_time);
        self.on_release(pool, job);
    }

    /// Hears that the estimate of `job` has been [revised](Decisions::revise).
    fn on_revise(&mut self, pool: &Pool, job: &Request, old_estimate: f64) {
        let _ = (pool, job, old_estimate);
    }

    /// Forgets any earlier run, and learns the jobs that are now in `pool`. Called before the first
    /// job of every run, and when the policy takes over a run in progress.
    ///
    /// By default the policy hears of each queued job through [`on_submit`](Self::on_submit).
    fn attach(&mut self, pool: &Pool) {
        pool.queue().for_each(|job| self.on_submit(pool, job));
    }

    /// False if the policy still needs [`attach`](Self::attach), which the pool then calls before
    /// the next pass.
    #[inline]
    fn is_attached(&self) -> bool {
        true
    }

    /// An independent copy in the same state, for a forked run. For a policy that is `Clone`, this
    /// is `Some(Box::new(self.clone()))`. By default a policy cannot fork.
    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        None
    }
}

macro_rules! forward_policy {
    ($($pointer:ty),*) => {$(
        impl<P: Policy + ?Sized> Policy for $pointer {
            #[inline]
            fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
                (**self).schedule(pool, decisions);
            }

            #[inline]
            fn on_submit(&mut self, pool: &Pool, job: &Request) {
                (**self).on_submit(pool, job);
            }

            #[inline]
            fn on_release(&mut self, pool: &Pool, job: &Request) {
                (**self).on_release(pool, job);
            }

            #[inline]
            fn estimate(&mut self, pool: &Pool, job: &Request) -> f64 {
                (**self).estimate(pool, job)
            }

            #[inline]
            fn on_end(&mut self, pool: &Pool, job: &Request, fate: Fate, run_time: f64) {
                (**self).on_end(pool, job, fate, run_time);
            }

            fn on_revise(&mut self, pool: &Pool, job: &Request, old_estimate: f64) {
                (**self).on_revise(pool, job, old_estimate);
            }

            fn attach(&mut self, pool: &Pool) {
                (**self).attach(pool);
            }

            #[inline]
            fn is_attached(&self) -> bool {
                (**self).is_attached()
            }

            fn fork(&self) -> Option<Box<dyn Policy + Send>> {
                (**self).fork()
            }
        }
    )*};
}

forward_policy!(Box<P>, &mut P);

/// A name that is not a policy's, or a decision that cannot be carried out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No built-in policy has this name.
    #[error("unknown batch policy `{0}`; {hint}", hint = builtin::hint(.0))]
    UnknownPolicy(String),
    /// A policy's parameter is out of range.
    #[error("{0}")]
    Setting(String),
    /// The policy started a job twice, or one that had left the pool.
    #[error("the policy started a job that is not queued")]
    NotQueued,
    /// The policy started a job on too few nodes.
    #[error("the policy started a job of width {width} with {free} nodes free")]
    #[non_exhaustive]
    DoesNotFit {
        /// The nodes that the job needs.
        width: u32,
        /// The nodes that were free.
        free: u32,
    },
    /// The policy started a job on a number of nodes that is not one of its [widths](Request::widths).
    #[error(
        "the policy started a job of width {width} on {chosen} nodes, which the job does not allow"
    )]
    #[non_exhaustive]
    WrongWidth {
        /// The job's own width.
        width: u32,
        /// The width that the policy chose.
        chosen: u32,
    },
    /// The policy preempted a job twice, or one that held no nodes.
    #[error("the policy preempted a job that is not running")]
    NotRunning,
    /// The policy revised the estimate of a job that had left the pool.
    #[error("the policy revised the estimate of a job that has left the pool")]
    NotInPool,
    /// An estimate is negative or not a number.
    #[error("a job's estimate is negative or not a number")]
    InvalidEstimate,
    /// The policy asked to be woken at a time that is not a number.
    #[error("the policy asked for a pass at a time that is not a number")]
    InvalidWake,
    /// The pool's clock was set to an earlier time, or to one that is not a number.
    #[error("the pool's clock was set back, or to a time that is not a number")]
    ClockWentBack,
}
