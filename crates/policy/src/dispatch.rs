//! Policies by which a master sends tasks to its slaves.
//!
//! A [`Policy`] hears of events, looks at a read-only [`View`] and answers with [`Decisions`].
//! Only [`Policy::on_arrival`] is required. A simulator drives a policy through a [`Dispatcher`],
//! which keeps the view up to date and checks every decision.
//!
//! ```
//! use gridloom_policy::dispatch::{Decision, Decisions, Dispatcher, Policy, Slave, Request, View};
//!
//! /// Sends each task to the slave that will be done with it first.
//! struct Soonest;
//!
//! impl Policy for Soonest {
//!     fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions) {
//!         let finish = |slave: &Slave| slave.time_for(slave.outstanding_work + task.work);
//!         decisions.send(task.id, view.best_slave(finish));
//!     }
//! }
//!
//! let slaves = vec![Slave::new("slow", 100.0), Slave::new("fast", 400.0)];
//! let mut master = Dispatcher::new(Box::new(Soonest), slaves);
//! master.start(0.0)?;
//! let task = master.submit(0.0, Request::new(0.0, 2000.0, 8.0))?;
//! assert_eq!(master.decisions(), [Decision::Send { task, slave: 1 }]);
//! # Ok::<(), gridloom_policy::dispatch::Error>(())
//! ```

mod calendar;
mod completion_time;
mod decision;
mod dispatcher;
mod dynamic_fpltf;
mod error;
mod factory;
mod least_work;
mod ledger;
mod manual;
mod mapping;
mod moment;
mod named;
mod network_aware;
mod owner_share;
mod random;
pub(crate) mod ranking;
mod replication;
mod round_robin;
mod speed_tree;
mod view;
mod workqueue;

pub use completion_time::{MinimumCompletionTime, StaticFpltf};
pub use decision::{Decision, Decisions};
pub use dispatcher::Dispatcher;
pub use dynamic_fpltf::DynamicFpltf;
pub use error::Error;
pub use factory::{Factory, UnknownPolicy};
pub use least_work::LeastWork;
pub use manual::Manual;
pub use mapping::Mapping;
pub use moment::{Moment, Traffic};
pub use named::NamedPolicy;
pub use network_aware::NetworkAware;
pub use owner_share::OwnerShare;
pub use random::Random;
pub use replication::Wqr;
pub use round_robin::RoundRobin;
pub use view::{Request, Slave, TaskId, User, View};
pub use workqueue::Workqueue;

/// How one master places its tasks. Slaves are known by their index in [`View::slaves`].
///
/// The view already counts the event that a method reports, and every decision of earlier calls.
#[allow(unused_variables)]
pub trait Policy: Send {
    /// Called before any other event of a run. A policy that keeps state starts afresh here.
    fn on_start(&mut self, view: &View, decisions: &mut Decisions) {}

    /// Called in place of [`on_start`](Self::on_start), which is what it does by default, when the
    /// policy takes over a run in progress.
    ///
    /// The tasks that wait at the master then [arrive](Self::on_arrival) one by one. Those that
    /// slaves already hold are in [`View::placements`], and will be [released](Self::on_release)
    /// although this policy never sent them.
    fn attach(&mut self, view: &View, decisions: &mut Decisions) {
        self.on_start(view, decisions);
    }

    /// `task` is at the master and needs a slave: it is new, or its last copy was released
    /// unfinished. Send it now, or keep it and send it from a later call.
    fn on_arrival(&mut self, task: &Request, view: &View, decisions: &mut Decisions);

    /// `slave` no longer holds `task`. This is called exactly once for each time a task was sent.
    fn on_release(
        &mut self,
        task: &Request,
        slave: usize,
        why: Release,
        view: &View,
        decisions: &mut Decisions,
    ) {
    }

    /// Everything due at this instant has happened. Called only after [`Decisions::settle`].
    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {}

    /// A slave has answered a poll.
    fn on_report(&mut self, report: &Report, view: &View, decisions: &mut Decisions) {}

    /// A timer set by [`Decisions::wake_in`] has run out.
    fn on_timer(&mut self, token: u64, view: &View, decisions: &mut Decisions) {}

    /// `slave` has failed or was repaired; [`Slave::up`] says which. A failure is reported before
    /// the tasks that it loses.
    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {}

    /// The period, in seconds, at whose multiples every slave is polled.
    fn poll_period(&self) -> Option<f64> {
        None
    }

    /// Which of the periodic reports the policy needs, as things stand. A simulator that is told it
    /// can leave some out does not have to carry each of them over the network.
    fn reports_needed(&self) -> ReportsNeeded {
        ReportsNeeded::All
    }

    /// Whether the policy calls [`View::transfer_time`] for every task. A simulator then follows
    /// every transfer link by link, and tells the policy which routes are alike. The transfer times
    /// are the same either way, but simultaneous events may come in another order.
    fn watches_network(&self) -> bool {
        false
    }

    /// Whether the caller may [decide](Dispatcher::decide) in the policy's place. A policy that
    /// keeps its own list of waiting tasks must not allow that.
    fn is_manual(&self) -> bool {
        false
    }

    /// An independent copy in the same state, for a forked run. For a policy that is `Clone`, this
    /// is `Some(Box::new(self.clone()))`. By default a policy cannot fork.
    fn fork(&self) -> Option<Box<dyn Policy>> {
        None
    }
}

/// The entry at `index` of a list that grows on demand.
#[inline]
pub(crate) fn entry<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    #[cold]
    fn grow<T: Default>(list: &mut Vec<T>, index: usize) {
        list.resize_with(index + 1, T::default);
    }
    if index >= list.len() {
        grow(list, index);
    }
    &mut list[index]
}

/// Why a slave no longer holds a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Release {
    /// Its result has reached the master.
    Finished,
    /// It was given back, after a recall or a preemption.
    Returned,
    /// Its host failed.
    Lost,
    /// It was cancelled: by the policy, by a master further up, or because another copy finished.
    Cancelled,
}

/// Which periodic reports a policy needs. Those that it is spared still count as traffic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ReportsNeeded {
    /// As [`Latest`](Self::Latest), and the policy does not read [`Report::progress`] or
    /// [`Report::other_work`].
    LatestTasks,
    /// The policy only takes note of reports: none leads it to send or take back a task, and it does
    /// not matter when one arrives. Between two other events it needs each slave's last report
    /// only, and none from a slave that holds nothing and last reported so.
    Latest,
    /// Every report, at the time when it arrives.
    All,
}

/// What a slave held of this master's tasks when a poll reached it. Some may have finished since.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The slave that answered.
    pub slave: usize,
    /// Its tasks that had not started, in queue order.
    pub waiting: &'a [Request],
    /// Its tasks that were running.
    pub running: &'a [Request],
    /// How much of the running tasks' work was done, in MFlop.
    pub progress: f64,
    /// How many tasks of other masters it held.
    pub other_tasks: usize,
    /// The work that was left of those, in MFlop.
    pub other_work: f64,
}

impl<'a> Report<'a> {
    /// The answer of `slave`.
    pub fn new(slave: usize, waiting: &'a [Request], running: &'a [Request]) -> Self {
        Self {
            slave,
            waiting,
            running,
            progress: 0.0,
            other_tasks: 0,
            other_work: 0.0,
        }
    }

    /// Sets [`progress`](Self::progress), which is otherwise 0.
    #[must_use]
    pub fn with_progress(mut self, work: f64) -> Self {
        self.progress = work;
        self
    }

    /// Sets [`other_tasks`](Self::other_tasks) and [`other_work`](Self::other_work), which are
    /// otherwise 0.
    #[must_use]
    pub fn with_others(mut self, tasks: usize, work: f64) -> Self {
        (self.other_tasks, self.other_work) = (tasks, work);
        self
    }
}
