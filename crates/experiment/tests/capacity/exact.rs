use std::collections::HashMap;

use gridloom_core::units::HOUR;
use gridloom_experiment::batch::{ClassLoad, Horizon, Scenario};
use gridloom_experiment::capacity::Planner;
use gridloom_policy::batch::Builtin;
use gridloom_stats::{Moments, student_t_quantile};
use gridloom_workload::classes::{Class, ClassTable};

use crate::{fixture, rows};

/// A model of the table, with its rates per hour, measured over about `jobs` jobs.
fn model(parameters: &str, jobs: f64) -> Scenario {
    let numbers = |text: &str| {
        text.split(',')
            .map(|number| number.parse().unwrap())
            .collect::<Vec<f64>>()
    };
    let pairs = parameters
        .split(';')
        .map(|pair| pair.split_once('=').unwrap());
    let values: HashMap<_, _> = pairs.map(|(name, text)| (name, numbers(text))).collect();
    let class = |(index, &lambda): (usize, &f64)| {
        let width = values.get("width").map_or(1.0, |widths| widths[index]);
        match values.get("mu") {
            Some(mu) => Class::new(index as u64 + 1, lambda, mu[index], width),
            None => Class::new(1, lambda, 1.0 / values["service"][0], width)
                .with_service_law("constant(1)".parse().unwrap()),
        }
    };
    let table = ClassTable::new(values["lambda"].iter().enumerate().map(class)).unwrap();
    let horizon = Horizon::steady()
        .with_length(jobs / table.arrival_rate())
        .with_warm_up(500.0 * HOUR);
    Scenario::new(ClassLoad::new(table, horizon))
        .with_policy(Builtin::Fcfs)
        .with_nodes(values["nodes"][0] as u32)
}

#[test]
#[ignore = "slow"]
fn exact_waits_are_met_within_four_standard_errors() {
    const RUNS: usize = 40;
    let t = student_t_quantile(0.975, RUNS as f64 - 1.0).unwrap();
    let rows = rows(fixture("capacity/exact.tsv"));
    assert_eq!(rows.len(), 8);
    for row in rows {
        let class = usize::from(row["class"] == "2");
        let check = |name: &str, found: f64, error: f64| {
            let exact: f64 = row[name].parse().unwrap();
            println!(
                "{} {name}: {:.2} errors off, error {:.2}%",
                row["parameters"],
                (found - exact) / error,
                100.0 * error / exact
            );
            assert!(
                (found - exact).abs() < 4.0 * error && error < 0.02 * exact,
                "{name} {found} ± {error}: {row:?}"
            );
        };
        // Waits on the large pool stay correlated over more jobs.
        let jobs = if row["parameters"].starts_with("nodes=20") {
            120_000.0
        } else {
            50_000.0
        };
        let scenario = model(&row["parameters"], jobs);
        let mut planner = Planner::new(&scenario)
            .unwrap()
            .with_precision(0.0)
            .with_max_replications(RUNS);
        let waits = planner
            .check(scenario.nodes.unwrap(), None)
            .unwrap()
            .pool
            .classes
            .remove(class);
        check(
            "mean_wait",
            waits.mean.value_s / HOUR,
            waits.mean.half_width() / t / HOUR,
        );
        check(
            "p95_wait",
            waits.percentile.value_s / HOUR,
            waits.percentile.half_width() / t / HOUR,
        );

        let waited = |seed| {
            model(&row["parameters"], jobs / 4.0)
                .with_seed(seed)
                .run()
                .unwrap()
                .classes[class]
                .waited_pct
                .unwrap()
        };
        let shares: Moments = (0..20).map(|seed| waited(seed) / 100.0).collect();
        check(
            "p_wait",
            shares.mean().unwrap(),
            shares.std_error().unwrap(),
        );
    }
}

#[test]
#[ignore = "slow"]
fn intervals_cover_the_truth_as_often_as_they_claim() {
    // M/M/4 at a load of 3, by Erlang's C formula.
    let (mean, p95) = (0.509_433_962 * HOUR, 2.321_277_226 * HOUR);
    let (mut means, mut percentiles) = (0, 0);
    for seed in 0..200 {
        let scenario = model("nodes=4;lambda=3;mu=1", 4000.0).with_seed(seed);
        let answer = Planner::new(&scenario)
            .unwrap()
            .with_confidence(0.8)
            .with_max_replications(10)
            .check(4, None)
            .unwrap();
        let waits = answer.pool.overall.unwrap();
        means += u32::from((waits.mean.low()..waits.mean.high()).contains(&mean));
        percentiles += u32::from((waits.percentile.low()..waits.percentile.high()).contains(&p95));
    }
    println!("{means} and {percentiles} of 200");
    // 160 are expected, with a standard deviation of 5.7.
    assert!(
        (142..=178).contains(&means) && (142..=178).contains(&percentiles),
        "{means} {percentiles}"
    );
}
