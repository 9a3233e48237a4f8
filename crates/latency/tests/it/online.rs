use gridloom_latency::{OnlineEstimator, Outcome, Parametric, TimeoutModel};
use gridloom_random::Seed;

#[test]
fn it_follows_a_system_that_slows_down_though_it_censors_its_own_data() {
    let mut stream = Seed::new(1).stream("attempts");
    let mut estimator = OnlineEstimator::new(300);
    for median in [300.0, 1200.0] {
        for now in 0..1500 {
            let timeout = estimator.next_timeout().unwrap_or(10_000.0);
            let latency = median * (0.5 * stream.standard_normal()).exp();
            let starts = latency <= timeout && !stream.chance(0.17);
            let outcome = if starts {
                Outcome::Completed(latency)
            } else {
                Outcome::Cancelled(timeout)
            };
            estimator.record(now.into(), outcome).unwrap();
        }
        let law = Parametric::log_normal(median, 0.5)
            .unwrap()
            .with_outliers(0.17)
            .unwrap();
        let truth = TimeoutModel::new(&law);
        let achieved = truth
            .expected_latency(estimator.optimum().unwrap().timeout_s.unwrap())
            .unwrap();
        assert!(
            achieved < 1.05 * truth.optimum().expected_latency_s,
            "{achieved}"
        );
    }
}

#[test]
fn old_attempts_are_forgotten() {
    let mut estimator = OnlineEstimator::new(100)
        .with_max_age(60.0)
        .unwrap()
        .with_min_probes(2);
    let mut timeouts = Vec::new();
    for (now, latency) in [(0.0, 9.0), (30.0, 8.0), (70.0, 7.0), (500.0, 7.0)] {
        estimator.record(now, Outcome::Completed(latency)).unwrap();
        timeouts.push(estimator.optimum().and_then(|best| best.timeout_s));
    }
    assert_eq!(timeouts, [None, Some(9.0), Some(8.0), None]);
    assert!(estimator.record(f64::NAN, Outcome::Lost).is_err());
}

/// Makes so many attempts that would take `latency(attempt)`, and counts those that are cancelled.
fn cancellations(
    estimator: &mut OnlineEstimator,
    attempts: u32,
    latency: impl Fn(u32) -> f64,
) -> usize {
    let cancelled = |&attempt: &u32| {
        let (timeout, latency) = (estimator.next_timeout().unwrap_or(60.0), latency(attempt));
        let outcome = if latency <= timeout {
            Outcome::Completed(latency)
        } else {
            Outcome::Cancelled(timeout)
        };
        estimator.record(0.0, outcome).unwrap();
        latency > timeout
    };
    (0..attempts).filter(cancelled).count()
}

#[test]
fn a_slowdown_costs_one_cancellation_for_each_doubling() {
    for (before, after, most) in [(0.01, 0.025, 2), (0.01, 10.0, 10), (0.0, 0.025, 0)] {
        let mut estimator = OnlineEstimator::new(500);
        assert_eq!(cancellations(&mut estimator, 500, |_| before), 0);
        let cancelled = cancellations(&mut estimator, 600, |_| after);
        assert!(cancelled <= most, "{cancelled} from {before} to {after}");
        assert_eq!(estimator.optimum().unwrap().timeout_s, Some(after));
    }
}

#[test]
fn the_back_off_ends_with_an_outage() {
    let mut estimator = OnlineEstimator::new(500);
    cancellations(&mut estimator, 500, |_| 0.01);
    assert_eq!(
        cancellations(&mut estimator, 30, |attempt| if attempt < 20 {
            f64::INFINITY
        } else {
            0.01
        }),
        20
    );
    assert!(estimator.next_timeout().unwrap() <= 0.02);
}

#[test]
fn zero_latencies_never_make_a_timeout_of_zero() {
    let mut estimator = OnlineEstimator::new(100);
    assert_eq!(
        cancellations(&mut estimator, 300, |attempt| f64::from(attempt % 2)
            * 0.001),
        0
    );
}

#[test]
fn one_wild_clock_reading_loses_nothing_and_holds_nothing_back() {
    for wild in [1e12, -1e12] {
        let mut estimator = OnlineEstimator::new(1000).with_max_age(49.5).unwrap();
        for second in 0..300 {
            let now = if second == 100 { wild } else { second.into() };
            estimator.record(now, Outcome::Completed(1.0)).unwrap();
            assert!(
                second < 101 || (49..=50).contains(&estimator.probes()),
                "at {second}"
            );
        }
    }
}
