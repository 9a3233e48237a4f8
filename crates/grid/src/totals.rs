//! Running totals, and the summary that they become.

use std::collections::HashMap;

use gridloom_core::units::percent_of;
use gridloom_core::{Label, TaskOutcome};
use gridloom_model::Platform;
use gridloom_stats::Digest;

use crate::{HostUse, LinkUse, Summary, UserResult};

#[derive(Debug, Clone, Default)]
struct UserTotals {
    name: Label,
    tasks: u64,
    work: f64,
    turnaround: f64,
    /// MFlop per second from submission to end, summed over the tasks that took any time.
    pace: f64,
    instant_tasks: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    pub(crate) read: u64,
    pub(crate) completed: u64,
    pub(crate) first_submit: f64,
    pub(crate) wasted_work: f64,
    pub(crate) replicas: u64,
    pub(crate) returned: u64,
    pub(crate) preempted: u64,
    pub(crate) failures: u64,
    pub(crate) lost: u64,
    last_result: f64,
    turnaround: Digest,
    master_wait: Digest,
    communication_wait: Digest,
    communication_time: Digest,
    processing_wait: Digest,
    processing_time: Digest,
    users: Vec<UserTotals>,
    user_indices: HashMap<Label, u32>,
    last_user: u32,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

impl Totals {
    pub(crate) fn new(platform: &Platform) -> Self {
        let mut totals = Self::default();
        for owner in platform.owners() {
            totals.user_index(owner);
        }
        totals
    }

    #[inline]
    pub(crate) fn user_index(&mut self, name: &Label) -> u32 {
        // Traces hold long runs of one user, which need no hashing.
        if self
            .users
            .get(self.last_user as usize)
            .is_none_or(|user| user.name != *name)
        {
            self.last_user = self.look_up(name);
        }
        self.last_user
    }

    fn look_up(&mut self, name: &Label) -> u32 {
        if let Some(&index) = self.user_indices.get(name) {
            return index;
        }
        let index = self.users.len() as u32;
        self.user_indices.insert(name.clone(), index);
        self.users.push(UserTotals {
            name: name.clone(),
            ..UserTotals::default()
        });
        index
    }

    /// The tasks that have been submitted and have not finished.
    pub(crate) fn open_tasks(&self) -> u64 {
        self.read - self.completed
    }

    pub(crate) fn user_name(&self, index: usize) -> Label {
        self.users[index].name.clone()
    }

    #[inline]
    pub(crate) fn record(&mut self, outcome: &TaskOutcome, user: usize) {
        self.completed += 1;
        self.last_result = outcome.finish;
        self.turnaround.push(outcome.turnaround());
        self.master_wait.push(outcome.master_wait);
        self.communication_wait.push(outcome.communication_wait);
        self.communication_time.push(outcome.communication_time);
        self.processing_wait.push(outcome.processing_wait);
        self.processing_time.push(outcome.processing_time());
        let user = &mut self.users[user];
        user.tasks += 1;
        user.work += outcome.task.work;
        user.turnaround += outcome.turnaround();
        let elapsed = outcome.end - outcome.task.submit;
        if elapsed > 0.0 {
            user.pace += outcome.task.work / elapsed;
        } else {
            user.instant_tasks += 1;
        }
    }

    pub(crate) fn summarise(
        &self,
        platform: &Platform,
        time: f64,
        hosts: Vec<HostUse>,
        links: Vec<LinkUse>,
    ) -> Summary {
        let workers = platform.workers();
        let idle = |used: Option<f64>, load: f64| Some((100.0 - used?) * (1.0 - load));
        let processor_idle = hosts
            .iter()
            .zip(workers)
            .filter_map(|(host, worker)| idle(host.utilisation_pct, worker.load));
        let network_idle = (links.iter().zip(platform.elements()))
            .filter_map(|(link, element)| idle(link.utilisation_pct, element.load));
        let capacity: f64 = workers
            .iter()
            .map(|worker| worker.speed() * f64::from(worker.cores))
            .sum();
        let work = hosts.iter().map(|host| host.work_mflop).sum();
        let mean_power = platform.mean_power();
        let users: Vec<_> = (self.users.iter())
            .map(|user| UserResult {
                name: user.name.clone(),
                tasks: user.tasks,
                work_mflop: user.work,
                mean_turnaround_s: (user.tasks > 0).then(|| user.turnaround / user.tasks as f64),
                satisfaction_pct: percent_of(
                    user.pace / mean_power,
                    (user.tasks - user.instant_tasks) as f64,
                ),
            })
            .collect();
        Summary {
            completed: self.completed,
            simulated_time_s: time,
            makespan_s: (self.completed > 0).then_some(self.last_result - self.first_submit),
            processor_idle_pct: mean(processor_idle).map(|idle| idle.max(0.0)),
            // Control messages overlap tasks, so a saturated link can count more than its time.
            network_idle_pct: mean(network_idle).map(|idle| idle.max(0.0)),
            efficiency_pct: percent_of(work, capacity * time),
            satisfaction_pct: mean(users.iter().filter_map(|user| user.satisfaction_pct)),
            turnaround_s: self.turnaround.snapshot(),
            master_wait_s: self.master_wait.snapshot(),
            communication_wait_s: self.communication_wait.snapshot(),
            communication_time_s: self.communication_time.snapshot(),
            processing_wait_s: self.processing_wait.snapshot(),
            processing_time_s: self.processing_time.snapshot(),
            work_mflop: work,
            wasted_work_mflop: self.wasted_work,
            wasted_work_pct: percent_of(self.wasted_work, work + self.wasted_work),
            replicas: self.replicas,
            returned: self.returned,
            preempted: self.preempted,
            failures: self.failures,
            lost: self.lost,
            hosts,
            links,
            users,
        }
    }
}
