//! One master's books: which task is open, and which slave holds it.

use std::collections::BTreeSet;

use gridloom_random::Seed;

use super::{Request, Slave, TaskId, User};

const NOBODY: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(super) struct Entry {
    /// A closed entry already has the generation of its next task.
    pub(super) task: Request,
    /// One holder. Most tasks have no other, so the rest are kept in [`Ledger::replicas`].
    holder: u32,
    replicas: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Ledger {
    pub(super) slaves: Vec<Slave>,
    pub(super) users: Vec<User>,
    pub(super) seed: Seed,
    /// How many slaves have failed.
    pub(super) down: usize,
    entries: Vec<Entry>,
    vacant: Vec<u32>,
    /// Pairs of slot and slave.
    replicas: BTreeSet<(u32, u32)>,
}

impl Ledger {
    pub(super) fn new(slaves: Vec<Slave>) -> Self {
        let mut ledger = Self {
            down: slaves.iter().filter(|slave| !slave.up).count(),
            slaves: Vec::new(),
            users: Vec::new(),
            seed: Seed::new(1),
            entries: Vec::new(),
            vacant: Vec::new(),
            replicas: BTreeSet::new(),
        };
        for slave in &slaves {
            if let Some(owner) = slave.owner {
                let owner = ledger.user(owner);
                owner.owned_slaves += 1;
                owner.owned_power += slave.power * slave.cores as f64;
            }
        }
        ledger.slaves = slaves;
        ledger
    }

    #[inline]
    pub(super) fn user(&mut self, index: usize) -> &mut User {
        if index >= self.users.len() {
            self.users.resize_with(index + 1, User::default);
        }
        &mut self.users[index]
    }

    pub(super) fn open_tasks(&self) -> usize {
        self.entries.len() - self.vacant.len()
    }

    #[inline]
    pub(super) fn open(&self, id: TaskId) -> Option<&Entry> {
        self.entries
            .get(id.index())
            .filter(|entry| entry.task.id == id)
    }

    /// Opens an entry for `task`, and sets its id.
    #[inline(always)]
    pub(super) fn admit(&mut self, task: &mut Request) {
        self.user(task.user).submitted += 1;
        if let Some(slot) = self.vacant.pop() {
            let entry = &mut self.entries[slot as usize];
            task.id = entry.task.id;
            entry.task = *task;
        } else {
            // Generations start at 1, so that the default id names no task.
            task.id = TaskId {
                slot: self.entries.len() as u32,
                generation: 1,
            };
            self.entries.push(Entry {
                task: *task,
                holder: NOBODY,
                replicas: 0,
            });
        }
    }

    /// Closes the entry of an open task that nobody holds.
    #[inline]
    pub(super) fn close(&mut self, id: TaskId) {
        self.entries[id.index()].task.id.generation = id.generation.wrapping_add(1);
        self.vacant.push(id.slot);
    }

    /// One of the holders of an open task.
    #[inline]
    pub(super) fn holder(&self, id: TaskId) -> Option<usize> {
        let holder = self.entries[id.index()].holder;
        (holder != NOBODY).then_some(holder as usize)
    }

    pub(super) fn holders(&self, id: TaskId) -> impl Iterator<Item = usize> {
        let first = self.open(id).and_then(|_| self.holder(id));
        let others = first.map(|_| self.replicas.range((id.slot, 0)..(id.slot, NOBODY)));
        first.into_iter().chain(
            others
                .into_iter()
                .flatten()
                .map(|&(_, slave)| slave as usize),
        )
    }

    /// Notes that `slave` holds an open task. False if it already did.
    #[inline(always)]
    pub(super) fn hand(&mut self, id: TaskId, slave: usize) -> bool {
        let entry = &mut self.entries[id.index()];
        if entry.holder == NOBODY {
            entry.holder = slave as u32;
        } else if !entry.add_replica(slave as u32, &mut self.replicas) {
            return false;
        }
        let slave = &mut self.slaves[slave];
        slave.outstanding += 1;
        slave.outstanding_work += entry.task.work;
        true
    }

    /// Notes that `slave` no longer holds a task, and returns the task if it did.
    #[inline(always)]
    pub(super) fn take_back(&mut self, id: TaskId, slave: usize) -> Option<Request> {
        let entry = self
            .entries
            .get_mut(id.index())
            .filter(|entry| entry.task.id == id)?;
        let holder = self.slaves.get_mut(slave)?;
        if entry.holder as usize == slave && entry.replicas == 0 {
            entry.holder = NOBODY;
        } else if !entry.remove_copy(slave as u32, &mut self.replicas) {
            return None;
        }
        holder.outstanding -= 1;
        // An idle slave has exactly no work, whatever rounding has left.
        holder.outstanding_work = match holder.outstanding {
            0 => 0.0,
            _ => holder.outstanding_work - entry.task.work,
        };
        Some(entry.task)
    }
}

impl Entry {
    #[cold]
    fn add_replica(&mut self, slave: u32, replicas: &mut BTreeSet<(u32, u32)>) -> bool {
        let new = self.holder != slave && replicas.insert((self.task.id.slot, slave));
        self.replicas += u32::from(new);
        new
    }

    /// Removes one of several copies. A replica takes the place of the first holder.
    #[cold]
    fn remove_copy(&mut self, mut slave: u32, replicas: &mut BTreeSet<(u32, u32)>) -> bool {
        let slot = self.task.id.slot;
        if self.holder == slave
            && let Some(&(_, next)) = replicas.range((slot, 0)..).next()
        {
            (self.holder, slave) = (next, next);
        }
        let held = replicas.remove(&(slot, slave));
        self.replicas -= u32::from(held);
        held
    }
}
