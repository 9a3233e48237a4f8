use std::collections::HashMap;

use gridloom_latency::{Error, LatencyLaw, OptimumKind, Parametric, Retry, TimeoutModel};

use crate::{fixture, near, rounds_to};

fn law(name: &str, parameters: &str) -> Result<Parametric, Error> {
    let pairs = parameters
        .split(';')
        .map(|pair| pair.split_once('=').unwrap());
    let p: HashMap<&str, f64> = pairs
        .map(|(name, value)| (name, value.parse().unwrap()))
        .collect();
    match name {
        "exponential" => Parametric::exponential(p["mean"]),
        "shifted_exponential" => Parametric::exponential(p["mean_excess"])?.with_shift(p["shift"]),
        "lognormal" => Parametric::log_normal(p["median"], p["sigma"]),
        "weibull" => Parametric::weibull(p["shape"], p["scale"]),
        "shifted_weibull" => Parametric::weibull(p["shape"], p["scale"])?.with_shift(p["shift"]),
        "pareto" => Parametric::pareto(p["xmin"], p["alpha"]),
        "lomax" => Parametric::lomax(p["scale"], p["alpha"]),
        "uniform" => Parametric::uniform(p["low"], p["high"]),
        _ => Parametric::mixture([
            (p["w1"], Parametric::log_normal(p["median1"], p["sigma1"])?),
            (
                1.0 - p["w1"],
                Parametric::log_normal(p["median2"], p["sigma2"])?,
            ),
        ]),
    }
}

#[test]
fn every_closed_form_optimum_is_met() {
    let table = fixture("laws.tsv");
    assert_eq!(table.lines().count(), 35);
    for line in table.lines().skip(1) {
        println!("{line}");
        let cells: Vec<&str> = line.split('\t').collect();
        let law = law(cells[0], cells[1])
            .unwrap()
            .with_outliers(cells[2].parse().unwrap())
            .unwrap();
        let model = TimeoutModel::new(&law);
        let (best, at_600) = (model.optimum(), model.evaluate(600.0).unwrap());
        let kind = match cells[3] {
            "flat" => OptimumKind::Flat,
            "zero" => OptimumKind::Zero,
            "infinite" => OptimumKind::Never,
            "corner" => OptimumKind::RangeEnd,
            "flat_above" => OptimumKind::FlatAbove,
            _ => OptimumKind::Interior,
        };
        assert_eq!(best.kind, kind);
        let timeout = cells[4]
            .parse()
            .ok()
            .filter(|timeout: &f64| timeout.is_finite());
        assert_eq!(best.timeout_s.is_some(), timeout.is_some());
        let slack = if line.contains("nearly flat") {
            1.0
        } else {
            1e-3
        };
        near(best.timeout_s.unwrap_or(0.0), timeout.unwrap_or(0.0), slack);
        rounds_to(best.expected_latency_s, cells[5]);
        near(best.std_dev_s.unwrap(), cells[6].parse().unwrap(), 1e-4);
        rounds_to(at_600.expected_latency_s, cells[7]);
        rounds_to(at_600.std_dev_s.unwrap(), cells[8]);

        let ends = [Some(best.near_from_s), best.near_to_s]
            .into_iter()
            .flatten();
        for end in ends.filter(|&end| end > 0.0) {
            near(
                model.expected_latency(end).unwrap(),
                1.01 * best.expected_latency_s,
                1e-6,
            );
        }
    }
}

#[test]
fn the_answer_scales_with_the_unit_of_time() {
    for scale in [1e-9, 1e-3, 1e6] {
        let law = Parametric::log_normal(350.0 * scale, 0.5)
            .unwrap()
            .with_outliers(0.17)
            .unwrap();
        let best = TimeoutModel::new(&law).optimum();
        near(best.timeout_s.unwrap() / scale, 660.922_099, 1e-3);
        rounds_to(best.expected_latency_s / scale, "569.916337");
    }
}

#[test]
fn a_cost_moves_the_optimum_away_from_zero() {
    let retry = Retry::new().with_cost(100.0).unwrap();
    let law = Parametric::exponential(300.0).unwrap();
    assert_eq!(
        TimeoutModel::new(&law).with_retry(retry).optimum().kind,
        OptimumKind::Never
    );
    // Here a cost acts as the shift of a shifted exponential does, but for the first attempt.
    let law = law.with_outliers(0.17).unwrap();
    let best = TimeoutModel::new(&law).with_retry(retry).optimum();
    near(best.timeout_s.unwrap(), 548.191_739 - 100.0, 1e-3);
    rounds_to(best.expected_latency_s + 100.0, "573.726019");
}

#[test]
fn restarting_an_exponential_wait_leaves_its_quantiles_alone() {
    let law = Parametric::exponential(300.0).unwrap();
    for timeout in [7.0, 600.0, f64::INFINITY] {
        for q in [0.01, 0.5, 0.999] {
            near(
                TimeoutModel::new(&law).quantile(timeout, q).unwrap(),
                -300.0 * f64::ln(1.0 - q),
                1e-6,
            );
        }
    }
}

#[test]
fn infinite_figures_are_errors_or_absent() {
    let heavy = Parametric::pareto(200.0, 1.5).unwrap();
    let never = TimeoutModel::new(&heavy).evaluate(f64::INFINITY).unwrap();
    near(never.expected_latency_s, 600.0, 1e-6);
    assert_eq!(never.std_dev_s, None);
    assert!(matches!(
        TimeoutModel::new(&heavy).evaluate(199.0),
        Err(Error::NeverStarts { .. })
    ));
    let lossy = heavy.with_outliers(0.1).unwrap();
    assert!(matches!(
        TimeoutModel::new(&lossy).evaluate(f64::INFINITY),
        Err(Error::NeverStarts { .. })
    ));
    assert_eq!(lossy.quantile(0.95), None);
}

#[test]
fn bad_parameters_are_refused() {
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let good = || Parametric::exponential(1.0).unwrap();
        assert!(Parametric::weibull(bad, 1.0).is_err() && Parametric::uniform(0.0, bad).is_err());
        assert!(good().with_shift(bad).is_err() && good().with_outliers(bad).is_err());
        assert!(
            Parametric::mixture([(bad, good())]).is_err() && Retry::new().with_cost(bad).is_err()
        );
    }
    assert!(Parametric::mixture([]).is_err());
}
