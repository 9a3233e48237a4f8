//! One master's books: which task is open, and which slave holds it.

use std::collections::{BTreeMap, BTreeSet};

use gridloom_random::Seed;

use super::{Error, Request, Slave, TaskId, User, entry};

const NO_SLOT: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Vacant {
        /// The slot to use after this one.
        next: u32,
    },
    AtMaster,
    Held {
        by: u32,
    },
    /// The holders after the first are in [`Ledger::replicas`].
    Replicated {
        first: u32,
    },
}

/// A task. A long queue holds millions, so it is kept small.
#[derive(Debug, Clone)]
struct Entry {
    submit: f64,
    work: f64,
    data: f64,
    user: u32,
    /// A vacant entry already has that of its next task.
    generation: u32,
    state: State,
}

impl Entry {
    #[inline]
    fn task(&self, id: TaskId) -> Request {
        Request {
            id,
            submit: self.submit,
            work: self.work,
            data: self.data,
            user: self.user as usize,
        }
    }
}

/// The further holders of each replicated task, by its slot.
#[derive(Debug, Clone, Default)]
struct Replicas(BTreeMap<u32, BTreeSet<u32>>);

impl Replicas {
    fn of(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.0.get(&slot).into_iter().flatten().copied()
    }

    /// Removes one of several copies, and returns the state that leaves. A replica takes the place
    /// of the first holder.
    #[cold]
    fn remove(&mut self, slot: u32, mut first: u32, slave: u32) -> Option<State> {
        let others = self.0.get_mut(&slot)?;
        if slave == first {
            first = others.pop_first()?;
        } else if !others.remove(&slave) {
            return None;
        }
        if !others.is_empty() {
            return Some(State::Replicated { first });
        }
        self.0.remove(&slot);
        Some(State::Held { by: first })
    }

    /// False if `slave` already has a copy.
    #[cold]
    fn add(&mut self, slot: u32, first: u32, slave: u32) -> bool {
        slave != first && self.0.entry(slot).or_default().insert(slave)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Ledger {
    pub(super) slaves: Vec<Slave>,
    pub(super) users: Vec<User>,
    pub(super) seed: Seed,
    /// How many slaves have failed.
    pub(super) down: usize,
    entries: Vec<Entry>,
    /// The slot that was vacated last.
    vacant: u32,
    open_tasks: usize,
    replicas: Replicas,
}

impl Ledger {
    pub(super) fn new(slaves: Vec<Slave>) -> Self {
        let mut ledger = Self {
            down: slaves.iter().filter(|slave| !slave.up).count(),
            slaves: Vec::new(),
            users: Vec::new(),
            seed: Seed::new(1),
            entries: Vec::new(),
            vacant: NO_SLOT,
            open_tasks: 0,
            replicas: Replicas::default(),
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
        entry(&mut self.users, index)
    }

    pub(super) fn open_tasks(&self) -> usize {
        self.open_tasks
    }

    #[inline]
    pub(super) fn task(&self, id: TaskId) -> Option<Request> {
        let entry = self.entries.get(id.index())?;
        let open =
            entry.generation == id.generation && !matches!(entry.state, State::Vacant { .. });
        open.then(|| entry.task(id))
    }

    /// Every open task.
    pub(super) fn tasks(&self) -> impl Iterator<Item = Request> {
        let open = |(_, entry): &(u32, &Entry)| !matches!(entry.state, State::Vacant { .. });
        (0..).zip(&self.entries).filter(open).map(|(slot, entry)| {
            let generation = entry.generation;
            entry.task(TaskId { slot, generation })
        })
    }

    /// Opens an entry for `task`.
    #[inline]
    pub(super) fn admit(&mut self, task: &Request) -> TaskId {
        self.user(task.user).submitted += 1;
        self.open_tasks += 1;
        let opened = |generation| Entry {
            submit: task.submit,
            work: task.work,
            data: task.data,
            user: task.user as u32,
            generation,
            state: State::AtMaster,
        };
        let slot = self.vacant;
        if let Some(entry) = self.entries.get_mut(slot as usize)
            && let State::Vacant { next } = entry.state
        {
            let generation = entry.generation;
            (*entry, self.vacant) = (opened(generation), next);
            return TaskId { slot, generation };
        }
        // Generations start at 1, so that the default id names no task.
        let (slot, generation) = (self.entries.len() as u32, 1);
        self.entries.push(opened(generation));
        TaskId { slot, generation }
    }

    /// Closes the entry of an open task that nobody holds.
    #[inline]
    pub(super) fn close(&mut self, id: TaskId) {
        let entry = &mut self.entries[id.index()];
        entry.generation = id.generation.wrapping_add(1);
        entry.state = State::Vacant { next: self.vacant };
        self.vacant = id.slot;
        self.open_tasks -= 1;
    }

    /// One of the holders of an open task.
    #[inline]
    pub(super) fn holder(&self, id: TaskId) -> Option<usize> {
        match self.entries[id.index()].state {
            State::Held { by: slave } | State::Replicated { first: slave } => Some(slave as usize),
            State::Vacant { .. } | State::AtMaster => None,
        }
    }

    pub(super) fn holders(&self, id: TaskId) -> impl Iterator<Item = usize> {
        let first = self.task(id).and_then(|_| self.holder(id));
        let others = first.map(|_| self.replicas.of(id.slot).map(|slave| slave as usize));
        first.into_iter().chain(others.into_iter().flatten())
    }

    /// Notes that `slave`, which exists, holds a task.
    #[inline(always)]
    pub(super) fn hand(&mut self, id: TaskId, slave: usize) -> Result<(), Error> {
        let holder = &mut self.slaves[slave];
        let entry = match self.entries.get_mut(id.index()) {
            Some(entry) if entry.generation == id.generation => entry,
            _ => return Err(Error::UnknownTask),
        };
        if entry.state == State::AtMaster {
            entry.state = State::Held { by: slave as u32 };
        } else {
            let (State::Held { by: first } | State::Replicated { first }) = entry.state else {
                return Err(Error::UnknownTask);
            };
            if !self.replicas.add(id.slot, first, slave as u32) {
                let slave = holder.name.clone();
                return Err(Error::SentTwice { slave });
            }
            entry.state = State::Replicated { first };
        }
        holder.outstanding += 1;
        holder.outstanding_work += entry.work;
        Ok(())
    }

    /// Notes that `slave` no longer holds a task, and returns the task if it did.
    #[inline]
    pub(super) fn take_back(&mut self, id: TaskId, slave: usize) -> Option<Request> {
        let entry = (self.entries.get_mut(id.index())).filter(|e| e.generation == id.generation)?;
        let holder = self.slaves.get_mut(slave)?;
        entry.state = match entry.state {
            State::Held { by } if by as usize == slave => State::AtMaster,
            State::Replicated { first } => self.replicas.remove(id.slot, first, slave as u32)?,
            _ => return None,
        };
        holder.outstanding -= 1;
        // An idle slave has exactly no work, whatever rounding has left.
        holder.outstanding_work = match holder.outstanding {
            0 => 0.0,
            _ => holder.outstanding_work - entry.work,
        };
        Some(entry.task(id))
    }
}
