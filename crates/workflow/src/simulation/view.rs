//! What a policy may see.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use gridloom_random::Seed;

use super::hosts::HostState;
use super::instance::{Attempt, Instance, TaskState};
use super::state::State;
use crate::plan::{Hosts, Place, Problem};
use crate::policy::TaskId;
use crate::{Data, Task};

/// The state of a run, without the true run times. Hosts are indices into [`Hosts::list`].
#[derive(Clone, Copy)]
pub struct View<'a> {
    now: f64,
    seed: Seed,
    hosts: &'a Hosts<'a>,
    host_states: &'a [HostState],
    idle_hosts: &'a BTreeSet<usize>,
    instances: &'a BTreeMap<usize, Instance>,
}

/// A task that a host holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Assigned {
    /// The task.
    pub task: TaskId,
    /// Whether its parents have ended, and its files have arrived.
    pub has_inputs: bool,
    /// When it started, if it runs.
    pub start: Option<f64>,
}

impl<'a> View<'a> {
    pub(super) fn new(state: &'a State<'_>) -> Self {
        Self {
            now: state.now,
            seed: state.seed,
            hosts: &state.hosts,
            host_states: &state.host_states,
            idle_hosts: &state.idle_hosts,
            instances: &state.instances,
        }
    }

    /// The simulated time, in seconds.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The seed for the policy's random choices.
    pub fn seed(&self) -> Seed {
        self.seed.named("policy")
    }

    /// The hosts, and the estimates of the links between them.
    pub fn hosts(&self) -> &'a Hosts<'a> {
        self.hosts
    }

    /// The numbers of the workflows that have arrived and not ended.
    pub fn workflows(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.instances.keys().copied()
    }

    /// One of those workflows, with its run times and ranks on these hosts.
    pub fn problem(&self, workflow: usize) -> Option<Problem<'a>> {
        Some(self.instances.get(&workflow)?.problem(self.hosts()))
    }

    /// A task of one of those workflows.
    pub fn task(&self, id: TaskId) -> Option<&'a Task> {
        self.problem(id.workflow)?.workflow.tasks().get(id.task)
    }

    fn state(&self, id: TaskId) -> Option<(&'a Instance, &'a TaskState)> {
        let instance = self.instances.get(&id.workflow)?;
        Some((instance, instance.tasks.get(id.task)?))
    }

    fn attempt(&self, id: TaskId, host: usize) -> Option<&'a Attempt> {
        self.state(id)?.1.on(host)
    }

    /// The tasks whose parents have ended and that no host holds. This looks at every task, so a
    /// policy does better to keep those of its events.
    pub fn ready(&self) -> impl Iterator<Item = TaskId> + use<'a> {
        self.instances.iter().flat_map(|(&workflow, instance)| {
            let ready = instance
                .tasks
                .iter()
                .enumerate()
                .filter(|(_, state)| state.is_ready());
            ready.map(move |(task, _)| TaskId { workflow, task })
        })
    }

    /// The host on which a task has ended, and which has its outputs.
    pub fn ended_on(&self, task: TaskId) -> Option<usize> {
        self.state(task)?.1.host
    }

    /// When `task` started on `host`, if it runs there.
    pub fn started(&self, task: TaskId, host: usize) -> Option<f64> {
        Some(self.attempt(task, host)?.run?.0)
    }

    /// The tasks that [`assign`](crate::policy::Decisions::assign) gave `host` and that it still
    /// holds, in that order.
    pub fn assigned(&self, host: usize) -> impl Iterator<Item = Assigned> + use<'a> {
        let (view, tasks) = (
            *self,
            self.host_states
                .get(host)
                .into_iter()
                .flat_map(|state| state.unplanned.values()),
        );
        tasks.filter_map(move |&task| {
            Some(Assigned {
                task,
                has_inputs: view.attempt(task, host)?.missing == 0,
                start: view.started(task, host),
            })
        })
    }

    /// Whether `host` exists and has not failed.
    pub fn is_up(&self, host: usize) -> bool {
        self.host_states
            .get(host)
            .is_some_and(|state| !state.is_down)
    }

    /// The hosts that are up and have cores for which they hold no task, with the number of those.
    pub fn idle_hosts(&self) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let Self {
            hosts,
            host_states,
            idle_hosts,
            ..
        } = *self;
        idle_hosts.iter().map(|&host| {
            (
                host,
                hosts.list()[host].cores - host_states[host].held_cores as u32,
            )
        })
    }

    /// The estimated seconds that `host` needs for the tasks that it holds, if they keep all its
    /// cores busy.
    pub fn backlog(&self, host: usize) -> f64 {
        let Some(state) = self
            .host_states
            .get(host)
            .filter(|state| state.held_cores > 0)
        else {
            return 0.0;
        };
        let done = state.running_core_s(self.now());
        (state.held_core_s - done).max(0.0) / f64::from(self.hosts().list()[host].cores)
    }

    /// The estimated seconds in which `task` would end on `host` if that and the network were
    /// idle: the fetching of the inputs that exist and are not there, and then the run. `None` if
    /// it cannot run there.
    pub fn time_to_end(&self, task: TaskId, host: usize) -> Option<f64> {
        let (instance, _) = self.state(task)?;
        let run_time = instance.problem(self.hosts()).run_time(task.task, host)?;
        let absent = instance
            .workflow
            .inputs(task.task)
            .iter()
            .filter(|&&file| instance.find_replica(file, host).is_err());
        let mut total = 0.0;
        let fetching = absent.filter_map(|&file| {
            let from = instance
                .source(file)
                .filter(|&from| from != Place::Host(host))?;
            let largest = instance.workflow.files()[file].size;
            total += largest;
            Some(
                self.hosts()
                    .transfer_time(from, Place::Host(host), Some(Data { largest, total })),
            )
        });
        Some(fetching.fold(0.0, f64::max) + run_time)
    }

    /// The first host with the least `cost`, of those that have one. Failed hosts count only if
    /// no other has.
    pub fn best_host(&self, mut cost: impl FnMut(usize) -> Option<f64>) -> Option<usize> {
        let costs = (0..self.hosts().list().len())
            .filter_map(|host| Some((!self.is_up(host), crate::plan::sort_key(cost(host)?), host)));
        costs.min().map(|(.., host)| host)
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
