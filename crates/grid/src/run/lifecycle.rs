//! The life of a task, from its submission to the arrival of its result.

use std::mem;

use gridloom_core::Task;
use gridloom_policy::dispatch::{Request, TaskId};

use super::agenda::{Event, Timer};
use super::attempts::{Attempt, AttemptId, Phase, Record};
use super::channels::route_down;
use super::dedicated::Forecast;
use super::master::{Source, Visit};
use super::{Listener, Run, Step};
use crate::network::{Advance, FlowEnd};
use crate::slab::Key;

impl Run<'_> {
    /// A task enters the grid.
    pub(super) fn admit(&mut self, task: &Task) -> Step {
        self.agenda.now = task.submit;
        if self.totals.read == 0 {
            self.totals.first_submit = task.submit;
        }
        self.totals.read += 1;
        let master = task.origin.unwrap_or_else(|| {
            if self.next_top == self.top_masters.len() {
                self.next_top = 0;
            }
            self.next_top += 1;
            self.top_masters[self.next_top - 1]
        });
        let user = match &task.user {
            Some(name) => self.totals.user_index(name),
            None => self.platform.masters()[master as usize].owner,
        };
        let request = Request::new(task.submit, task.work, task.data).with_user(user as usize);
        let visit = Visit::new(Source::Workload(task.id.clone()), task.user.is_some());
        self.reach_master(master, request, visit).map(drop)
    }

    #[inline(always)]
    fn reach_master(&mut self, master: u32, task: Request, visit: Visit) -> Step<TaskId> {
        self.masters[master as usize].name_users(task.user + 1, &self.totals);
        let id = self.ask(
            master,
            #[inline(always)]
            |dispatcher, at| dispatcher.submit(at, task),
        )?;
        self.masters[master as usize].open(id, visit);
        self.carry_out(master);
        Ok(id)
    }

    /// A master sends a task down a channel.
    #[inline(always)]
    pub(super) fn send(&mut self, master: u32, index: u32, task: TaskId) {
        let (now, forecasting) = (self.now(), self.channels.forecasting);
        let (sender, channel) = (
            &mut self.masters[master as usize],
            &mut self.channels[index],
        );
        let request = sender.request(task);
        let visit = sender.visit_mut(task);
        visit.sendings = visit.sendings.saturating_add(1);
        let alone = channel.traffic == 0
            && visit.copies == 0
            && matches!(visit.source, Source::Workload(_));
        let Some(dedicated) = channel.dedicated.as_ref().filter(|_| alone && forecasting) else {
            return self.set_out(master, index, task);
        };
        let (record, finish) = dedicated.forecast(now, &request, channel.site);
        let id = self
            .attempts
            .open(&request, (index, channel.site), (Phase::Forecast, record));
        (visit.copies, visit.original, channel.traffic) = (1, Some(id.key), 1);
        channel.forecast = Some(Forecast {
            attempt: id.key,
            sent: now,
            start: record.start,
            end: record.end,
            finish,
        });
        self.agenda.schedule(finish, Event::Attempt(id));
    }

    /// Starts an attempt that may meet others, and so goes step by step.
    fn set_out(&mut self, master: u32, channel: u32, task: TaskId) {
        let (now, sender) = (self.now(), &self.masters[master as usize]);
        let (request, visit) = (sender.request(task), sender.visit(task));
        let record = match visit.source {
            Source::Workload(_) => Record::sent(now, &request),
            Source::Master(parent) => {
                let mut record = self.attempts[parent].record;
                record.master_wait += now - record.arrived;
                record
            }
            Source::Abandoned => {
                return self.agenda.set_timer(0.0, Timer::Withdraw { master, task });
            }
        };
        self.totals.replicas += u64::from(visit.copies > 0);
        if let Some(original) = visit.original {
            self.end_forecast(self.attempts[original].channel);
        }
        self.enter(channel);
        let place = (channel, self.channels[channel].site);
        let id = self
            .attempts
            .open(&request, place, (Phase::Outbound, record));
        self.masters[master as usize].add_copy(task, channel, id.key);
        self.links.book(now, route_down(channel), request.data);
        let due = self.attempts[id.key].depart(now, request.data, &mut self.links);
        self.agenda.schedule(due, Event::Attempt(id));
    }

    fn schedule(&mut self, time: f64, key: Key) {
        self.agenda
            .schedule(time, Event::Attempt(self.attempts.id(key)));
    }

    /// An attempt or a message enters `channel`.
    #[inline]
    pub(super) fn enter(&mut self, channel: u32) {
        self.end_forecast(channel);
        self.channels[channel].traffic += 1;
    }

    #[inline]
    pub(super) fn end_forecast(&mut self, channel: u32) {
        if let Some(forecast) = self.channels[channel].forecast {
            self.channels[channel].forecast = None;
            self.catch_up(&forecast);
        }
    }

    /// Takes the steps of a forecast attempt that are past, and schedules the next.
    #[cold]
    fn catch_up(&mut self, forecast: &Forecast) {
        let (now, key) = (self.now(), forecast.attempt);
        self.attempts.rename(key);
        let attempt = &mut self.attempts[key];
        let task =
            self.masters[self.channels[attempt.channel].master as usize].request(attempt.task);
        (attempt.phase, attempt.record) = (Phase::Outbound, Record::sent(forecast.sent, &task));
        let mut due = attempt.depart(forecast.sent, task.data, &mut self.links);
        if due < now
            && let Some(end) = self.sites.arrive(due, key, &mut self.attempts)
        {
            due = if end < now {
                self.return_result(end, key)
            } else {
                end
            };
        }
        self.schedule(due, key);
    }

    /// Takes the step of an attempt that is due.
    #[inline(always)]
    pub(super) fn advance(&mut self, id: AttemptId, listener: &mut Listener) -> Step {
        let (now, key) = (self.now(), id.key);
        let Some(attempt) = self.attempts.get_mut(id) else {
            return Ok(());
        };
        match attempt.phase {
            Phase::Forecast => return self.receive_result(key, listener),
            Phase::Running => {
                let host = attempt.site;
                let due = self.return_result(now, key);
                self.agenda.schedule(due, Event::Attempt(id));
                self.serve(host);
            }
            _ => match attempt.travel(now, key, &mut self.links) {
                Advance::Due(time) => self.agenda.schedule(time, Event::Attempt(id)),
                Advance::Flowing(Some((time, end))) => {
                    self.agenda.schedule(time, Event::FlowEnd(end))
                }
                Advance::Flowing(None) => {}
                Advance::Arrived => return self.end_journey(key, listener),
            },
        }
        Ok(())
    }

    pub(super) fn end_flow(&mut self, end: FlowEnd, listener: &mut Listener) -> Step {
        let Some((key, again)) = self.links.end_flow(self.agenda.now, end) else {
            return Ok(());
        };
        if again {
            self.agenda.schedule(self.agenda.now, Event::FlowEnd(end));
        }
        self.attempts[key].end_flow(self.agenda.now);
        self.end_journey(key, listener)
    }

    /// An attempt has come to the end of its route, down or up.
    #[inline(always)]
    fn end_journey(&mut self, key: Key, listener: &mut Listener) -> Step {
        let attempt = &self.attempts[key];
        match self.sites.master(attempt.site) {
            _ if attempt.phase == Phase::Returning => return self.receive_result(key, listener),
            // A host cannot know of a cancellation that is still on its way.
            None if !attempt.overtaken => {
                if let Some(end) = self.sites.arrive(self.agenda.now, key, &mut self.attempts) {
                    self.schedule(end, key);
                }
            }
            Some(lower) if !attempt.written_off => return self.delegate(key, lower),
            _ => self.retire(key),
        }
        Ok(())
    }

    /// An attempt becomes a visit at a lower master.
    fn delegate(&mut self, key: Key, lower: u32) -> Step {
        let attempt = &self.attempts[key];
        let upper = self.channels[attempt.channel].master;
        let task = self.masters[upper as usize].request(attempt.task);
        self.sites.join(self.agenda.now, key, &mut self.attempts);
        let id = self.reach_master(lower, task, Visit::new(Source::Master(key), false))?;
        let attempt = &mut self.attempts[key];
        (attempt.phase, attempt.delegated_as) = (Phase::Delegated, id);
        Ok(())
    }

    /// Starts waiting attempts on the free cores of `host`.
    #[inline]
    pub(super) fn serve(&mut self, host: u32) {
        while let Some((key, end)) =
            self.sites
                .start_next(self.agenda.now, host, &mut self.attempts)
        {
            self.schedule(end, key);
        }
    }

    /// An attempt leaves its site with a result. Returns the time of its next step.
    #[inline]
    fn return_result(&mut self, now: f64, key: Key) -> f64 {
        self.sites.leave(now, key, &mut self.attempts);
        let attempt = &mut self.attempts[key];
        attempt.phase = Phase::Returning;
        attempt.depart(now, self.result_size, &mut self.links)
    }

    /// Ends an attempt that is at no site, and brings no result that anyone wants.
    pub(super) fn retire(&mut self, key: Key) {
        let attempt = &self.attempts[key];
        let channel = &mut self.channels[attempt.channel];
        channel.traffic -= 1;
        if !attempt.written_off {
            self.masters[channel.master as usize].remove_copy(attempt.task, attempt.channel, key);
        }
        self.attempts.close(key);
    }

    /// A result reaches a master, which passes it on or is the task's origin.
    fn receive_result(&mut self, key: Key, listener: &mut Listener) -> Step {
        let attempt = &self.attempts[key];
        let Attempt {
            task, mut record, ..
        } = *attempt;
        if attempt.written_off {
            self.totals.wasted_work += attempt.work;
            self.retire(key);
            return Ok(());
        }
        let channel = &mut self.channels[attempt.channel];
        let (master, slave) = (channel.master, channel.slave as usize);
        let receiver = &mut self.masters[master as usize];
        let request = receiver.request(task);
        channel.deliver(&request);
        let visit = receiver.remove_copy(task, attempt.channel, key);
        self.attempts.close(key);

        record.retries = record.retries.saturating_add(visit.sendings - 1);
        match &mut visit.source {
            Source::Workload(name) => {
                let mut done =
                    Task::new(mem::take(name), request.submit, request.work, request.data);
                done.origin = Some(master);
                done.user = (visit.names_user).then(|| self.totals.user_name(request.user));
                let outcome = record.outcome(done, self.agenda.now);
                self.sites.credit(record.host, request.work);
                self.totals.record(&outcome, request.user);
                (listener.outcome)(&outcome);
            }
            &mut Source::Master(parent) => {
                self.attempts[parent].record = record;
                let due = self.return_result(self.now(), parent);
                self.schedule(due, parent);
            }
            Source::Abandoned => unreachable!("the attempts of an abandoned task are written off"),
        }
        self.ask(
            master,
            #[inline(always)]
            |dispatcher, at| dispatcher.finish(at, task, slave),
        )?;
        self.carry_out(master);
        self.masters[master as usize].close(task);
        Ok(())
    }
}
