use gridloom_batch::Rules;
use gridloom_core::Job;
use gridloom_experiment::batch::{ClassLoad, Factory, GroupBy, Scenario, Trace, TraceFile};
use gridloom_experiment::capacity::{Answer, Planner, Sla, Status};
use gridloom_policy::batch::{Builtin, Decisions, Policy, Pool};
use gridloom_workload::classes::{Class, ClassTable};

use crate::{fixture, table_1};

fn classes(classes: impl IntoIterator<Item = Class>, horizon: &str) -> Scenario {
    Scenario::new(ClassLoad::new(
        ClassTable::new(classes).unwrap(),
        horizon.parse().unwrap(),
    ))
    .with_policy(Builtin::FillIn)
}

fn mixed() -> Scenario {
    classes(
        [
            Class::new("narrow", 6.0, 2.0, 1.0),
            Class::new("wide", 0.5, 1.0, 4.0),
        ],
        "steady:200h:20h",
    )
}

fn search(scenario: &Scenario, sla: &str) -> Answer {
    Planner::new(scenario)
        .unwrap()
        .with_max_replications(10)
        .search(&sla.parse().unwrap())
        .unwrap()
}

fn sizes(answer: &Answer) -> Vec<u32> {
    answer.tried.iter().map(|pool| pool.nodes).collect()
}

#[test]
fn limits_read_back_from_their_text() {
    for text in ["mean:10m", "p95:0s", "p99.9:90s:overall"] {
        assert_eq!(text.parse::<Sla>().unwrap().to_string(), text);
    }
    for text in [
        "",
        "mean",
        "10m",
        "p0:1m",
        "p100:1m",
        "pnan:1m",
        "mean:-1m",
        "max:1m",
        "mean:1m:x",
    ] {
        assert!(text.parse::<Sla>().is_err(), "{text}");
    }
}

#[test]
fn the_answer_follows_erlangs_formula() {
    // At a load of 3, Erlang's C is 0.509, 0.236, 0.099 and 0.038 on 4 to 7 nodes. The means are
    // then 31, 7.1, 2.0 and 0.56 minutes, and the 95th percentiles 139, 47, 14 and 0.
    let scenario = classes([Class::new("A", 3.0, 1.0, 1.0)], "steady:1000h:20h");
    for (sla, nodes) in [
        ("mean:15m", 5),
        ("mean:4m", 6),
        ("p95:80m", 5),
        ("p95:0s", 7),
    ] {
        assert_eq!(search(&scenario, sla).pool.nodes, nodes, "{sla}");
    }
}

#[test]
fn the_answer_comes_with_its_neighbours_range_and_limiting_class() {
    let answer = search(&mixed(), "mean:5m");
    let (nodes, (low, high)) = (answer.pool.nodes, answer.plausible_nodes.unwrap());
    assert_eq!(answer.limiting_class, Some("wide".into()));
    assert!(
        (low..=high).contains(&nodes)
            && (nodes - 2..=nodes + 2).all(|size| sizes(&answer).contains(&size))
    );
    for pool in &answer.tried {
        assert_eq!(pool.meets_sla, Some(pool.nodes >= nodes));
        assert_eq!(pool.classes[1].mean.high() <= 300.0, pool.nodes >= high);
        // Common random numbers: every pool saw the same jobs.
        assert_eq!(pool.classes[1].jobs, answer.pool.classes[1].jobs);
    }
    assert!(search(&mixed(), "mean:5m:overall").pool.nodes < nodes);
}

#[test]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| search(&mixed(), "p90:5m"))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn replications_stop_at_the_precision_or_the_cap() {
    let check = |precision| {
        Planner::new(&mixed())
            .unwrap()
            .with_precision(precision)
            .with_max_replications(40)
            .check(8, None)
            .unwrap()
    };
    let (loose, tight) = (check(0.25), check(0.01));
    assert!(
        loose.precision_pct <= Some(25.0)
            && loose.pool.replications < 40
            && loose.warnings.is_empty(),
        "{loose:?}"
    );
    assert_eq!(tight.pool.replications, 40);
    assert!(tight.warnings[0].contains("the cap of 40 replications"));
}

#[test]
fn double_intensity_overloads_120_nodes() {
    let mut planner = Planner::new(&table_1("steady", "fill-in").with_intensity(2.0)).unwrap();
    let answer = planner.check(120, Some(&Sla::mean(900.0))).unwrap();
    assert_eq!(
        (
            answer.pool.status,
            answer.pool.meets_sla,
            &answer.pool.overall
        ),
        (Status::Overloaded, Some(false), &None)
    );
    assert!(answer.describe().contains("no steady state"));
}

#[test]
fn a_pool_that_strands_nodes_is_seen_to_grow() {
    // Five nodes hold one job of width 3 at a time, and 1.4 are offered.
    let scenario = classes([Class::new("A", 1.4, 1.0, 3.0)], "steady:500h:20h");
    let answer = search(&scenario, "mean:1000h");
    assert_eq!(answer.pool.nodes, 6);
    assert!(
        answer
            .warnings
            .iter()
            .any(|warning| warning.contains("still growing")),
        "{answer:?}"
    );
}

#[test]
fn a_trace_is_replayed_to_the_smallest_pool() {
    let trace = TraceFile::new(fixture("traces/cluster.swf"))
        .with_group_by(GroupBy::Queue)
        .load()
        .unwrap();
    let scenario = Scenario::new(trace);
    let answer = search(&scenario, "mean:5m:overall");
    let wait = |nodes| {
        scenario
            .clone()
            .with_nodes(nodes)
            .run()
            .unwrap()
            .summary
            .mean_wait_s
            .unwrap()
    };
    assert!(wait(answer.pool.nodes) <= 300.0 && wait(answer.pool.nodes - 1) > 300.0);
    let mean = answer.pool.overall.unwrap().mean;
    assert!((mean.value_s - wait(answer.pool.nodes)).abs() < 1e-6 && mean.low() < mean.value_s);
}

#[test]
fn the_widest_job_bounds_the_answer() {
    let answer = search(
        &Scenario::new(Trace::new([Job::new(1, 0.0)
            .with_run_time(5.0)
            .with_processors(7)])),
        "mean:1m",
    );
    assert_eq!(
        (answer.pool.nodes, answer.plausible_nodes),
        (7, Some((7, 7)))
    );
    assert_eq!(
        answer.warnings,
        ["the widest job sets this size, not the limit"]
    );
}

#[test]
fn neighbours_are_checked_where_waits_do_not_fall_steadily() {
    /// Runs one job at a time on a pool of odd size.
    struct Moody;
    impl Policy for Moody {
        fn schedule(&mut self, pool: &Pool, decisions: &mut Decisions) {
            let most = if pool.nodes() % 2 == 1 {
                1 - pool.running().len()
            } else {
                usize::MAX
            };
            pool.queue()
                .take(most)
                .for_each(|job| _ = decisions.try_start(job));
        }
    }
    let jobs = (0..4).map(|id| Job::new(id, 0.0).with_run_time(60.0).with_processors(1));
    let scenario = Scenario::new(Trace::new(jobs).with_processors(10))
        .with_policy(Factory::new("moody", || Moody));
    let answer = search(&scenario, "mean:0s");
    assert_eq!(answer.pool.nodes, 4);
    assert!(
        answer.warnings[0].ends_with("miss the limit: 5, 7, 9"),
        "{:?}",
        answer.warnings
    );
}

#[test]
fn the_impossible_is_refused() {
    let delayed = mixed().with_rules(Rules::new().with_allocation_delay(61.0));
    let error = Planner::new(&delayed)
        .unwrap()
        .search(&Sla::mean(60.0))
        .unwrap_err();
    assert!(error.to_string().contains("allocation delay"));
    assert!(Planner::new(&Scenario::new(Trace::new([Job::new(1, 0.0)]))).is_err());
    assert!(
        Planner::new(&mixed())
            .unwrap()
            .with_confidence(95.0)
            .check(9, None)
            .is_err()
    );
}

#[test]
fn what_ifs_vary_one_thing_each() {
    let mut planner = Planner::new(&mixed()).unwrap().with_max_replications(4);
    let answer = planner.check(9, None).unwrap();
    let what_ifs = planner.what_ifs(&answer).unwrap();
    let waits: Vec<_> = what_ifs
        .against_pool
        .iter()
        .filter_map(|pool| Some(pool.overall.as_ref()?.mean.value_s))
        .collect();
    assert!(waits.len() > 5 && waits.is_sorted_by(|a, b| a >= b));
    let doubled = what_ifs.against_intensity.last().unwrap();
    assert_eq!(
        (doubled.intensity, doubled.status),
        (2.0, Status::Overloaded)
    );
    let wide = &what_ifs.against_class[1];
    assert_eq!(
        (&wide.class, &wide.points[0]),
        (&"wide".into(), &answer.pool)
    );
    assert_eq!(wide.points[4].offered_load_nodes.map(f64::round), Some(7.0));
    assert_eq!(wide.points[4].classes[0].jobs, answer.pool.classes[0].jobs);
}
