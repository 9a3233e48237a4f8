//! Runs that are stepped, fed, forked and decided by their caller.

use std::cell::RefCell;
use std::collections::VecDeque;

use gridloom_core::{Task, TaskOutcome};
use gridloom_grid::{Error, Network, Simulation, Simulator, Summary};
use gridloom_model::{Duplex, Host, Link, Model, Outage, Platform, Route};
use gridloom_policy::dispatch::{
    Decisions, Factory, Manual, Policy, Release, Report, Request, View, Workqueue,
};
use gridloom_policy::rules;
use gridloom_random::{Seed, Stream};

use crate::erratic::hierarchy;
use crate::recorded::{self, policy};
use crate::{script, star, tasks};

type Ending = (Vec<TaskOutcome>, Summary);

/// The built-in policies, and rule files of each kind. All of them fork.
fn shipped() -> Vec<Factory> {
    let rules = [
        "RESTRICT 2 TASKPER RESOURCE DYNAMIC TIME INTERVAL 3 TASK SCHEDULER: CRESCENT([TCP])",
        "RESTRICT 2 TASKPER USER DYNAMIC TASK COMPLETED TASK SCHEDULER: DECREASING([NTC])",
    ]
    .map(|text| format!("SCHEDULER S {text} RESOURCE SCHEDULER: CRESCENT(([MFE] + [TCT]) / [PP])"));
    let rules = rules.iter().map(|text| rules::parse(text).unwrap().into());
    Factory::names().map(policy).chain(rules).collect()
}

struct Case {
    platform: Platform,
    network: Network,
    tasks: Vec<Task>,
    random: Stream,
}

impl Case {
    /// Whole numbers, so that events tie, and some pauses that span many polls.
    fn draw(seed: u64) -> Self {
        let mut random = Seed::new(seed).stream("stepping");
        let platform = [hierarchy, recorded::star][seed as usize % 2](&mut random);
        let mut submit = 0.0;
        let tasks = (0..24).map(|id| {
            let most = [1, 3, 3, 3, 8, 200][random.index(6)];
            submit += random.index(most) as f64;
            let task = Task::new(id, submit, random.index(40) as f64, random.index(4) as f64);
            task.with_user(random.index(3) as u64)
        });
        Self {
            tasks: tasks.collect(),
            network: [Network::StoreAndForward, Network::Flow][usize::from(seed % 3 == 2)],
            platform,
            random,
        }
    }

    fn everywhere(&self, policy: &Factory) -> Vec<Factory> {
        vec![policy.clone(); self.platform.masters().len()]
    }

    fn start(&self, policy: &Factory) -> Simulation<'_> {
        let simulator = Simulator::new(&self.platform).with_network(self.network);
        simulator.start(self.everywhere(policy)).unwrap()
    }

    fn run(&self, policy: &Factory) -> Ending {
        let mut simulator = Simulator::new(&self.platform).with_network(self.network);
        for (master, policy) in (0..).zip(self.everywhere(policy)) {
            simulator = simulator.with_master_policy(master, policy);
        }
        let mut outcomes = Vec::new();
        let summary = simulator.run(self.tasks.clone(), &mut outcomes).unwrap();
        (outcomes, summary)
    }
}

fn finish(simulation: Simulation, mut outcomes: Vec<TaskOutcome>) -> Ending {
    let summary = simulation.finish(&mut outcomes).unwrap();
    (outcomes, summary)
}

#[test]
fn any_way_of_stepping_equals_run() {
    for (index, policy) in (0..).zip(
        shipped()
            .into_iter()
            .chain(["erratic", "meddler"].map(policy)),
    ) {
        for seed in 8 * index..8 * index + 8 {
            let case = Case::draw(seed);
            let (mut random, mut simulation) = (case.random.clone(), case.start(&policy));
            let mut outcomes = Vec::new();
            // Instants are handed in early and out of order, or at the last moment.
            let (early, late): (Vec<_>, Vec<_>) =
                (case.tasks.chunk_by(|a, b| a.submit == b.submit))
                    .partition(|_| random.chance(0.3));
            for task in early.into_iter().rev().flatten() {
                simulation.submit(task).unwrap();
            }
            for task in late.into_iter().flatten() {
                for _ in 0..random.index(4) {
                    let time = random.between(simulation.now(), task.submit);
                    let time = if random.chance(0.5) {
                        time.ceil()
                    } else {
                        time
                    };
                    simulation
                        .run_until(time.min(task.submit), &mut outcomes)
                        .unwrap();
                }
                simulation.submit(task).unwrap();
                while random.chance(0.9) && simulation.now() < task.submit && is_alone(task, &case)
                {
                    simulation.step(&mut outcomes).unwrap();
                }
            }
            while random.chance(0.99) && simulation.step(&mut outcomes).unwrap().is_some() {}
            assert_eq!(
                finish(simulation, outcomes),
                case.run(&policy),
                "{policy} {seed}"
            );
        }
    }
}

/// A step plays the events of its instant, so it must not reach one whose tasks are yet to come.
fn is_alone(task: &Task, case: &Case) -> bool {
    case.tasks
        .iter()
        .filter(|other| other.submit == task.submit)
        .count()
        == 1
}

#[test]
fn a_fork_equals_its_parent_and_any_policy_can_take_over() {
    let policies = shipped();
    for (index, first) in (0..).zip(&policies) {
        for (seed, second) in (100 * index..).zip(&policies) {
            let mut case = Case::draw(seed);
            let time = case.tasks[case.random.index(24)].submit + case.random.index(6) as f64;
            let (mut parent, mut outcomes) = (case.start(first), Vec::new());
            case.tasks
                .iter()
                .for_each(|task| parent.submit(task).unwrap());
            parent.run_until(time, &mut outcomes).unwrap();

            let mut changed = parent.fork_with(case.everywhere(second)).unwrap();
            changed.submit(Task::new(24, time, 9.0, 1.0)).unwrap();
            let (all, _) = finish(changed, outcomes.clone());
            let mut ids: Vec<_> = all
                .iter()
                .map(|it| it.task.id.as_number().unwrap())
                .collect();
            ids.sort_unstable();
            assert!(ids.into_iter().eq(0..25), "{first} {second}");

            if seed % 4 == 0 {
                let (fork, expected) = (parent.fork().unwrap(), case.run(first));
                assert_eq!(finish(fork, outcomes.clone()), expected, "{first} {seed}");
                assert_eq!(finish(parent, outcomes), expected, "{first} {seed}");
            }
        }
    }
}

/// Passes on every event, and none of the hints by which a policy spares the simulator work.
struct Plain(Box<dyn Policy>);

impl Policy for Plain {
    fn on_start(&mut self, view: &View, out: &mut Decisions) {
        self.0.on_start(view, out);
    }

    fn on_arrival(&mut self, task: &Request, view: &View, out: &mut Decisions) {
        self.0.on_arrival(task, view, out);
    }

    fn on_release(
        &mut self,
        task: &Request,
        at: usize,
        why: Release,
        view: &View,
        out: &mut Decisions,
    ) {
        self.0.on_release(task, at, why, view, out);
    }

    fn on_settled(&mut self, view: &View, out: &mut Decisions) {
        self.0.on_settled(view, out);
    }

    fn on_report(&mut self, report: &Report, view: &View, out: &mut Decisions) {
        self.0.on_report(report, view, out);
    }

    fn on_availability(&mut self, slave: usize, view: &View, out: &mut Decisions) {
        self.0.on_availability(slave, view, out);
    }

    fn on_timer(&mut self, token: u64, view: &View, out: &mut Decisions) {
        self.0.on_timer(token, view, out);
    }

    fn poll_period(&self) -> Option<f64> {
        self.0.poll_period()
    }
}

#[test]
fn polls_taken_at_once_equal_polls_sent_one_by_one() {
    for policy in shipped()
        .into_iter()
        .filter(|it| it.build().poll_period().is_some())
    {
        let inner = policy.clone();
        let plain = Factory::new("plain", move || Plain(inner.build()));
        for seed in 0..30 {
            let mut case = Case::draw(seed);
            // Tasks that outlast several rounds, unless their hosts could never finish them.
            if case.platform.outages().is_empty() {
                case.tasks.iter_mut().for_each(|task| task.work *= 7.3);
            }
            assert_eq!(case.run(&policy), case.run(&plain), "{policy} {seed}");
        }
    }
}

#[test]
fn network_aware_chooses_among_groups_as_among_single_slaves() {
    let grouped = policy("network-aware");
    let plain = Factory::new("plain", || Plain(policy("network-aware").build()));
    for seed in 0..10 {
        let mut random = Seed::new(seed).stream("groups");
        let duplex = [Duplex::Shared, Duplex::Split][random.index(2)];
        let names = (0..40).map(|host| format!("h{host}"));
        let mut model = Model::new()
            .with_host(Host::new("m", 1.0).with_master("rr", names.clone()))
            .with_link(Link::new("trunk", [8.0, 200.0][random.index(2)], 0.01).with_duplex(duplex))
            .with_outage(Outage::listed("h3", [(2.0, 30.0)]));
        for name in names {
            let own = Link::new(format!("to-{name}"), [4.0, 6.0][random.index(2)], 0.1);
            let route = Route::new("m", &name, ["trunk", &own.name]).with_two_way(true);
            let host = Host::new(name, 1.0 + random.index(6) as f64)
                .with_cores(1 + random.index(2) as u32);
            model = model
                .with_route(route)
                .with_link(own.with_duplex(duplex))
                .with_host(host);
        }
        let tasks = (0..150).map(|id| {
            Task::new(
                id,
                (id / 50 * 20) as f64,
                random.index(90) as f64,
                random.index(9) as f64,
            )
        });
        let case = Case {
            tasks: tasks.collect(),
            platform: Platform::new(&model).unwrap(),
            network: [Network::StoreAndForward, Network::Flow][seed as usize % 2],
            random,
        };
        assert_eq!(case.run(&grouped), case.run(&plain), "seed {seed}");
    }
}

/// Two hosts of 1 MFlop/s, that data reaches in no time.
fn pair() -> Platform {
    Platform::new(&star(
        "workqueue",
        [Host::new("a", 1.0), Host::new("b", 1.0)],
        1.0,
        0.0,
    ))
    .unwrap()
}

#[test]
fn a_policy_that_takes_over_knows_what_the_slaves_hold() {
    let platform = pair();
    let mut manual = Simulator::new(&platform)
        .with_result_size(0.0)
        .start([Manual])
        .unwrap();
    for task in tasks(&[(0.0, 100.0, 0.0), (0.0, 100.0, 0.0), (0.0, 5.0, 0.0)]) {
        manual.submit(task).unwrap();
    }
    assert_eq!(manual.step(()), Ok(Some(0.0)));
    manual
        .decide(0, |view, decisions| {
            (view.waiting().iter().take(2)).for_each(|task| decisions.send(task.id, 0));
        })
        .unwrap();
    manual.run_until(1.0, ()).unwrap();
    assert_eq!(manual.view(0).unwrap().slaves()[0].outstanding, 2);
    for policy in shipped() {
        if !["round-robin", "random"].contains(&policy.name()) {
            let (outcomes, _) = finish(manual.fork_with([policy.clone()]).unwrap(), Vec::new());
            let last = outcomes.iter().find(|it| it.task.work == 5.0).unwrap();
            assert_eq!(last.host, 1, "{policy}");
        }
    }
    assert!(matches!(
        manual.finish(()),
        Err(Error::Stalled { tasks: 1, .. })
    ));
}

#[test]
fn users_can_answer_their_results() {
    let platform = pair();
    let simulator = Simulator::new(&platform).with_result_size(0.0);
    let mut simulation = simulator.start(simulator.policies().unwrap()).unwrap();
    simulation.submit(Task::new(0, 0.0, 10.0, 0.0)).unwrap();
    let (mut ended, mut ends) = (Vec::<TaskOutcome>::new(), Vec::new());
    while let Some(now) = simulation.step(&mut ended).unwrap() {
        for outcome in ended.drain(..) {
            ends.push(outcome.finish);
            if ends.len() < 3 {
                let think = 5.0 * (ends.len() - 1) as f64;
                simulation
                    .submit(Task::new(0, now + think, 10.0, 0.0))
                    .unwrap();
            }
        }
    }
    assert_eq!(ends, [10.0, 20.0, 35.0]);
    std::thread::scope(|scope| {
        let summary = scope.spawn(|| simulation.finish(())).join().unwrap();
        assert_eq!(summary.unwrap().makespan_s, Some(35.0));
    });
}

#[test]
fn a_bad_argument_does_no_harm_and_a_fault_is_kept() {
    let platform = pair();
    let simulator = Simulator::new(&platform).with_task_limit(2);
    assert!(simulator.start(std::iter::repeat(Manual)).is_err());
    let mut simulation = simulator.start([Workqueue::new()]).unwrap();
    simulation.run_until(5.0, ()).unwrap();
    for time in [4.0, f64::NAN, f64::INFINITY] {
        assert!(simulation.run_until(time, ()).is_err());
        assert!(simulation.submit(Task::new(0, time, 1.0, 0.0)).is_err());
    }
    assert!(simulation.decide(0, |_, _| {}).is_err() && simulation.decide(1, |_, _| {}).is_err());
    let accepted = (0..3).map(|id| simulation.submit(Task::new(id, 5.0, 1.0, 0.0)).is_ok());
    assert!(accepted.eq([true, true, false]));

    let asking = script(None, |_, _, view, _| {
        assert!(view.transfer_time(9, 1.0).is_infinite())
    });
    let mut faulty = simulation.fork_with([asking]).unwrap();
    assert!(matches!(faulty.fork(), Err(Error::CannotFork { .. })));
    let error = faulty.step(()).unwrap_err();
    assert!(error.to_string().contains("named slave 9"), "{error}");
    assert_eq!(faulty.finish(()), Err(error));
    assert_eq!(simulation.finish(()).unwrap().completed, 2);
}

#[test]
fn stepping_through_timers_alone_stalls() {
    let platform = pair();
    let ticking = script(None, |_, _, _, decisions| decisions.wake_in(1.0, 0));
    let mut simulation = Simulator::new(&platform).start([ticking]).unwrap();
    simulation.submit(Task::new(0, 0.0, 1.0, 0.0)).unwrap();
    let error = (0..1_000_000).find_map(|_| simulation.step(()).err());
    assert!(matches!(error, Some(Error::Stalled { .. })), "{error:?}");
}

#[test]
fn run_refuses_tasks_from_its_observer_and_too_many_at_once() {
    let platform = pair();
    let queue = RefCell::new(VecDeque::from(tasks(&[(0.0, 1.0, 0.0)])));
    let input = std::iter::from_fn(|| queue.borrow_mut().pop_front());
    let feed = |done: &TaskOutcome| {
        queue
            .borrow_mut()
            .push_back(Task::new(1, done.finish, 1.0, 0.0))
    };
    assert_eq!(
        Simulator::new(&platform).run(input, feed),
        Err(Error::InputResumed)
    );

    let limited = Simulator::new(&platform).with_task_limit(10);
    let every = |gap: f64| (0..100).map(move |id| Task::new(id, id as f64 * gap, 1.0, 0.0));
    assert!(limited.run(every(1.0), ()).is_ok());
    assert!(matches!(
        limited.run(every(0.1), ()),
        Err(Error::TooManyTasks { limit: 10, .. })
    ));
}
