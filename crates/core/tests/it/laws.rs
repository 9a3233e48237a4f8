use gridloom_core::Law;

#[test]
fn means_and_scaling_follow_the_textbook() {
    for (text, mean) in [
        ("constant(4)", 4.0),
        ("uniform(2, 6)", 4.0),
        ("two-stage(0, 2, 10, 0.75)", 2.25),
        ("exponential(3)", 3.0),
        ("poisson(3)", 3.0),
        ("log-normal(1, 2)", std::f64::consts::E.powi(2)),
        ("weibull(2, 2)", std::f64::consts::PI.sqrt()),
        ("weibull(0.25, 1)", 24.0),
        ("gamma(2.5, 4)", 10.0),
        ("empirical(1, 2, 9)", 4.0),
        ("normal(0, 1)", std::f64::consts::FRAC_2_PI.sqrt()),
        // 1 + φ(1) / Φ(1), from the tables.
        (
            "normal(1, 1)",
            1.0 + 0.241_970_724_519_143_37 / 0.841_344_746_068_542_9,
        ),
        ("normal(80, 10)", 80.0),
        ("normal(5, 0)", 5.0),
        ("triangular(1, 2, 9)", 4.0),
        ("pareto(3, 2)", 3.0),
        ("erlang(3, 6)", 6.0),
        ("log-uniform(1, 2)", std::f64::consts::LOG2_E),
        ("log-uniform(2, 2)", 2.0),
    ] {
        let law: Law = text.parse().unwrap();
        assert_eq!(law.to_string(), text);
        assert!((law.mean() / mean - 1.0).abs() < 1e-12, "{text}");
        assert!(
            (law.scaled(3.0).mean() / mean - 3.0).abs() < 1e-11,
            "{text}"
        );
    }
}

#[test]
fn a_bad_law_names_its_fault() {
    for (text, fault) in [
        ("cauchy(0, 1)", "unknown law"),
        ("triangular(1, 5, 3)", "rising order"),
        ("pareto(1, 2)", "must exceed 1"),
        ("erlang(2.5, 1)", "whole number"),
        ("log-uniform(0, 1)", "positive"),
        ("uniform(1)", "uniform(min, max)"),
        ("uniform(2, 1)", "must not exceed"),
        ("Two_Stage(1, 2, 3, 50)", "between 0 and 1"),
        ("exponential(-1)", "not negative"),
        ("nan", "finite"),
        ("gamma(0, 1)", "positive"),
        ("weibull(0.001, 1)", "too large"),
        ("exponential(x)", "expected a number"),
    ] {
        let message = text.parse::<Law>().unwrap_err().to_string();
        assert!(message.contains(fault), "{text}: {message}");
    }
}
