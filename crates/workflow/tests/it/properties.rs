//! What must hold for every policy, on seeded random platforms and workflows.

use std::collections::HashMap;

use gridloom_model::{Cluster, Duplex, Host, Internet, Link, Model, Outage, Platform};
use gridloom_random::{Seed, Stream};
use gridloom_workflow::plan::Place;
use gridloom_workflow::policy::Factory;
use gridloom_workflow::{
    Activity, Builder, Network, Outcome, Simulator, Summary, Task, TaskOutcome, Workflow,
};

/// Zero, a whole number or any number, so that there are ties and empty tasks.
fn size(stream: &mut Stream, most: f64) -> f64 {
    let size = stream.between(0.0, most);
    [0.0, size.ceil(), size.ceil(), size, size][stream.index(5)]
}

fn platform(stream: &mut Stream, outages: bool) -> Platform {
    let mut model = Model::new()
        .with_host(Host::new("m", 1.0).with_master("rr", ["a", "b", "c"]))
        .with_host(Host::new("a", 1.0 + size(stream, 3.0)).with_cores(4))
        .with_host(Host::new("b", 1.0 + size(stream, 3.0)).with_cores(1 + stream.index(3) as u32))
        .with_cluster(Cluster::new("c", 2, 2.0, 10.0, size(stream, 0.1)))
        .with_internet(Internet::new("net", 20.0, 0.0));
    for (name, hub) in [("m", "net"), ("a", "net"), ("b", "m"), ("c", "net")] {
        let duplex = [Duplex::Shared, Duplex::Split][stream.index(2)];
        model = model.with_link(
            Link::new(
                format!("l{name}"),
                1.0 + size(stream, 9.0),
                size(stream, 0.5),
            )
            .with_ends(name, hub)
            .with_duplex(duplex),
        );
    }
    for name in ["a", "c"].into_iter().filter(|_| outages) {
        model = model.with_outage(Outage::random(
            name,
            "exponential(60)".parse().unwrap(),
            "uniform(1, 30)".parse().unwrap(),
        ));
    }
    Platform::new(&model).unwrap()
}

fn workflow(stream: &mut Stream, most_cores: usize) -> Workflow {
    let mut graph = Builder::new("random");
    let mut files = vec![graph.file("input", size(stream, 9.0))];
    for index in 0..1 + stream.index(25) {
        let task = graph.task(
            Task::new(index.to_string(), size(stream, 40.0))
                .with_cores(1 + stream.index(most_cores) as u32),
        );
        for _ in 0..stream.index(4) {
            graph.reads(task, files[stream.index(files.len())]);
        }
        if task > 0 && stream.chance(0.2) {
            graph.precedes(stream.index(task), task);
        }
        for _ in 0..stream.index(3) {
            files.push(graph.file("file", size(stream, 9.0)));
            graph.writes(task, files[files.len() - 1]);
        }
    }
    graph.build().unwrap()
}

/// Calls `check` with each policy, on cases with and without outages, noise and wide tasks.
fn for_each_case(
    cases: u64,
    check: impl Fn(&Simulator<'_>, &[(f64, Workflow)], &Factory, &mut Stream),
) {
    for (case, (rank, name)) in (0..cases).flat_map(|case| {
        Factory::names()
            .enumerate()
            .map(move |policy| (case, policy))
    }) {
        println!("case {case} under {name}");
        let stream = &mut Seed::new(case).stream(name);
        let platform = platform(stream, case % 2 == 1);
        let network = [Network::Flow, Network::StoreAndForward][stream.index(2)];
        let factor = ["1", "uniform(0.2, 3)"][stream.index(2)].parse().unwrap();
        let simulator = Simulator::new(&platform)
            .with_network(network)
            .with_run_time_factor(factor)
            .with_seed(case);
        // Dispatch policies know nothing of cores.
        let (most_cores, mut time) = (if rank < 4 { 1 + stream.index(4) } else { 1 }, 0.0);
        let workflows = (0..1 + stream.index(3)).map(|_| {
            time += size(stream, 30.0);
            (time, workflow(stream, most_cores))
        });
        check(
            &simulator,
            &workflows.collect::<Vec<_>>(),
            &Factory::named(name).unwrap(),
            stream,
        );
    }
}

fn assert_lawful(workflows: &[(f64, Workflow)], outcomes: &[Outcome], summary: &Summary) {
    let (mut tasks, mut arrivals) = (HashMap::new(), HashMap::new());
    for outcome in outcomes {
        match outcome {
            Outcome::Task(task) => assert!(
                tasks
                    .insert((task.id.workflow, task.id.task), task)
                    .is_none()
            ),
            Outcome::Transfer(it) => assert!(
                arrivals
                    .insert((it.workflow, it.file, it.to), *it)
                    .is_none()
            ),
            Outcome::Workflow(ended) => {
                assert!(ended.makespan_s >= ended.lower_bound_s, "{ended:?}");
                let end = ended
                    .critical_chain
                    .iter()
                    .fold(ended.submit_s, |time, step| {
                        assert_eq!(step.start_s, time);
                        if let Activity::Task { task, host } = step.activity {
                            let ran: &TaskOutcome = tasks[&(ended.number, task)];
                            assert_eq!(
                                (ran.host, ran.start, ran.end),
                                (host, step.start_s, step.end_s)
                            );
                        }
                        step.end_s
                    });
                assert_eq!(end - ended.submit_s, ended.makespan_s);
            }
            _ => {}
        }
    }
    assert_eq!(
        tasks.len(),
        workflows
            .iter()
            .map(|(_, it)| it.tasks().len())
            .sum::<usize>()
    );
    assert!(summary.makespan_s >= summary.lower_bound_s);
    for (&(number, index), task) in &tasks {
        let (submit, graph) = &workflows[number];
        assert!(
            task.start >= *submit
                && graph
                    .parents(index)
                    .iter()
                    .all(|edge| tasks[&(number, edge.task)].end <= task.start)
        );
        for &file in graph.inputs(index) {
            let writer = graph.files()[file]
                .writer
                .map(|writer| tasks[&(number, writer)]);
            if writer.is_none_or(|writer| writer.host != task.host) {
                let transfer = arrivals[&(number, file, Place::Host(task.host))];
                assert!(
                    transfer.end <= task.start
                        && transfer.start >= writer.map_or(*submit, |writer| writer.end)
                );
            }
        }
        for &file in graph
            .outputs(index)
            .iter()
            .filter(|&&file| graph.readers(file).is_empty())
        {
            assert_eq!(arrivals[&(number, file, Place::Storage)].start, task.end);
        }
        let beside = tasks.values().filter(|other| {
            other.host == task.host && (other.start..other.end).contains(&task.start)
        });
        assert!(
            beside.map(|other| other.task().cores).sum::<u32>() <= summary.hosts[task.host].cores
        );
    }
}

#[test]
fn every_schedule_is_lawful() {
    for_each_case(20, |simulator, workflows, policy, _| {
        let mut outcomes = Vec::new();
        let summary = simulator
            .run(workflows.to_vec(), policy.build(), &mut outcomes)
            .unwrap();
        assert_lawful(workflows, &outcomes, &summary);
    });
}

#[test]
fn stepping_and_forking_change_nothing_and_a_new_policy_can_take_over() {
    for_each_case(8, |simulator, workflows, policy, stream| {
        let (mut expected, mut seen) = (Vec::new(), Vec::new());
        let summary = simulator
            .run(workflows.to_vec(), policy.build(), &mut expected)
            .unwrap();
        let mut simulation = simulator.start(policy.build()).unwrap();
        for (time, workflow) in workflows {
            simulation.submit(*time, workflow.clone()).unwrap();
        }
        for _ in 0..stream.index(30) {
            let time = simulation.now() + size(stream, 4.0);
            if stream.chance(0.5) && time < summary.makespan_s {
                simulation.run_until(time, &mut seen).unwrap();
            } else {
                simulation.step(&mut seen).unwrap();
            }
        }
        for name in ["list", "heft", policy.name()] {
            let (mut outcomes, changed) = (
                seen.clone(),
                simulation.fork_with(Factory::named(name).unwrap().build()),
            );
            let totals = changed.unwrap().finish(&mut outcomes).unwrap();
            assert_lawful(workflows, &outcomes, &totals);
        }
        for simulation in [simulation.fork().unwrap(), simulation] {
            let mut outcomes = seen.clone();
            assert_eq!(simulation.finish(&mut outcomes).unwrap(), summary);
            assert_eq!(outcomes, expected);
        }
    });
}

#[test]
fn without_contention_a_run_is_never_later_than_its_plan() {
    let platform = crate::platform(&crate::fixture("eight.iconic"));
    for (case, name) in (0..60).zip(["heft", "cpop", "peft"].into_iter().cycle()) {
        let (workflow, mut outcomes) =
            (workflow(&mut Seed::new(case).stream("plan"), 4), Vec::new());
        Simulator::new(&platform)
            .run(
                [(0.0, workflow)],
                Factory::named(name).unwrap().build(),
                &mut outcomes,
            )
            .unwrap();
        let Some(Outcome::Workflow(ended)) = outcomes.pop() else {
            panic!("the workflow ends last")
        };
        assert!(
            ended.makespan_s <= ended.planned_makespan_s.unwrap() + 1e-9,
            "case {case}"
        );
        assert!(
            ended
                .critical_chain
                .iter()
                .all(|step| step.activity != Activity::Wait)
        );
    }
}
