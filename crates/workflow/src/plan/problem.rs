//! A workflow and the hosts that it is to run on.

use super::Hosts;
use crate::{Error, Workflow};

/// A workflow in which every task fits at least one of the hosts.
#[derive(Debug, Clone, Copy)]
pub struct Problem<'a> {
    pub(crate) workflow: &'a Workflow,
    pub(crate) hosts: &'a Hosts<'a>,
    pub(crate) busy: &'a [f64],
}

/// What no schedule can beat, in seconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    /// The longest chain of tasks, each on its fastest host.
    pub(crate) path: f64,
    /// All the work, spread perfectly over all the cores.
    pub(crate) area: f64,
    /// All tasks one after another, each on its fastest host.
    #[cfg_attr(not(feature = "simulator"), expect(dead_code))]
    pub(crate) serial: f64,
}

impl<'a> Problem<'a> {
    /// `workflow` on idle `hosts`.
    ///
    /// # Errors
    /// If a task fits no host, or its table of run times has not one for each host.
    pub fn new(workflow: &'a Workflow, hosts: &'a Hosts<'a>) -> Result<Self, Error> {
        let (problem, list) = (
            Self {
                workflow,
                hosts,
                busy: &[],
            },
            hosts.list(),
        );
        for (index, task) in workflow.tasks().iter().enumerate() {
            let id = &task.id;
            if let Some(times) = task
                .run_times
                .as_ref()
                .filter(|times| times.len() != list.len())
            {
                return Err(Error::Setting(format!(
                    "task `{id}` has {} run times, for {} hosts",
                    times.len(),
                    list.len()
                )));
            }
            if problem.choices(index).next().is_none() {
                let cores = list.iter().map(|host| host.cores).max().unwrap_or(0);
                let cause = if task.cores > cores {
                    format!(
                        "it needs {} cores, and the largest host has {cores}",
                        task.cores
                    )
                } else if task.run_times.is_some() {
                    "its run time is infinite wherever it has the cores and the memory".to_owned()
                } else {
                    format!("it needs {} bytes of memory", task.memory)
                };
                return Err(Error::Setting(format!("task `{id}` fits no host: {cause}")));
            }
        }
        Ok(problem)
    }

    /// Sets for how many seconds each host is still busy with other work.
    #[must_use]
    pub fn with_busy_hosts(self, seconds: &'a [f64]) -> Self {
        Self {
            busy: seconds,
            ..self
        }
    }

    /// The workflow.
    pub fn workflow(&self) -> &'a Workflow {
        self.workflow
    }

    /// The hosts.
    pub fn hosts(&self) -> &'a Hosts<'a> {
        self.hosts
    }

    /// The seconds for which `host` is still busy with other work.
    pub fn busy_for(&self, host: usize) -> f64 {
        self.busy.get(host).map_or(0.0, |seconds| seconds.max(0.0))
    }

    /// The estimated seconds of `task` on `host`, or `None` if it cannot run there.
    #[inline]
    pub fn run_time(&self, task: usize, host: usize) -> Option<f64> {
        let (task, machine) = (
            self.workflow.tasks().get(task)?,
            self.hosts.list().get(host)?,
        );
        let time = task
            .run_times
            .as_ref()
            .map_or_else(|| task.work / machine.speed, |times| times[host]);
        (time.is_finite() && machine.cores_for(task) <= machine.cores).then_some(time)
    }

    /// Each host that can run `task`, with the run time there and the number of hosts it stands for.
    fn choices(&self, task: usize) -> impl Iterator<Item = (usize, f64, usize)> {
        let has_table = self
            .workflow
            .tasks()
            .get(task)
            .is_some_and(|task| task.run_times.is_some());
        let (each, kinds) = if has_table {
            (self.hosts.list().len(), &[][..])
        } else {
            (0, self.hosts.kinds())
        };
        let hosts = (0..each).map(|host| (host, 1)).chain(kinds.iter().copied());
        hosts.filter_map(move |(host, count)| Some((host, self.run_time(task, host)?, count)))
    }

    /// The mean run time of `task` over the hosts that can run it.
    pub fn mean_run_time(&self, task: usize) -> f64 {
        let (sum, hosts) = self
            .choices(task)
            .fold((0.0, 0), |(sum, hosts), (_, time, count)| {
                (sum + time * count as f64, hosts + count)
            });
        sum / hosts as f64
    }

    /// For each task, the longest chain from its start to the end of the workflow, in mean run
    /// times and mean transfer times.
    pub fn upward_ranks(&self) -> Vec<f64> {
        let (workflow, link) = (self.workflow, self.hosts.mean_link());
        let mut ranks = vec![0.0; workflow.tasks().len()];
        for &task in workflow.order().iter().rev() {
            let after = workflow
                .children(task)
                .iter()
                .map(|edge| link.time(edge.data) + ranks[edge.task]);
            ranks[task] = self.mean_run_time(task) + after.fold(0.0, f64::max);
        }
        ranks
    }

    /// For each task, the longest chain from the start of the workflow to its start, likewise.
    pub fn downward_ranks(&self) -> Vec<f64> {
        let (workflow, link) = (self.workflow, self.hosts.mean_link());
        let mut ranks = vec![0.0_f64; workflow.tasks().len()];
        for &task in workflow.order() {
            let end = ranks[task] + self.mean_run_time(task);
            for edge in workflow.children(task) {
                ranks[edge.task] = ranks[edge.task].max(end + link.time(edge.data));
            }
        }
        ranks
    }

    /// A time that no plan can beat: the greater of the longest chain of tasks, each on its
    /// fastest host, and all the work spread perfectly over all the cores. It counts no transfers.
    pub fn lower_bound(&self) -> f64 {
        let bounds = self.bounds(|_| 1.0);
        bounds.path.max(bounds.area)
    }

    /// The bounds if each task takes `factor` times its estimate.
    pub(crate) fn bounds(&self, factor: impl Fn(usize) -> f64) -> Bounds {
        let (list, mut work) = (self.hosts.list(), 0.0);
        let fastest = |(index, task)| {
            let (mut time, mut least_work) = (f64::INFINITY, f64::INFINITY);
            for (host, here, _) in self.choices(index) {
                time = time.min(here);
                least_work =
                    least_work.min(here * list[host].speed * f64::from(list[host].cores_for(task)));
            }
            work += least_work * factor(index);
            time * factor(index)
        };
        let times: Vec<_> = self
            .workflow
            .tasks()
            .iter()
            .enumerate()
            .map(fastest)
            .collect();
        let power = |&(host, count): &(usize, usize)| {
            list[host].speed * f64::from(list[host].cores) * count as f64
        };
        Bounds {
            path: self.workflow.longest_path(|task| times[task]).1,
            area: work / self.hosts.kinds().iter().map(power).sum::<f64>(),
            serial: times.iter().sum(),
        }
    }
}
