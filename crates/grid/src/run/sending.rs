//! A master's side of its attempts: sending them, writing them off, and getting them back.

use gridloom_policy::dispatch::{Release, Request, TaskId};

use super::attempts::{Attempt, Phase, Record};
use super::messages::Errand;
use super::visits::ABANDONED;
use super::{Channel, Event, Run, Step};
use crate::network::route_down;
use crate::slab::NONE;

impl Run<'_> {
    #[inline(always)]
    pub(super) fn send(&mut self, index: u32, id: TaskId, slave: u32) {
        self.watchdog.sends += 1;
        let master = &mut self.masters[index as usize];
        let channel = master.first_channel + slave;
        let visit = master.visits.get(id);
        if visit.is_fresh() && self.channels[channel as usize].is_clear(&self.links) {
            visit.set_express(channel);
            let task = master.open_task(id);
            return self.send_express(channel, &task);
        }
        self.send_with_care(index, id, channel);
    }

    /// Sends a task that may have a history, or may meet others.
    #[inline(never)]
    fn send_with_care(&mut self, index: u32, id: TaskId, channel: u32) {
        let master = &mut self.masters[index as usize];
        let (task, visit) = (master.open_task(id), *master.visits.get(id));
        let (mut parent, first) = (NONE, visit.is_queued());
        if !visit.is_fresh() {
            if visit.was_sent() {
                let retries = &mut master.visits.detail(id).retries;
                *retries = retries.saturating_add(1);
            }
            parent = master.visits.parent(id.index());
            if parent == NONE && first && self.channels[channel as usize].is_clear(&self.links) {
                master.visits.get(id).set_express(channel);
                return self.send_express(channel, &task);
            }
        }
        let record = match parent {
            NONE => Record {
                master_wait: self.now - task.submit,
                ..Record::default()
            },
            ABANDONED => {
                let (master, visit) = (index, id.index() as u32);
                return self.schedule(self.now, Event::Withdraw { master, visit });
            }
            parent => {
                let mut record = self.attempts[parent].record;
                record.master_wait += self.now - record.arrived;
                record
            }
        };
        if !first {
            self.tally.replicas += 1;
            if let Some(express) = visit.express() {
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
    pub(super) fn open_attempt(&mut self, channel: u32, task: &Request, record: Record) -> u32 {
        let index = self.attempts.occupy();
        let Channel {
            master,
            site,
            ref mut traffic,
            ..
        } = self.channels[channel as usize];
        *traffic += 1;
        let visit = self.masters[master as usize].visits.get(task.id);
        let attempt = &mut self.attempts[index];
        attempt.record = record;
        (attempt.task, attempt.work, attempt.data) = (task.id, task.work, task.data);
        (attempt.channel, attempt.site) = (channel, site);
        attempt.sibling = visit.first_attempt();
        visit.set_first_attempt(index);
        (attempt.phase, attempt.written_off, attempt.stopped) = (Phase::Outbound, false, false);
        index
    }

    pub(super) fn cancel(&mut self, channel: u32, task: TaskId) {
        self.slow_down(channel);
        if let Some(attempt) = self.find_attempt(channel, task) {
            self.disown(attempt);
            self.void_roll(channel);
            self.attempts[attempt].written_off = true;
            let stamp = self.attempts[attempt].stamp;
            self.post(channel, Errand::Cancel { attempt, stamp });
        }
    }

    /// The attempt by which the slave of `channel` holds `task`.
    pub(super) fn find_attempt(&self, channel: u32, task: TaskId) -> Option<u32> {
        let master = &self.masters[self.channels[channel as usize].master as usize];
        let mut index = master.visits.at(task.index())?.first_attempt();
        while index != NONE && self.attempts[index].channel != channel {
            index = self.attempts[index].sibling;
        }
        (index != NONE && self.attempts[index].task == task).then_some(index)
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
        let visit = master.visits.get(task);
        let mut earlier = visit.first_attempt();
        if earlier == index {
            return visit.set_first_attempt(sibling);
        }
        while self.attempts[earlier].sibling != index {
            earlier = self.attempts[earlier].sibling;
        }
        self.attempts[earlier].sibling = sibling;
    }

    /// Ends an attempt that has left its site. Returns its task and channel, unless it was
    /// written off.
    #[inline(always)]
    pub(super) fn retire(&mut self, index: u32) -> Option<(TaskId, Channel)> {
        let attempt = &self.attempts[index];
        let (task, wanted) = (attempt.task, !attempt.written_off);
        let channel = self.channels[attempt.channel as usize];
        if wanted {
            self.disown(index);
        }
        self.discard(index);
        wanted.then_some((task, channel))
    }

    /// An attempt that has left its site unfinished is at once known to its master.
    pub(super) fn give_back(&mut self, index: u32, why: Release) -> Step {
        let Some((task, Channel { master, slave, .. })) = self.retire(index) else {
            return Ok(());
        };
        self.consult(master, |dispatcher, at| {
            dispatcher.take_back(at, task, slave as usize, why)
        })
    }
}
