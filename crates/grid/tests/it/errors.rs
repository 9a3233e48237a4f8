//! Bad tasks and misbehaving policies.

use gridloom_core::Task;
use gridloom_grid::Simulator;
use gridloom_model::{Host, Platform};
use gridloom_policy::dispatch::Factory;

use crate::{Cue, script, star, tasks};

fn failure(policy: Factory, load: Vec<Task>) -> String {
    let platform = Platform::new(&star("round-robin", [Host::new("a", 1e-3)], 10.0, 1.0)).unwrap();
    Simulator::new(&platform)
        .with_policy(policy)
        .run(load, ())
        .unwrap_err()
        .to_string()
}

fn two_tasks() -> Vec<Task> {
    tasks(&[(3.0, 1.0, 1.0), (4.0, 1.0, 1.0)])
}

#[test]
fn an_unknown_slave_is_named() {
    assert_eq!(
        failure(
            script(None, |_, task, _, decisions| decisions.send(task.id, 7)),
            two_tasks()
        ),
        "policy `script` of master `m`, at 3 s: the policy named slave 7, but the master has only 1, counted from 0"
    );
}

#[test]
fn tasks_left_undone_are_reported_whatever_keeps_the_clock_going() {
    let silent = script(None, |_, _, _, _| {});
    let polling = script(Some(15.0), |_, _, _, _| {});
    let ticking = script(None, |_, _, _, decisions| decisions.wake_in(1.0, 0));
    for policy in [silent, polling, ticking] {
        assert_eq!(
            failure(policy, two_tasks()),
            "policy `script` of master `m` left 2 of its tasks undone, with nothing pending"
        );
    }
}

#[test]
fn other_impossible_decisions_are_refused() {
    let twice = script(None, |_, task, _, decisions| {
        (0..2).for_each(|_| decisions.send(task.id, 0))
    });
    assert!(failure(twice, two_tasks()).ends_with("to `a`, which still holds it"));
    let backwards = script(None, |_, _, _, decisions| decisions.wake_in(-1.0, 0));
    assert!(failure(backwards, two_tasks()).contains("-1 s"));
    let late = script(None, |cue, task, _, decisions| {
        decisions.send(task.id, 0);
        if let Cue::Arrival = cue {
            decisions.wake_in(1500.0, 0);
        }
    });
    assert!(failure(late, two_tasks()).contains("a task that has finished"));
}

#[test]
fn tasks_that_cannot_be_simulated_are_named() {
    for (load, expected) in [
        (
            tasks(&[(5.0, 1.0, 1.0), (4.0, 1.0, 1.0)]),
            "task `1` is submitted at 4 s, after a task of 5 s",
        ),
        (
            tasks(&[(-1.0, 1.0, 1.0)]),
            "task `0` has -1 as its submit time",
        ),
        (
            tasks(&[(0.0, f64::NAN, 1.0)]),
            "task `0` has NaN as its work",
        ),
        (
            tasks(&[(0.0, 1.0, f64::INFINITY)]),
            "task `0` has inf as its data size",
        ),
        (
            vec![Task::new("x", 0.0, 1.0, 1.0).with_origin(1)],
            "task `x` is submitted to master 1",
        ),
        (
            tasks(&[(0.0, f64::MAX, 1.0)]),
            "the simulated time overflowed",
        ),
    ] {
        let message = failure("workqueue".parse().unwrap(), load);
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn polling_through_an_endless_task_is_refused_at_once() {
    for work in [1e15, f64::MAX] {
        let message = failure("dynamic-fpltf".parse().unwrap(), tasks(&[(0.0, work, 1.0)]));
        assert!(
            message.contains("polled every 60 s") || message.contains("overflowed"),
            "{message}"
        );
    }
}
