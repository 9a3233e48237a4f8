use gridloom_latency::analysis::{Analysis, ClassSearch, Classes, Method};
use gridloom_latency::{Outcome, ProbeLog};
use gridloom_random::Seed;

use crate::{PROBES, near, rounds_to};

fn assert_planted(found: &Classes) {
    let members = |class: usize| {
        found.classes[class]
            .members
            .iter()
            .map(|name| &name[11..])
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(found.classes.len(), 3);
    assert_eq!(members(0), "04 05 14 17 24 25 31 35 38 39 42 44 51 55 60");
    assert_eq!(members(2), "02 12 13 20 26 30 37 40 45 59");
}

#[test]
fn the_papers_procedure_matches_scikit_learn() {
    let search = ClassSearch::new("ce_queue".into())
        .with_method(Method::Paper)
        .with_grid((1..=200).map(|step| f64::from(10 * step)))
        .with_max_classes(4)
        .with_classes(3)
        .with_restarts(40);
    let found = Analysis::new(&PROBES).classes(&search).unwrap();
    for (trial, inertia) in found
        .trials
        .iter()
        .zip(["168.423368", "48.064733", "8.607097"])
    {
        rounds_to(trial.inertia, inertia);
    }
    // With four classes the reference is only the best that it found.
    assert!(
        found.trials[3].inertia < 6.526_969,
        "{}",
        found.trials[3].inertia
    );
    rounds_to(found.p_value.unwrap(), "5.07062e-22");
    rounds_to(found.pairs[0].p_value, "2.2567e-05");
    rounds_to(
        found.joint.as_ref().unwrap().expected_latency_s,
        "498.951074",
    );
    assert_planted(&found);
}

#[test]
fn the_default_finds_the_planted_classes_with_any_seed() {
    for seed in 1..=3 {
        assert_planted(
            &Analysis::new(&PROBES)
                .with_seed(seed)
                .classes(&ClassSearch::new("ce_queue".into()))
                .unwrap(),
        );
    }
}

#[test]
fn classes_that_do_not_differ_are_merged() {
    let mut stream = Seed::new(1).stream("probes");
    let mut log = ProbeLog::new(["queue"]);
    for queue in (0..20_u64).cycle().take(2000) {
        let median = if queue < 12 { 300.0 } else { 600.0 };
        let latency = median * (0.3 * stream.standard_normal()).exp();
        log.push(Outcome::Completed(latency), None, [queue])
            .unwrap();
    }
    let found = Analysis::new(&log)
        .classes(&ClassSearch::new("queue".into()).with_classes(4))
        .unwrap();
    assert_eq!((found.tested, found.merges.len()), (4, 2));
    let sizes: Vec<usize> = found
        .classes
        .iter()
        .map(|class| class.members.len())
        .collect();
    assert_eq!(sizes, [12, 8]);
}

/// The share of logs of identical queues, of these sizes, in which `search` finds classes.
fn false_alarms(search: &ClassSearch, sizes: &[usize], trials: u64) -> f64 {
    let alarms = (0..trials).filter(|&trial| {
        let mut stream = Seed::new(trial).stream("probes");
        let mut log = ProbeLog::new(["queue"]);
        for (queue, &size) in sizes.iter().enumerate() {
            for _ in 0..size {
                let mut latency = 60.0 + 275.0 * (0.5 * stream.standard_normal()).exp();
                if stream.chance(0.04) {
                    latency += 1400.0 * (0.8 * stream.standard_normal()).exp();
                }
                let outcome = if stream.chance(0.17) {
                    Outcome::Lost
                } else {
                    Outcome::Completed(latency)
                };
                log.push(outcome, None, [queue as u64]).unwrap();
            }
        }
        Analysis::new(&log).classes(search).unwrap().significant
    });
    let share = alarms.count() as f64 / trials as f64;
    println!("{share} false alarms in {trials} trials");
    share
}

#[test]
fn identical_queues_of_unequal_sizes_rarely_make_classes() {
    let search = ClassSearch::new("queue".into())
        .with_max_classes(3)
        .with_restarts(1);
    near(
        false_alarms(&search, &[30, 30, 30, 30, 30, 40, 60, 200], 400),
        0.05,
        0.03,
    );
}

#[test]
#[ignore = "slow"]
fn the_default_errs_one_time_in_twenty_and_the_papers_test_far_more() {
    let search = ClassSearch::new("queue".into());
    near(false_alarms(&search, &[100; 60], 1000), 0.05, 0.02);
    let paper = search
        .with_method(Method::Paper)
        .with_max_classes(3)
        .with_classes(3);
    assert!(false_alarms(&paper, &[100; 60], 1000) > 0.25);
}
