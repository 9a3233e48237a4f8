//! What policies decide, the control messages that this takes, and the failures of hosts.

use std::ops::Range;

use gridloom_policy::dispatch::{self, Decision, Dispatcher, Moment, Release, TaskId};

use super::agenda::{Event, Timer};
use super::attempts::{Attempt, AttemptId};
use super::channels::{Channel, MasterTraffic, route_down, route_up};
use super::master::Source;
use super::reports::{Answer, has_started};
use super::{Run, Step};
use crate::Error;
use crate::slab::Key;

/// How often one task may be lost before the run is given up.
const MAX_LOSSES: u16 = 50_000;

#[derive(Debug, Clone)]
pub(super) struct Message {
    content: Content,
    channel: u32,
    /// What is left of its route.
    hops: Range<u32>,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    Cancel(AttemptId),
    Recall(TaskId),
    Preempt(TaskId),
    Poll,
    /// The only message that travels up.
    Report(Answer),
}

impl Run<'_> {
    /// Tells a master's policy of an event, and carries out what it decides. Whatever that leads
    /// to comes back as an event, so this is never re-entered.
    pub(crate) fn consult<T>(
        &mut self,
        master: u32,
        event: impl FnOnce(&mut Dispatcher, Moment) -> Result<T, dispatch::Error>,
    ) -> Step<T> {
        let answer = self.ask(master, event)?;
        self.carry_out_each(master);
        Ok(answer)
    }

    #[inline(always)]
    pub(super) fn ask<T>(
        &mut self,
        index: u32,
        event: impl FnOnce(&mut Dispatcher, Moment) -> Result<T, dispatch::Error>,
    ) -> Step<T> {
        let master = &mut self.masters[index as usize];
        let traffic = MasterTraffic {
            links: &self.links,
            channels: &self.channels,
            own: &master.channels,
        };
        event(
            &mut master.dispatcher,
            Moment::new(self.agenda.now, &traffic),
        )
        .map_err(|cause| self.blame(index, cause))
    }

    #[cold]
    fn blame(&self, master: u32, cause: dispatch::Error) -> Box<Error> {
        Box::new(Error::Policy {
            policy: self.masters[master as usize].policy.to_string(),
            master: self.platform.masters()[master as usize].name.clone(),
            time: self.now(),
            cause,
        })
    }

    /// The same as `carry_out_each`, and faster for the two events that every task has.
    #[inline(always)]
    pub(super) fn carry_out(&mut self, index: u32) {
        // Most events lead to no decision, or to one sending.
        let master = &self.masters[index as usize];
        match *master.dispatcher.decisions() {
            [] => {}
            [Decision::Send { task, slave }] => {
                self.send(index, master.channels.start + slave as u32, task)
            }
            _ => self.carry_out_each(index),
        }
    }

    pub(super) fn carry_out_each(&mut self, master: u32) {
        let first_channel = self.masters[master as usize].channels.start;
        let channel = |slave: usize| first_channel + slave as u32;
        let mut turn = 0;
        while let Some(&decision) = self.masters[master as usize]
            .dispatcher
            .decisions()
            .get(turn)
        {
            turn += 1;
            match decision {
                Decision::Send { task, slave } => self.send(master, channel(slave), task),
                Decision::Cancel { task, slave } => self.cancel(channel(slave), task),
                Decision::Recall { task, slave } => {
                    self.post(channel(slave), Content::Recall(task))
                }
                Decision::Preempt { task, slave } => {
                    self.post(channel(slave), Content::Preempt(task))
                }
                Decision::Poll { slave } => self.post(channel(slave), Content::Poll),
                Decision::Wake { delay, token } => {
                    self.agenda.set_timer(delay, Timer::Wake { master, token });
                }
                Decision::Settle if self.over => {}
                Decision::Settle => self.settling.push(master),
                // A kind of decision from a later policy crate: if tasks depend on it, the run stalls.
                _ => {}
            }
        }
    }

    pub(super) fn wake(&mut self, timer: Key) -> Step {
        match self.agenda.take_timer(timer) {
            Timer::Dropped => Ok(()),
            Timer::Wake { .. } if self.over => Ok(()),
            Timer::Wake { master, token } => {
                self.consult(master, |dispatcher, at| dispatcher.wake(at, token))
            }
            Timer::Withdraw { master, task } => self.withdraw(master, task),
        }
    }

    /// Writes off the copy of `task` on `channel`, and tells its slave to stop.
    fn cancel(&mut self, channel: u32, task: TaskId) {
        self.end_forecast(channel);
        let master = &mut self.masters[self.channels[channel].master as usize];
        if let Some(key) = master.copy_on(channel, task, &self.attempts) {
            master.remove_copy(task, channel, key);
            self.attempts[key].written_off = true;
            self.reports.forget(channel);
            self.post(channel, Content::Cancel(self.attempts.id(key)));
        }
    }

    pub(super) fn post(&mut self, channel: u32, content: Content) {
        self.enter(channel);
        let route = match content {
            Content::Report(_) => route_up(channel),
            _ => route_down(channel),
        };
        self.links.count_messages(route, 1);
        let mut hops = self.links.hops(route);
        let due = self.links.forward_message(self.agenda.now, &mut hops);
        let key = self.messages.insert(Message {
            content,
            channel,
            hops,
        });
        self.agenda.schedule(due, Event::Message(key));
    }

    /// A message has reached a queue on its route, or the route's end.
    pub(super) fn relay(&mut self, key: Key) -> Step {
        let (now, hops) = (self.now(), &mut self.messages[key].hops);
        if hops.start < hops.end {
            let due = self.links.forward_message(now, hops);
            self.agenda.schedule(due, Event::Message(key));
            return Ok(());
        }
        let Message {
            content, channel, ..
        } = self.messages.remove(key);
        match content {
            Content::Cancel(attempt) => self.stop(attempt)?,
            Content::Recall(task) => self.recall(channel, task, false)?,
            Content::Preempt(task) => self.recall(channel, task, true)?,
            Content::Poll => {
                let answer = self.answer(now, channel);
                self.post(channel, Content::Report(answer));
            }
            Content::Report(_) if self.over => {}
            Content::Report(answer) => self.deliver(channel, &answer)?,
        }
        self.channels[channel].traffic -= 1;
        Ok(())
    }

    /// A cancellation reaches its slave.
    fn stop(&mut self, id: AttemptId) -> Step {
        let Some(attempt) = self.attempts.get(id) else {
            return Ok(());
        };
        if has_started(attempt, &self.sites, &self.masters).is_some() {
            self.remove_from_site(id.key)?;
            self.retire(id.key);
        } else {
            self.attempts[id.key].overtaken = true;
        }
        Ok(())
    }

    /// A recall or a preemption reaches its slave.
    fn recall(&mut self, channel: u32, task: TaskId, running_too: bool) -> Step {
        let master = &self.masters[self.channels[channel].master as usize];
        if let Some(key) = master.copy_on(channel, task, &self.attempts)
            && let Some(started) = has_started(&self.attempts[key], &self.sites, &self.masters)
            && (running_too || !started)
        {
            self.totals.returned += 1;
            self.totals.preempted += u64::from(started);
            self.remove_from_site(key)?;
            self.give_back(key, Release::Returned)?;
        }
        Ok(())
    }

    /// Takes an unfinished attempt off its host, or away from its lower master.
    fn remove_from_site(&mut self, key: Key) -> Step {
        self.evict(key);
        let (site, task) = (self.attempts[key].site, self.attempts[key].delegated_as);
        let Some(lower) = self.sites.master(site) else {
            self.serve(site);
            return Ok(());
        };
        self.masters[lower as usize].visit_mut(task).source = Source::Abandoned;
        self.withdraw(lower, task)
    }

    fn evict(&mut self, key: Key) {
        let (now, attempt) = (self.now(), &self.attempts[key]);
        self.totals.wasted_work += self.sites.work_done(now, attempt);
        self.reports.forget(attempt.channel);
        self.sites.leave(now, key, &mut self.attempts);
    }

    /// Has a lower master cancel its attempts at an abandoned task. If the task is still in the
    /// policy's queue, this is tried again when the policy sends it.
    fn withdraw(&mut self, master: u32, task: TaskId) -> Step {
        if self.consult(master, |dispatcher, at| dispatcher.withdraw(at, task))? {
            self.masters[master as usize].close(task);
        }
        Ok(())
    }

    /// An attempt that has left its site unfinished is at once known to its master.
    fn give_back(&mut self, key: Key, why: Release) -> Step {
        let Attempt {
            task,
            channel,
            written_off,
            ..
        } = self.attempts[key];
        self.retire(key);
        if written_off {
            return Ok(());
        }
        let Channel { master, slave, .. } = self.channels[channel];
        self.consult(master, |dispatcher, at| {
            dispatcher.take_back(at, task, slave as usize, why)
        })
    }

    /// A host that is down from time zero is so before the first task arrives.
    pub(super) fn start_outages(&mut self) -> Step {
        for host in 0..self.outages.hosts.len() as u32 {
            match self.outages.hosts[host as usize].next_change() {
                Some(0.0) => self.fail_or_repair(host)?,
                Some(time) => self.agenda.schedule(time, Event::Outage(host)),
                None => {}
            }
        }
        Ok(())
    }

    pub(super) fn fail_or_repair(&mut self, index: u32) -> Step {
        let host = &mut self.outages.hosts[index as usize];
        let (worker, up) = (host.worker(), host.toggle(self.agenda.now));
        if let Some(time) = host.next_change() {
            self.agenda.schedule(time, Event::Outage(index));
        }
        let mut lost = Vec::new();
        if up {
            let cores = self.platform.workers()[worker as usize].cores;
            self.sites.set_cores(worker, cores);
            self.serve(worker);
        } else {
            self.totals.failures += 1;
            while let Some(key) = self.sites.first(worker) {
                self.evict(key);
                lost.push(key);
            }
            self.sites.set_cores(worker, 0);
        }
        for channel in self.outages.hosts[index as usize].channels.clone() {
            let Channel { master, slave, .. } = self.channels[channel];
            self.consult(master, |dispatcher, at| {
                dispatcher.set_up(at, slave as usize, up)
            })?;
        }
        lost.into_iter().try_for_each(|key| self.lose(key))
    }

    fn lose(&mut self, key: Key) -> Step {
        let attempt = &self.attempts[key];
        if !attempt.written_off {
            self.totals.lost += 1;
            let master = self.channels[attempt.channel].master;
            let visit = self.masters[master as usize].visit_mut(attempt.task);
            visit.losses += 1;
            if visit.losses > MAX_LOSSES {
                let (time, work) = (self.agenda.now, attempt.work);
                let cause = format!(
                    "a task of {work} MFlop was lost {MAX_LOSSES} times; hosts fail sooner than it can finish"
                );
                return Err(Box::new(Error::NoProgress { time, cause }));
            }
        }
        self.give_back(key, Release::Lost)
    }
}
