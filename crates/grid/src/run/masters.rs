//! Masters: telling their policies of events, and carrying out what they decide.

use gridloom_policy::dispatch::{self, Decision, Dispatcher, Factory, Moment, Request, TaskId};

use super::messages::Errand;
use super::visits::Visits;
use super::{Event, Run, Step};
use crate::Error;
use crate::network::Outlook;

#[derive(Debug)]
pub(super) struct Master {
    pub(super) dispatcher: Dispatcher,
    pub(super) policy: Factory,
    pub(super) visits: Visits,
    pub(super) first_channel: u32,
    pub(super) owner: u32,
    /// How many users the dispatcher has names for.
    pub(super) named_users: u32,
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
            visits: Visits::default(),
            first_channel,
            owner,
            named_users,
        }
    }

    /// A task that has been sent and has not finished.
    #[inline(always)]
    pub(super) fn open_task(&self, id: TaskId) -> Request {
        let task = self.dispatcher.view(0.0).task(id);
        task.expect("a task stays open until its result")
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
        self.ask(master, |master, at| event(&mut master.dispatcher, at))?;
        self.carry_out_each(master);
        Ok(())
    }

    /// Like [`consult`](Self::consult), with more code and less time, for the two events that
    /// every task has.
    #[inline(always)]
    pub(super) fn consult_often<T>(
        &mut self,
        index: u32,
        event: impl FnOnce(&mut Master, Moment) -> Result<T, dispatch::Error>,
    ) -> Result<T, Box<Error>> {
        let answer = self.ask(index, event)?;
        match *self.masters[index as usize].dispatcher.decisions() {
            [] => {}
            [Decision::Send { task, slave }] => self.send(index, task, slave as u32),
            _ => self.carry_out_each(index),
        }
        Ok(answer)
    }

    #[inline(always)]
    fn ask<T>(
        &mut self,
        index: u32,
        event: impl FnOnce(&mut Master, Moment) -> Result<T, dispatch::Error>,
    ) -> Result<T, Box<Error>> {
        let master = &mut self.masters[index as usize];
        let outlook = Outlook {
            links: &self.links,
            first_channel: master.first_channel,
        };
        event(master, Moment::new(self.now, &outlook)).map_err(|cause| self.blame(index, cause))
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

    #[inline(never)]
    fn carry_out_each(&mut self, master: u32) {
        let first_channel = self.masters[master as usize].first_channel;
        let channel = |slave: usize| first_channel + slave as u32;
        for turn in 0..self.masters[master as usize].dispatcher.decisions().len() {
            match self.masters[master as usize].dispatcher.decisions()[turn] {
                Decision::Send { task, slave } => self.send(master, task, slave as u32),
                Decision::Cancel { task, slave } => self.cancel(channel(slave), task),
                Decision::Recall { task, slave } => self.post(channel(slave), Errand::Recall(task)),
                Decision::Preempt { task, slave } => {
                    self.post(channel(slave), Errand::Preempt(task))
                }
                Decision::Poll { slave } => self.post(channel(slave), Errand::Status),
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
    }

    pub(super) fn wake(&mut self, master: u32, timer: u32) -> Step {
        let token = self.timers[timer];
        self.timers.vacate(timer);
        self.consult(master, |dispatcher, at| dispatcher.wake(at, token))
    }
}
