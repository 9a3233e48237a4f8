//! The state of a run, and its main loop.
//!
//! A task at a master is a *visit*. Each time the master sends it, an *attempt* travels down a
//! channel to a *site*: a host, or a lower master, where it starts another visit. The result climbs
//! back through the same attempts.

use std::ops::ControlFlow;

use gridloom_core::{Task, TaskOutcome};
use gridloom_engine::Engine;
use gridloom_model::Platform;

use crate::network::Links;
use crate::slab::Slab;
use crate::tally::Tally;
use crate::{Error, Progress, Summary};

mod arrivals;
mod attempts;
mod express;
mod hosts;
mod masters;
mod messages;
mod outages;
mod polls;
mod reports;
mod results;
mod sending;
mod setup;
mod visits;
mod watchdog;

use attempts::Attempt;
use express::Line;
use hosts::Site;
use masters::Master;
use messages::Message;
use outages::Fallible;
use polls::Polls;
use reports::{Answer, Roll};
use watchdog::Watchdog;

/// Errors are boxed so that the usual result fits in a register.
type Step = Result<(), Box<Error>>;

/// A stamp that differs from its record's marks an event as void.
#[derive(Debug, Clone, Copy)]
enum Event {
    /// An attempt has reached a queue on its route, or the route's end.
    Travel {
        attempt: u32,
    },
    Processed {
        attempt: u32,
        stamp: u32,
    },
    /// The result of a task that ran express has arrived.
    Express {
        channel: u32,
        stamp: u32,
    },
    FlowStart {
        attempt: u32,
    },
    FlowEnd {
        route: u32,
        pass: u32,
    },
    Message {
        message: u32,
    },
    Timer {
        master: u32,
        timer: u32,
    },
    /// A lower master has sent a task that its own master no longer wants.
    Withdraw {
        master: u32,
        visit: u32,
    },
    Outage {
        host: u32,
    },
}

/// One slave of one master.
#[derive(Debug, Clone, Copy)]
struct Channel {
    master: u32,
    /// Its index among the master's slaves.
    slave: u32,
    /// Workers come first among the sites, then masters.
    site: u32,
    /// The attempts and messages on it. A task can run express only when there are none.
    traffic: u32,
}

pub(crate) struct Run<'a> {
    platform: &'a Platform,
    observer: &'a mut dyn FnMut(&TaskOutcome),
    result_size: f64,
    now: f64,
    engine: Engine<Event>,
    overflowed: bool,
    links: Links,
    channels: Vec<Channel>,
    lines: Vec<Line>,
    masters: Vec<Master>,
    sites: Vec<Site>,
    workers: u32,
    attempts: Slab<Attempt>,
    messages: Slab<Message>,
    answers: Slab<Answer>,
    /// One for each channel, up to the last that was polled.
    rolls: Vec<Roll>,
    timers: Slab<u64>,
    fallible: Vec<Fallible>,
    polls: Polls,
    /// Whether masters or flows wait for the end of this instant.
    unsettled: bool,
    settling: Vec<u32>,
    top_masters: Vec<u32>,
    next_top: usize,
    tally: Tally,
    watchdog: Watchdog,
}

impl Run<'_> {
    pub(crate) fn play(
        mut self,
        tasks: &mut dyn Iterator<Item = Task>,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let time = self.play_out(tasks, progress).map_err(|error| *error)?;
        self.count_express();
        let hosts = self.host_uses(time);
        let links = self.links.uses(self.platform, time);
        Ok(self.tally.summarise(self.platform, time, hosts, links))
    }

    /// Returns the simulated time.
    fn play_out(
        &mut self,
        tasks: &mut dyn Iterator<Item = Task>,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<f64, Box<Error>> {
        for master in 0..self.masters.len() as u32 {
            self.consult(master, |dispatcher, at| dispatcher.start(at))?;
        }
        self.polls = Polls::new(&self.masters);
        self.start_outages()?;

        let (mut submit, mut countdown) = (0.0, Watchdog::INTERVAL);
        loop {
            let arriving = tasks.next();
            submit = match &arriving {
                Some(task) => self.check(task, submit)?,
                None => f64::INFINITY,
            };
            if self.tally.read == 0 {
                self.tally.first_submit = submit;
            }
            while submit < f64::INFINITY || self.tally.completed < self.tally.read {
                countdown -= 1;
                if countdown == 0 {
                    countdown = Watchdog::INTERVAL;
                    self.watch(submit < f64::INFINITY, progress)?;
                }
                // At one instant, submissions come first, then events, then settling, then polls.
                let due = self.engine.peek().map_or(f64::INFINITY, |(time, _)| time);
                let next = if submit < due { submit } else { due };
                if self.unsettled && next > self.now {
                    self.settle()?;
                } else if self.polls.next < next {
                    self.poll(next)?;
                } else if due < submit
                    && let Some((time, event)) = self.engine.step()
                {
                    self.now = time;
                    self.handle(event)?;
                } else {
                    break;
                }
            }
            match &arriving {
                Some(task) => self.submit(task)?,
                None if self.tally.completed < self.tally.read => return Err(self.stalled()),
                None => return self.drain(),
            }
        }
    }

    /// Lets control messages and cancelled copies come to rest, and returns the time of the last.
    /// Every task is done, so policies hear no more reports or timers.
    #[inline(never)]
    fn drain(&mut self) -> Result<f64, Box<Error>> {
        let mut end = self.now;
        while self.attempts.len() + self.messages.len() > 0 {
            if self.unsettled && self.engine.peek().is_none_or(|(time, _)| time > self.now) {
                self.unsettled = false;
                self.rate_flows();
            }
            let Some((time, event)) = self.engine.step() else {
                break;
            };
            self.now = time;
            match event {
                Event::Timer { .. } | Event::Outage { .. } | Event::Express { .. } => continue,
                Event::Message { message } if self.is_report_arriving(message) => {
                    self.messages.vacate(message)
                }
                _ => self.handle_late(event)?,
            }
            end = time;
        }
        if self.overflowed {
            Err(Box::new(Error::Overflow))
        } else {
            Ok(end)
        }
    }

    /// Keeps a second copy of the handlers out of the main loop.
    #[inline(never)]
    fn handle_late(&mut self, event: Event) -> Step {
        self.handle(event)
    }

    #[inline(always)]
    fn handle(&mut self, event: Event) -> Step {
        match event {
            Event::Travel { attempt } => return self.travel(attempt),
            Event::Processed { attempt, stamp } => self.processed(attempt, stamp),
            Event::Express { channel, stamp } => return self.receive_express(channel, stamp),
            Event::FlowStart { attempt } => self.start_flow(attempt),
            Event::FlowEnd { route, pass } => return self.end_flow(route, pass),
            Event::Message { message } => return self.relay(message),
            Event::Timer { master, timer } => return self.wake(master, timer),
            Event::Withdraw { master, visit } => return self.withdraw(master, visit),
            Event::Outage { host } => return self.toggle(host),
        }
        Ok(())
    }

    #[inline(always)]
    fn schedule(&mut self, time: f64, event: Event) {
        // No time is in the past, so only an infinite one can be refused.
        if self.engine.schedule_at(time, event).is_err() {
            self.overflowed = true;
        }
    }

    /// Ends an instant, or one round of it if that leads to more events.
    #[inline(never)]
    fn settle(&mut self) -> Step {
        self.unsettled = false;
        let asked = self.settling.len();
        for turn in 0..asked {
            self.consult(self.settling[turn], |dispatcher, at| dispatcher.settle(at))?;
        }
        self.settling.drain(..asked);
        self.rate_flows();
        Ok(())
    }
}
