use gridloom_latency::Outcome::{Cancelled, Completed, Failed, Lost};
use gridloom_latency::ProbeLog;
use gridloom_latency::analysis::{Analysis, Questions};
use gridloom_latency::{Empirical, Error, LatencyLaw, OptimumKind, Outcome, Retry, TimeoutModel};
use gridloom_random::Seed;
use proptest::prelude::*;

use crate::near;

/// The time that one attempt takes, and whether it starts.
fn attempt(outcome: Outcome, timeout: f64, retry: Retry) -> (f64, bool) {
    match outcome {
        Completed(time) if time <= timeout => (time, true),
        Failed(time) if retry.is_immediate() => (time.min(timeout) + retry.cost(), false),
        _ => (timeout + retry.cost(), false),
    }
}

fn by_definition(outcomes: &[Outcome], timeout: f64, retry: Retry) -> f64 {
    let attempts = || {
        outcomes
            .iter()
            .map(|&outcome| attempt(outcome, timeout, retry))
    };
    let starts = attempts().filter(|attempt| attempt.1).count();
    if starts == 0 {
        f64::INFINITY
    } else {
        attempts().map(|attempt| attempt.0).sum::<f64>() / starts as f64
    }
}

fn outcomes() -> impl Strategy<Value = Vec<Outcome>> {
    let time = || (0..200_u32).prop_map(|step| f64::from(step * step / 50));
    let outcome =
        prop_oneof![6 => time().prop_map(Completed), 1 => time().prop_map(Failed), 1 => Just(Lost)];
    prop::collection::vec(outcome, 1..120).prop_filter("some complete", |all| {
        all.iter().any(|one| one.latency().is_some())
    })
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn the_optimum_and_its_range_match_brute_force(
        outcomes in outcomes(),
        cost in prop_oneof![Just(0.0), Just(40.0), Just(2000.0)],
        immediate: bool,
    ) {
        let retry = Retry::new().with_cost(cost).unwrap().with_immediate(immediate);
        let law = Empirical::from_outcomes(outcomes.iter().copied()).unwrap();
        let best = TimeoutModel::new(&law).with_retry(retry).optimum();
        let values: Vec<f64> = (0..800).map(|t| by_definition(&outcomes, f64::from(t), retry)).collect();
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        prop_assert_eq!(best.timeout_s, values.iter().position(|&value| value == least).map(|t| t as f64));
        near(best.expected_latency_s, least, 1e-9);

        let (from, to, limit) = (best.near_from_s, best.near_to_s.unwrap_or(1e9), 1.01 * least);
        let at = |timeout| by_definition(&outcomes, timeout, retry);
        let inside = (0..800).map(f64::from).filter(|t| (from..=to).contains(t)).chain([from, to]);
        prop_assert!(inside.map(at).all(|value| value <= 1.02 * least + 1e-9));
        prop_assert!(at(from).max(at(to)) <= limit + 1e-9);
        prop_assert!(from == 0.0 || at(from - 1e-6) > limit);
        prop_assert!(to == 1e9 || at(to + 1e-6) > limit);
    }
}

#[test]
fn deviation_attempts_and_quantiles_match_simulation() {
    let mut stream = Seed::new(1).stream("jobs");
    let outcomes: Vec<Outcome> = (0..500)
        .map(|i| [Completed, Completed, Failed][i % 3](50.0 + stream.exponential(200.0)))
        .collect();
    let law = Empirical::from_outcomes(outcomes.iter().copied()).unwrap();
    for immediate in [false, true] {
        let retry = Retry::new()
            .with_cost(45.0)
            .unwrap()
            .with_immediate(immediate);
        let (mut totals, mut attempts) = (vec![0.0; 100_000], 0.0);
        for total in &mut totals {
            let mut started = false;
            while !started {
                let time;
                (time, started) = attempt(outcomes[stream.index(500)], 400.0, retry);
                *total += time;
                attempts += 1e-5;
            }
        }
        let model = TimeoutModel::new(&law).with_retry(retry);
        let (at, moments) = (
            model.evaluate(400.0).unwrap(),
            gridloom_stats::Moments::from_iter(totals.clone()),
        );
        near(at.expected_latency_s / moments.mean().unwrap(), 1.0, 0.012);
        near(
            at.std_dev_s.unwrap() / moments.std_dev().unwrap(),
            1.0,
            0.02,
        );
        near(at.attempts, attempts, 0.015);
        for q in [0.25, 0.7, 0.98] {
            let quantile = model.quantile(400.0, q).unwrap();
            near(
                totals.iter().filter(|&&total| total <= quantile).count() as f64 / 1e5,
                q,
                0.006,
            );
        }
    }
}

#[test]
fn kaplan_meier_matches_the_six_mp_trial() {
    // Freireich et al. (1963), the textbook case.
    let events = [6, 6, 6, 7, 10, 13, 16, 22, 23].map(|weeks| Completed(weeks.into()));
    let censored =
        [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35].map(|weeks| Cancelled(weeks.into()));
    let law = Empirical::from_outcomes(events.into_iter().chain(censored)).unwrap();
    for ((_, started), survival) in law
        .steps()
        .zip([0.857, 0.807, 0.753, 0.690, 0.627, 0.538, 0.448])
    {
        near(1.0 - started, survival, 6e-4);
    }
}

#[test]
fn random_cancellation_does_not_bias_the_optimum() {
    let mut stream = Seed::new(1).stream("probes");
    let (mut whole, mut censored) = (Vec::new(), Vec::new());
    for _ in 0..40_000 {
        let latency = if stream.chance(0.17) {
            1e4
        } else {
            60.0 + 275.0 * (0.5 * stream.standard_normal()).exp()
        };
        let patience = stream.between(200.0, 3000.0);
        whole.push(if latency < 1e4 {
            Completed(latency)
        } else {
            Lost
        });
        censored.push(if latency <= patience {
            Completed(latency)
        } else {
            Cancelled(patience)
        });
    }
    let best = |outcomes| TimeoutModel::new(&Empirical::from_outcomes(outcomes).unwrap()).optimum();
    near(
        best(censored).expected_latency_s,
        best(whole).expected_latency_s,
        3.0,
    );
}

#[test]
fn nothing_is_said_past_the_cut_off_even_with_a_straggler() {
    let started = (1..=50).map(|i| Completed(500.0 + f64::from(2 * i)));
    let law = Empirical::from_outcomes(
        started
            .chain([Cancelled(600.0); 50])
            .chain([Completed(603.0)]),
    )
    .unwrap();
    assert_eq!(law.cut_off(), Some(600.0));
    let model = TimeoutModel::new(&law);
    let best = model.optimum();
    assert_eq!(
        (best.kind, best.timeout_s, best.reaches_cut_off),
        (OptimumKind::RangeEnd, Some(600.0), true)
    );
    assert!(matches!(
        model.evaluate(603.0),
        Err(Error::PastCutOff { .. })
    ));
}

#[test]
fn the_kinds_of_optimum_are_told_apart() {
    let kind = |latencies: &[f64], outliers| {
        TimeoutModel::new(&Empirical::new(latencies, outliers).unwrap())
            .optimum()
            .kind
    };
    assert_eq!(kind(&[10.0, 11.0, 900.0], 0), OptimumKind::Interior);
    assert_eq!(kind(&[10.0, 11.0], 0), OptimumKind::FlatAbove);
    assert_eq!(kind(&[10.0, 11.0], 1), OptimumKind::RangeEnd);
    assert_eq!(kind(&[11.0, -0.0], 0), OptimumKind::Zero);
}

#[test]
fn unusable_samples_are_refused() {
    for bad in [-1.0, f64::NAN, -f64::NAN, f64::NEG_INFINITY, 1e300] {
        assert!(matches!(
            Empirical::new([1.0, bad, -0.0], 0),
            Err(Error::OutOfRange { .. })
        ));
        assert!(matches!(
            Empirical::from_outcomes([Completed(1.0), Failed(bad)]),
            Err(Error::OutOfRange { .. })
        ));
    }
    assert!(matches!(Empirical::new([], 0), Err(Error::Empty)));
    assert!(matches!(Empirical::new([], 3), Err(Error::NoneCompleted)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::config() })]

    #[test]
    fn any_small_log_has_findings_with_finite_figures(
        outcomes in outcomes(),
        size in 1..12_usize,
        cut_off in prop_oneof![Just(1e4), 1.0..800.0],
        cost in prop_oneof![Just(0.0), Just(40.0)],
        immediate: bool,
    ) {
        let mut log = ProbeLog::new(["queue"]);
        for (index, &outcome) in outcomes.iter().take(size).enumerate() {
            log.push(outcome, Some(3e5 * index as f64), [index as u64 % 3]).unwrap();
        }
        let log = log.with_cut_off(cut_off).unwrap();
        let retry = Retry::new().with_cost(cost).unwrap().with_immediate(immediate);
        let questions = Questions::new().with_extras(true).with_resamples(20).with_work(1e3).with_factor("queue".into());
        match Analysis::new(&log).with_min_group(1).with_retry(retry).findings(&questions) {
            Ok(findings) => {
                let text = format!("{findings:?} {:?}", findings.tables());
                prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{}", text);
            }
            Err(error) => prop_assert!(log.law().is_err(), "{}", error),
        }
    }
}

#[test]
fn an_infinite_latency_is_an_outlier() {
    let law = Empirical::new([f64::INFINITY, 3.0, -0.0, f64::INFINITY], 1).unwrap();
    assert_eq!(law.steps().collect::<Vec<_>>(), [(0.0, 0.2), (3.0, 0.4)]);
    let none_started = Empirical::new([f64::INFINITY], 0);
    assert!(matches!(none_started, Err(Error::NoneCompleted)));
}
