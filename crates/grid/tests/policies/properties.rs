//! What holds for every policy on every grid, with and without outages.

use gridloom_core::{Law, Task, TaskOutcome};
use gridloom_grid::{Network, Simulator, Summary};
use gridloom_model::{Host, Model, Outage, Platform, Schedule};
use gridloom_policy::dispatch::Factory;
use gridloom_policy::rules;
use proptest::prelude::*;

use crate::random_grid::{Case, case};
use crate::{link, named, run};

const SLACK: f64 = 1e-9;

fn from_rules(text: &str) -> Factory {
    rules::parse(text).unwrap().into()
}

fn simulate(case: &Case, policy: Factory, seed: u64) -> (Vec<TaskOutcome>, Summary) {
    let simulation = Simulator::new(&case.platform).with_network(case.network);
    run(&simulation.with_seed(seed), policy, &case.tasks)
}

fn assert_sound(case: &Case, policy: &Factory, seed: u64) {
    let name = policy.name();
    let (outcomes, summary) = simulate(case, policy.clone(), seed);
    let ended = outcomes.iter().map(|outcome| &outcome.task.id);
    assert!(
        ended.eq(case.tasks.iter().map(|task| &task.id)),
        "{name}: not each task once"
    );

    for (host, worker) in (0..).zip(case.platform.workers()) {
        let here: Vec<_> = outcomes.iter().filter(|one| one.host == host).collect();
        for one in &here {
            let at = one.start + SLACK;
            let running = here
                .iter()
                .filter(|other| other.start <= at && at < other.end);
            assert!(
                running.count() <= worker.cores as usize,
                "{name}: a core runs two tasks"
            );
            assert!(one.task.submit <= one.start, "{name}");
            assert!(
                (one.processing_time() - one.task.work / worker.speed()).abs() < SLACK,
                "{name}"
            );
        }
        // Cancelled and lost copies have no outcome, but they count in the busy time.
        let used = &summary.hosts[host as usize];
        let available = f64::from(worker.cores) * (summary.simulated_time_s - used.down_s);
        assert!(
            used.busy_s <= available + SLACK,
            "{name}: more work than time"
        );
        for outage in case
            .platform
            .outages()
            .iter()
            .filter(|one| one.workers.contains(&host))
        {
            let Schedule::Listed(windows) = &outage.schedule else {
                continue;
            };
            let meets = |one: &&TaskOutcome| {
                windows
                    .iter()
                    .any(|down| one.start < down.end && down.start < one.end)
            };
            assert!(
                !here.iter().any(meets),
                "{name}: a task ran on a failed host"
            );
        }
    }
    assert_eq!(
        simulate(case, policy.clone(), seed),
        (outcomes, summary),
        "{name}"
    );
}

fn assert_all_sound(seed: u64, outages: bool) {
    let case = case(seed, outages);
    Factory::names().for_each(|name| assert_sound(&case, &named(name), seed));
}

fn rule_text() -> impl Strategy<Value = String> {
    let one_of = |texts: &'static [&str]| prop::sample::select(texts);
    let clauses = (
        one_of(&[
            "",
            "RESTRICT 1 TASKPER RESOURCE",
            "RESTRICT 3 TASKPER RESOURCE",
        ]),
        one_of(&["", "RESTRICT 1 TASKPER USER", "RESTRICT 4 TASKPER USER"]),
        one_of(&[
            "STATIC",
            "DYNAMIC TASK ENTRY",
            "DYNAMIC TASK DISPACTH",
            "DYNAMIC TASK COMPLETED",
            "DYNAMIC TIME INTERVAL 7",
        ]),
        one_of(&[
            "FIFO",
            "RANDOM",
            "CRESCENT([TCP] / [TC])",
            "DECREASING([PCU] / [NTC])",
            "CRESCENT([TCR] * [NTS])",
        ]),
        one_of(&[
            "FIFO",
            "RANDOM",
            "DECREASING([MFE] / [NTE])",
            "CRESCENT([MFE] / [TCT] + [TCMT] / [LC] / [PP])",
        ]),
    );
    clauses.prop_map(|(slaves, users, update, task, resource)| {
        format!("SCHEDULER S {slaves} {users} {update} TASK SCHEDULER: {task} RESOURCE SCHEDULER: {resource}")
    })
}

#[test]
#[ignore = "slow"]
fn thousands_of_grids_are_sound() {
    for seed in 0..4000 {
        println!("seed {seed}");
        assert_all_sound(seed, seed % 2 == 1);
    }
}

#[test]
fn mappings_that_are_sent_whole_survive_outages() {
    let mut model =
        Model::new().with_host(Host::new("m", 1.0).with_master("workqueue", ["a", "b", "c"]));
    for (name, power, cores) in [("a", 90.0, 1), ("b", 1.0, 1), ("c", 40.0, 3)] {
        let (failure, repair) = (
            Law::Exponential { mean: 20.0 },
            Law::Constant { value: 2.0 },
        );
        model = model
            .with_host(Host::new(name, power).with_cores(cores))
            .with_link(link("m", name, 10.0, 0.001))
            .with_outage(Outage::random(name, failure, repair));
    }
    let task = |id: u64| Task::new(id, (id / 100) as f64, 20.0 + (id % 7) as f64, 0.0);
    let case = Case {
        platform: Platform::new(&model).unwrap(),
        network: Network::default(),
        tasks: (0..300).map(task).collect(),
    };
    for (seed, policy) in (0..).zip(["min-min", "max-min", "sufferage"]) {
        assert_sound(&case, &named(policy), seed);
        assert!(simulate(&case, named(policy), seed).1.lost > 5, "{policy}");
    }
}

#[test]
fn the_random_grids_reach_every_way_of_losing_a_copy() {
    let mut seen = [0; 4];
    for seed in 0..20 {
        for policy in ["wqr", "hosep", "dynamic-fpltf"] {
            let (_, run) = simulate(&case(seed, true), named(policy), seed);
            let counts = [
                run.replicas,
                run.preempted,
                run.returned - run.preempted,
                run.lost,
            ];
            seen.iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
        }
    }
    assert!(seen.iter().all(|count| *count > 0), "{seen:?}");
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn built_in_policies_are_sound(seed: u64) {
        assert_all_sound(seed, false);
    }

    #[test]
    fn built_in_policies_are_sound_with_outages(seed: u64) {
        assert_all_sound(seed, true);
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn rule_files_are_sound(seed: u64, outages: bool, text in rule_text()) {
        assert_sound(&case(seed, outages), &from_rules(&text), seed);
    }

    #[test]
    fn rule_files_give_the_schedules_of_their_rust_equivalents(seed: u64, outages: bool) {
        let case = case(seed, outages);
        let with_rule = |rule| format!("SCHEDULER S STATIC TASK SCHEDULER: FIFO RESOURCE SCHEDULER: {rule}");
        for (name, text) in [
            ("round-robin", include_str!("../../../../fixtures/rules/round-robin.gsx")),
            ("least-work", include_str!("../../../../fixtures/rules/least-work.gsx")),
            // Naming the task makes the rule scan its slaves, with no tournament tree.
            ("least-work", &with_rule("CRESCENT([MFE] + [0] * [TCT])")),
            ("random", &with_rule("RANDOM")),
        ] {
            prop_assert_eq!(simulate(&case, from_rules(text), seed), simulate(&case, named(name), seed));
        }
    }
}
