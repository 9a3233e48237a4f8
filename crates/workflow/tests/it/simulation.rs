//! Small runs, worked out by hand.

use gridloom_model::{Outage, Platform};
use gridloom_workflow::plan::{Place, Plan, Problem, Slot};
use gridloom_workflow::policy::{Decisions, List, Manual, Planned, Policy, TaskId};
use gridloom_workflow::{Activity, Builder, Error, Network, Outcome, Simulator, Task, Workflow};

/// Two hosts that are joined only through their master.
fn pair(outage: Option<Outage>) -> Platform {
    let text = "VERSION 1\nHOST m 1 0% MASTER workqueue HOST_LIST a b\nHOST a 1 0% SLAVE\nHOST b 2 0% SLAVE
        LINK la 1 0 0% CONNECTS m a SPLIT\nLINK lb 2 0 0% CONNECTS m b SPLIT";
    let mut model = gridloom_iconic::parse(text).unwrap().model;
    model.outages.extend(outage);
    Platform::new(&model).unwrap()
}

/// `first` turns an input of 2 Mbit into 4 for `left` and `right`; `right` gives a result of 6.
fn fork() -> Workflow {
    let mut graph = Builder::new("fork");
    let [first, left, right] = [("first", 3.0), ("left", 8.0), ("right", 2.0)]
        .map(|(id, work)| graph.task(Task::new(id, work)));
    let (shared, input, result) = (
        graph.edge(first, left, 4.0),
        graph.file("in", 2.0),
        graph.file("out", 6.0),
    );
    graph.reads(right, shared);
    graph.reads(first, input);
    graph.writes(right, result);
    graph.build().unwrap()
}

fn on_hosts(hosts: [usize; 3]) -> Planned {
    Planned::new(move |_: &Problem<'_>| Ok(Plan::on_hosts(hosts)))
}

fn chain(simulator: &Simulator<'_>, policy: impl Policy) -> Vec<(Activity, f64)> {
    let mut outcomes = Vec::new();
    simulator
        .run([(0.0, fork())], policy, &mut outcomes)
        .unwrap();
    let Some(Outcome::Workflow(ended)) = outcomes.pop() else {
        panic!("the workflow ends last")
    };
    ended
        .critical_chain
        .iter()
        .map(|step| (step.activity, step.end_s))
        .collect()
}

#[test]
fn a_file_goes_once_to_a_host_and_the_chain_follows_data_and_cores() {
    let platform = pair(None);
    let (simulator, [a, b]) = (Simulator::new(&platform), [0, 1].map(Place::Host));
    let summary = simulator
        .run([(0.0, fork())], on_hosts([0, 1, 1]), ())
        .unwrap();
    assert_eq!(
        (summary.makespan_s, summary.lower_bound_s, summary.speed_up),
        (17.0, 5.5, Some(6.5 / 17.0))
    );
    assert_eq!((summary.transfers, summary.data_moved_mbit), (3, 12.0));
    let expected = [
        (
            Activity::Transfer {
                file: 1,
                from: Place::Storage,
                to: a,
            },
            2.0,
        ),
        (Activity::Task { task: 0, host: 0 }, 5.0),
        (
            Activity::Transfer {
                file: 0,
                from: a,
                to: b,
            },
            9.0,
        ),
        (Activity::Task { task: 1, host: 1 }, 13.0),
        (Activity::Task { task: 2, host: 1 }, 14.0),
        (
            Activity::Transfer {
                file: 2,
                from: b,
                to: Place::Storage,
            },
            17.0,
        ),
    ];
    assert_eq!(chain(&simulator, on_hosts([0, 1, 1])), expected);
    // Stored and forwarded, the shared file takes 4 s on one link and then 2 s on the other.
    let stored = simulator.with_network(Network::StoreAndForward);
    assert_eq!(chain(&stored, on_hosts([0, 1, 1]))[2].1, 11.0);
}

#[test]
fn a_plan_waits_for_a_repair_and_the_list_scheduler_does_not() {
    let platform = pair(Some(Outage::listed("b", [(2.0, 100.0)])));
    let simulator = Simulator::new(&platform);
    assert_eq!(
        chain(&simulator, on_hosts([1, 1, 1]))[1..3],
        [
            (Activity::Wait, 100.0),
            (Activity::Task { task: 0, host: 1 }, 101.5)
        ]
    );
    // Lost on b at 2; then on a: 2 s of input, 13 s of work and 6 s of result.
    let summary = simulator.run([(0.0, fork())], List::new(), ()).unwrap();
    assert_eq!(
        (
            summary.makespan_s,
            summary.lost_tasks,
            summary.wasted_core_s
        ),
        (23.0, 1, 1.0)
    );
}

#[test]
fn a_caller_can_decide_and_run_times_differ_from_estimates() {
    let platform = pair(None);
    let mut simulation = Simulator::new(&platform)
        .with_run_time_factor("2".parse().unwrap())
        .start(Manual)
        .unwrap();
    assert!(
        simulation.submit(-1.0, fork()).is_err() && simulation.run_until(f64::NAN, ()).is_err()
    );
    simulation.submit(10.0, fork()).unwrap();
    while simulation.step(()).unwrap().is_some() {
        simulation
            .decide(|view, decisions| view.ready().for_each(|task| decisions.assign(task, 1)))
            .unwrap();
    }
    let summary = simulation.finish(()).unwrap();
    assert_eq!(
        (summary.makespan_s, summary.lower_bound_s),
        (1.0 + 13.0 + 3.0, 11.0)
    );
}

#[test]
fn impossible_decisions_are_errors_that_stay() {
    const FIRST: TaskId = TaskId {
        workflow: 0,
        task: 0,
    };
    let cases: [(fn(&mut Decisions), _); 6] = [
        (|it| it.assign(FIRST, 2), "no such"),
        (
            |it| {
                it.assign(
                    TaskId {
                        workflow: 1,
                        task: 0,
                    },
                    0,
                )
            },
            "no such",
        ),
        (
            |it| (0..2).for_each(|_| it.assign(FIRST, 0)),
            "holds it already",
        ),
        (|it| it.wake_at(f64::NAN, 0), "timer"),
        (
            |it| it.follow(0, Plan::on_hosts([0])),
            "1 slots for 3 tasks",
        ),
        (
            |it| {
                it.follow(
                    0,
                    Plan::new([5.0, 0.0, 9.0].map(|at| Slot::new(0, at, at + 1.0)).into()),
                )
            },
            "before its parent",
        ),
    ];
    let platform = pair(None);
    let mut start = Simulator::new(&platform).start(Manual).unwrap();
    start.submit(0.0, fork()).unwrap();
    for (decide, cause) in cases {
        let mut simulation = start.clone();
        let message = simulation
            .decide(|_, decisions| decide(decisions))
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(simulation.step(()).unwrap_err().to_string(), message);
    }
    fn sent(_: &impl Send) {}
    sent(&start);
    assert!(matches!(
        start.finish(()),
        Err(Error::Stalled { tasks: 3, .. })
    ));
}

#[test]
fn the_use_of_hosts_in_mid_run_counts_the_workflows_that_are_open() {
    let chain = |works: &[f64]| {
        let mut graph = Builder::new("chain");
        for (task, &work) in works.iter().enumerate() {
            graph.task(Task::new(task.to_string(), work));
            (0..task).for_each(|parent| graph.precedes(parent, task));
        }
        graph.build().unwrap()
    };
    let platform = pair(None);
    let mut simulation = Simulator::new(&platform).start(List::new()).unwrap();
    simulation.submit(0.0, chain(&[60.0, 60.0])).unwrap();
    simulation.submit(0.0, chain(&[10.0])).unwrap();
    simulation.run_until(40.0, ()).unwrap();
    // The fast host has been busy for all 40 s, and the slow one for 10.
    let summary = simulation.summary();
    assert_eq!(
        (
            summary.workflows,
            summary.makespan_s,
            summary.utilisation_pct
        ),
        (1, 10.0, Some(62.5))
    );
}

#[test]
fn a_task_goes_only_where_its_memory_fits() {
    let mut graph = Builder::new("large");
    graph.task(Task::new("large", 8.0).with_memory(5.0));
    let (workflow, platform) = (graph.build().unwrap(), pair(None));
    let makespan = |simulator: Simulator<'_>| {
        let summary = simulator.run([(0.0, workflow.clone())], List::new(), ());
        summary.map(|summary| summary.makespan_s).ok()
    };
    let small = Simulator::new(&platform).with_host_memory(4.0);
    assert_eq!(makespan(small.clone()), None);
    assert_eq!(
        makespan(small.clone().with_memory_of_host(0, 5.0)),
        Some(8.0)
    );
    assert_eq!(makespan(small.with_memory_of_host(1, 5.0)), Some(4.0));
}

#[test]
fn an_input_that_resumes_is_an_error() {
    let mut input = [Some((0.0, fork())), None, Some((99.0, fork()))].into_iter();
    let (platform, input) = (pair(None), std::iter::from_fn(|| input.next()?));
    let result = Simulator::new(&platform).run(input, List::new(), ());
    assert_eq!(result, Err(Error::InputResumed));
}
