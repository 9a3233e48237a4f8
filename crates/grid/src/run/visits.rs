//! A task at a master, from its arrival through its attempts to its result.

use std::mem;

use gridloom_core::{Label, Task, TaskOutcome};
use gridloom_policy::dispatch::{self, Release, TaskId};

use super::attempts::{Attempt, Phase, Record};
use super::masters::Master;
use super::messages::Request;
use super::{Channel, Event, Run, Step};
use crate::Error;
use crate::network::route_down;
use crate::slab::NONE;

/// The parent of a visit that its own master no longer wants.
const ABANDONED: u32 = NONE - 1;

/// What the dispatcher's books lack. A long queue holds millions, so it is kept small.
#[derive(Debug)]
pub(super) struct Visit {
    /// Only the origin knows the task's name, and whether it named its user.
    name: Label,
    names_user: bool,
    id: TaskId,
    /// The attempt that brought it here; `NONE` at its origin.
    parent: u32,
    /// The first of its attempts that are not written off.
    attempts: u32,
    /// The channel on which it runs express.
    pub(super) express: u32,
    sends: u32,
    pub(super) losses: u16,
}

impl Visit {
    pub(super) fn is_queued(&self) -> bool {
        self.attempts == NONE && self.express == NONE
    }
}

impl Master {
    /// A task that has been sent and has not finished.
    #[inline(always)]
    pub(super) fn open_task(&self, id: TaskId) -> dispatch::Request {
        *self
            .dispatcher
            .view(0.0)
            .task(id)
            .expect("a task stays open until its result")
    }

    /// The open tasks that wait for the policy to send them.
    pub(super) fn queued(&self) -> usize {
        let view = self.dispatcher.view(0.0);
        let wanted = |visit: &&Visit| visit.parent != ABANDONED && view.task(visit.id).is_some();
        self.visits
            .iter()
            .filter(wanted)
            .filter(|visit| visit.is_queued())
            .count()
    }
}

impl Run<'_> {
    /// A task enters the grid.
    #[inline(always)]
    pub(super) fn submit(&mut self, task: Task) -> Step {
        self.tally.read += 1;
        let master = task.origin.unwrap_or_else(|| {
            let master = self.top_masters[self.next_top];
            self.next_top += 1;
            if self.next_top == self.top_masters.len() {
                self.next_top = 0;
            }
            master
        });
        let names_user = task.user.is_some();
        let user = match task.user {
            Some(name) => self.tally.user_index(&name),
            None => self.masters[master as usize].owner,
        };
        let seen =
            dispatch::Request::new(task.submit, task.work, task.data).with_user(user as usize);
        self.admit(master, seen, (task.id, names_user), NONE)
            .map(drop)
    }

    /// An attempt has reached a lower master, which passes on nothing that is already cancelled.
    #[inline(never)]
    pub(super) fn delegate(&mut self, index: u32) -> Step {
        let Attempt {
            channel,
            site,
            task,
            written_off,
            ..
        } = self.attempts[index];
        if written_off {
            self.discard(index);
            return Ok(());
        }
        self.enlist(index);
        let task = self.masters[self.channels[channel as usize].master as usize].open_task(task);
        let visit = self.admit(site - self.workers, task, Default::default(), index)?;
        let attempt = &mut self.attempts[index];
        (attempt.phase, attempt.delegated_as) = (Phase::Delegated, visit.index() as u32);
        Ok(())
    }

    #[inline(always)]
    fn admit(
        &mut self,
        index: u32,
        task: dispatch::Request,
        (name, names_user): (Label, bool),
        parent: u32,
    ) -> Result<TaskId, Box<Error>> {
        if self.masters[index as usize].named_users as usize <= task.user {
            self.name_users(index, task.user);
        }
        let id = self.ask(
            index,
            #[inline(always)]
            |dispatcher, at| dispatcher.submit(at, task),
        )?;
        let visit = Visit {
            name,
            names_user,
            id,
            parent,
            attempts: NONE,
            express: NONE,
            sends: 0,
            losses: 0,
        };
        let visits = &mut self.masters[index as usize].visits;
        match visits.get_mut(id.index()) {
            Some(vacant) => *vacant = visit,
            None => visits.push(visit),
        }
        self.carry_out(index);
        Ok(id)
    }

    #[cold]
    fn name_users(&mut self, master: u32, last: usize) {
        let master = &mut self.masters[master as usize];
        for user in master.named_users as usize..=last {
            master
                .dispatcher
                .name_user(user, self.tally.user_name(user));
        }
        master.named_users = last as u32 + 1;
    }

    #[inline(never)]
    pub(super) fn send(&mut self, index: u32, id: TaskId, slave: u32) {
        let master = &mut self.masters[index as usize];
        let (task, channel) = (master.open_task(id), master.first_channel + slave);
        let visit = &mut master.visits[id.index()];
        visit.sends = visit.sends.saturating_add(1);
        self.watchdog.sends += 1;
        let (parent, express, first) = (visit.parent, visit.express, visit.is_queued());
        if self.channels[channel as usize].traffic == 0
            && parent == NONE
            && first
            && !self.links.watched.get()
        {
            visit.express = channel;
            return self.send_express(channel, &task);
        }
        let record = match parent {
            NONE => Record {
                master_wait: self.now - task.submit,
                ..Record::default()
            },
            ABANDONED => {
                let visit = id.index() as u32;
                return self.schedule(
                    self.now,
                    Event::Withdraw {
                        master: index,
                        visit,
                    },
                );
            }
            parent => {
                let mut record = self.attempts[parent].record;
                record.master_wait += self.now - record.arrived;
                record
            }
        };
        if !first {
            self.tally.replicas += 1;
            if express != NONE {
                self.slow_down(express);
            }
        }
        self.slow_down(channel);
        let attempt = self.open_attempt(channel, &task, record);
        if self.links.watched.get() {
            self.links.book(route_down(channel), self.now, task.data);
        }
        self.depart(attempt);
    }

    #[inline(always)]
    pub(super) fn open_attempt(
        &mut self,
        channel: u32,
        task: &dispatch::Request,
        record: Record,
    ) -> u32 {
        let index = self.attempts.occupy();
        let Channel {
            master,
            site,
            ref mut traffic,
            ..
        } = self.channels[channel as usize];
        *traffic += 1;
        let visit = &mut self.masters[master as usize].visits[task.id.index()];
        let attempt = &mut self.attempts[index];
        attempt.record = record;
        (attempt.task, attempt.work, attempt.data) = (task.id, task.work, task.data);
        (attempt.channel, attempt.site) = (channel, site);
        attempt.sibling = mem::replace(&mut visit.attempts, index);
        (attempt.phase, attempt.written_off, attempt.stopped) = (Phase::Outbound, false, false);
        index
    }

    pub(super) fn cancel(&mut self, channel: u32, task: TaskId) {
        self.slow_down(channel);
        if let Some(attempt) = self.find_attempt(channel, task) {
            self.disown(attempt);
            self.attempts[attempt].written_off = true;
            let stamp = self.attempts[attempt].stamp;
            self.post(channel, Request::Cancel { attempt, stamp });
        }
    }

    /// The attempt by which the slave of `channel` holds `task`.
    pub(super) fn find_attempt(&self, channel: u32, task: TaskId) -> Option<u32> {
        let master = &self.masters[self.channels[channel as usize].master as usize];
        let mut index = master
            .visits
            .get(task.index())
            .filter(|visit| visit.id == task)?
            .attempts;
        while index != NONE && self.attempts[index].channel != channel {
            index = self.attempts[index].sibling;
        }
        (index != NONE).then_some(index)
    }

    /// Takes an attempt out of its visit's list.
    #[inline(always)]
    fn disown(&mut self, index: u32) {
        let Attempt {
            channel,
            task,
            sibling,
            ..
        } = self.attempts[index];
        let master = &mut self.masters[self.channels[channel as usize].master as usize];
        let first = &mut master.visits[task.index()].attempts;
        if *first == index {
            *first = sibling;
            return;
        }
        let mut earlier = *first;
        while self.attempts[earlier].sibling != index {
            earlier = self.attempts[earlier].sibling;
        }
        self.attempts[earlier].sibling = sibling;
    }

    /// An attempt that has left its site unfinished is at once known to its master.
    pub(super) fn give_back(&mut self, index: u32, why: Release) -> Step {
        let Attempt {
            channel,
            task,
            written_off,
            ..
        } = self.attempts[index];
        if written_off {
            self.discard(index);
            return Ok(());
        }
        self.disown(index);
        self.discard(index);
        let Channel { master, slave, .. } = self.channels[channel as usize];
        self.consult(master, |dispatcher, at| {
            dispatcher.take_back(at, task, slave as usize, why)
        })
    }

    /// Takes a delegated attempt away from its lower master, which cancels its own attempts.
    pub(super) fn abandon(&mut self, index: u32) -> Step {
        self.delist(index);
        let attempt = &self.attempts[index];
        let (master, visit) = (attempt.site - self.workers, attempt.delegated_as);
        self.masters[master as usize].visits[visit as usize].parent = ABANDONED;
        self.withdraw(master, visit)
    }

    #[inline(never)]
    pub(super) fn withdraw(&mut self, master: u32, visit: u32) -> Step {
        let Visit { id, parent, .. } = self.masters[master as usize].visits[visit as usize];
        if parent != ABANDONED {
            return Ok(());
        }
        self.consult(master, |dispatcher, at| dispatcher.withdraw(at, id))
    }

    #[inline(never)]
    pub(super) fn receive_result(&mut self, index: u32) -> Step {
        let Attempt {
            channel,
            task,
            mut record,
            work,
            written_off,
            ..
        } = self.attempts[index];
        if written_off {
            self.tally.wasted_work += work;
            self.discard(index);
            return Ok(());
        }
        self.disown(index);
        self.discard(index);
        let Channel { master, slave, .. } = self.channels[channel as usize];
        let Visit { parent, sends, .. } = self.masters[master as usize].visits[task.index()];
        if parent == NONE {
            let host = &mut self.sites[record.host as usize];
            host.tasks += 1;
            host.work += work;
            let task = self.masters[master as usize].open_task(task);
            return self.complete(master, slave, &task, &record);
        }
        // An abandoned visit has no attempts, so this one has a parent.
        record.retries = record.retries.saturating_add(sends - 1);
        self.attempts[parent].record = record;
        self.delist(parent);
        self.send_result(parent);
        self.consult(master, |dispatcher, at| {
            dispatcher.finish(at, task, slave as usize)
        })
    }

    /// A task's result has reached its origin.
    #[inline(always)]
    pub(super) fn complete(
        &mut self,
        master: u32,
        slave: u32,
        seen: &dispatch::Request,
        record: &Record,
    ) -> Step {
        let visit = &mut self.masters[master as usize].visits[seen.id.index()];
        visit.express = NONE;
        let mut task = Task::new(
            mem::take(&mut visit.name),
            seen.submit,
            seen.work,
            seen.data,
        )
        .with_origin(master);
        if visit.names_user {
            task = task.with_user(self.tally.user_name(seen.user));
        }
        let mut outcome = TaskOutcome::new(task, record.host, record.start, record.end);
        outcome.finish = self.now;
        outcome.master_wait = record.master_wait;
        outcome.communication_wait = record.communication_wait;
        outcome.communication_time = record.communication_time;
        outcome.processing_wait = record.start - record.arrived;
        outcome.attempts = record.retries.saturating_add(visit.sends);
        self.tally.record(&outcome, seen.user);
        (self.observer)(&outcome);
        self.consult(
            master,
            #[inline(always)]
            |dispatcher, at| dispatcher.finish(at, seen.id, slave as usize),
        )
    }
}
