//! The state of one submitted workflow.

use gridloom_engine::Ticket;
use smallvec::SmallVec;

use super::chain::{Cause, History};
use super::hosts::Turn;
use crate::plan::{Bounds, Hosts, Place, Problem};
use crate::{Workflow, WorkflowOutcome};

/// A list that mostly has one item. Keeping that inline spares large workflows a cache miss.
pub(super) type Few<T> = SmallVec<[T; 1]>;

/// What sets an attempt's turn on its host. The last two follow a plan, and stay through a failure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// The time at which the host was given it.
    Given,
    /// Its planned start, from that time.
    Planned(f64),
    /// The time at which its inputs arrived.
    Arrival,
}

/// One task on one host, from its assignment until it ends or is taken away.
#[derive(Debug, Clone, Copy)]
pub(super) struct Attempt {
    pub(super) host: usize,
    pub(super) turn: Turn,
    pub(super) cores: u32,
    pub(super) estimate: f64,
    pub(super) order: Order,
    /// The parents, files and predecessors on its cores that it still waits for. All the parents
    /// together count as one.
    pub(super) missing: u32,
    /// The last of those to come.
    pub(super) cause: Cause,
    pub(super) queued: f64,
    /// Its start and the ticket of its end, while it runs.
    pub(super) run: Option<(f64, Ticket)>,
}

/// An attempt that waits for something. It is stale if the task has no attempt of this serial number.
#[derive(Debug, Clone, Copy)]
pub(super) struct Waiter {
    pub(super) task: usize,
    pub(super) serial: u64,
}

#[derive(Debug, Clone)]
pub(super) struct TaskState {
    pub(super) parents_left: u32,
    /// Its true run time over its estimate.
    pub(super) factor: f64,
    /// The last of its parents to end.
    pub(super) enabled_by: Cause,
    pub(super) attempts: Few<Attempt>,
    pub(super) attempts_made: u32,
    /// The attempts that a plan puts next on its cores.
    pub(super) followers: Few<Waiter>,
    /// Where it ended.
    pub(super) host: Option<usize>,
}

impl TaskState {
    pub(super) fn on(&self, host: usize) -> Option<&Attempt> {
        self.attempts.iter().find(|attempt| attempt.host == host)
    }

    pub(super) fn on_mut(&mut self, host: usize) -> Option<&mut Attempt> {
        self.attempts
            .iter_mut()
            .find(|attempt| attempt.host == host)
    }

    pub(super) fn needs_host(&self) -> bool {
        self.host.is_none() && self.attempts.is_empty()
    }

    pub(super) fn is_ready(&self) -> bool {
        self.parents_left == 0 && self.needs_host()
    }
}

/// A host's copy of a file, which it has or has asked for.
#[derive(Debug, Clone)]
pub(super) struct Replica {
    pub(super) host: usize,
    pub(super) mbit: f64,
    /// Empty once the file is there.
    pub(super) waiters: Few<Waiter>,
}

#[derive(Debug, Clone)]
pub(super) struct Instance {
    pub(super) workflow: Workflow,
    pub(super) tasks: Vec<TaskState>,
    /// For each file, its copies in the order of their hosts.
    pub(super) replicas: Vec<Few<Replica>>,
    pub(super) tasks_left: usize,
    pub(super) results_in_flight: usize,
    pub(super) history: History,
    pub(super) last_task_end: Cause,
    pub(super) planned_makespan: Option<f64>,
    pub(super) bounds: Bounds,
}

impl Instance {
    pub(super) fn new(problem: &Problem<'_>, submit: f64, mut factor: impl FnMut() -> f64) -> Self {
        let workflow = problem.workflow.clone();
        let state = |task| TaskState {
            parents_left: workflow.parents(task).len() as u32,
            factor: factor(),
            enabled_by: None,
            attempts: Few::new(),
            attempts_made: 0,
            followers: Few::new(),
            host: None,
        };
        let tasks: Vec<_> = (0..workflow.tasks().len()).map(state).collect();
        Self {
            bounds: problem.bounds(|task| tasks[task].factor),
            replicas: vec![Few::new(); workflow.files().len()],
            tasks_left: tasks.len(),
            results_in_flight: 0,
            history: History::new(submit),
            last_task_end: None,
            planned_makespan: None,
            tasks,
            workflow,
        }
    }

    pub(super) fn problem<'a>(&'a self, hosts: &'a Hosts<'a>) -> Problem<'a> {
        Problem {
            workflow: &self.workflow,
            hosts,
            busy: &[],
        }
    }

    /// Where a file can be fetched, once it exists.
    pub(super) fn source(&self, file: usize) -> Option<Place> {
        match self.workflow.files()[file].writer {
            Some(writer) => self.tasks[writer].host.map(Place::Host),
            None => Some(Place::Storage),
        }
    }

    /// The position of `host` among the copies of `file`, or where it would go.
    pub(super) fn find_replica(&self, file: usize, host: usize) -> Result<usize, usize> {
        self.replicas[file].binary_search_by_key(&host, |replica| replica.host)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.tasks_left == 0 && self.results_in_flight == 0
    }

    pub(super) fn outcome(&self, number: usize, now: f64) -> WorkflowOutcome {
        let submit_s = self.history.end_of(None);
        WorkflowOutcome {
            number,
            name: self.workflow.name().to_owned(),
            submit_s,
            makespan_s: now - submit_s,
            lower_bound_s: without_rounding(self.bounds.path.max(self.bounds.area), now - submit_s),
            planned_makespan_s: self.planned_makespan,
            critical_chain: self.history.critical_chain(),
        }
    }
}

/// A bound that is met exactly may come out a rounding error above the makespan.
pub(super) fn without_rounding(bound: f64, makespan: f64) -> f64 {
    if (bound - makespan).abs() <= 1e-12 * makespan {
        makespan
    } else {
        bound
    }
}
