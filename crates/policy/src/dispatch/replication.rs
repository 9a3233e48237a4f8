//! Workqueue with replication (da Silva, Cirne and Brasileiro, 2003).

use std::collections::{BTreeSet, VecDeque};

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
    busy: Vec<Option<(TaskId, u64)>>,
    /// The same slaves, as one bit each.
    busy_bits: Vec<u64>,
    /// The sending and slave of each replica, the newest last. Some have been released since.
    replicas: Vec<(u64, usize)>,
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
        self.busy[slave] = Some((task, self.sendings));
        self.busy_bits[slave / 64] |= 1 << (slave % 64);
    }

    fn send(&mut self, task: TaskId, slave: usize, decisions: &mut Decisions) {
        self.occupy(task, slave);
        decisions.send(task, slave);
    }

    /// The first busy slave from the cursor on, cyclically, and its task.
    fn next_busy(&self) -> Option<(usize, TaskId)> {
        let from = |slave: usize| {
            let words = self.busy_bits.iter().enumerate().skip(slave / 64);
            let mask = |word| {
                if word == slave / 64 {
                    u64::MAX << (slave % 64)
                } else {
                    u64::MAX
                }
            };
            let (word, bits) = words
                .map(|(word, bits)| (word, bits & mask(word)))
                .find(|&(_, bits)| bits != 0)?;
            Some(64 * word + bits.trailing_zeros() as usize)
        };
        let slave = from(self.cursor).or_else(|| from(0))?;
        Some((slave, self.busy[slave]?.0))
    }

    /// The task of a replica that is still out.
    fn replicated(
        busy: &[Option<(TaskId, u64)>],
        (sending, slave): (u64, usize),
    ) -> Option<TaskId> {
        busy[slave]
            .filter(|held| held.1 == sending)
            .map(|held| held.0)
    }

    fn replicate(&mut self, view: &View, decisions: &mut Decisions) {
        if self.replicas.len() > 2 * self.busy.len() {
            self.replicas
                .retain(|&replica| Self::replicated(&self.busy, replica).is_some());
        }
        while let Some((source, task)) = self.next_busy()
            && let Some(slave) = self.take_free(view)
        {
            self.cursor = source + 1;
            self.send(task, slave, decisions);
            self.replicas.push((self.sendings, slave));
        }
    }

    /// Evicts one replica. Its release asks for another settling, which fills the slave.
    fn evict(&mut self, view: &View, decisions: &mut Decisions) {
        while let Some(replica @ (_, slave)) = self.replicas.pop() {
            // A replica whose original was lost is now the only copy.
            if let Some(task) = Self::replicated(&self.busy, replica)
                && view.holders(task).nth(1).is_some()
            {
                return decisions.cancel(task, slave);
            }
        }
    }
}

impl Policy for Wqr {
    fn on_start(&mut self, view: &View, _: &mut Decisions) {
        *self = Self::new();
        self.busy = vec![None; view.slaves().len()];
        self.busy_bits = vec![0; view.slaves().len().div_ceil(64)];
        let idle = |&slave: &usize| view.slaves()[slave].outstanding == 0;
        self.free = (0..view.slaves().len()).rev().filter(idle).collect();
        for (task, slave) in view.placements() {
            if self.busy[slave].is_none() {
                self.occupy(task.id, slave);
                if view.holders(task.id).next() != Some(slave) {
                    self.replicas.push((self.sendings, slave));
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
        self.busy[slave] = None;
        self.busy_bits[slave / 64] &= !(1 << (slave % 64));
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
