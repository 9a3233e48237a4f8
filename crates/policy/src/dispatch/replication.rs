//! Workqueue with replication (da Silva, Cirne and Brasileiro, 2003).

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Decisions, Policy, Release, Request, TaskId, View};

/// WQR: [`Workqueue`](super::Workqueue), but while no task waits every free slave gets a replica
/// of a task that is out, that of the first busy slave from a moving cursor.
///
/// The first result cancels the other copies. A new task that finds no slave free evicts the
/// newest replica.
#[derive(Debug, Clone, Default)]
pub struct Wqr {
    waiting: VecDeque<TaskId>,
    /// The next to be used is last.
    free: Vec<usize>,
    /// Free slaves that have failed.
    withheld: BTreeSet<usize>,
    /// Each busy slave's task, and the number of that sending.
    busy: BTreeMap<usize, (TaskId, u64)>,
    /// The slave of each replica, by the number of its sending.
    replicas: BTreeMap<u64, usize>,
    sendings: u64,
    cursor: usize,
}

impl Wqr {
    /// One task per slave, with no limit on the number of copies.
    pub fn new() -> Self {
        Self::default()
    }

    fn take_free(&mut self, view: &View) -> Option<usize> {
        while let Some(slave) = self.free.pop() {
            if view.slaves()[slave].up {
                return Some(slave);
            }
            self.withheld.insert(slave);
        }
        None
    }

    fn occupy(&mut self, task: TaskId, slave: usize) {
        self.sendings += 1;
        self.busy.insert(slave, (task, self.sendings));
    }

    fn send(&mut self, task: TaskId, slave: usize, decisions: &mut Decisions) {
        self.occupy(task, slave);
        decisions.send(task, slave);
    }

    fn replicate(&mut self, view: &View, decisions: &mut Decisions) {
        while !self.busy.is_empty()
            && let Some(slave) = self.take_free(view)
        {
            let mut cycle = self.busy.range(self.cursor..).chain(&self.busy);
            let (&source, &(task, _)) = cycle.next().expect("a slave is busy");
            self.cursor = source + 1;
            self.send(task, slave, decisions);
            self.replicas.insert(self.sendings, slave);
        }
    }

    /// Evicts one replica. Its release asks for another settling, which fills the slave.
    fn evict(&mut self, view: &View, decisions: &mut Decisions) {
        while let Some((_, slave)) = self.replicas.pop_last() {
            let (task, _) = self.busy[&slave];
            // A replica whose original was lost is now the only copy.
            if view.holders(task).nth(1).is_some() {
                return decisions.cancel(task, slave);
            }
        }
    }
}

impl Policy for Wqr {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::new();
        let idle = |&slave: &usize| view.slaves()[slave].outstanding == 0;
        self.free = (0..view.slaves().len()).rev().filter(idle).collect();
        for (task, slave) in view.placements() {
            if !self.busy.contains_key(&slave) {
                self.occupy(task.id, slave);
                if view.holders(task.id).next() != Some(slave) {
                    self.replicas.insert(self.sendings, slave);
                }
            }
        }
    }

    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        self.waiting.push_back(task.id);
        decisions.settle();
    }

    fn on_release(
        &mut self,
        _: &Request,
        slave: usize,
        _: Release,
        view: &View,
        out: &mut Decisions,
    ) {
        if let Some((_, sending)) = self.busy.remove(&slave) {
            self.replicas.remove(&sending);
        }
        // An earlier policy may have given the slave several tasks.
        if view.slaves()[slave].outstanding == 0 {
            self.free.push(slave);
        }
        out.settle();
    }

    fn on_availability(&mut self, slave: usize, view: &View, decisions: &mut Decisions) {
        if view.slaves()[slave].up && self.withheld.remove(&slave) {
            self.free.push(slave);
            decisions.settle();
        }
    }

    fn on_settled(&mut self, view: &View, decisions: &mut Decisions) {
        while let Some(&task) = self.waiting.front() {
            let Some(slave) = self.take_free(view) else {
                return self.evict(view, decisions);
            };
            self.waiting.pop_front();
            self.send(task, slave, decisions);
        }
        self.replicate(view, decisions);
    }

    fn fork(&self) -> Option<Box<dyn Policy>> {
        Some(Box::new(self.clone()))
    }
}
