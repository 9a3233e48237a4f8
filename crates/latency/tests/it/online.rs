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
