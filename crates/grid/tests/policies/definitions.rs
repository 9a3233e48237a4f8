//! Schedules worked out from each policy's definition, on networks that take no time.

use gridloom_core::{Task, TaskOutcome};
use gridloom_grid::{Simulator, Summary};
use gridloom_model::{Host, Platform};
use gridloom_policy::dispatch::{Factory, Mapping};
use proptest::prelude::*;

use crate::{IDEAL, named, rounded, run, star};

/// Each task's host, start and end.
type Schedule = Vec<(u32, f64, f64)>;

const SLOW: u32 = 0;
const FAST: u32 = 1;

/// Hosts of these powers, owned by `ana` and `bo` in turn.
fn hosts(powers: &[f64]) -> Platform {
    star(powers.iter().enumerate().map(|(at, &power)| {
        (
            Host::new(format!("h{at}"), power).with_owner(["ana", "bo"][at % 2]),
            IDEAL,
        )
    }))
}

fn bag(works: &[f64]) -> Vec<Task> {
    (0..)
        .zip(works)
        .map(|(id, &work)| Task::new(id, 0.0, work, 0.0))
        .collect()
}

/// From a submit time, a work and a user for each.
fn tasks(rows: &[(f64, f64, &str)]) -> Vec<Task> {
    let task = |(id, &(submit, work, user))| Task::new(id, submit, work, 0.0).with_user(user);
    (0_u64..).zip(rows).map(task).collect()
}

fn schedule(platform: &Platform, policy: Factory, tasks: &[Task]) -> (Schedule, Summary) {
    let (outcomes, summary) = run(
        &Simulator::new(platform).with_result_size(0.0),
        policy,
        tasks,
    );
    let row = |one: &TaskOutcome| (one.host, rounded(one.start), rounded(one.end));
    (outcomes.iter().map(row).collect(), summary)
}

/// Tasks of 6, 2, 8 and 3 MFlop on hosts of 1 and 2 MFlop/s.
#[track_caller]
fn assert_places_the_bag(policy: &str, expected: [(u32, f64, f64); 4]) {
    let (found, _) = schedule(
        &hosts(&[1.0, 2.0]),
        named(policy),
        &bag(&[6.0, 2.0, 8.0, 3.0]),
    );
    assert_eq!(found, expected, "{policy}");
}

#[test]
fn round_robin_alternates() {
    let expected = [
        (SLOW, 0.0, 6.0),
        (FAST, 0.0, 1.0),
        (SLOW, 6.0, 14.0),
        (FAST, 1.0, 2.5),
    ];
    assert_places_the_bag("round-robin", expected);
}

#[test]
fn workqueue_feeds_whoever_is_free() {
    let expected = [
        (SLOW, 0.0, 6.0),
        (FAST, 0.0, 1.0),
        (FAST, 1.0, 5.0),
        (FAST, 5.0, 6.5),
    ];
    assert_places_the_bag("workqueue", expected);
}

#[test]
fn least_work_ignores_speed() {
    // The outstanding MFlop before each choice: 0 and 0, 6 and 0, 6 and 2, 6 and 10.
    let expected = [
        (SLOW, 0.0, 6.0),
        (FAST, 0.0, 1.0),
        (FAST, 1.0, 5.0),
        (SLOW, 6.0, 9.0),
    ];
    assert_places_the_bag("least-work", expected);
}

#[test]
fn mct_takes_the_earlier_end_in_arrival_order() {
    // The ends on offer: 6 or 3, 2 or 4, 10 or 7, 5 or 8.5.
    let expected = [
        (FAST, 0.0, 3.0),
        (SLOW, 0.0, 2.0),
        (FAST, 3.0, 7.0),
        (SLOW, 2.0, 5.0),
    ];
    assert_places_the_bag("mct", expected);
}

#[test]
fn both_fpltfs_and_max_min_start_with_the_largest() {
    // For 8, 6, 3 and 2 MFlop: 8 or 4, 6 or 7, 9 or 5.5, 8 or 6.5.
    let expected = [
        (SLOW, 0.0, 6.0),
        (FAST, 5.5, 6.5),
        (FAST, 0.0, 4.0),
        (FAST, 4.0, 5.5),
    ];
    for policy in ["static-fpltf", "dynamic-fpltf", "max-min"] {
        assert_places_the_bag(policy, expected);
    }
}

#[test]
fn min_min_starts_with_the_smallest() {
    // For 2, 3, 6 and 8 MFlop: 2 or 1, 3 or 2.5, 6 or 5.5, 8 or 9.5.
    let expected = [
        (FAST, 2.5, 5.5),
        (FAST, 0.0, 1.0),
        (SLOW, 0.0, 8.0),
        (FAST, 1.0, 2.5),
    ];
    assert_places_the_bag("min-min", expected);
}

#[test]
fn sufferage_serves_whoever_would_lose_most() {
    // All want the fast host, and 8 MFlop would lose most. Then all want the slow one, and would
    // lose 1, 3 and 2.5 s. The last two want different hosts.
    let expected = [
        (FAST, 4.0, 7.0),
        (SLOW, 0.0, 2.0),
        (FAST, 0.0, 4.0),
        (SLOW, 2.0, 5.0),
    ];
    assert_places_the_bag("sufferage", expected);
}

#[test]
fn sufferage_fills_more_cores_than_its_window_holds() {
    let narrow = Factory::new("narrow", || Mapping::sufferage_among(2));
    let (found, _) = schedule(&hosts(&[1.0; 5]), narrow, &bag(&[1.0; 5]));
    assert!(found.iter().all(|&(_, start, _)| start == 0.0), "{found:?}");
}

#[test]
fn only_the_batch_heuristics_let_a_newcomer_overtake() {
    let load = tasks(&[
        (0.0, 4.0, "ana"),
        (1.0, 2.0, "ana"),
        (2.0, 3.0, "ana"),
        (3.0, 1.0, "ana"),
    ]);
    for (policy, starts) in [
        ("static-fpltf", [0.0, 4.0, 6.0, 9.0]),
        ("max-min", [0.0, 7.0, 4.0, 9.0]),
        ("min-min", [0.0, 5.0, 7.0, 4.0]),
    ] {
        let (found, _) = schedule(&hosts(&[1.0]), named(policy), &load);
        assert!(
            found.iter().map(|row| row.1).eq(starts),
            "{policy}: {found:?}"
        );
    }
}

#[test]
fn mct_forgets_work_that_time_has_done() {
    // At 3 the fast host has 1 s left, so it ends the second task at 6, against 7.
    let load = tasks(&[(0.0, 8.0, "ana"), (3.0, 4.0, "ana")]);
    assert_eq!(
        schedule(&hosts(&[1.0, 2.0]), named("mct"), &load).0[1],
        (FAST, 4.0, 6.0)
    );
}

#[test]
fn every_core_is_used_except_by_the_one_task_per_slave_policies() {
    let platform = star([(Host::new("h", 1.0).with_cores(3), IDEAL)]);
    for policy in Factory::names() {
        let expected = if ["workqueue", "wqr"].contains(&policy) {
            6.0
        } else {
            2.0
        };
        let (_, summary) = schedule(&platform, named(policy), &bag(&[2.0; 3]));
        assert_eq!(summary.makespan_s.map(rounded), Some(expected), "{policy}");
    }
}

#[test]
fn random_sends_at_once_and_evenly_by_its_seed() {
    let (platform, load) = (hosts(&[1.0, 2.0, 50.0]), bag(&[1.0; 3000]));
    let with_seed = |seed| {
        run(
            &Simulator::new(&platform).with_seed(seed),
            named("random"),
            &load,
        )
    };
    let (outcomes, summary) = with_seed(1);
    assert!(
        outcomes
            .iter()
            .all(|outcome| outcome.master_wait.abs() < 1e-9)
    );
    // Each count has a mean of 1,000 and a standard deviation of 26.
    assert!(
        summary
            .hosts
            .iter()
            .all(|host| (900..1100).contains(&host.tasks))
    );
    assert_ne!(with_seed(2).0, outcomes);
}

#[test]
fn wqr_replicates_evicts_and_cancels() {
    // The fast host copies task 0 from 1, is evicted at 2 after 2 MFlop, copies it again from 2.5
    // and wins at 5.5, when the slow host has done 5.5 MFlop for nothing.
    let load = tasks(&[(0.0, 6.0, "ana"), (0.0, 2.0, "ana"), (2.0, 1.0, "ana")]);
    let (found, summary) = schedule(&hosts(&[1.0, 2.0]), named("wqr"), &load);
    assert_eq!(
        found,
        [(FAST, 2.5, 5.5), (FAST, 0.0, 1.0), (FAST, 2.0, 2.5)]
    );
    assert_eq!(
        (summary.replicas, rounded(summary.wasted_work_mflop)),
        (2, 7.5)
    );
}

#[test]
fn osep_gives_an_owner_a_machine_back_at_the_next_poll() {
    let load = tasks(&[(0.0, 100.0, "ana"), (0.0, 90.0, "ana"), (5.0, 10.0, "bo")]);
    let (found, summary) = schedule(&hosts(&[1.0, 1.0]), named("osep"), &load);
    assert_eq!(found, [(0, 0.0, 100.0), (1, 25.0, 115.0), (1, 15.0, 25.0)]);
    assert_eq!(
        (summary.preempted, rounded(summary.wasted_work_mflop)),
        (1, 15.0)
    );
}

#[test]
fn m_osep_starts_small_and_takes_the_slowest_machine() {
    let load = tasks(&[(0.0, 300.0, "ana"), (0.0, 60.0, "ana"), (5.0, 10.0, "bo")]);
    let (found, _) = schedule(&hosts(&[3.0, 1.0]), named("m-osep"), &load);
    assert_eq!(found, [(0, 20.0, 120.0), (0, 0.0, 20.0), (1, 15.0, 25.0)]);
}

#[test]
fn m_osep_does_not_preempt_into_a_wider_gap() {
    // Ana is 1 MFlop/s short and Bo 1 over; moving a machine of 4 would leave them 3 over and short.
    let load = tasks(&[(0.0, 400.0, "bo"), (1.0, 300.0, "ana"), (1.0, 600.0, "ana")]);
    let (found, _) = schedule(&hosts(&[4.0, 3.0]), named("m-osep"), &load);
    assert_eq!(found, [(0, 0.0, 100.0), (1, 1.0, 101.0), (0, 100.0, 250.0)]);
}

#[test]
fn hosep_evens_out_the_ratios() {
    // Ana uses 5 times what she owns. Bo takes the slow host (0.25 against 5), then the fast one
    // (1.25 against 4).
    let load = [
        (0.0, 400.0, "ana"),
        (0.0, 200.0, "ana"),
        (5.0, 10.0, "bo"),
        (5.0, 20.0, "bo"),
    ];
    let (found, summary) = schedule(&hosts(&[1.0, 4.0]), named("hosep"), &tasks(&load));
    let expected = [
        (SLOW, 25.0, 425.0),
        (FAST, 20.0, 70.0),
        (SLOW, 15.0, 25.0),
        (FAST, 15.0, 20.0),
    ];
    assert_eq!(found, expected);
    assert_eq!(rounded(summary.wasted_work_mflop), 15.0 + 60.0);
}

#[test]
fn a_user_who_owns_nothing_is_served_but_never_preempts() {
    let load = tasks(&[(0.0, 50.0, "ana"), (0.0, 50.0, "ana"), (1.0, 10.0, "guest")]);
    for policy in ["osep", "m-osep", "hosep"] {
        let (found, summary) = schedule(&hosts(&[1.0, 1.0]), named(policy), &load);
        assert_eq!((found[2].1, summary.preempted), (50.0, 0), "{policy}");
    }
}

/// Min-min or max-min as the textbook has it, with a full search in every step.
fn textbook(powers: &[f64], works: &[f64], sign: f64) -> Schedule {
    let (mut ready, mut mapped) = (vec![0.0; powers.len()], vec![None; works.len()]);
    for _ in works {
        let best = |task: usize| {
            let ends = (0..powers.len()).map(|at| (ready[at] + works[task] / powers[at], at, task));
            ends.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let offers = (0..works.len())
            .filter(|&task| mapped[task].is_none())
            .map(best);
        let (end, host, task) = offers
            .min_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0)))
            .unwrap();
        mapped[task] = Some((host as u32, rounded(ready[host]), rounded(end)));
        ready[host] = end;
    }
    mapped.into_iter().flatten().collect()
}

#[test]
fn a_mapping_too_long_to_repeat_is_sent_whole_and_is_still_the_textbook_s() {
    // The slow host is worth using only once the fast ones have dozens of tasks each.
    let powers = [61.0, 1.0, 47.0, 53.0];
    let works: Vec<_> = (0..300).map(|at| 100.0 + f64::from(at).sqrt()).collect();
    for (policy, sign) in [("min-min", 1.0), ("max-min", -1.0)] {
        let (found, summary) = schedule(&hosts(&powers), named(policy), &bag(&works));
        assert_eq!(found, textbook(&powers, &works, sign));
        assert!(summary.processing_wait_s.unwrap().max > 1.0);
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn a_bag_gets_the_textbook_schedule(
        powers in prop::collection::vec(1.0..20.0, 1..6),
        works in prop::collection::vec(1.0..500.0, 1..25),
    ) {
        for (policy, sign) in [("min-min", 1.0), ("max-min", -1.0)] {
            let (found, _) = schedule(&hosts(&powers), named(policy), &bag(&works));
            prop_assert_eq!(found, textbook(&powers, &works, sign));
        }
    }
}
