//! Decisions that are refused.

use gridloom_core::Label;

/// A decision that cannot be carried out.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nobody to send tasks to.
    #[error("the master has no slaves")]
    NoSlaves,
    /// The policy named a slave that does not exist.
    #[error("the policy named slave {slave}, but the master has only {slaves}, counted from 0")]
    #[non_exhaustive]
    UnknownSlave {
        /// The index that it named.
        slave: usize,
        /// How many slaves there are.
        slaves: usize,
    },
    /// The policy sent a task that has finished, or that it never received.
    #[error("the policy sent a task that has finished or that it never received")]
    UnknownTask,
    /// The policy sent a task to a slave that still holds it.
    #[error("the policy sent a task to `{slave}`, which still holds it")]
    #[non_exhaustive]
    SentTwice {
        /// The slave's name.
        slave: Label,
    },
    /// A timer's delay or the poll period is out of range.
    #[error("the policy asked for a delay or period of {seconds} s")]
    #[non_exhaustive]
    BadDelay {
        /// The delay.
        seconds: f64,
    },
    /// The policy cancels and sends without end at one instant.
    #[error("the policy keeps cancelling and sending tasks without letting time pass")]
    Endless,
    /// The simulator gave a time that is not finite.
    #[error("an event cannot happen at {time} s, which is not a finite time")]
    #[non_exhaustive]
    BadTime {
        /// The time.
        time: f64,
    },
    /// The simulator submitted a task that cannot exist.
    #[error(
        "a task's work and data must be finite and not negative, and its user's number below 2^26"
    )]
    BadTask,
    /// The caller decided in place of a policy that keeps its own books.
    #[error("a caller can decide only for a master whose policy is `Manual`")]
    NotManual,
}
