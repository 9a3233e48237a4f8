//! The simulator's behaviour, on cases worked out from its rules and against other tools.

mod accounting;
mod control;
mod crowded_flows;
mod erratic;
mod errors;
mod flows;
mod hosts;
mod outages;
mod recorded;
mod simgrid;
mod stepping;
mod transfers;

use gridloom_core::{Task, TaskOutcome};
use gridloom_grid::{Simulator, Summary};
use gridloom_model::{Duplex, Host, Link, Model};
use gridloom_policy::dispatch::{self, Decisions, Factory, Policy, View};

/// So fast that only latency counts.
const WIDE: f64 = 1e18;

/// Master `m` with `hosts` as its slaves, each behind a two-way link of its own.
fn star(
    policy: &str,
    hosts: impl IntoIterator<Item = Host>,
    bandwidth: f64,
    latency: f64,
) -> Model {
    let hosts: Vec<_> = hosts.into_iter().collect();
    let master = Host::new("m", 1.0).with_master(policy, hosts.iter().map(|host| &host.name));
    hosts
        .into_iter()
        .fold(Model::new().with_host(master), |model, host| {
            model
                .with_link(link("m", &host.name, bandwidth, latency))
                .with_host(host)
        })
}

fn link(from: &str, to: &str, bandwidth: f64, latency: f64) -> Link {
    Link::new(format!("{from}-{to}"), bandwidth, latency)
        .with_ends(from, to)
        .with_duplex(Duplex::Split)
}

/// Tasks of the given submit time, work and data, numbered from 0.
fn tasks(rows: &[(f64, f64, f64)]) -> Vec<Task> {
    (0..)
        .zip(rows)
        .map(|(id, &(submit, work, data))| Task::new(id, submit, work, data))
        .collect()
}

/// The summary, and the outcomes in the order of their ids.
fn run(simulation: &Simulator, tasks: Vec<Task>) -> (Summary, Vec<TaskOutcome>) {
    let mut outcomes = Vec::new();
    let summary = simulation.run(tasks, &mut outcomes).unwrap();
    outcomes.sort_by_key(|outcome| outcome.task.id.clone());
    (summary, outcomes)
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<_> = found.into_iter().collect();
    let near = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(near, "found {found:?}, expected {expected:?}");
}

/// What a [`Script`] is told.
enum Cue {
    Arrival,
    Timer,
}

/// A policy that is one function of its cue and of the first task that it saw.
#[derive(Clone)]
struct Script {
    act: fn(Cue, &dispatch::Request, &View, &mut Decisions),
    first: Option<dispatch::Request>,
    period: Option<f64>,
}

impl Policy for Script {
    fn on_arrival(&mut self, task: &dispatch::Request, view: &View, decisions: &mut Decisions) {
        self.first.get_or_insert(*task);
        (self.act)(Cue::Arrival, task, view, decisions);
    }

    fn on_timer(&mut self, _: u64, view: &View, decisions: &mut Decisions) {
        (self.act)(Cue::Timer, &self.first.unwrap(), view, decisions);
    }

    fn poll_period(&self) -> Option<f64> {
        self.period
    }
}

fn script(period: Option<f64>, act: fn(Cue, &dispatch::Request, &View, &mut Decisions)) -> Factory {
    Factory::new("script", move || Script {
        act,
        first: None,
        period,
    })
}
