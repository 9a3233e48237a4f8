//! Cancellation, recall, preemption, polls and timers.

use std::sync::{Arc, Mutex};

use gridloom_grid::{Network, Simulator};
use gridloom_model::{Cluster, Host, Internet, Model, Platform};
use gridloom_policy::dispatch::{Decisions, Factory, Policy, Report, Request, View};

use crate::{Cue, WIDE, assert_near, link, run, script, star, tasks};

fn slow_and_fast() -> Model {
    star(
        "round-robin",
        [Host::new("slow", 1.0), Host::new("fast", 10.0)],
        WIDE,
        1.0,
    )
}

/// The same, but the slow host is behind a master of its own.
fn slow_cluster_and_fast() -> Model {
    Model::new()
        .with_host(Host::new("m", 1.0).with_master("round-robin", ["slow", "fast"]))
        .with_host(Host::new("fast", 10.0))
        .with_cluster(Cluster::new("slow", 1, 1.0, WIDE, 0.0).with_head("workqueue"))
        .with_link(link("m", "slow", WIDE, 1.0))
        .with_link(link("m", "fast", WIDE, 1.0))
}

#[test]
fn the_first_result_cancels_a_replica_whose_work_is_wasted() {
    let both = script(None, |_, task, _, decisions| {
        (0..2).for_each(|slave| decisions.send(task.id, slave))
    });
    for model in [slow_and_fast(), slow_cluster_and_fast()] {
        let platform = Platform::new(&model).unwrap();
        let (summary, outcomes) = run(
            &Simulator::new(&platform).with_policy(both.clone()),
            tasks(&[(0.0, 100.0, 0.0)]),
        );
        // The result arrives at 12. The slow copy runs from 1 until the cancellation arrives at 13.
        assert_near(
            [
                outcomes[0].finish,
                summary.wasted_work_mflop,
                summary.simulated_time_s,
            ],
            &[12.0, 12.0, 13.0],
        );
        assert_near(summary.wasted_work_pct, &[100.0 * 12.0 / 112.0]);
        assert_eq!((summary.replicas, outcomes[0].attempts), (1, 2));
    }
}

#[test]
fn a_recall_spares_a_running_task_and_a_preemption_does_not() {
    fn act(
        cue: Cue,
        task: &Request,
        view: &View,
        decisions: &mut Decisions,
        ask: impl Fn(&mut Decisions),
    ) {
        match cue {
            Cue::Arrival if view.now() == 0.0 => {
                decisions.send(task.id, 0);
                decisions.wake_in(5.0, 0);
            }
            Cue::Arrival => decisions.send(task.id, 1),
            Cue::Timer => ask(decisions),
        }
    }
    let recall = script(None, |cue, task, view, decisions| {
        act(cue, task, view, decisions, |d| d.recall(task.id, 0))
    });
    let preempt = script(None, |cue, task, view, decisions| {
        act(cue, task, view, decisions, |d| d.preempt(task.id, 0))
    });
    let cancel = script(None, |cue, task, view, decisions| {
        act(cue, task, view, decisions, |d| d.cancel(task.id, 0))
    });
    for model in [slow_and_fast(), slow_cluster_and_fast()] {
        let platform = Platform::new(&model).unwrap();
        // A preempted task is back when the message arrives, at 6; a cancelled one at once, at 5.
        for (policy, finish, wasted, preempted) in [
            (&recall, 102.0, 0.0, 0),
            (&preempt, 18.0, 5.0, 1),
            (&cancel, 17.0, 5.0, 0),
        ] {
            let (summary, outcomes) = run(
                &Simulator::new(&platform).with_policy(policy.clone()),
                tasks(&[(0.0, 100.0, 0.0)]),
            );
            assert_near(
                [outcomes[0].finish, summary.wasted_work_mflop],
                &[finish, wasted],
            );
            assert_eq!(summary.preempted, preempted);
        }
    }
}

/// Sends everything to slave 0, and logs what it learns.
struct Listener(Arc<Mutex<Vec<f64>>>);

impl Policy for Listener {
    fn on_arrival(&mut self, task: &Request, _: &View, decisions: &mut Decisions) {
        decisions.send(task.id, 0);
    }

    fn on_report(&mut self, report: &Report, view: &View, _: &mut Decisions) {
        let heard = [
            view.now(),
            report.running.len() as f64,
            report.waiting.len() as f64,
            report.progress,
        ];
        self.0.lock().unwrap().extend(heard);
    }

    fn poll_period(&self) -> Option<f64> {
        Some(10.0)
    }
}

#[test]
fn polls_list_the_tasks_and_count_as_traffic_even_through_a_long_lull() {
    let platform = Platform::new(&star("round-robin", [Host::new("a", 1.0)], WIDE, 1.0)).unwrap();
    let log = Arc::new(Mutex::new(Vec::new()));
    let listener = Factory::new("listener", {
        let log = log.clone();
        move || Listener(log.clone())
    });
    let load = tasks(&[(0.0, 15.0, 0.0), (2.0, 8.0, 0.0), (1e12 + 5.0, 1.0, 0.0)]);
    let (summary, _) = run(&Simulator::new(&platform).with_policy(listener), load);
    assert_near(
        log.lock().unwrap()[..12].to_vec(),
        &[
            12.0, 1.0, 1.0, 10.0, 22.0, 1.0, 0.0, 5.0, 32.0, 0.0, 0.0, 0.0,
        ],
    );
    assert_eq!(summary.links[0].transfers, 3 + 100_000_000_000);
}

#[test]
fn timers_do_not_prolong_a_finished_run() {
    let ticking = script(None, |cue, task, _, decisions| {
        decisions.wake_in(7.0, 0);
        if let Cue::Arrival = cue {
            decisions.send(task.id, 1);
        }
    });
    let platform = Platform::new(&slow_and_fast()).unwrap();
    let (summary, _) = run(
        &Simulator::new(&platform).with_policy(ticking),
        tasks(&[(0.0, 100.0, 0.0)]),
    );
    assert_near([summary.simulated_time_s], &[12.0]);
}

#[test]
fn a_policy_sees_the_traffic_on_its_routes() {
    let model = Model::new()
        .with_host(Host::new("m", 1.0).with_master("round-robin", ["a"]))
        .with_host(Host::new("a", 1.0))
        .with_internet(Internet::new("net", WIDE, 0.0))
        .with_link(link("m", "net", 100.0, 0.0))
        .with_link(link("net", "a", 10.0, 0.0));
    let platform = Platform::new(&model).unwrap();
    // Each task carries, as its work, the estimate that it should meet.
    let checking = script(None, |_, task, view, decisions| {
        assert_near([view.transfer_time(0, task.data)], &[task.work]);
        decisions.send(task.id, 0);
    });
    let simulation = Simulator::new(&platform).with_policy(checking);
    // The first has yet to reach the slow link when the second is placed.
    run(
        &simulation,
        tasks(&[(0.0, 11.0, 100.0), (0.0, 21.0, 100.0), (50.0, 11.0, 100.0)]),
    );
    run(
        &simulation.with_network(Network::Flow),
        tasks(&[(0.0, 10.0, 100.0), (0.0, 20.0, 100.0), (50.0, 10.0, 100.0)]),
    );
}
