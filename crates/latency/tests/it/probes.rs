//! The bundled log, against figures from exact fractions and from SciPy.

use gridloom_latency::analysis::{Analysis, Context, UpdateRule};
use gridloom_latency::{Factor, Retry, TimeoutModel};
use gridloom_stats::compare::{Anova, KruskalWallis, Pair, anova, kruskal_wallis, tukey_kramer};

use crate::{PROBES, fixture, near, rounds_to};

fn by(factor: &str) -> Context {
    Analysis::new(&PROBES).by(&factor.into()).unwrap()
}

#[test]
fn optima_by_week_broker_and_class() {
    let contexts = ["week", "broker", "class"].map(by);
    let whole = Analysis::new(&PROBES).summary().unwrap();
    let table = fixture("optima.tsv");
    assert_eq!(table.lines().count(), 20);
    for line in table.lines().skip(1) {
        let cells: Vec<&str> = line.split('\t').collect();
        let group = contexts
            .iter()
            .flat_map(|context| &context.groups)
            .find(|group| group.name.ends_with(cells[0]));
        let summary = group.map_or(&whole, |group| &group.summary);
        let best = summary.optimum;
        let mut figures = vec![
            summary.probes as f64,
            summary.completed as f64,
            summary.mean_s,
            summary.std_dev_s.unwrap(),
            best.timeout_s.unwrap(),
            best.expected_latency_s,
            best.std_dev_s.unwrap(),
        ];
        if let Some(overall) = group.map(|group| group.overall.unwrap()) {
            figures.extend([
                overall.expected_latency_s,
                overall.delta_pct.unwrap(),
                overall.excess_pct.unwrap(),
            ]);
        }
        figures
            .iter()
            .zip(&cells[1..])
            .for_each(|(&found, printed)| rounds_to(found, printed));
    }
}

#[test]
fn the_overall_curve() {
    let law = PROBES.law().unwrap();
    let model = TimeoutModel::new(&law);
    let best = model.optimum();
    near(best.expected_latency_s, 2_969_690.0 / 5442.0, 1e-10);
    assert_eq!(
        (best.near_from_s.ceil(), best.near_to_s.unwrap().floor()),
        (471.0, 575.0)
    );
    for (timeout, expected) in [
        (300.0, "824.118328"),
        (1000.0, "644.445434"),
        (10_000.0, "2573.142468"),
    ] {
        rounds_to(model.expected_latency(timeout).unwrap(), expected);
    }
    assert!(model.expected_latency(10_001.0).is_err());
    let immediate = model
        .with_retry(Retry::new().with_immediate(true))
        .optimum();
    assert_eq!(immediate.timeout_s, Some(513.0));
    rounds_to(immediate.expected_latency_s, "514.523941");
}

#[test]
fn the_bootstrap_is_near_an_independent_one() {
    let bootstrap = Analysis::new(&PROBES).bootstrap(400, 0.95).unwrap();
    let found = [
        bootstrap.timeout_interval_s,
        bootstrap.expected_latency_interval_s,
    ]
    .concat();
    for (found, (expected, slack)) in
        found
            .into_iter()
            .zip([(499.0, 5.0), (526.0, 8.0), (534.0, 2.5), (557.0, 2.5)])
    {
        near(found, expected, slack);
    }
}

#[test]
fn the_joint_optimum_leaves_slow_queues_early() {
    let joint = by("class").joint.unwrap();
    assert_eq!(joint.timeouts_s, [423.0, 522.0, 155.0]);
    rounds_to(joint.expected_latency_s, "498.951074");
    rounds_to(joint.separate_latency_s, "561.077079");
}

#[test]
fn update_rules_are_scored_on_later_weeks() {
    let validity = Analysis::new(&PROBES).validity(None).unwrap();
    let score = |rule| {
        validity
            .forward
            .iter()
            .find(|score| score.rule == rule)
            .unwrap()
            .expected_latency_s
            .unwrap()
    };
    rounds_to(score(UpdateRule::Hindsight), "545.4065");
    rounds_to(score(UpdateRule::Previous), "551.6873");
    rounds_to(score(UpdateRule::AllEarlier), "553.8465");
    let first = &validity.weeks[0];
    assert_eq!(
        [first.reference, first.shortest, first.longest].map(|it| it.unwrap().timeout_s),
        [451.0, 438.0, 599.0]
    );
    let borrowed = Analysis::new(&PROBES).validity(Some(511.0)).unwrap();
    rounds_to(
        borrowed.weeks[1].reference.unwrap().excess_pct.unwrap(),
        "2.1076",
    );
}

#[track_caller]
fn check_tests(variance: Option<Anova>, ranks: Option<KruskalWallis>, printed: &str) {
    let (variance, ranks) = (variance.unwrap(), ranks.unwrap());
    let found = [
        variance.df_between as f64,
        variance.df_within as f64,
        variance.f,
        variance.p_value,
        ranks.h,
        ranks.p_value,
    ];
    found
        .iter()
        .zip(printed.split(' '))
        .for_each(|(&found, printed)| rounds_to(found, printed));
}

#[track_caller]
fn check_pairs(pairs: &[Pair], printed: [&str; 3]) {
    assert_eq!(pairs.len(), 3);
    for (pair, printed) in pairs.iter().zip(printed) {
        let found = [pair.difference, pair.low, pair.high, pair.p_value];
        found
            .iter()
            .zip(printed.split(' '))
            .for_each(|(&found, printed)| rounds_to(found, printed));
    }
}

#[test]
fn tests_of_completed_latencies() {
    for (factor, printed) in [
        ("broker", "2 6602 3.570507 0.0281959 49.487552 1.79438e-11"),
        ("weekday", "6 6598 1.856237 0.0843992 5.558541 0.47441"),
        ("week", "11 6593 2.659491 0.00210599 134.744956 1.90267e-23"),
        ("class", "2 6602 308.289642 9.99374e-129 2314.190907 0e-300"),
    ] {
        let context = by(factor);
        check_tests(context.anova, context.kruskal_wallis, printed);
    }
    let pairs = [
        "26.873773 -13.3447 67.0923 0.260363",
        "45.357797 5.3695 85.3461 0.0214307",
        "18.484025 -21.5135 58.4816 0.52445",
    ];
    check_pairs(&by("broker").pairs, pairs);
    let logs = ["a", "b", "c"].map(|broker| {
        let log = PROBES
            .filter(&format!("broker~rb-{broker}").parse().unwrap())
            .unwrap();
        log.outcomes()
            .iter()
            .filter_map(|outcome| Some(outcome.latency()?.ln()))
            .collect::<Vec<_>>()
    });
    check_tests(
        anova(&logs),
        kruskal_wallis(&logs),
        "2 6602 15.488457 1.94617e-07 49.487552 1.79438e-11",
    );
}

#[test]
fn tests_of_timeouts() {
    let weekday = by("weekday");
    check_tests(
        weekday.weekly_anova,
        weekday.weekly_kruskal_wallis,
        "6 77 0.250568 0.957667 1.501473 0.959397",
    );
    let timeouts = ["fast", "middle", "slow"].map(|class| {
        let log = PROBES
            .filter(&format!("class={class}").parse().unwrap())
            .unwrap();
        let queues = Analysis::new(&log)
            .by(&Factor::column("CE queue"))
            .unwrap()
            .groups;
        queues
            .iter()
            .map(|queue| queue.summary.optimum.timeout_s.unwrap())
            .collect::<Vec<_>>()
    });
    check_tests(
        anova(&timeouts),
        kruskal_wallis(&timeouts),
        "2 57 130.733959 5.07062e-22 46.111682 9.70455e-11",
    );
    let pairs = [
        "-180.333333 -268.4807 -92.1859 2.2567e-05",
        "-759.533333 -876.1414 -642.9253 0e-9",
        "-579.200000 -681.6180 -476.7820 0e-9",
    ];
    check_pairs(&tukey_kramer(&timeouts, 0.95).unwrap(), pairs);
}

#[test]
fn small_groups_are_named_and_counted() {
    let context = Analysis::new(&PROBES)
        .with_min_group(1500)
        .by(&"class".into())
        .unwrap();
    assert_eq!(
        (context.left_out, context.probes_left_out),
        (vec!["slow".to_owned()], 1363)
    );
}
