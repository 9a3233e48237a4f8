//! Masters: what reaches them, and what their policies decide.

use std::mem;

use gridloom_core::{Task, TaskOutcome};
use gridloom_policy::dispatch::{self, Decision, Dispatcher, Factory, Moment, Release, TaskId};

use super::attempts::{Attempt, Phase, Record};
use super::messages::Request;
use super::{Channel, Event, Run, Step};
use crate::Error;
use crate::network::{Outlook, route_down};
use crate::slab::NONE;

/// The parent of a visit that its own master no longer wants.
const ABANDONED: u32 = NONE - 1;

/// A task at one master, stored under the index of its id.
#[derive(Debug)]
pub(super) struct Visit {
    /// Only the origin knows the task's name.
    pub(super) task: Task,
    id: TaskId,
    user: u32,
    /// The attempt that brought it here; `NONE` at its origin.
    parent: u32,
    /// The first of its attempts that are not written off.
    attempts: u32,
    sends: u32,
    pub(super) losses: u32,
}

impl Visit {
    pub(super) fn is_queued(&self) -> bool {
        self.attempts == NONE
    }
}

#[derive(Debug)]
pub(super) struct Master {
    pub(super) dispatcher: Dispatcher,
    pub(super) policy: Factory,
    pub(super) visits: Vec<Visit>,
    pub(super) first_channel: u32,
    owner: u32,
    /// How many users the dispatcher has names for.
    named_users: u32,
}

impl Master {
    pub(super) fn new(
        dispatcher: Dispatcher,
        policy: Factory,
        first_channel: u32,
        owner: u32,
    ) -> Self {
        let named_users = dispatcher.view(0.0).users().len() as u32;
        Self {
            dispatcher,
            policy,
            visits: Vec::new(),
            first_channel,
            owner,
            named_users,
        }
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
    /// Tells a master's policy of an event, and carries out what it decides. Whatever that leads
    /// to comes back as an event, so this is never re-entered.
    #[inline(always)]
    pub(super) fn consult<T>(
        &mut self,
        master: u32,
        event: impl FnOnce(&mut Dispatcher, Moment) -> Result<T, dispatch::Error>,
    ) -> Step {
        self.ask(master, event)?;
        self.carry_out(master);
        Ok(())
    }

    #[inline(always)]
    fn ask<T>(
        &mut self,
        index: u32,
        event: impl FnOnce(&mut Dispatcher, Moment) -> Result<T, dispatch::Error>,
    ) -> Result<T, Box<Error>> {
        let master = &mut self.masters[index as usize];
        let outlook = Outlook {
            links: &self.links,
            first_channel: master.first_channel,
        };
        event(&mut master.dispatcher, Moment::new(self.now, &outlook))
            .map_err(|cause| self.blame(index, cause))
    }

    #[cold]
    fn blame(&self, master: u32, cause: dispatch::Error) -> Box<Error> {
        Box::new(Error::Policy {
            policy: self.masters[master as usize].policy.name().to_owned(),
            master: self.platform.masters()[master as usize].name.clone(),
            time: self.now,
            cause,
        })
    }

    #[inline]
    fn carry_out(&mut self, master: u32) {
        let mut next = 0;
        while let Some(&decision) = self.masters[master as usize]
            .dispatcher
            .decisions()
            .get(next)
        {
            next += 1;
            match decision {
                Decision::Send { task, slave } => self.send(master, task, slave as u32),
                other => self.carry_out_other(master, other),
            }
        }
    }

    fn carry_out_other(&mut self, master: u32, decision: Decision) {
        let first_channel = self.masters[master as usize].first_channel;
        let channel = |slave: usize| first_channel + slave as u32;
        match decision {
            Decision::Cancel { task, slave } => {
                if let Some(attempt) = self.find_attempt(channel(slave), task) {
                    self.disown(attempt);
                    self.attempts[attempt].written_off = true;
                    let stamp = self.attempts[attempt].stamp;
                    self.post(channel(slave), Request::Cancel { attempt, stamp });
                }
            }
            Decision::Recall { task, slave } => self.post(
                channel(slave),
                Request::GiveBack {
                    task,
                    running_too: false,
                },
            ),
            Decision::Preempt { task, slave } => self.post(
                channel(slave),
                Request::GiveBack {
                    task,
                    running_too: true,
                },
            ),
            Decision::Poll { slave } => self.post(channel(slave), Request::Status),
            Decision::Wake { delay, token } => {
                let timer = self.timers.occupy();
                self.timers[timer] = token;
                self.schedule(self.now + delay, Event::Timer { master, timer });
            }
            Decision::Settle => {
                self.settling.push(master);
                self.unsettled = true;
            }
            // A kind of decision from a later policy crate: if tasks depend on it, the run stalls.
            _ => {}
        }
    }

    pub(super) fn wake(&mut self, master: u32, timer: u32) -> Step {
        let token = self.timers[timer];
        self.timers.vacate(timer);
        self.consult(master, |dispatcher, at| dispatcher.wake(at, token))
    }

    /// A task enters the grid.
    #[inline]
    pub(super) fn submit(&mut self, mut task: Task) -> Step {
        self.tally.read += 1;
        let master = *task.origin.get_or_insert_with(|| {
            let master = self.top_masters[self.next_top];
            self.next_top = if self.next_top + 1 < self.top_masters.len() {
                self.next_top + 1
            } else {
                0
            };
            master
        });
        let user = match &task.user {
            Some(name) => self.tally.user_index(name),
            None => self.masters[master as usize].owner,
        };
        self.admit(master, task, user, NONE).map(drop)
    }

    /// An attempt has reached a lower master.
    pub(super) fn delegate(&mut self, index: u32) -> Step {
        self.enlist(index);
        let attempt = &mut self.attempts[index];
        attempt.phase = Phase::Delegated;
        let task = Task::new(0, attempt.submit, attempt.work, attempt.data);
        let (master, user) = (attempt.site - self.workers, attempt.user);
        self.attempts[index].delegated_as = self.admit(master, task, user, index)?;
        Ok(())
    }

    #[inline(always)]
    fn admit(
        &mut self,
        index: u32,
        task: Task,
        user: u32,
        parent: u32,
    ) -> Result<TaskId, Box<Error>> {
        let master = &mut self.masters[index as usize];
        while master.named_users <= user {
            let unnamed = master.named_users as usize;
            master
                .dispatcher
                .name_user(unnamed, self.tally.user_name(unnamed));
            master.named_users += 1;
        }
        let seen = dispatch::Task::new(task.submit, task.work, task.data).with_user(user as usize);
        let id = self.ask(index, |dispatcher, at| dispatcher.submit(at, seen))?;
        let visit = Visit {
            task,
            id,
            user,
            parent,
            attempts: NONE,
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

    #[inline]
    fn send(&mut self, master: u32, task: TaskId, slave: u32) {
        let Master {
            visits,
            first_channel,
            ..
        } = &mut self.masters[master as usize];
        let (visit, channel) = (&mut visits[task.index()], *first_channel + slave);
        let record = match visit.parent {
            NONE => Record {
                master_wait: self.now - visit.task.submit,
                ..Record::default()
            },
            ABANDONED => {
                return self.schedule(
                    self.now,
                    Event::Withdraw {
                        master,
                        visit: task.index() as u32,
                    },
                );
            }
            parent => {
                let record = self.attempts[parent].record;
                Record {
                    master_wait: record.master_wait + (self.now - record.arrived),
                    ..record
                }
            }
        };
        self.tally.replicas += u64::from(visit.attempts != NONE);
        self.watchdog.sends += 1;
        visit.sends = visit.sends.saturating_add(1);
        let index = self.attempts.occupy();
        let attempt = &mut self.attempts[index];
        *attempt = Attempt {
            record,
            submit: visit.task.submit,
            user: visit.user,
            work: visit.task.work,
            data: visit.task.data,
            task,
            channel,
            site: self.channels[channel as usize].site,
            stamp: attempt.stamp,
            sibling: mem::replace(&mut visit.attempts, index),
            ..Attempt::default()
        };
        if self.links.watched.get() {
            self.links.book(route_down(channel), self.now, attempt.data);
        }
        self.depart(index);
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
    #[inline]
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
        let (master, visit) = (attempt.site - self.workers, attempt.delegated_as.index());
        self.masters[master as usize].visits[visit].parent = ABANDONED;
        self.withdraw(master, visit as u32)
    }

    pub(super) fn withdraw(&mut self, master: u32, visit: u32) -> Step {
        let Visit { id, parent, .. } = self.masters[master as usize].visits[visit as usize];
        if parent != ABANDONED {
            return Ok(());
        }
        self.consult(master, |dispatcher, at| dispatcher.withdraw(at, id))
    }

    #[inline]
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
        let visit = &mut self.masters[master as usize].visits[task.index()];
        record.retries = record.retries.saturating_add(visit.sends - 1);
        if visit.parent == NONE {
            let done = mem::replace(&mut visit.task, Task::new(0, 0.0, 0.0, 0.0));
            let mut outcome = TaskOutcome::new(done, record.host, record.start, record.end);
            outcome.finish = self.now;
            outcome.master_wait = record.master_wait;
            outcome.communication_wait = record.communication_wait;
            outcome.communication_time = record.communication_time;
            outcome.processing_wait = record.start - record.arrived;
            outcome.attempts = record.retries.saturating_add(1);
            let host = &mut self.sites[record.host as usize];
            host.tasks += 1;
            host.work += work;
            self.tally.record(&outcome, visit.user);
            (self.observer)(&outcome);
        } else {
            // An abandoned visit has no attempts, so this one has a parent.
            let parent = visit.parent;
            self.attempts[parent].record = record;
            self.delist(parent);
            self.send_result(parent);
        }
        self.consult(master, |dispatcher, at| {
            dispatcher.finish(at, task, slave as usize)
        })
    }
}
