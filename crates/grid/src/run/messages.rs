//! Control messages: cancellations, recalls, polls and their answers.

use std::ops::Range;

use gridloom_policy::dispatch::{self, Release, Report, TaskId};

use super::attempts::Phase;
use super::{Channel, Event, Run, Step};
use crate::network::{route_down, route_up};
use crate::slab::NONE;

/// The Mbit in a control message, as in iSPD.
pub(super) const MESSAGE_SIZE: f64 = 12_000.0 / (1 << 20) as f64;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Request {
    Cancel {
        attempt: u32,
        stamp: u32,
    },
    Recall(TaskId),
    Preempt(TaskId),
    #[default]
    Status,
    /// The answer to `Status`, on its way up.
    Report,
}

#[derive(Debug, Default)]
pub(super) struct Message {
    request: Request,
    channel: u32,
    hops: Range<u32>,
    waiting: Vec<dispatch::Request>,
    running: Vec<dispatch::Request>,
    /// The MFlop done of the running tasks.
    progress: f64,
    /// The number of other masters' tasks, and their MFlop left.
    others: (usize, f64),
}

impl Run<'_> {
    pub(super) fn post(&mut self, channel: u32, request: Request) {
        self.slow_down(channel);
        self.channels[channel as usize].traffic += 1;
        let index = self.messages.occupy();
        let message = &mut self.messages[index];
        (message.request, message.channel) = (request, channel);
        message.hops = self.links.hops(route_down(channel));
        self.forward_message(index);
    }

    fn forward_message(&mut self, index: u32) {
        let time =
            self.links
                .forward_message(&mut self.messages[index].hops, self.now, MESSAGE_SIZE);
        self.schedule(time, Event::Message { message: index });
    }

    pub(super) fn is_report_arriving(&self, index: u32) -> bool {
        let message = &self.messages[index];
        message.request == Request::Report && message.hops.is_empty()
    }

    /// A message has reached a queue on its route, or the route's end.
    #[inline(never)]
    pub(super) fn relay(&mut self, index: u32) -> Step {
        let Message {
            request,
            channel,
            ref hops,
            ..
        } = self.messages[index];
        if !hops.is_empty() {
            self.forward_message(index);
            return Ok(());
        }
        match request {
            Request::Status => {
                self.answer(index);
                return Ok(());
            }
            Request::Report => self.deliver_report(index)?,
            Request::Cancel { attempt, stamp } if self.attempts[attempt].stamp == stamp => {
                self.stop(attempt)?
            }
            Request::Cancel { .. } => {}
            Request::Recall(task) | Request::Preempt(task) => {
                if let Some(attempt) = self.find_attempt(channel, task) {
                    self.recall(attempt, request == Request::Preempt(task))?;
                }
            }
        }
        self.channels[channel as usize].traffic -= 1;
        self.messages.vacate(index);
        Ok(())
    }

    /// Whether an attempt at a site has started: on a core, or by leaving a lower master.
    /// `None` while it travels.
    fn has_started(&self, index: u32) -> Option<bool> {
        let attempt = &self.attempts[index];
        match attempt.phase {
            Phase::Waiting => Some(false),
            Phase::Running => Some(true),
            Phase::Delegated => {
                let master = &self.masters[(attempt.site - self.workers) as usize];
                Some(!master.visits[attempt.delegated_as as usize].is_queued())
            }
            Phase::Outbound | Phase::Returning => None,
        }
    }

    fn remove_from_site(&mut self, index: u32) -> Step {
        let site = self.attempts[index].site;
        if site >= self.workers {
            return self.abandon(index);
        }
        self.evict(index);
        self.serve(site);
        Ok(())
    }

    fn stop(&mut self, index: u32) -> Step {
        if self.has_started(index).is_some() {
            self.remove_from_site(index)?;
            self.discard(index);
        } else {
            self.attempts[index].stopped = true;
        }
        Ok(())
    }

    fn recall(&mut self, index: u32, running_too: bool) -> Step {
        let Some(started) = self
            .has_started(index)
            .filter(|&started| running_too || !started)
        else {
            return Ok(());
        };
        self.tally.returned += 1;
        self.tally.preempted += u64::from(started);
        self.remove_from_site(index)?;
        self.give_back(index, Release::Returned)
    }

    /// Turns a poll that has reached its slave into the answer.
    fn answer(&mut self, index: u32) {
        let message = &mut self.messages[index];
        message.waiting.clear();
        message.running.clear();
        (message.progress, message.others) = (0.0, (0, 0.0));
        message.request = Request::Report;
        message.hops = self.links.hops(route_up(message.channel));
        let channel = message.channel;
        let Channel { master, site, .. } = self.channels[channel as usize];
        let view = self.masters[master as usize].dispatcher.view(self.now);
        let mut present = self.sites[site as usize].first;
        while present != NONE {
            let attempt = &self.attempts[present];
            let (started, done) = (
                self.has_started(present) == Some(true),
                self.work_done(present),
            );
            let message = &mut self.messages[index];
            if attempt.channel != channel {
                message.others.0 += 1;
                message.others.1 += attempt.work - done;
            } else if !attempt.written_off {
                let list = if started {
                    &mut message.running
                } else {
                    &mut message.waiting
                };
                list.extend(view.task(attempt.task));
                message.progress += done;
            }
            present = attempt.after;
        }
        self.forward_message(index);
    }

    fn deliver_report(&mut self, index: u32) -> Step {
        let message = std::mem::take(&mut self.messages[index]);
        let Channel { master, slave, .. } = self.channels[message.channel as usize];
        let report = Report::new(slave as usize, &message.waiting, &message.running)
            .with_progress(message.progress)
            .with_others(message.others.0, message.others.1);
        self.consult(master, |dispatcher, at| dispatcher.report(at, &report))?;
        self.messages[index] = message;
        Ok(())
    }
}
