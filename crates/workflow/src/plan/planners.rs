//! The classic list planners.

use super::{Plan, Planner, Problem, Schedule};
use crate::Error;

/// Heterogeneous Earliest Finish Time (Topcuoglu, Hariri and Wu, 2002): takes tasks by falling
/// upward rank, and inserts each where it ends first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Heft;

impl Planner for Heft {
    fn plan(&self, problem: &Problem<'_>) -> Result<Plan, Error> {
        Schedule::by_priority(problem, &problem.upward_ranks(), Schedule::soonest_host)
    }
}

/// Critical Path On a Processor (Topcuoglu, Hariri and Wu, 2002): keeps the critical path on the
/// host that runs it fastest, and puts the other tasks where they end first.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cpop;

impl Planner for Cpop {
    fn plan(&self, problem: &Problem<'_>) -> Result<Plan, Error> {
        let (workflow, link) = (problem.workflow, problem.hosts.mean_link());
        let (upward, mut priorities) = (problem.upward_ranks(), problem.downward_ranks());
        priorities
            .iter_mut()
            .zip(&upward)
            .for_each(|(down, up)| *down += up);

        let entries = (0..upward.len()).filter(|&task| workflow.parents(task).is_empty());
        let first = first_greatest(entries.map(|task| (task, upward[task])));
        let next = |&task: &usize| {
            first_greatest(
                workflow
                    .children(task)
                    .iter()
                    .map(|edge| (edge.task, link.time(edge.data) + upward[edge.task])),
            )
        };
        let mut path: Vec<_> = std::iter::successors(first, next).collect();
        let time_on = |host| {
            path.iter()
                .map(|&task| problem.run_time(task, host))
                .sum::<Option<f64>>()
        };
        let hosts = 0..problem.hosts.list().len();
        let path_host = first_greatest(
            hosts.filter_map(|host| Some((host, -problem.busy_for(host) - time_on(host)?))),
        );

        path.sort_unstable();
        Schedule::by_priority(problem, &priorities, |schedule, task| match path_host {
            Some(host) if path.binary_search(&task).is_ok() => Ok(host),
            _ => schedule.soonest_host(task),
        })
    }
}

fn first_greatest(values: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    values
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|(index, _)| index)
}

/// Predict Earliest Finish Time (Arabnejad and Barbosa, 2014): like HEFT, but adds to a task's end
/// on each host an optimistic estimate of the time from there to the end of the workflow.
#[derive(Debug, Clone, Copy, Default)]
pub struct Peft;

impl Peft {
    /// The most tasks times hosts, since its table has a cell for each pair.
    pub const MAX_CELLS: usize = 100_000_000;
}

impl Planner for Peft {
    fn plan(&self, problem: &Problem<'_>) -> Result<Plan, Error> {
        let (workflow, link) = (problem.workflow, problem.hosts.mean_link());
        let (tasks, hosts) = (workflow.tasks().len(), problem.hosts.list().len());
        if tasks.saturating_mul(hosts) > Self::MAX_CELLS {
            return Err(Error::Setting(format!(
                "PEFT keeps a table of tasks by hosts, and {tasks} by {hosts} is over its limit of {} cells; HEFT has no such limit",
                Self::MAX_CELLS
            )));
        }
        let mut optimistic = vec![0.0_f64; tasks * hosts];
        let mut ranks = vec![0.0; tasks];
        let mut from_start = Vec::with_capacity(hosts);
        for &task in workflow.order().iter().rev() {
            let row = &optimistic[task * hosts..][..hosts];
            from_start.clear();
            from_start.extend(
                (0..hosts)
                    .map(|host| row[host] + problem.run_time(task, host).unwrap_or(f64::INFINITY)),
            );
            let possible = || {
                row.iter()
                    .zip(&from_start)
                    .filter(|(_, time)| time.is_finite())
            };
            ranks[task] = possible().map(|(rest, _)| rest).sum::<f64>() / possible().count() as f64;
            let least = from_start.iter().copied().fold(f64::INFINITY, f64::min);
            for edge in workflow.parents(task) {
                let elsewhere = least + link.time(edge.data);
                for (cell, same_host) in optimistic[edge.task * hosts..].iter_mut().zip(&from_start)
                {
                    *cell = cell.max(same_host.min(elsewhere));
                }
            }
        }
        Schedule::by_priority(problem, &ranks, |schedule, task| {
            schedule.best_host(task, |host| optimistic[task * hosts + host])
        })
    }
}
