//! Policies, which give tasks to hosts while a simulation runs.
//!
//! A [`Policy`] hears of [`Event`]s, looks at a read-only [`View`] and answers with [`Decisions`].
//! It sees estimates, and never a task's true run time.
//!
//! ```
//! use gridloom_workflow::Error;
//! use gridloom_workflow::policy::{Decisions, Event, Policy, View};
//!
//! /// Gives each task, once it is ready, to the host that should end it first.
//! struct Soonest;
//!
//! impl Policy for Soonest {
//!     fn decide(&mut self, events: &[Event], view: &View, decisions: &mut Decisions) -> Result<(), Error> {
//!         for event in events {
//!             if let Event::Ready { task } = *event {
//!                 let end = |host| Some(view.backlog(host) + view.time_to_end(task, host)?);
//!                 decisions.assign(task, view.best_host(end).unwrap_or(0));
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//! ```

mod dispatched;
mod factory;
mod list;
mod planned;

pub use dispatched::Dispatched;
pub use factory::Factory;
pub use list::List;
pub use planned::Planned;

use crate::Error;
use crate::plan::Plan;
pub use crate::simulation::view::{Assigned, View};

/// One task of one submitted workflow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    /// The workflow's number, counted from 0 in the order of the calls that submitted them.
    pub workflow: usize,
    /// An index into that workflow's tasks.
    pub task: usize,
}

/// Something that has happened since a policy last decided. Hosts are indices into the platform's
/// workers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// The `workflow` of this number has arrived.
    Submitted { workflow: usize },
    /// `task` needs a host: its parents have ended, and no host holds it.
    Ready { task: TaskId },
    /// `task` has ended on `host`. Its copies on other hosts are cancelled.
    Ended { task: TaskId, host: usize },
    /// `host` has failed, and no longer holds `task`.
    Lost { task: TaskId, host: usize },
    /// `host` has failed.
    Down { host: usize },
    /// `host` has been repaired.
    Up { host: usize },
    /// The timer that [`Decisions::wake_at`] set with `token` has run out.
    Timer { token: u64 },
}

/// How tasks get their hosts.
pub trait Policy {
    /// Called once everything due at an instant has happened, if there are `events`. The view
    /// does not show the decisions of the present call.
    ///
    /// # Errors
    /// An error ends the run.
    fn decide(
        &mut self,
        events: &[Event],
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), Error>;

    /// Called when the policy takes charge of a run, so that it can forget an earlier one. If the
    /// run is under way, its first events tell of every open workflow, failed host and ready task.
    fn attach(&mut self, view: &View<'_>) {
        let _ = view;
    }

    /// A copy of the policy in its present state, for [`Simulation::fork`](crate::Simulation::fork).
    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        None
    }
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<P: Policy + ?Sized> Policy for $pointer {
            fn decide(
                &mut self,
                events: &[Event],
                view: &View<'_>,
                decisions: &mut Decisions,
            ) -> Result<(), Error> {
                P::decide(self, events, view, decisions)
            }

            fn attach(&mut self, view: &View<'_>) {
                P::attach(self, view);
            }

            fn fork(&self) -> Option<Box<dyn Policy + Send>> {
                P::fork(self)
            }
        }
    };
}
forward!(Box<P>);
forward!(&mut P);

/// Decides nothing, and leaves that to [`Simulation::decide`](crate::Simulation::decide).
#[derive(Debug, Clone, Copy, Default)]
pub struct Manual;

impl Policy for Manual {
    fn decide(&mut self, _: &[Event], _: &View<'_>, _: &mut Decisions) -> Result<(), Error> {
        Ok(())
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        Some(Box::new(Self))
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Decision {
    Assign(TaskId, usize),
    Cancel(TaskId, usize),
    Follow(usize, Plan),
    Wake(f64, u64),
}

/// The decisions of a policy, in the order in which they take effect.
#[derive(Debug, Clone, Default)]
pub struct Decisions(pub(crate) Vec<Decision>);

impl Decisions {
    /// Gives `task`, which need not be ready, to `host`. Each of its inputs sets out as soon as it
    /// exists, and a host starts the tasks that can run in the order in which it was given them.
    ///
    /// Giving a task to a second host makes a replica. If the host fails, the task is
    /// [lost](Event::Lost); if it is down already, the task waits for the repair.
    pub fn assign(&mut self, task: TaskId, host: usize) {
        self.0.push(Decision::Assign(task, host));
    }

    /// Takes `task` away from `host`, if that holds it. A running task loses its progress. If no
    /// other host holds it, it is [ready](Event::Ready) again.
    pub fn cancel(&mut self, task: TaskId, host: usize) {
        self.0.push(Decision::Cancel(task, host));
    }

    /// Places, as `plan` says, the tasks of `workflow` that have not ended and have no host. Such
    /// a task stays with its host through a failure, and starts again after the repair.
    pub fn follow(&mut self, workflow: usize, plan: Plan) {
        self.0.push(Decision::Follow(workflow, plan));
    }

    /// Asks for an [`Event::Timer`] at `time`. Timers do not prolong a run whose work is done.
    pub fn wake_at(&mut self, time: f64, token: u64) {
        self.0.push(Decision::Wake(time, token));
    }
}
