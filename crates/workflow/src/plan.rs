//! Planners, which place a whole workflow before it starts. They need no simulator.
//!
//! A [`Planner`] turns a [`Problem`] into a [`Plan`]. Most do so with a [`Schedule`], which finds
//! each task the earliest gap on a host:
//!
//! ```
//! use gridloom_workflow::plan::{Host, Hosts, Link, Plan, Planner, Problem, Schedule};
//! use gridloom_workflow::{Error, Generator};
//!
//! /// Takes the tasks level by level, and puts each where it ends first.
//! struct Greedy;
//!
//! impl Planner for Greedy {
//!     fn plan(&self, problem: &Problem) -> Result<Plan, Error> {
//!         let mut schedule = Schedule::new(problem);
//!         for &task in problem.workflow().order() {
//!             schedule.place(task, schedule.soonest_host(task)?)?;
//!         }
//!         schedule.finish()
//!     }
//! }
//!
//! let workflow = Generator::layered(5, 8, 2).generate()?;
//! let hosts = Hosts::new(vec![Host::new("a", 1000.0).with_cores(4)], Link::FREE)?;
//! let problem = Problem::new(&workflow, &hosts)?;
//! assert!(Greedy.plan(&problem)?.makespan() >= problem.lower_bound());
//! # Ok::<(), Error>(())
//! ```

mod hosts;
mod planners;
mod problem;
mod schedule;
mod timeline;

pub use hosts::{Host, Hosts, Link, Place};
pub use planners::{Cpop, Heft, Peft};
#[cfg(feature = "simulator")]
pub(crate) use problem::Bounds;
pub use problem::Problem;
pub use schedule::Schedule;

use crate::Error;

/// A way to place every task of a workflow. A function of a problem is one.
pub trait Planner {
    /// Places every task.
    ///
    /// # Errors
    /// If the planner cannot solve this problem.
    fn plan(&self, problem: &Problem<'_>) -> Result<Plan, Error>;
}

impl<F: Fn(&Problem<'_>) -> Result<Plan, Error>> Planner for F {
    fn plan(&self, problem: &Problem<'_>) -> Result<Plan, Error> {
        self(problem)
    }
}

/// Where and when a task is meant to run. Times are seconds from the workflow's submission.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Slot {
    /// An index into [`Hosts::list`].
    pub host: usize,
    /// When it starts.
    pub start: f64,
    /// When it ends.
    pub end: f64,
}

impl Slot {
    /// On `host`, from `start` to `end`.
    pub fn new(host: usize, start: f64, end: f64) -> Self {
        Self { host, start, end }
    }
}

/// A slot for every task of a workflow.
///
/// A simulation keeps each task on its host, and keeps the order of the tasks on each core. It
/// does not keep the times: a task starts as soon as its inputs are there and its turn has come.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Plan {
    slots: Vec<Slot>,
    makespan: f64,
    is_timed: bool,
}

impl Plan {
    /// The plan with these slots, in the order of the workflow's tasks.
    pub fn new(slots: Vec<Slot>) -> Self {
        let makespan = slots.iter().map(|slot| slot.end).fold(0.0, f64::max);
        Self {
            slots,
            makespan,
            is_timed: true,
        }
    }

    /// A plan that only gives each task a host. Its times are all zero, and in a simulation the
    /// tasks of a host start in the order in which their inputs arrive.
    pub fn on_hosts(hosts: impl IntoIterator<Item = usize>) -> Self {
        let slots = hosts.into_iter().map(|host| Slot::new(host, 0.0, 0.0));
        Self {
            is_timed: false,
            ..Self::new(slots.collect())
        }
    }

    /// The slots, in the order of the workflow's tasks.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// When the workflow is expected to end. A [`Schedule`] counts the time that results take to
    /// reach storage.
    pub fn makespan(&self) -> f64 {
        self.makespan
    }

    /// Whether it has times, which a plan from [`on_hosts`](Self::on_hosts) has not.
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }
}

/// An integer that sorts as `value` does.
pub(crate) fn sort_key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
