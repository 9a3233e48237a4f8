use gridloom_latency::fit::{Family, fit, fit_all};
use gridloom_latency::{Empirical, Error, LatencyLaw, Outcome, Parametric};

use crate::near;

/// Probes at evenly spaced quantiles of `law`, cancelled at 1,500 s.
fn probes(law: &Parametric) -> Empirical {
    let outcome = |i| match law.quantile((f64::from(i) + 0.5) / 1000.0) {
        Some(latency) if latency <= 1500.0 => Outcome::Completed(latency),
        _ => Outcome::Cancelled(1500.0),
    };
    Empirical::from_outcomes((0..1000).map(outcome)).unwrap()
}

#[test]
fn each_family_recovers_its_own_law_through_a_cut_off() -> Result<(), Error> {
    let modes = [
        (0.6, Parametric::log_normal(200.0, 0.2)?),
        (0.4, Parametric::log_normal(900.0, 0.15)?),
    ];
    for (family, law) in [
        (Family::Exponential, Parametric::exponential(600.0)?),
        (Family::Uniform, Parametric::uniform(100.0, 700.0)?),
        (Family::LogNormal, Parametric::log_normal(500.0, 1.0)?),
        (Family::Weibull, Parametric::weibull(2.0, 400.0)?),
        (Family::Pareto, Parametric::pareto(200.0, 1.5)?),
        (Family::Lomax, Parametric::lomax(600.0, 2.5)?),
        (
            Family::ShiftedExponential,
            Parametric::exponential(300.0)?.with_shift(100.0)?,
        ),
        (
            Family::ShiftedLogNormal,
            Parametric::log_normal(275.0, 0.5)?.with_shift(60.0)?,
        ),
        (
            Family::ShiftedWeibull,
            Parametric::weibull(0.7, 300.0)?.with_shift(100.0)?,
        ),
        (
            Family::ShiftedLomax,
            Parametric::lomax(600.0, 2.5)?.with_shift(100.0)?,
        ),
        (Family::LogNormalMixture, Parametric::mixture(modes)?),
    ] {
        let found = fit(&probes(&law.with_outliers(0.17)?), family)?;
        assert!(found.distance < 0.002, "{found:?}");
        near(found.law.survival(f64::INFINITY), 0.17, 0.005);
        assert_eq!(found.law.cut_off(), Some(1500.0));
    }
    Ok(())
}

#[test]
fn the_true_family_ranks_first_and_a_wrong_one_fits_badly() {
    let fits = fit_all(&probes(&Parametric::log_normal(300.0, 0.4).unwrap()));
    assert_eq!(fits[0].family, Family::LogNormal);
    assert!(
        fits.iter()
            .any(|fit| fit.family == Family::Exponential && fit.distance > 0.2)
    );
}

#[test]
fn a_few_distinct_values_fit_nothing() {
    assert_eq!(fit_all(&Empirical::new([0.0, 0.0, 5.0], 1).unwrap()), []);
}
