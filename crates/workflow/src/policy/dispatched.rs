//! The grid's dispatch policies, applied to ready tasks.

use std::collections::{HashMap, VecDeque};

use gridloom_policy::dispatch::{self, Decision, Dispatcher, Release, Report, Request, Slave};

use super::{Decisions, Event, Policy, TaskId, View};
use crate::plan::Place;
use crate::{Data, Error};

/// Hands each task, once it is ready, to one of the grid's [dispatch policies](dispatch).
///
/// That policy acts as a master at the storage, whose slaves are all the hosts. It knows nothing
/// of the graph, of where files are, or of tasks that need several cores. Its recalls and polls
/// take no time, and all tasks belong to one user.
#[derive(Debug)]
pub struct Dispatched {
    factory: dispatch::Factory,
    master: Option<Master>,
}

#[derive(Debug)]
struct Master {
    dispatcher: Dispatcher,
    books: Books,
}

#[derive(Debug, Clone, Default)]
struct Books {
    /// The host of each slave, rising.
    hosts: Vec<usize>,
    ids: HashMap<TaskId, dispatch::TaskId>,
    tasks: HashMap<dispatch::TaskId, TaskId>,
    /// The policy's own tokens, by ours.
    timers: HashMap<u64, u64>,
    last_timer: u64,
    next_poll: Option<f64>,
    must_settle: bool,
    /// Decisions that are yet to be carried out, each with the task that it is about.
    pending: VecDeque<(Decision, Option<TaskId>)>,
}

/// The token of the timer for rounds of polls.
const POLL: u64 = 0;
/// A policy that decides more than this for each open task and slave, at one instant, is looping.
const MAX_DECISIONS: usize = 1000;

impl Dispatched {
    /// Uses the policy that `factory` makes.
    pub fn new(factory: dispatch::Factory) -> Self {
        Self {
            factory,
            master: None,
        }
    }
}

impl Policy for Dispatched {
    fn decide(
        &mut self,
        events: &[Event],
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), Error> {
        let mut decide = || {
            let master = match &mut self.master {
                Some(master) => master,
                none => none.insert(Master::new(&self.factory, view)?),
            };
            master.decide(events, view, decisions)
        };
        decide().map_err(|error| Error::Policy(format!("policy `{}`: {error}", self.factory)))
    }

    fn attach(&mut self, _: &View<'_>) {
        self.master = None;
    }

    fn fork(&self) -> Option<Box<dyn Policy + Send>> {
        let master = match &self.master {
            Some(Master { dispatcher, books }) => Some(Master {
                dispatcher: dispatcher.fork()?,
                books: books.clone(),
            }),
            None => None,
        };
        Some(Box::new(Self {
            factory: self.factory.clone(),
            master,
        }))
    }
}

impl Master {
    fn new(factory: &dispatch::Factory, view: &View<'_>) -> Result<Self, dispatch::Error> {
        let list = view.hosts().list();
        let hosts: Vec<_> = (0..list.len())
            .filter(|&host| list[host].cores > 0)
            .collect();
        let slave = |&host: &usize| {
            let time = |mbit| {
                view.hosts()
                    .transfer_time(Place::Storage, Place::Host(host), Some(Data::new(mbit)))
            };
            let slave = Slave::new(&list[host].name, list[host].speed)
                .with_cores(list[host].cores as usize);
            slave
                .with_link(1e6 / (time(1e6) - time(0.0)), time(0.0))
                .with_owner(0)
        };
        let mut dispatcher = Dispatcher::new(factory.build(), hosts.iter().map(slave).collect())
            .with_seed(view.seed());
        dispatcher.start(view.now())?;
        let mut master = Self {
            dispatcher,
            books: Books {
                hosts,
                ..Books::default()
            },
        };
        master.note();
        Ok(master)
    }

    /// Keeps the decisions of the dispatcher's latest call.
    fn note(&mut self) {
        for &decision in self.dispatcher.decisions() {
            let task = match decision {
                Decision::Send { task, .. }
                | Decision::Cancel { task, .. }
                | Decision::Recall { task, .. }
                | Decision::Preempt { task, .. } => self.books.tasks.get(&task).copied(),
                _ => None,
            };
            self.books.pending.push_back((decision, task));
        }
    }

    fn decide(
        &mut self,
        events: &[Event],
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), dispatch::Error> {
        let now = view.now();
        for &event in events {
            if self.hear(event, view)? {
                self.note();
            }
        }
        let mut allowed = MAX_DECISIONS * (self.dispatcher.open_tasks() + self.books.hosts.len());
        loop {
            if let Some((decision, task)) = self.books.pending.pop_front() {
                self.carry_out(decision, task, view, decisions)?;
            } else if std::mem::take(&mut self.books.must_settle) {
                self.dispatcher.settle(now)?;
                self.note();
            } else {
                break;
            }
            allowed = allowed.checked_sub(1).ok_or(dispatch::Error::Endless)?;
        }
        if let Some(period) = self.dispatcher.poll_period()
            && self.books.next_poll.is_none()
            && self.dispatcher.open_tasks() > 0
        {
            let next = ((now / period + 1e-9).floor() + 1.0) * period;
            self.books.next_poll = Some(next);
            decisions.wake_at(next.max(now.next_up()), POLL);
        }
        Ok(())
    }

    /// Tells the dispatcher of an event, and says whether it concerned it.
    fn hear(&mut self, event: Event, view: &View<'_>) -> Result<bool, dispatch::Error> {
        let (now, books) = (view.now(), &mut self.books);
        let slave = |host| books.hosts.binary_search(&host).ok();
        match event {
            Event::Ready { task } if !books.ids.contains_key(&task) => {
                let Some(workflow) = view
                    .problem(task.workflow)
                    .map(|problem| problem.workflow())
                else {
                    return Ok(false);
                };
                let data = workflow
                    .inputs(task.task)
                    .iter()
                    .map(|&file| workflow.files()[file].size)
                    .sum();
                let id = self.dispatcher.submit(
                    now,
                    Request::new(now, workflow.tasks()[task.task].work, data),
                )?;
                books.ids.insert(task, id);
                books.tasks.insert(id, task);
            }
            Event::Ended { task, host }
                if let Some((id, slave)) = books.ids.remove(&task).zip(slave(host)) =>
            {
                books.tasks.remove(&id);
                self.dispatcher.finish(now, id, slave)?;
            }
            Event::Lost { task, host }
                if let Some((&id, slave)) = books.ids.get(&task).zip(slave(host)) =>
            {
                self.dispatcher.take_back(now, id, slave, Release::Lost)?;
            }
            Event::Down { host } | Event::Up { host } if let Some(slave) = slave(host) => {
                self.dispatcher
                    .set_up(now, slave, matches!(event, Event::Up { .. }))?;
            }
            Event::Timer { token: POLL } => {
                books.next_poll = None;
                books
                    .pending
                    .extend((0..books.hosts.len()).map(|slave| (Decision::Poll { slave }, None)));
                return Ok(false);
            }
            Event::Timer { token } if let Some(token) = books.timers.remove(&token) => {
                self.dispatcher.wake(now, token)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn carry_out(
        &mut self,
        decision: Decision,
        task: Option<TaskId>,
        view: &View<'_>,
        decisions: &mut Decisions,
    ) -> Result<(), dispatch::Error> {
        let (now, books) = (view.now(), &mut self.books);
        // A task may have ended at this instant, after the policy decided about it.
        let task = task.filter(|task| books.ids.contains_key(task));
        match (decision, task) {
            (Decision::Send { slave, .. }, Some(task)) => {
                decisions.assign(task, books.hosts[slave])
            }
            (Decision::Cancel { slave, .. }, Some(task)) => {
                decisions.cancel(task, books.hosts[slave])
            }
            (
                Decision::Recall { task: id, slave } | Decision::Preempt { task: id, slave },
                Some(task),
            ) => {
                let host = books.hosts[slave];
                if matches!(decision, Decision::Preempt { .. })
                    || view.started(task, host).is_none()
                {
                    decisions.cancel(task, host);
                    self.dispatcher
                        .take_back(now, id, slave, Release::Returned)?;
                    self.note();
                }
            }
            (Decision::Poll { slave }, _) => self.poll(slave, view)?,
            (Decision::Wake { delay, token }, _) => {
                books.last_timer += 1;
                books.timers.insert(books.last_timer, token);
                decisions.wake_at(now + delay, books.last_timer);
            }
            (Decision::Settle, _) => books.must_settle = true,
            _ => {}
        }
        Ok(())
    }

    /// Reports the tasks that a slave holds. Those whose inputs are on their way are not there yet.
    fn poll(&mut self, slave: usize, view: &View<'_>) -> Result<(), dispatch::Error> {
        let (now, host) = (view.now(), self.books.hosts[slave]);
        let (mut waiting, mut running, mut progress) = (Vec::new(), Vec::new(), 0.0);
        for held in view.assigned(host).filter(|held| held.has_inputs) {
            let Some(request) = self
                .books
                .ids
                .get(&held.task)
                .and_then(|&id| self.dispatcher.view(now).task(id))
            else {
                continue;
            };
            match held.start {
                Some(start) => {
                    progress += request
                        .work
                        .min((now - start) * view.hosts().list()[host].speed);
                    running.push(request);
                }
                None => waiting.push(request),
            }
        }
        self.dispatcher.report(
            now,
            &Report::new(slave, &waiting, &running).with_progress(progress),
        )?;
        self.note();
        Ok(())
    }
}
