//! The state of a run, and its event loop.
//!
//! A task at a master is a *visit*. Each time the master sends it, an *attempt* travels down a
//! *channel* to a *site*: a host, or a lower master, where it starts another visit. The result
//! climbs back through the same attempts. `lifecycle` tells that story, and `control` and
//! `polling` have what can interrupt it. The other modules each keep one part of the state.
//!
//! The functions on the path of every task are `inline(always)`, here and in the dispatcher.
//! Without that, a stream of tasks to hosts with links of their own takes an eighth longer.

use std::borrow::Cow;
use std::ops::ControlFlow;

use gridloom_core::{Task, TaskOutcome};
use gridloom_model::Platform;
use gridloom_policy::dispatch::{self, Dispatcher, Moment, NamedPolicy};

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
mod polling;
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
struct Stop {
    /// It ends the instants before `instants`, and plays the events before `events`.
    instants: f64,
    events: f64,
    /// Whether it also stops once every task is done.
    when_idle: bool,
    /// Whether a task may yet come, and move a policy that holds the others back.
    more_tasks: bool,
}

impl Stop {
    fn before(time: f64, more_tasks: bool) -> Self {
        Self {
            instants: time,
            events: time,
            when_idle: true,
            more_tasks,
        }
    }
}

fn one_for_each(
    platform: &Platform,
    policies: impl Iterator<Item = NamedPolicy>,
) -> Result<Vec<NamedPolicy>, Error> {
    let masters = platform.masters().len();
    let policies: Vec<_> = policies.take(masters + 1).collect();
    match policies.len() == masters {
        true => Ok(policies),
        false => Err(Error::Setting(format!(
            "give one policy for each master, cluster heads included; the platform has {masters}"
        ))),
    }
}

#[derive(Debug)]
pub(crate) struct Run<'a> {
    masters: Vec<Master>,
    platform: &'a Platform,
    result_size: f64,
    task_limit: u64,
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
        policies: impl Iterator<Item = NamedPolicy>,
    ) -> Step<Self> {
        let (platform, result_size) = (simulator.platform, simulator.result_size);
        if !(result_size.is_finite() && result_size >= 0.0) {
            return Err(Box::new(Error::Setting(format!(
                "the result size must be finite and not negative, found {result_size}"
            ))));
        }
        if platform.masters().is_empty() {
            let problem = "the platform has no master to submit tasks to";
            return Err(Box::new(Error::Setting(problem.to_owned())));
        }
        let mut links = Links::new(platform, simulator.network);
        let channels = Channels::new(simulator, &mut links);
        let totals = Totals::new(platform);
        let slaves = slaves::describe(platform, simulator.network);
        let masters = (0..).zip(one_for_each(platform, policies)?.into_iter().zip(slaves));
        let masters = masters.map(|(index, (NamedPolicy { name, policy, .. }, slaves))| {
            let seed = simulator.seed.named("policies").child(index.into());
            let dispatcher = Dispatcher::new(policy, slaves).with_seed(seed);
            Master::new(dispatcher, name, channels.of(index), &totals)
        });
        let mut run = Self {
            masters: masters.collect(),
            platform,
            result_size,
            task_limit: simulator.task_limit,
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
        run.introduce_policies(|dispatcher, at| dispatcher.start(at))?;
        run.start_outages()?;
        Ok(run)
    }

    /// Sets the run up for what its policies ask for, and has each dispatcher `start`.
    fn introduce_policies(
        &mut self,
        start: fn(&mut Dispatcher, Moment) -> Result<(), dispatch::Error>,
    ) -> Step {
        let watched = (self.masters.iter()).any(|master| master.dispatcher.watches_network());
        self.channels.forecasting = !watched;
        if watched {
            let channels = 0..self.channels.len() as u32;
            channels
                .clone()
                .for_each(|channel| self.end_forecast(channel));
            self.links
                .watch(&channels.map(route_down).collect::<Vec<_>>());
        }
        (0..self.masters.len() as u32).try_for_each(|master| self.consult(master, start))?;
        self.polls = Polls::new(&self.masters, &self.links, self.now());
        Ok(())
    }

    pub(crate) fn fork(&self) -> Result<Self, Error> {
        let fork = |master: &Master| match (master.dispatcher.fork(), master.policy.clone()) {
            (Some(dispatcher), policy) => Ok(master.fork(dispatcher, policy)),
            (None, policy) => Err(Error::CannotFork { policy }),
        };
        Ok(self.with_masters(self.masters.iter().map(fork).collect::<Result<_, _>>()?))
    }

    pub(crate) fn fork_with(&self, policies: impl Iterator<Item = NamedPolicy>) -> Step<Self> {
        let masters = (self
            .masters
            .iter()
            .zip(one_for_each(self.platform, policies)?))
        .map(|(master, new)| master.fork(master.dispatcher.fork_with(new.policy), new.name));
        let mut run = self.with_masters(masters.collect());
        run.agenda.drop_wake_ups();
        run.settling.clear();
        run.introduce_policies(|dispatcher, at| dispatcher.attach(at))?;
        Ok(run)
    }

    fn with_masters(&self, masters: Vec<Master>) -> Self {
        Self {
            masters,
            top_masters: self.top_masters.clone(),
            agenda: self.agenda.clone(),
            links: self.links.clone(),
            channels: self.channels.clone(),
            sites: self.sites.clone(),
            attempts: self.attempts.clone(),
            messages: self.messages.clone(),
            outages: self.outages.clone(),
            polls: self.polls.clone(),
            reports: self.reports.clone(),
            settling: self.settling.clone(),
            totals: self.totals.clone(),
            ..*self
        }
    }

    pub(crate) fn dispatcher(&self, master: u32) -> Option<&Dispatcher> {
        Some(&self.masters.get(master as usize)?.dispatcher)
    }

    fn now(&self) -> f64 {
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

    /// Refuses one more task if it would pass the limit, with `others` that have yet to arrive.
    #[inline]
    pub(crate) fn check_room(&self, others: u64) -> Step {
        match self.totals.open_tasks() + others < self.task_limit {
            true => Ok(()),
            false => Err(Box::new(Error::TooManyTasks {
                limit: self.task_limit,
            })),
        }
    }

    pub(crate) fn check_clock(&self) -> Step {
        self.agenda.check()
    }

    /// Plays all that comes before `task`, and lets it in.
    pub(crate) fn feed(&mut self, task: &Task, listener: &mut Listener) -> Step {
        let stop = Stop {
            when_idle: false,
            ..Stop::before(task.submit, true)
        };
        self.event_loop(&stop, listener)?;
        self.watch(&stop, listener)?;
        self.check_room(0)?;
        self.admit(task)
    }

    /// Plays what comes before `time`, for as long as there are tasks.
    pub(crate) fn pause_at(&mut self, time: f64, listener: &mut Listener) -> Step {
        self.play(&Stop::before(time, true), listener)?;
        if self.has_tasks() {
            self.agenda.now = time;
        }
        Ok(())
    }

    /// Plays the events of the present instant, without ending it.
    pub(crate) fn play_events_due(&mut self, more_tasks: bool, listener: &mut Listener) -> Step {
        let stop = Stop {
            events: self.now().next_up(),
            ..Stop::before(self.now(), more_tasks)
        };
        self.play(&stop, listener)
    }

    /// Ends the present instant, unless events are still due in it.
    pub(crate) fn finish_instant(&mut self, more_tasks: bool, listener: &mut Listener) -> Step {
        let stop = Stop {
            events: self.now(),
            ..Stop::before(self.now().next_up(), more_tasks)
        };
        self.play(&stop, listener)
    }

    /// When something next happens by itself.
    pub(crate) fn next_time(&self) -> Option<f64> {
        let time = self.agenda.next_time().min(self.polls.next());
        (self.has_tasks() && time.is_finite()).then_some(time)
    }

    /// Plays until every task is done, and then until messages and cancelled copies are at rest.
    pub(crate) fn play_to_end(&mut self, listener: &mut Listener) -> Step {
        self.play(&Stop::before(f64::INFINITY, false), listener)?;
        if self.has_tasks() {
            return Err(self.stalled());
        }
        (self.over, self.polls) = (true, Polls::default());
        self.settling.clear();
        self.play(&Stop::before(f64::INFINITY, false), listener)?;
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

    /// Keeps the event loop to two copies: this one, and the one that runs between submissions.
    fn play(&mut self, stop: &Stop, listener: &mut Listener) -> Step {
        self.event_loop(stop, listener)
    }

    /// At one instant, submissions come first, then events, then settling, then polls.
    #[inline(always)]
    fn event_loop(&mut self, stop: &Stop, listener: &mut Listener) -> Step {
        while !(stop.when_idle && self.is_idle()) {
            let due = self.agenda.next_time();
            let next = if stop.instants < due {
                stop.instants
            } else {
                due
            };
            if next > self.now() && (!self.settling.is_empty() || self.links.needs_rating()) {
                self.settle()?;
            } else if self.polls.next() < next {
                self.poll(next)?;
            } else if due < stop.events
                && let Some(event) = self.agenda.take()
            {
                self.handle(event, listener)?;
            } else {
                break;
            }
            self.watch(stop, listener)?;
        }
        Ok(())
    }

    #[inline(always)]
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
        self.links.update_watch(self.agenda.now);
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
    fn watch(&mut self, stop: &Stop, listener: &mut Listener) -> Step {
        match self.watchdog.is_due() {
            true => self.look(stop, listener),
            false => Ok(()),
        }
    }

    #[cold]
    fn look(&mut self, stop: &Stop, listener: &mut Listener) -> Step {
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
            if stop.more_tasks || self.over {
                return false;
            }
            let held: usize = self.masters.iter().map(Master::queued).sum();
            held as u64 >= self.totals.open_tasks()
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

    pub(crate) fn summary(&self) -> Summary {
        let time = self.now();
        let (mut sites, mut links) = (Cow::Borrowed(&self.sites), Cow::Borrowed(&self.links));
        for (channel, host, totals) in self.channels.forecast_totals() {
            let (links, mean_data) = (links.to_mut(), totals.data / totals.tasks as f64);
            links.count(route_down(channel), totals.tasks, mean_data);
            links.count(route_up(channel), totals.tasks, self.result_size);
            sites.to_mut().add_busy_time(host, totals.busy_time());
        }
        for master in self
            .masters
            .iter()
            .filter(|master| master.unsent_rounds > 0)
        {
            for route in (master.channels.clone()).flat_map(|it| [route_down(it), route_up(it)]) {
                links.to_mut().count_messages(route, master.unsent_rounds);
            }
        }
        let mut hosts = sites.uses(self.platform, time);
        for (worker, down_s) in self.outages.down_times(time) {
            hosts[worker as usize].down_s = down_s;
        }
        let links = links.uses(self.platform, time);
        self.totals.summarise(self.platform, time, hosts, links)
    }
}
