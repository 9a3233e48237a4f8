//! The state of a run, and its event loop.
//!
//! A task at a master is a *visit*. Each time the master sends it, an *attempt* travels down a
//! *channel* to a *site*: a host, or a lower master, where it starts another visit. The result
//! climbs back through the same attempts. `lifecycle` tells that story, and `control` has what can
//! interrupt it. The other modules each keep one part of the state.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;

use gridloom_core::{Task, TaskOutcome};
use gridloom_model::Platform;
use gridloom_policy::dispatch::{Dispatcher, Policy};

use crate::network::Links;
use crate::slab::Slab;
use crate::totals::Totals;
use crate::{Error, Progress, Simulator, Summary, slaves};

mod agenda;
mod attempts;
mod channels;
mod control;
mod dedicated;
mod lifecycle;
mod master;
mod outages;
mod polls;
mod reports;
mod sites;
mod watchdog;

use agenda::{Agenda, Event};
use attempts::Attempts;
use channels::{Channels, route_down, route_up};
use control::Message;
use master::Master;
use outages::Outages;
use polls::Polls;
use reports::Reports;
use sites::Sites;
use watchdog::Watchdog;

pub(crate) type Step<T = ()> = Result<T, Box<Error>>;

/// Whoever drives the run.
pub(crate) struct Listener<'a> {
    pub(crate) outcome: &'a mut dyn FnMut(&TaskOutcome),
    pub(crate) progress: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
}

/// Where the event loop stops.
#[derive(Debug, Clone, Copy)]
enum Stop {
    /// Before a task that is submitted at this time.
    Arrival(f64),
    /// When nothing is left to do.
    Idle,
}

#[derive(Debug)]
pub(crate) struct Run<'a> {
    masters: Vec<Master>,
    platform: &'a Platform,
    result_size: f64,
    /// The masters that get the tasks without an origin, and whose turn it is.
    top_masters: Vec<u32>,
    next_top: usize,
    agenda: Agenda,
    links: Links,
    channels: Channels,
    sites: Sites,
    attempts: Attempts,
    messages: Slab<Message>,
    outages: Outages,
    polls: Polls,
    reports: Reports,
    /// The masters that wait for the end of this instant.
    settling: Vec<u32>,
    /// Every task is done and no more will come, so policies hear nothing more.
    over: bool,
    totals: Totals,
    watchdog: Watchdog,
}

impl<'a> Run<'a> {
    /// Starts a run with a named policy for each master.
    pub(crate) fn new(
        simulator: &Simulator<'a>,
        policies: impl Iterator<Item = (Arc<str>, Box<dyn Policy>)>,
    ) -> Step<Self> {
        let (platform, result_size) = (simulator.platform, simulator.result_size);
        if !(result_size.is_finite() && result_size >= 0.0) {
            return Err(Box::new(Error::Setting(format!(
                "the result size must be finite and not negative, found {result_size}"
            ))));
        }
        let mut links = Links::new(platform, simulator.network);
        let channels = Channels::new(simulator, &mut links);
        let totals = Totals::new(platform);
        let slaves = slaves::describe(platform, simulator.network);
        let masters = (0..).zip(policies.zip(slaves));
        let masters = masters.map(|(index, ((name, policy), slaves))| {
            let seed = simulator.seed.named("policies").child(index.into());
            let dispatcher = Dispatcher::new(policy, slaves).with_seed(seed);
            Master::new(dispatcher, name, channels.of(index), &totals)
        });
        let mut run = Self {
            masters: masters.collect(),
            platform,
            result_size,
            top_masters: platform.top_masters().collect(),
            next_top: 0,
            agenda: Agenda::new(),
            links,
            sites: Sites::new(platform),
            attempts: Attempts::new(),
            messages: Slab::new(),
            outages: Outages::new(platform, simulator.seed, &channels)?,
            polls: Polls::default(),
            reports: Reports::default(),
            settling: Vec::new(),
            over: false,
            watchdog: Watchdog::new(channels.len()),
            channels,
            totals,
        };
        for master in 0..run.masters.len() as u32 {
            run.consult(master, |dispatcher, at| dispatcher.start(at))?;
        }
        run.polls = Polls::new(&run.masters);
        run.channels.forecasting = !(run.masters.iter()).any(|it| it.dispatcher.watches_network());
        run.start_outages()?;
        Ok(run)
    }

    pub(crate) fn now(&self) -> f64 {
        self.agenda.now
    }

    /// Refuses a task that cannot be simulated.
    #[inline]
    pub(crate) fn check(&self, task: &Task) -> Step {
        // One sum passes nearly every task, and spares a test of each value.
        let plain = task.submit >= self.now()
            && task.work >= 0.0
            && task.data >= 0.0
            && task.submit + task.work + task.data < f64::INFINITY
            && (task.origin).is_none_or(|origin| (origin as usize) < self.masters.len());
        if plain { Ok(()) } else { self.check_each(task) }
    }

    #[cold]
    fn check_each(&self, task: &Task) -> Step {
        let (masters, previous) = (self.masters.len(), self.now());
        let values = [
            ("submit time", task.submit),
            ("work", task.work),
            ("data size", task.data),
        ];
        let unusable = |(_, value): &(_, f64)| !(0.0..f64::INFINITY).contains(value);
        let problem = if let Some((name, value)) = values.into_iter().find(unusable) {
            format!("has {value} as its {name}, which must be finite and not negative")
        } else if task.submit < previous {
            let submit = task.submit;
            format!(
                "is submitted at {submit} s, after a task of {previous} s; sort the tasks by submit time"
            )
        } else if let Some(origin) = task.origin.filter(|&origin| origin as usize >= masters) {
            format!(
                "is submitted to master {origin}, but the platform has only {masters}, counted from 0"
            )
        } else {
            return Ok(());
        };
        let task = task.id.clone();
        Err(Box::new(Error::Task { task, problem }))
    }

    /// Plays all that comes before `task`, and lets it in.
    pub(crate) fn play_until_arrival(&mut self, task: &Task, listener: &mut Listener) -> Step {
        self.play(Stop::Arrival(task.submit), listener)?;
        self.watch(task.submit, listener)?;
        self.admit(task)
    }

    /// Plays until every task is done, and then until messages and cancelled copies are at rest.
    pub(crate) fn play_to_end(&mut self, listener: &mut Listener) -> Step {
        self.play(Stop::Idle, listener)?;
        if self.has_tasks() {
            return Err(self.stalled());
        }
        (self.over, self.polls) = (true, Polls::default());
        self.settling.clear();
        self.play(Stop::Idle, listener)?;
        self.agenda.check()
    }

    fn has_tasks(&self) -> bool {
        self.totals.open_tasks() > 0
    }

    fn is_idle(&self) -> bool {
        match self.over {
            true => self.attempts.is_empty() && self.messages.is_empty(),
            false => !self.has_tasks(),
        }
    }

    /// The event loop. At one instant, submissions come first, then events, then settling, then polls.
    fn play(&mut self, stop: Stop, listener: &mut Listener) -> Step {
        let (limit, stop_if_idle) = match stop {
            Stop::Arrival(time) => (time, false),
            Stop::Idle => (f64::INFINITY, true),
        };
        while !(stop_if_idle && self.is_idle()) {
            let due = self.agenda.next_time();
            let next = if limit < due { limit } else { due };
            if next > self.now() && (!self.settling.is_empty() || self.links.needs_rating()) {
                self.settle()?;
            } else if self.polls.next() < next {
                self.poll(next)?;
            } else if due < limit
                && let Some(event) = self.agenda.take()
            {
                self.handle(event, listener)?;
            } else {
                break;
            }
            self.watch(limit, listener)?;
        }
        Ok(())
    }

    fn handle(&mut self, event: Event, listener: &mut Listener) -> Step {
        match event {
            Event::Attempt(attempt) => self.advance(attempt, listener),
            Event::FlowEnd(end) => self.end_flow(end, listener),
            Event::Message(message) => self.relay(message),
            Event::Timer(timer) => self.wake(timer),
            Event::Outage(_) if self.over => Ok(()),
            Event::Outage(host) => self.fail_or_repair(host),
        }
    }

    /// Ends an instant, or one round of it if that leads to more events.
    fn settle(&mut self) -> Step {
        let asked = self.settling.len();
        for turn in 0..asked {
            self.consult(self.settling[turn], |dispatcher, at| dispatcher.settle(at))?;
        }
        self.settling.drain(..asked);
        self.links.rate(self.agenda.now, |time, end| {
            self.agenda.schedule(time, Event::FlowEnd(end));
        });
        Ok(())
    }

    /// Counts a turn of the loop. Now and then, it tells the progress and looks for a stall.
    #[inline]
    fn watch(&mut self, limit: f64, listener: &mut Listener) -> Step {
        match self.watchdog.is_due() {
            true => self.look(limit, listener),
            false => Ok(()),
        }
    }

    #[cold]
    fn look(&mut self, limit: f64, listener: &mut Listener) -> Step {
        let progress = Progress {
            time: self.now(),
            read: self.totals.read,
            completed: self.totals.completed,
        };
        if (listener.progress)(&progress).is_break() {
            return Err(Box::new(Error::Cancelled));
        }
        self.agenda.check()?;
        let all_held_back = || {
            let held: usize = self.masters.iter().map(Master::queued).sum();
            limit == f64::INFINITY && !self.over && held as u64 >= self.totals.open_tasks()
        };
        let sent = self.attempts.serial();
        let mut watchdog = self.watchdog;
        let stalled = watchdog.look(&progress, sent, all_held_back)?;
        self.watchdog = watchdog;
        if stalled { Err(self.stalled()) } else { Ok(()) }
    }

    /// Blames the master that holds the most tasks.
    fn stalled(&self) -> Box<Error> {
        let masters = self.masters.iter().zip(self.platform.masters());
        let worst = masters.max_by_key(|(master, _)| master.queued());
        Box::new(match (worst, self.agenda.check()) {
            (Some((master, model)), Ok(())) => Error::Stalled {
                policy: master.policy.to_string(),
                master: model.name.clone(),
                tasks: master.queued() as u64,
            },
            _ => Error::Overflow,
        })
    }

    /// The totals of a run that has lasted until `time`.
    pub(crate) fn summary(&self, time: f64) -> Summary {
        let (mut sites, mut links) = (Cow::Borrowed(&self.sites), Cow::Borrowed(&self.links));
        for (channel, host, totals) in self.channels.forecast_totals() {
            let (links, mean_data) = (links.to_mut(), totals.data / totals.tasks as f64);
            links.count(route_down(channel), totals.tasks, mean_data);
            links.count(route_up(channel), totals.tasks, self.result_size);
            sites.to_mut().add_busy_time(host, totals.busy_time());
        }
        let mut hosts = sites.uses(self.platform, time);
        for (worker, down_s) in self.outages.down_times(time) {
            hosts[worker as usize].down_s = down_s;
        }
        let links = links.uses(self.platform, time);
        self.totals.summarise(self.platform, time, hosts, links)
    }
}
