//! A plan in the making.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::timeline::Timeline;
use super::{Place, Plan, Problem, Slot, sort_key};
use crate::{Data, Error};

/// A plan in the making, which inserts each task into the earliest gap that it fits.
///
/// Parents must be placed before their children. Transfers are taken not to slow each other.
#[derive(Debug, Clone)]
pub struct Schedule<'a> {
    problem: Problem<'a>,
    slots: Vec<Option<Slot>>,
    /// For each host, those of its cores that have a task.
    cores: Vec<Vec<Timeline>>,
}

impl<'a> Schedule<'a> {
    /// A schedule in which no task is placed.
    pub fn new(problem: &Problem<'a>) -> Self {
        let slots = vec![None; problem.workflow.tasks().len()];
        Self {
            problem: *problem,
            slots,
            cores: vec![Vec::new(); problem.hosts.list().len()],
        }
    }

    /// Places every task on the host that `choose` gives. Of the tasks whose parents are placed,
    /// it always takes the one of highest priority, and the first of equal ones.
    ///
    /// # Errors
    /// If `choose` fails or gives a host that cannot run the task, or if there is not one
    /// priority for each task.
    pub fn by_priority(
        problem: &Problem<'a>,
        priorities: &[f64],
        mut choose: impl FnMut(&Self, usize) -> Result<usize, Error>,
    ) -> Result<Plan, Error> {
        let (workflow, mut schedule) = (problem.workflow, Self::new(problem));
        let count = workflow.tasks().len();
        if priorities.len() != count {
            return Err(Error::Policy(format!(
                "there are {} priorities for {count} tasks",
                priorities.len()
            )));
        }
        // Without their last bits, sums that differ only by rounding are equal.
        let entry = |task: usize| {
            (
                sort_key(priorities[task]).saturating_add(1 << 7) >> 8,
                Reverse(task),
            )
        };
        let mut waiting: Vec<_> = (0..count)
            .map(|task| workflow.parents(task).len())
            .collect();
        let mut ready: BinaryHeap<_> = (0..count)
            .filter(|&task| waiting[task] == 0)
            .map(entry)
            .collect();
        while let Some((_, Reverse(task))) = ready.pop() {
            schedule.place(task, choose(&schedule, task)?)?;
            for edge in workflow.children(task) {
                waiting[edge.task] -= 1;
                ready.extend((waiting[edge.task] == 0).then(|| entry(edge.task)));
            }
        }
        schedule.finish()
    }

    /// Where `task` was placed, if it has been.
    pub fn slot(&self, task: usize) -> Option<Slot> {
        *self.slots.get(task)?
    }

    /// The slot that `task` would get on `host`. `None` if it cannot run there, or has a parent
    /// that is not placed.
    pub fn earliest(&self, task: usize, host: usize) -> Option<Slot> {
        self.earliest_before(
            task,
            self.problem.workflow.staged_in(task),
            host,
            f64::INFINITY,
        )
    }

    /// Gives up as soon as the task could not end before `limit`.
    fn earliest_before(
        &self,
        task: usize,
        staged: Option<Data>,
        host: usize,
        limit: f64,
    ) -> Option<Slot> {
        let Problem {
            workflow, hosts, ..
        } = self.problem;
        let (duration, here) = (self.problem.run_time(task, host)?, Place::Host(host));
        let mut start =
            self.problem
                .busy_for(host)
                .max(hosts.transfer_time(Place::Storage, here, staged));
        for edge in workflow.parents(task) {
            let parent = self.slots[edge.task]?;
            start = start
                .max(parent.end + hosts.transfer_time(Place::Host(parent.host), here, edge.data));
        }
        let (machine, cores) = (&hosts.list()[host], &self.cores[host]);
        let unused = machine.cores as usize - cores.len();
        let needed = (machine.cores_for(&workflow.tasks()[task]) as usize).saturating_sub(unused);
        while needed > 0 && start + duration < limit {
            let starts = cores.iter().map(|core| core.earliest(start, duration));
            if needed == 1 {
                start = least_down_to(start, starts);
                break;
            }
            // No sooner than this are enough cores idle; but the others may be busy again by then.
            let mut starts: Vec<_> = starts.collect();
            let enough = *starts.select_nth_unstable_by(needed - 1, f64::total_cmp).1;
            if std::mem::replace(&mut start, enough) == enough {
                break;
            }
        }
        (start + duration < limit).then(|| Slot::new(host, start, start + duration))
    }

    /// The first host on which `task` would end soonest.
    ///
    /// # Errors
    /// If a parent of the task is not placed.
    pub fn soonest_host(&self, task: usize) -> Result<usize, Error> {
        self.best_host(task, |_| 0.0)
    }

    /// The first host with the least sum of the task's end and a `penalty` for that host.
    ///
    /// # Errors
    /// If a parent of the task is not placed, or every penalty is infinite.
    pub fn best_host(&self, task: usize, penalty: impl Fn(usize) -> f64) -> Result<usize, Error> {
        let (mut best, mut least) = (None, f64::INFINITY);
        let staged = self.problem.workflow.staged_in(task);
        for host in 0..self.cores.len() {
            let penalty = penalty(host);
            if let Some(slot) = self.earliest_before(task, staged, host, least - penalty)
                && slot.end + penalty < least
            {
                (best, least) = (Some(host), slot.end + penalty);
            }
        }
        best.ok_or_else(|| self.refuse(task, "no host suits it"))
    }

    /// Puts `task` into its [earliest](Self::earliest) slot on `host`.
    ///
    /// # Errors
    /// If it has none there, or is placed already.
    pub fn place(&mut self, task: usize, host: usize) -> Result<Slot, Error> {
        if self.slot(task).is_some() {
            return Err(self.refuse(task, "it is placed already"));
        }
        let (slot, duration) = self
            .earliest(task, host)
            .zip(self.problem.run_time(task, host))
            .ok_or_else(|| self.refuse(task, &format!("host {host} cannot run it")))?;
        let (machine, cores) = (&self.problem.hosts.list()[host], &mut self.cores[host]);
        let mut needed = machine.cores_for(&self.problem.workflow.tasks()[task]);
        for core in 0..machine.cores as usize {
            if core == cores.len() {
                cores.push(Timeline::new(self.problem.busy_for(host)));
            }
            if cores[core].earliest(slot.start, duration) == slot.start {
                cores[core].occupy(slot.start, slot.end);
                needed -= 1;
                if needed == 0 {
                    break;
                }
            }
        }
        self.slots[task] = Some(slot);
        Ok(slot)
    }

    /// The plan.
    ///
    /// # Errors
    /// If a task is not placed.
    pub fn finish(self) -> Result<Plan, Error> {
        let Problem {
            workflow, hosts, ..
        } = self.problem;
        let placed = |(task, slot): (usize, &Option<Slot>)| {
            slot.ok_or_else(|| {
                Error::Policy(format!(
                    "the plan leaves out task `{}`",
                    workflow.tasks()[task].id
                ))
            })
        };
        let slots: Vec<_> = self
            .slots
            .iter()
            .enumerate()
            .map(placed)
            .collect::<Result<_, _>>()?;
        let stored = |(task, slot): (usize, &Slot)| {
            slot.end
                + hosts.transfer_time(
                    Place::Host(slot.host),
                    Place::Storage,
                    workflow.staged_out(task),
                )
        };
        let makespan = slots.iter().enumerate().map(stored).fold(0.0, f64::max);
        Ok(Plan {
            slots,
            makespan,
            is_timed: true,
        })
    }

    fn refuse(&self, task: usize, cause: &str) -> Error {
        let (workflow, tasks) = (self.problem.workflow, self.problem.workflow.tasks());
        let unplaced = workflow
            .parents(task)
            .iter()
            .find(|edge| self.slots[edge.task].is_none());
        Error::Policy(match (tasks.get(task), unplaced) {
            (None, _) => format!("no task has the index {task}"),
            (Some(task), Some(edge)) => format!(
                "task `{}` cannot be placed before its parent `{}`",
                task.id, tasks[edge.task].id
            ),
            (Some(task), None) => format!("task `{}` cannot be placed: {cause}", task.id),
        })
    }
}

/// The least of `values`, none of which is below `floor`.
fn least_down_to(floor: f64, values: impl Iterator<Item = f64>) -> f64 {
    let mut least = f64::INFINITY;
    for value in values {
        least = least.min(value);
        if least == floor {
            break;
        }
    }
    least
}
