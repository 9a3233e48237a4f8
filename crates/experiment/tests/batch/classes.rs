use gridloom_batch::Rules;
use gridloom_core::units::{DAY, HOUR};
use gridloom_core::{JobOutcome, Law, PoolUnit};
use gridloom_experiment::batch::{ClassLoad, Error, Factory, Horizon, Scenario, Source, TraceFile};
use gridloom_workload::classes::{Class, ClassTable, Rounding};

use crate::fixture;

fn table_1(horizon: &str) -> Scenario {
    Scenario::new(
        Source::open(
            TraceFile::new(fixture("classes/lu-2006.csv")),
            horizon.parse().ok(),
        )
        .unwrap(),
    )
}

fn submits(scenario: &Scenario) -> Vec<f64> {
    let mut submits = Vec::new();
    scenario
        .run_observed(|job: &JobOutcome| submits.push(job.submit))
        .unwrap();
    submits.sort_by(f64::total_cmp);
    submits
}

#[test]
fn horizons_and_policies_read_back_from_their_text() {
    for text in [
        "steady",
        "steady:5000h",
        "steady::90s",
        "steady:1h:0s",
        "10h",
        "90m",
        "0.5s",
        "daily:10h",
        "daily:8h:240h:48h",
    ] {
        assert_eq!(text.parse::<Horizon>().unwrap().to_string(), text);
    }
    assert_eq!(
        "Window:600m".parse::<Horizon>().unwrap(),
        Horizon::window(10.0 * HOUR)
    );
    for text in [
        "",
        "stedy",
        "0h",
        "-1h",
        "window",
        "10h:1h",
        "window:1h:1h",
        "daily:25h",
        "steady:x",
        "steady:1h:1h:1h",
        "1e300",
    ] {
        assert!(text.parse::<Horizon>().is_err(), "{text}");
    }
    assert_eq!(
        "FairShare:1d".parse::<Factory>().unwrap().name(),
        "fair-share:24h"
    );
    for text in ["fair-share:0s", "easy:1d", "eazy"] {
        assert!(text.parse::<Factory>().is_err(), "{text}");
    }
}

#[test]
fn a_class_table_needs_a_horizon() {
    let opened = Source::open(TraceFile::new(fixture("classes/lu-2006.csv")), None);
    assert!(matches!(opened, Err(Error::NoHorizon)));
}

#[test]
fn each_horizon_measures_its_own_jobs() {
    // One job arrives each hour of open time, half a minute late.
    let class = Class::from_laws(
        "A",
        Law::from_parameters("constant", &[3630.0]).unwrap(),
        "exponential(60)".parse().unwrap(),
        1.0,
    );
    let scenario = |horizon: &str| {
        Scenario::new(ClassLoad::new(
            ClassTable::new([class.clone()]).unwrap(),
            horizon.parse().unwrap(),
        ))
        .with_nodes(1)
    };
    for (horizon, read, measured) in [
        ("10h", 9, 9),
        ("steady:20h:8h", 29, 20),
        ("daily:10h:2d:1d", 35, 20),
    ] {
        let results = scenario(horizon).run().unwrap();
        assert_eq!(
            (results.summary.read, results.overall.jobs),
            (read, measured),
            "{horizon}"
        );
    }
    assert!(
        submits(&scenario("daily:10h:2d:1d"))
            .iter()
            .all(|submit| submit % DAY <= 10.0 * HOUR)
    );
}

#[test]
fn the_seed_alone_decides_the_jobs() {
    let scenario = table_1("10h").with_nodes(70);
    let other = scenario
        .clone()
        .with_nodes(90)
        .with_policy("fcfs".parse::<Factory>().unwrap());
    assert_eq!(submits(&scenario), submits(&other));
    assert_ne!(submits(&scenario), submits(&scenario.with_seed(2)));
}

#[test]
fn an_overloaded_pool_has_a_window_but_no_steady_state() {
    let doubled = |horizon| table_1(horizon).with_nodes(120).with_intensity(2.0).run();
    assert!(
        matches!(doubled("steady"), Err(Error::Overloaded { offered_load, .. }) if (offered_load - 130.176).abs() < 0.01)
    );
    assert!(doubled("10h").unwrap().warnings[0].contains("overloaded"));
    assert!(doubled("daily:10h:2d:1d").unwrap().warnings.is_empty());
}

#[test]
fn the_offered_load_counts_rounding_packing_and_delays() {
    let table = ClassTable::new([Class::new("A", 2.0, 1.0, 8.25)])
        .unwrap()
        .with_unit(PoolUnit::Processors);
    let load = |rounding, rules| {
        let source = ClassLoad::new(table.clone(), Horizon::window(HOUR)).with_rounding(rounding);
        Scenario::new(source)
            .with_nodes(99)
            .with_rules(rules)
            .run()
            .unwrap()
            .offered_load_nodes
            .unwrap()
    };
    let packed = Rules::new().with_cores_per_node(8);
    for (found, expected) in [
        (load(Rounding::Nearest, Rules::new()), 16.0),
        (load(Rounding::Stochastic, packed), 2.5),
        (
            load(Rounding::Up, packed.with_release_delay(0.5 * HOUR)),
            6.0,
        ),
    ] {
        assert!((found - expected).abs() < 1e-9, "{found} {expected}");
    }
    assert!(
        table_1("10h")
            .with_nodes(9)
            .with_rules(packed)
            .run()
            .is_err()
    );
}

#[test]
fn an_endless_horizon_is_refused() {
    let error = table_1("1e12").with_nodes(99).run().unwrap_err();
    assert!(
        error.to_string().contains("the limit is 1,000,000,000"),
        "{error}"
    );
}
