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
mod lanes;
mod order;
mod pool;
mod profile;
mod queue;
mod releases;
mod request;
mod rings;
mod simple;

pub use builtin::Builtin;
pub use conservative::Conservative;
pub use decisions::Decisions;
pub use easy::Easy;
pub use factory::Factory;
pub use fair_share::FairShare;
pub use order::{Arrival, Order, Varies, by_key};
pub use pool::{Jobs, Pool};
pub use request::{Request, Ticket};
pub use simple::{Fcfs, FillIn, ShortestFirst};

/// Decides which queued jobs start. A value serves one run.
pub trait Policy {
    /// Chooses the jobs that start now. Called once all the submits and releases of an instant
    /// have been applied, if any job is queued.
    fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions);

    /// Hears that `job` has joined the queue, for a policy that keeps an index of its own.
    #[inline]
    fn on_submit(&mut self, pool: &Pool, job: &Request) {
        let _ = (pool, job);
    }

    /// Hears that `job` has given its nodes back.
    #[inline]
    fn on_release(&mut self, pool: &Pool, job: &Request) {
        let _ = (pool, job);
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
}
