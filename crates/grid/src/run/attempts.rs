//! The sendings of tasks that are under way.

use std::ops::{Index, IndexMut};

use gridloom_core::{Task, TaskOutcome};
use gridloom_policy::dispatch::{Request, TaskId};

use super::channels::{route_down, route_up};
use crate::network::{Advance, Links, Transfer, TransferTimes};
use crate::slab::{Key, Slab};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Its whole course is known, and only the arrival of its result is an event.
    Forecast,
    Outbound,
    Waiting,
    Running,
    /// It is a visit at a lower master.
    Delegated,
    Returning,
}

/// What the outcome will say if this attempt is the one that finishes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Record {
    pub(super) master_wait: f64,
    pub(super) communication: TransferTimes,
    /// When it reached its site.
    pub(super) arrived: f64,
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) host: u32,
    /// The attempts after the first, at the masters that its result has passed.
    pub(super) retries: u32,
}

impl Record {
    /// That of a task which its origin sends `now`.
    #[inline]
    pub(super) fn sent(now: f64, task: &Request) -> Self {
        Self {
            master_wait: now - task.submit,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn outcome(&self, task: Task, finish: f64) -> TaskOutcome {
        let mut outcome = TaskOutcome::new(task, self.host, self.start, self.end);
        outcome.finish = finish;
        outcome.master_wait = self.master_wait;
        outcome.communication_wait = self.communication.wait;
        outcome.communication_time = self.communication.alone;
        outcome.processing_wait = self.start - self.arrived;
        outcome.attempts = self.retries.saturating_add(1);
        outcome
    }
}

/// One sending of a task: its journey down a channel, its stay at the site, and the journey back.
#[derive(Debug, Clone)]
pub(super) struct Attempt {
    serial: u32,
    pub(super) task: TaskId,
    pub(super) work: f64,
    pub(super) channel: u32,
    pub(super) site: u32,
    pub(super) phase: Phase,
    pub(super) record: Record,
    /// The task's data, and later its result.
    transfer: Transfer,
    /// What the lower master calls it, while it is delegated.
    pub(super) delegated_as: TaskId,
    /// Its neighbours in the queue of its site.
    pub(super) before: Option<Key>,
    pub(super) after: Option<Key>,
    /// Its master has cancelled it, and ignores whatever becomes of it.
    pub(super) written_off: bool,
    /// The cancellation has overtaken it on its way down.
    pub(super) overtaken: bool,
}

impl Attempt {
    fn route(&self) -> u32 {
        match self.phase {
            Phase::Returning => route_up(self.channel),
            _ => route_down(self.channel),
        }
    }

    /// Sets out with `data` on the route that its phase calls for. Returns when it is next due.
    #[inline(always)]
    pub(super) fn depart(&mut self, now: f64, data: f64, links: &mut Links) -> f64 {
        links.depart(
            now,
            (self.route(), data),
            &mut self.transfer,
            &mut self.record.communication,
        )
    }

    /// Moves on along that route. `key` is its own.
    #[inline]
    pub(super) fn travel(&mut self, now: f64, key: Key, links: &mut Links) -> Advance {
        links.advance(
            now,
            (self.route(), key),
            &mut self.transfer,
            &mut self.record.communication,
        )
    }

    pub(super) fn end_flow(&mut self, now: f64) {
        self.transfer.end_flow(now, &mut self.record.communication);
    }
}

/// Names an attempt in an event or a message, which may outlast it.
#[derive(Debug, Clone, Copy)]
pub(super) struct AttemptId {
    pub(super) key: Key,
    serial: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Attempts {
    slab: Slab<Attempt>,
    serial: u32,
}

impl Attempts {
    pub(super) fn new() -> Self {
        Self {
            slab: Slab::new(),
            serial: 0,
        }
    }

    #[inline(always)]
    pub(super) fn open(
        &mut self,
        task: &Request,
        (channel, site): (u32, u32),
        (phase, record): (Phase, Record),
    ) -> AttemptId {
        self.serial = self.serial.wrapping_add(1);
        let key = self.slab.insert(Attempt {
            serial: self.serial,
            task: task.id,
            work: task.work,
            channel,
            site,
            phase,
            record,
            transfer: Transfer::default(),
            delegated_as: TaskId::default(),
            before: None,
            after: None,
            written_off: false,
            overtaken: false,
        });
        AttemptId {
            key,
            serial: self.serial,
        }
    }

    #[inline]
    pub(super) fn close(&mut self, key: Key) {
        self.slab.remove(key);
    }

    pub(super) fn id(&self, key: Key) -> AttemptId {
        let serial = self[key].serial;
        AttemptId { key, serial }
    }

    /// Gives an attempt a new id, which makes its pending event void.
    pub(super) fn rename(&mut self, key: Key) {
        self.serial = self.serial.wrapping_add(1);
        self.slab[key].serial = self.serial;
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: AttemptId) -> Option<&mut Attempt> {
        (self.slab.get_mut(id.key)).filter(|attempt| attempt.serial == id.serial)
    }

    /// The attempt called `id`, unless it has ended.
    pub(super) fn get(&self, id: AttemptId) -> Option<&Attempt> {
        (self.slab.get(id.key)).filter(|attempt| attempt.serial == id.serial)
    }

    /// A number that changes with every sending.
    pub(super) fn serial(&self) -> u32 {
        self.serial
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slab.is_empty()
    }
}

impl Index<Key> for Attempts {
    type Output = Attempt;

    fn index(&self, key: Key) -> &Attempt {
        &self.slab[key]
    }
}

impl IndexMut<Key> for Attempts {
    fn index_mut(&mut self, key: Key) -> &mut Attempt {
        &mut self.slab[key]
    }
}
