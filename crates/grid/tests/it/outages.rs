//! Hosts that fail.

use gridloom_core::{Law, Task};
use gridloom_grid::{Error, Simulator};
use gridloom_model::{Host, Outage, Platform};

use crate::{WIDE, assert_near, run, star, tasks};

fn hosts(count: usize) -> impl Iterator<Item = Host> {
    ["a", "b"]
        .into_iter()
        .take(count)
        .map(|name| Host::new(name, 1.0))
}

#[test]
fn a_failure_loses_running_and_waiting_tasks_and_they_run_elsewhere() {
    let model =
        star("round-robin", hosts(2), WIDE, 0.0).with_outage(Outage::listed("a", [(4.0, 100.0)]));
    let platform = Platform::new(&model).unwrap();
    let (summary, outcomes) = run(&Simulator::new(&platform), tasks(&[(0.0, 10.0, 0.0); 3]));
    assert_near(
        outcomes.iter().map(|outcome| outcome.start),
        &[10.0, 0.0, 20.0],
    );
    assert_eq!(
        outcomes
            .iter()
            .map(|outcome| (outcome.host, outcome.attempts))
            .collect::<Vec<_>>(),
        [(1, 2), (1, 1), (1, 2)]
    );
    assert_eq!((summary.failures, summary.lost), (1, 2));
    assert_near(
        [
            summary.wasted_work_mflop,
            summary.hosts[0].down_s,
            summary.simulated_time_s,
        ],
        &[4.0, 26.0, 30.0],
    );
}

#[test]
fn with_every_host_down_tasks_wait_for_a_repair() {
    for policy in ["round-robin", "workqueue", "dynamic-fpltf"] {
        let model = star(policy, hosts(1), WIDE, 0.0)
            .with_outage(Outage::listed("a", [(0.0, 5.0), (8.0, 20.0)]));
        let platform = Platform::new(&model).unwrap();
        let (summary, outcomes) = run(&Simulator::new(&platform), tasks(&[(0.0, 10.0, 0.0)]));
        assert_near([outcomes[0].start, summary.hosts[0].down_s], &[20.0, 17.0]);
        assert_eq!(summary.lost, 1, "{policy}");
    }
}

#[test]
fn drawn_outages_meet_the_formulas_of_restart() {
    let (failure, repair) = (
        Law::Exponential { mean: 20.0 },
        Law::Constant { value: 5.0 },
    );
    let model =
        star("workqueue", hosts(1), WIDE, 0.0).with_outage(Outage::random("a", failure, repair));
    let platform = Platform::new(&model).unwrap();
    let summary = Simulator::new(&platform)
        .run((0..20_000).map(|id| Task::new(id, 0.0, 10.0, 0.0)), ())
        .unwrap();
    // A task of length L that restarts takes (MTBF + repair)(e^(L / MTBF) - 1) on average.
    let expected = 25.0 * 0.5_f64.exp_m1();
    assert!((summary.simulated_time_s / 20_000.0 / expected - 1.0).abs() < 0.02);
    assert!((summary.hosts[0].down_s / summary.simulated_time_s - 0.2).abs() < 0.005);
}

#[test]
fn a_task_that_can_never_finish_ends_the_run() {
    let second = || Law::Constant { value: 1.0 };
    let model =
        star("workqueue", hosts(1), WIDE, 0.0).with_outage(Outage::random("a", second(), second()));
    let platform = Platform::new(&model).unwrap();
    let error = Simulator::new(&platform)
        .run(tasks(&[(0.0, 10.0, 0.0)]), ())
        .unwrap_err();
    assert!(
        matches!(error, Error::NoProgress { .. })
            && error.to_string().contains("hosts fail sooner"),
        "{error}"
    );
}
