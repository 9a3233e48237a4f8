//! A master: its dispatcher, and what the simulator knows of its tasks beyond the dispatcher's books.

use std::collections::BTreeMap;
use std::ops::Range;

use gridloom_core::Label;
use gridloom_policy::dispatch::{Dispatcher, Request, TaskId};

use super::attempts::Attempts;
use crate::slab::Key;
use crate::totals::Totals;

/// Where a task came from, and so where its result goes.
#[derive(Debug, Clone)]
pub(super) enum Source {
    /// It was submitted here, under this name.
    Workload(Label),
    /// This attempt of a master further up brought it.
    Master(Key),
    /// That master no longer wants it.
    Abandoned,
}

/// A task at a master. A long queue holds millions, so it is kept small.
#[derive(Debug, Clone)]
pub(super) struct Visit {
    pub(super) source: Source,
    /// Whether the task named its user, who is otherwise the master's owner.
    pub(super) names_user: bool,
    pub(super) sendings: u32,
    pub(super) losses: u16,
    /// How many of its attempts are out and not written off.
    pub(super) copies: u32,
    /// One of those. The others are in [`Master::replicas`].
    pub(super) original: Option<Key>,
}

impl Visit {
    pub(super) fn new(source: Source, names_user: bool) -> Self {
        Self {
            source,
            names_user,
            sendings: 0,
            losses: 0,
            copies: 0,
            original: None,
        }
    }
}

/// The further copies of tasks, for each slave up to the last that has had one.
#[derive(Debug, Clone, Default)]
struct Replicas(Vec<BTreeMap<TaskId, Key>>);

impl Replicas {
    #[cold]
    fn insert(&mut self, slave: usize, task: TaskId, attempt: Key) {
        self.0
            .resize_with(self.0.len().max(slave + 1), BTreeMap::new);
        self.0[slave].insert(task, attempt);
    }

    #[cold]
    fn remove(&mut self, slave: usize, task: TaskId) {
        self.0[slave].remove(&task);
    }

    fn get(&self, slave: usize, task: TaskId) -> Option<Key> {
        self.0.get(slave)?.get(&task).copied()
    }
}

#[derive(Debug)]
pub(super) struct Master {
    pub(super) dispatcher: Dispatcher,
    /// The name of its policy.
    pub(super) policy: String,
    pub(super) channels: Range<u32>,
    /// The rounds of polls that count as traffic, although no message was sent.
    pub(super) unsent_rounds: u64,
    /// How many users the dispatcher has names for.
    named_users: usize,
    /// Each lies under the index of its task's id.
    visits: Vec<Option<Visit>>,
    replicas: Replicas,
}

const OPEN: &str = "a task stays open until its result arrives";

impl Master {
    pub(super) fn new(
        dispatcher: Dispatcher,
        policy: String,
        channels: Range<u32>,
        totals: &Totals,
    ) -> Self {
        let owners = dispatcher.view(0.0).users().len();
        let mut master = Self {
            dispatcher,
            policy,
            channels,
            unsent_rounds: 0,
            named_users: 0,
            visits: Vec::new(),
            replicas: Replicas::default(),
        };
        master.name_users(owners, totals);
        master
    }

    /// A copy of this master around another dispatcher.
    pub(super) fn fork(&self, dispatcher: Dispatcher, policy: String) -> Self {
        Self {
            dispatcher,
            policy,
            channels: self.channels.clone(),
            unsent_rounds: self.unsent_rounds,
            named_users: self.named_users,
            visits: self.visits.clone(),
            replicas: self.replicas.clone(),
        }
    }

    /// Makes sure that the dispatcher has the names of the first `count` users.
    #[inline]
    pub(super) fn name_users(&mut self, count: usize, totals: &Totals) {
        while self.named_users < count {
            let user = self.named_users;
            self.dispatcher.name_user(user, totals.user_name(user));
            self.named_users += 1;
        }
    }

    #[inline]
    pub(super) fn request(&self, task: TaskId) -> Request {
        self.dispatcher.view(0.0).task(task).expect(OPEN)
    }

    #[inline]
    pub(super) fn open(&mut self, task: TaskId, visit: Visit) {
        match self.visits.get_mut(task.index()) {
            Some(vacant) => *vacant = Some(visit),
            None => self.visits.push(Some(visit)),
        }
    }

    pub(super) fn close(&mut self, task: TaskId) {
        self.visits[task.index()] = None;
    }

    pub(super) fn visit(&self, task: TaskId) -> &Visit {
        self.visits[task.index()].as_ref().expect(OPEN)
    }

    pub(super) fn visit_mut(&mut self, task: TaskId) -> &mut Visit {
        self.visits[task.index()].as_mut().expect(OPEN)
    }

    #[inline]
    pub(super) fn add_copy(&mut self, task: TaskId, channel: u32, attempt: Key) {
        let visit = self.visit_mut(task);
        visit.copies += 1;
        match visit.original {
            None => visit.original = Some(attempt),
            Some(_) => {
                self.replicas
                    .insert((channel - self.channels.start) as usize, task, attempt)
            }
        }
    }

    #[inline]
    pub(super) fn remove_copy(&mut self, task: TaskId, channel: u32, attempt: Key) -> &mut Visit {
        let visit = self.visits[task.index()].as_mut().expect(OPEN);
        visit.copies -= 1;
        if visit.original.take_if(|it| *it == attempt).is_none() {
            self.replicas
                .remove((channel - self.channels.start) as usize, task);
        }
        visit
    }

    /// The attempt by which the slave of `channel` holds `task`, which may have finished.
    pub(super) fn copy_on(&self, channel: u32, task: TaskId, attempts: &Attempts) -> Option<Key> {
        let original = self.visits.get(task.index())?.as_ref()?.original;
        original
            .filter(|&key| (attempts[key].channel, attempts[key].task) == (channel, task))
            .or_else(|| {
                self.replicas
                    .get((channel - self.channels.start) as usize, task)
            })
    }

    /// How many tasks wait for the policy to send them.
    pub(super) fn queued(&self) -> usize {
        let waits =
            |visit: &&Visit| visit.copies == 0 && !matches!(visit.source, Source::Abandoned);
        self.visits.iter().flatten().filter(waits).count()
    }
}
