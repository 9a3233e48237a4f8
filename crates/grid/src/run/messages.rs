//! Control messages: cancellations, recalls, polls and the way back of their answers.

use std::ops::Range;

use gridloom_policy::dispatch::{Release, TaskId};

use super::attempts::Phase;
use super::{Event, Run, Step};
use crate::network::{route_down, route_up};

/// The Mbit in a control message, as in iSPD.
pub(super) const MESSAGE_SIZE: f64 = 12_000.0 / (1 << 20) as f64;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Errand {
    Cancel {
        attempt: u32,
        stamp: u32,
    },
    Recall(TaskId),
    Preempt(TaskId),
    #[default]
    Status,
    /// The answer to `Status`, on its way up.
    Report {
        answer: u32,
    },
}

#[derive(Debug, Default)]
pub(super) struct Message {
    errand: Errand,
    channel: u32,
    hops: Range<u32>,
}

impl Run<'_> {
    pub(super) fn post(&mut self, channel: u32, errand: Errand) {
        self.slow_down(channel);
        self.channels[channel as usize].traffic += 1;
        let index = self.messages.occupy();
        let message = &mut self.messages[index];
        (message.errand, message.channel) = (errand, channel);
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
        matches!(message.errand, Errand::Report { .. }) && message.hops.is_empty()
    }

    /// A message has reached a queue on its route, or the route's end.
    #[inline(never)]
    pub(super) fn relay(&mut self, index: u32) -> Step {
        let Message {
            errand,
            channel,
            ref hops,
            ..
        } = self.messages[index];
        if !hops.is_empty() {
            self.forward_message(index);
            return Ok(());
        }
        match errand {
            Errand::Status => {
                let answer = self.answer(channel);
                let message = &mut self.messages[index];
                message.errand = Errand::Report { answer };
                message.hops = self.links.hops(route_up(channel));
                self.forward_message(index);
                return Ok(());
            }
            Errand::Report { answer } => self.deliver(channel, answer)?,
            Errand::Cancel { attempt, stamp } if self.attempts[attempt].stamp == stamp => {
                self.stop(attempt)?
            }
            Errand::Cancel { .. } => {}
            Errand::Recall(task) | Errand::Preempt(task) => {
                if let Some(attempt) = self.find_attempt(channel, task) {
                    self.recall(attempt, errand == Errand::Preempt(task))?;
                }
            }
        }
        self.channels[channel as usize].traffic -= 1;
        self.messages.vacate(index);
        Ok(())
    }

    /// Whether an attempt at a site has started: on a core, or by leaving a lower master.
    /// `None` while it travels.
    pub(super) fn has_started(&self, index: u32) -> Option<bool> {
        let attempt = &self.attempts[index];
        match attempt.phase {
            Phase::Waiting => Some(false),
            Phase::Running => Some(true),
            Phase::Delegated => {
                let master = &self.masters[(attempt.site - self.workers) as usize];
                Some(!master.visits.at(attempt.delegated_as as usize)?.is_queued())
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
}
