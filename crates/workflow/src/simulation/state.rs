//! All that changes in a run but the policy, and what happens when its events fall due.

mod assigning;
mod running;

use std::collections::{BTreeMap, BTreeSet};

use gridloom_engine::Engine;
use gridloom_grid::{Downtimes, Transfers};
use gridloom_model::Platform;
use gridloom_random::{Sampler, Seed};

use super::chain::Cause;
use super::hosts::HostState;
use super::instance::Instance;
use super::network::FileNetwork;
use super::totals::Totals;
use crate::plan::{Hosts, Place, Problem, sort_key};
use crate::policy::{Event, TaskId};
use crate::{Activity, Error, HostUse, Outcome, Simulator, Summary, TransferOutcome, Workflow};

/// After so many timers, failures and cancellations with no task ending, none is taken ever to end.
const MAX_FRUITLESS_EVENTS: u64 = 10_000_000;

#[derive(Debug, Clone, Copy)]
enum Due {
    End {
        task: TaskId,
        host: usize,
    },
    /// These two name an entry of [`State::downtimes`].
    Failure {
        outage: usize,
        until: f64,
    },
    Repair {
        outage: usize,
    },
    Timer {
        token: u64,
    },
}

#[derive(Debug, Clone)]
pub(super) struct State<'a> {
    pub(super) now: f64,
    pub(super) hosts: Hosts<'a>,
    pub(super) host_states: Vec<HostState>,
    /// The hosts that are up, and hold tasks for fewer cores than they have.
    pub(super) idle_hosts: BTreeSet<usize>,
    pub(super) instances: BTreeMap<usize, Instance>,
    pub(super) seed: Seed,
    /// What the policy, and the observer, have yet to hear.
    pub(super) events: Vec<Event>,
    pub(super) outcomes: Vec<Outcome>,
    platform: &'a Platform,
    engine: Engine<Due>,
    network: FileNetwork<'a>,
    downtimes: Vec<Downtimes>,
    run_time_factor: Option<Sampler>,
    /// Workflows that are submitted for later, by time and number.
    arrivals: BTreeMap<(i64, usize), Instance>,
    submitted: usize,
    last_serial: u64,
    /// The hosts that may be able to start a task at this instant.
    changed_hosts: Vec<usize>,
    /// Timers of an earlier policy must not reach the present one.
    timers: BTreeMap<u64, u64>,
    fruitless_events: u64,
    totals: Totals,
}

impl<'a> State<'a> {
    pub(super) fn new(simulator: &Simulator<'a>) -> Result<Self, Error> {
        let (platform, (routes, hosts)) = (simulator.platform, simulator.routes()?);
        let list = hosts.list();
        let mut state = Self {
            now: 0.0,
            host_states: vec![HostState::default(); list.len()],
            idle_hosts: (0..list.len())
                .filter(|&host| list[host].cores > 0)
                .collect(),
            instances: BTreeMap::new(),
            seed: simulator.seed,
            events: Vec::new(),
            outcomes: Vec::new(),
            engine: Engine::new(),
            network: FileNetwork::new(Transfers::new(platform, simulator.network), routes),
            downtimes: Downtimes::of(platform, simulator.seed)?,
            run_time_factor: simulator
                .run_time_factor
                .as_ref()
                .map(Sampler::new)
                .transpose()?,
            arrivals: BTreeMap::new(),
            submitted: 0,
            last_serial: 0,
            changed_hosts: Vec::new(),
            timers: BTreeMap::new(),
            fruitless_events: 0,
            totals: Totals::default(),
            platform,
            hosts,
        };
        (0..state.downtimes.len()).try_for_each(|outage| state.schedule_failure(outage))?;
        state.play(0.0)?;
        Ok(state)
    }

    pub(super) fn submit(&mut self, time: f64, workflow: Workflow) -> Result<usize, Error> {
        let (problem, number) = (Problem::new(&workflow, &self.hosts)?, self.submitted);
        let mut stream = self
            .seed
            .named("run times")
            .child(number as u64)
            .stream("factors");
        let factor = || {
            self.run_time_factor
                .as_ref()
                .map_or(1.0, |law| law.sample(&mut stream))
        };
        self.arrivals.insert(
            (sort_key(time), number),
            Instance::new(&problem, time, factor),
        );
        self.submitted += 1;
        Ok(number)
    }

    pub(super) fn has_work(&self) -> bool {
        !(self.instances.is_empty() && self.arrivals.is_empty())
    }

    fn next_arrival(&self) -> Option<f64> {
        Some(self.arrivals.values().next()?.history.end_of(None))
    }

    pub(super) fn next_time(&self) -> Option<f64> {
        let times = [
            self.engine.peek().map(|(time, _)| time),
            self.network.transfers.next_event(),
            self.next_arrival(),
        ];
        times.into_iter().flatten().reduce(f64::min)
    }

    /// Moves the clock to `time`, before which nothing is due, and lets what is due then happen.
    pub(super) fn play(&mut self, time: f64) -> Result<(), Error> {
        self.now = time;
        while let Some(delivery) = self.network.transfers.pop_finished(time)? {
            let (transfer, cause) = delivery.tag;
            self.deliver(
                TransferOutcome {
                    end: time,
                    ..transfer
                },
                cause,
            );
        }
        while let Some((_, due)) = self.engine.step_until(time) {
            self.count_fruitless()?;
            match due {
                Due::End { task, host } => self.end_task(task, host)?,
                Due::Failure { outage, until } => {
                    self.fail_host(self.downtimes[outage].worker() as usize);
                    self.schedule(until, Due::Repair { outage })?;
                }
                Due::Repair { outage } => {
                    self.repair_host(self.downtimes[outage].worker() as usize);
                    self.schedule_failure(outage)?;
                }
                Due::Timer { token } => self.events.extend(
                    self.timers
                        .remove(&token)
                        .map(|token| Event::Timer { token }),
                ),
            }
        }
        self.admit_arrivals();
        Ok(())
    }

    pub(super) fn admit_arrivals(&mut self) {
        while self.next_arrival().is_some_and(|time| time <= self.now)
            && let Some(((_, number), instance)) = self.arrivals.pop_first()
        {
            announce(number, &instance, &mut self.events);
            self.instances.insert(number, instance);
            self.fruitless_events = 0;
        }
    }

    fn schedule(&mut self, time: f64, due: Due) -> Result<(), Error> {
        self.engine
            .schedule_at(time, due)
            .map_err(|error| Error::Setting(error.to_string()))
    }

    fn schedule_failure(&mut self, outage: usize) -> Result<(), Error> {
        match self.downtimes[outage].next() {
            Some(window) => self.schedule(
                window.start,
                Due::Failure {
                    outage,
                    until: window.end,
                },
            ),
            None => Ok(()),
        }
    }

    fn count_fruitless(&mut self) -> Result<(), Error> {
        self.fruitless_events += 1;
        if self.fruitless_events > MAX_FRUITLESS_EVENTS {
            return Err(self.stalled(
                "ten million timers, failures and cancellations have passed with no task ending",
            ));
        }
        Ok(())
    }

    pub(super) fn stalled(&self, cause: &'static str) -> Error {
        let tasks = self
            .instances
            .values()
            .map(|instance| instance.tasks_left)
            .sum();
        Error::Stalled {
            time: self.now,
            tasks,
            cause,
        }
    }

    fn deliver(&mut self, transfer: TransferOutcome, cause: Cause) {
        let TransferOutcome {
            workflow,
            file,
            from,
            to,
            start,
            end,
        } = transfer;
        self.outcomes.push(Outcome::Transfer(transfer));
        // A file for a cancelled task may outlive its workflow.
        let Some(instance) = self.instances.get_mut(&workflow) else {
            return;
        };
        let step =
            instance
                .history
                .record(Activity::Transfer { file, from, to }, start, end, cause);
        match to {
            Place::Host(host) => self.file_has_come(workflow, file, host, step),
            Place::Storage => {
                instance.results_in_flight -= 1;
                self.retire_if_ended(workflow);
            }
        }
    }

    fn retire_if_ended(&mut self, number: usize) {
        if self.instances[&number].has_ended()
            && let Some(instance) = self.instances.remove(&number)
        {
            let outcome = instance.outcome(number, self.now);
            self.totals
                .record(&outcome, instance.tasks.len(), instance.bounds, self.now);
            self.outcomes.push(Outcome::Workflow(outcome));
        }
    }

    /// Takes back every task that has not started, and has the events tell the whole state anew.
    pub(super) fn change_policy(&mut self) {
        let mut waiting = Vec::new();
        for (&workflow, instance) in &mut self.instances {
            instance.planned_makespan = None;
            for (task, state) in instance.tasks.iter().enumerate() {
                let attempts = state
                    .attempts
                    .iter()
                    .filter(|attempt| attempt.run.is_none());
                waiting.extend(attempts.map(|attempt| (TaskId { workflow, task }, attempt.host)));
            }
        }
        for (task, host) in waiting {
            self.remove_attempt(task, host);
        }
        self.timers.clear();
        self.events.clear();
        let down = self
            .host_states
            .iter()
            .enumerate()
            .filter(|(_, state)| state.is_down);
        self.events
            .extend(down.map(|(host, _)| Event::Down { host }));
        for (&number, instance) in &self.instances {
            announce(number, instance, &mut self.events);
        }
    }

    pub(super) fn summary(&self) -> Summary {
        let hosts = self
            .hosts
            .list()
            .iter()
            .zip(&self.host_states)
            .map(|(host, state)| HostUse {
                name: host.name.clone(),
                cores: host.cores,
                tasks: state.ended_tasks,
                busy_core_s: state.busy_core_s + state.running_core_s(self.now),
            });
        let submits = self
            .instances
            .values()
            .map(|open| open.history.end_of(None));
        let span = self.totals.span(submits.reduce(f64::min), self.now);
        Summary {
            transfers: self.network.sent,
            data_moved_mbit: self.network.sent_mbit,
            links: self.network.transfers.uses(self.platform, span),
            ..self.totals.summary(hosts.collect(), span)
        }
    }
}

fn announce(workflow: usize, instance: &Instance, events: &mut Vec<Event>) {
    events.push(Event::Submitted { workflow });
    let ready = instance
        .tasks
        .iter()
        .enumerate()
        .filter(|(_, state)| state.is_ready());
    events.extend(ready.map(|(task, _)| Event::Ready {
        task: TaskId { workflow, task },
    }));
}

/// The state of a workflow that is known to be open.
fn open(instances: &mut BTreeMap<usize, Instance>, workflow: usize) -> &mut Instance {
    instances
        .get_mut(&workflow)
        .expect("a workflow is open while it has attempts")
}
