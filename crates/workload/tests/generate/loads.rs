//! Ids, masters, seeds and refusals.

use gridloom_core::{Law, Task};
use gridloom_workload::generate::{
    Arrivals, Error, JobGenerator, MAX_SORTED_BURST, Split, TaskGenerator, merge,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn law(text: &str) -> Law {
    text.parse().unwrap()
}

fn generator(count: u64) -> TaskGenerator {
    TaskGenerator::new(count, law("uniform(1, 9)"), law("uniform(1, 9)"))
}

fn tasks(generator: &TaskGenerator) -> Vec<Task> {
    generator.generate().unwrap().collect()
}

fn origins_by_id(mut tasks: Vec<Task>) -> Vec<u32> {
    tasks.sort_by(|a, b| a.id.cmp(&b.id));
    tasks.iter().map(|task| task.origin.unwrap()).collect()
}

#[test]
fn blocks_are_consecutive_and_the_first_takes_the_remainder() {
    for arrivals in [Arrivals::burst(2.0), Arrivals::poisson(2.0)] {
        let split = |count| {
            let load = generator(count).with_arrivals(arrivals.clone());
            origins_by_id(tasks(&load.with_masters([7, 3, 5], Split::Blocks)))
        };
        assert_eq!(split(8), [7, 7, 7, 7, 3, 3, 5, 5]);
        assert_eq!(split(2), [7, 7]);
    }
}

#[test]
fn dealing_in_turn_follows_the_submit_order() {
    let load = generator(5).with_arrivals(Arrivals::burst(2.0));
    let dealt = tasks(&load.with_masters([7, 3], Split::InTurn));
    assert!(
        dealt
            .iter()
            .flat_map(|task| task.origin)
            .eq([7, 3, 7, 3, 7])
    );
}

#[test]
fn every_block_of_a_burst_sees_the_whole_law() {
    let load = generator(30_000).with_arrivals(Arrivals::burst(2.0));
    let mut sums = [0.0; 3];
    for task in tasks(&load.with_masters(0..3, Split::Blocks)) {
        sums[task.origin.unwrap() as usize] += task.submit;
    }
    // The standard error of each mean is 0.02.
    assert!(
        sums.iter().all(|sum| (sum / 1e4 - 2.0).abs() < 0.08),
        "{sums:?}"
    );
}

#[test]
fn a_huge_burst_streams_or_is_refused_at_once() {
    let huge = |text| generator(MAX_SORTED_BURST * 1000).with_arrivals(Arrivals::Burst(law(text)));
    for text in [
        "exponential(5)",
        "uniform(0, 9)",
        "weibull(2, 3)",
        "empirical(2, 1)",
    ] {
        assert_eq!(huge(text).generate().unwrap().take(9).count(), 9);
    }
    let refusal = huge("gamma(2, 3)").generate().unwrap_err();
    assert!(matches!(refusal, Error::BurstTooLarge { .. }));
}

#[test]
fn a_bad_setting_is_named() {
    let backwards = Law::Uniform { min: 2.0, max: 1.0 };
    let error = TaskGenerator::new(1, law("1"), backwards).generate();
    assert!(error.unwrap_err().to_string().contains("law of data"));
    let error = generator(1)
        .with_arrivals(Arrivals::poisson(-1.0))
        .generate();
    assert!(error.unwrap_err().to_string().contains("law of arrivals"));
    assert!(generator(2).with_first_id(u64::MAX).generate().is_err());
}

#[test]
fn jobs_get_their_widths_requests_and_users() {
    let jobs = JobGenerator::new(200, law("10"))
        .with_processors(law("empirical(0.2, 3.6)"))
        .with_overestimate(law("2.5"))
        .with_users(3);
    let jobs: Vec<_> = jobs.generate().unwrap().collect();
    let distinct = |values: Vec<u64>| Vec::from_iter(std::collections::BTreeSet::from_iter(values));
    let widths = jobs.iter().flat_map(|job| job.processors).map(u64::from);
    let users = jobs.iter().flat_map(|job| job.user.as_ref()?.as_number());
    assert_eq!(distinct(widths.collect()), [1, 4]);
    assert_eq!(distinct(users.collect()), [1, 2, 3]);
    assert!(jobs.iter().all(|job| job.requested_time == Some(25.0)));
    assert!(jobs.iter().flat_map(|job| job.id.as_number()).eq(1..=200));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn masters_change_neither_times_nor_sizes_and_ids_are_whole(
        count in 0..200u64, masters in 1..20u32, seed: u64, in_turn: bool, burst: bool,
    ) {
        let arrivals = if burst { Arrivals::burst(3.0) } else { Arrivals::poisson(3.0) };
        let split = if in_turn { Split::InTurn } else { Split::Blocks };
        let plain = generator(count).with_arrivals(arrivals).with_seed(seed).with_first_id(10);
        let shared = tasks(&plain.clone().with_masters(0..masters, split));
        let values = |task: &Task| (task.submit, task.work, task.data);
        prop_assert!(shared.iter().map(values).eq(tasks(&plain).iter().map(values)));
        let mut ids: Vec<_> = shared.iter().flat_map(|task| task.id.as_number()).collect();
        ids.sort_unstable();
        prop_assert!(ids.into_iter().eq(10..10 + count));
        prop_assert!(in_turn || origins_by_id(shared).is_sorted());
    }

    #[test]
    fn merging_is_a_stable_sort(counts in prop::collection::vec(0..30u64, 0..6)) {
        let loads: Vec<_> = (0..).zip(counts).map(|(at, count)| {
            let arrivals = Arrivals::Renewal(law("poisson(1)"));
            tasks(&generator(count).with_arrivals(arrivals).with_seed(at).with_user(at))
        }).collect();
        let mut expected = loads.concat();
        expected.sort_by(|a, b| a.submit.total_cmp(&b.submit));
        prop_assert_eq!(merge(loads).collect::<Vec<_>>(), expected);
    }
}
