//! One sending of a task, and its journeys down to a site and back.

use std::ops::Range;

use gridloom_policy::dispatch::TaskId;

use super::{Event, Run, Step};
use crate::network::{route_down, route_up};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Phase {
    #[default]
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
    pub(super) communication_wait: f64,
    pub(super) communication_time: f64,
    pub(super) start: f64,
    pub(super) end: f64,
    /// When it reached its site.
    pub(super) arrived: f64,
    pub(super) host: u32,
    /// The attempts after the first, at the masters that its result has passed.
    pub(super) retries: u32,
}

/// Two cache lines, which matters once thousands are in flight.
#[derive(Debug, Default)]
#[repr(align(64))]
pub(super) struct Attempt {
    pub(super) record: Record,

    pub(super) work: f64,
    /// The Mbit on their way: the task's data, then its result.
    pub(super) data: f64,
    /// When its flow would end if it were alone.
    pub(super) due_alone: f64,
    pub(super) task: TaskId,
    /// Its visit at a lower master, while it is delegated.
    pub(super) delegated_as: u32,
    pub(super) channel: u32,
    pub(super) site: u32,
    /// What is left of its route.
    pub(super) hops: Range<u32>,
    /// Rises when the record is vacated.
    pub(super) stamp: u32,
    /// The next attempt of the same visit.
    pub(super) sibling: u32,
    /// Its neighbours at its site.
    pub(super) before: u32,
    pub(super) after: u32,
    pub(super) phase: Phase,
    /// Its master has cancelled it, and ignores whatever becomes of it.
    pub(super) written_off: bool,
    /// The cancellation has overtaken it on its way down.
    pub(super) stopped: bool,
}

impl Attempt {
    #[inline]
    fn route(&self) -> u32 {
        match self.phase {
            Phase::Returning => route_up(self.channel),
            _ => route_down(self.channel),
        }
    }
}

impl Run<'_> {
    #[inline]
    pub(super) fn discard(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        attempt.stamp = attempt.stamp.wrapping_add(1);
        self.channels[attempt.channel as usize].traffic -= 1;
        self.attempts.vacate(index);
    }

    /// Sends the result of an attempt that has left its site.
    #[inline(always)]
    pub(super) fn send_result(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        attempt.phase = Phase::Returning;
        attempt.data = self.result_size;
        self.depart(index);
    }

    /// Puts an attempt on the route that its phase calls for.
    #[inline(always)]
    pub(super) fn depart(&mut self, index: u32) {
        if self.links.flows.is_some() {
            return self.announce_flow(index);
        }
        let attempt = &mut self.attempts[index];
        attempt.hops = self.links.hops(attempt.route());
        self.forward(index);
    }

    #[inline(always)]
    fn forward(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        let stretch = self
            .links
            .forward(&mut attempt.hops, self.now, attempt.data);
        attempt.record.communication_wait += stretch.wait;
        attempt.record.communication_time += stretch.service;
        self.schedule(stretch.end, Event::Travel { attempt: index });
    }

    #[inline(always)]
    pub(super) fn travel(&mut self, index: u32) -> Step {
        let attempt = &self.attempts[index];
        if !attempt.hops.is_empty() {
            self.forward(index);
        } else if attempt.phase == Phase::Returning {
            return self.receive_result(index);
        } else if attempt.stopped {
            self.discard(index);
        } else if attempt.site < self.workers {
            self.reach_host(index);
        } else {
            return self.delegate(index);
        }
        Ok(())
    }

    #[inline(never)]
    fn announce_flow(&mut self, index: u32) {
        let attempt = &mut self.attempts[index];
        let route = attempt.route();
        self.links.count(route, 1, attempt.data);
        let Some(flows) = &mut self.links.flows else {
            return;
        };
        let (latency, alone) = flows.announce(route, attempt.data);
        attempt.hops = 0..0;
        attempt.due_alone = self.now + alone;
        attempt.record.communication_time += alone;
        self.schedule(self.now + latency, Event::FlowStart { attempt: index });
    }

    #[inline(never)]
    pub(super) fn start_flow(&mut self, index: u32) {
        let attempt = &self.attempts[index];
        if let Some(flows) = &mut self.links.flows {
            let route = attempt.route();
            match flows.enter(self.now, route, index, attempt.data) {
                Some((time, pass)) => self.schedule(time, Event::FlowEnd { route, pass }),
                None => self.unsettled = true,
            }
        }
    }

    #[inline(never)]
    pub(super) fn end_flow(&mut self, route: u32, pass: u32) -> Step {
        let Some(flows) = &mut self.links.flows else {
            return Ok(());
        };
        let Some(index) = flows.leave(self.now, route, pass) else {
            return Ok(());
        };
        self.unsettled |= flows.needs_rating();
        let attempt = &mut self.attempts[index];
        // A flow that was alone ends on time but for rounding.
        let delay = self.now - attempt.due_alone;
        if delay > 4.0 * f64::EPSILON * self.now {
            attempt.record.communication_wait += delay;
        }
        self.travel(index)
    }

    pub(super) fn rate_flows(&mut self) {
        if let Some(flows) = &mut self.links.flows {
            flows.rate(self.now, |time, route, pass| {
                self.overflowed |= self
                    .engine
                    .schedule_at(time, Event::FlowEnd { route, pass })
                    .is_err();
            });
        }
    }
}
