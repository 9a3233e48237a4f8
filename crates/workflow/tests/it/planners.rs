//! The planners, on the examples of their papers.

use gridloom_workflow::plan::{Cpop, Heft, Host, Hosts, Link, Peft, Planner, Problem, Schedule};
use gridloom_workflow::{Builder, Task, Workflow};

/// Ten tasks with their costs on three hosts, and edges that count tasks from 1.
fn example(costs: [[u8; 3]; 10], edges: [(usize, usize, u8); 15]) -> (Workflow, Hosts<'static>) {
    let mut graph = Builder::new("example");
    for (number, costs) in (1..).zip(costs) {
        graph.task(Task::new(format!("n{number}"), 0.0).with_run_times(costs.map(f64::from)));
    }
    for (parent, child, cost) in edges {
        graph.edge(parent - 1, child - 1, cost.into());
    }
    let hosts = ["p1", "p2", "p3"].map(|name| Host::new(name, 1.0));
    (
        graph.build().unwrap(),
        Hosts::new(hosts.into(), Link::new(1.0, 0.0)).unwrap(),
    )
}

#[rustfmt::skip]
fn topcuoglu() -> (Workflow, Hosts<'static>) {
    example(
        [[14, 16, 9], [13, 19, 18], [11, 13, 19], [13, 8, 17], [12, 13, 10],
         [13, 16, 9], [7, 15, 11], [5, 11, 14], [18, 12, 20], [21, 7, 16]],
        [(1, 2, 18), (1, 3, 12), (1, 4, 9), (1, 5, 11), (1, 6, 14), (2, 8, 19), (2, 9, 16), (3, 7, 23),
         (4, 8, 27), (4, 9, 23), (5, 9, 13), (6, 8, 15), (7, 10, 17), (8, 10, 11), (9, 10, 13)],
    )
}

#[test]
fn heft_gives_80_and_cpop_86_on_the_example_of_topcuoglu_hariri_and_wu() {
    let (workflow, hosts) = topcuoglu();
    let problem = Problem::new(&workflow, &hosts).unwrap();
    let thirds: Vec<_> = problem
        .upward_ranks()
        .iter()
        .map(|rank| (3.0 * rank).round())
        .collect();
    assert_eq!(
        thirds,
        [
            324.0, 231.0, 240.0, 240.0, 207.0, 190.0, 128.0, 107.0, 133.0, 44.0
        ]
    );
    let heft = Heft.plan(&problem).unwrap();
    assert!(
        heft.slots()
            .iter()
            .map(|slot| slot.host + 1)
            .eq([3, 1, 3, 2, 3, 2, 3, 1, 2, 2])
    );
    assert_eq!(
        (heft.makespan(), Cpop.plan(&problem).unwrap().makespan()),
        (80.0, 86.0)
    );
}

#[test]
fn peft_gives_122_and_heft_133_on_the_example_of_arabnejad_and_barbosa() {
    #[rustfmt::skip]
    let (workflow, hosts) = example(
        [[22, 21, 36], [22, 18, 18], [32, 27, 43], [7, 10, 4], [29, 27, 35],
         [26, 17, 24], [14, 25, 30], [29, 23, 36], [15, 21, 8], [13, 16, 33]],
        [(1, 2, 17), (1, 3, 31), (1, 4, 29), (1, 5, 13), (1, 6, 7), (2, 8, 3), (2, 9, 30), (3, 7, 16),
         (4, 8, 11), (4, 9, 7), (5, 9, 57), (6, 8, 5), (7, 10, 9), (8, 10, 42), (9, 10, 7)],
    );
    let problem = Problem::new(&workflow, &hosts).unwrap();
    assert_eq!(
        [Peft.plan(&problem), Heft.plan(&problem)].map(|plan| plan.unwrap().makespan()),
        [122.0, 133.0]
    );
}

#[test]
fn wide_and_hungry_tasks_wait_for_enough_cores() {
    let mut graph = Builder::new("wide");
    for task in [
        Task::new("long", 5.0),
        Task::new("wide", 2.0).with_cores(3),
        Task::new("all", 1.0).with_memory(7.0),
        Task::new("filler", 3.0).with_cores(2),
    ] {
        graph.task(task);
    }
    let workflow = graph.build().unwrap();
    let hosts = |cores| {
        Hosts::new(
            vec![Host::new("h", 1.0).with_cores(cores).with_memory(8.0)],
            Link::FREE,
        )
        .unwrap()
    };
    let four = hosts(4);
    let mut schedule = Schedule::new(&Problem::new(&workflow, &four).unwrap());
    assert_eq!(
        [0, 1, 2, 3].map(|task| schedule.place(task, 0).unwrap().start),
        [0.0, 0.0, 5.0, 2.0]
    );
    assert!(
        Problem::new(&workflow, &hosts(2))
            .unwrap_err()
            .to_string()
            .contains("`wide` fits no host")
    );
}

#[test]
fn a_schedule_refuses_what_cannot_be() {
    let (workflow, hosts) = topcuoglu();
    let mut schedule = Schedule::new(&Problem::new(&workflow, &hosts).unwrap());
    assert!(
        schedule
            .place(1, 0)
            .unwrap_err()
            .to_string()
            .contains("before its parent `n1`")
    );
    assert!(schedule.place(0, 3).is_err() && schedule.place(10, 0).is_err());
    assert!(schedule.place(0, 0).is_ok() && schedule.place(0, 1).is_err());
    assert!(
        schedule
            .finish()
            .unwrap_err()
            .to_string()
            .contains("leaves out task `n2`")
    );
}
