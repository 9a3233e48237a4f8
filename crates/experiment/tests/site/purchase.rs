//! What to buy, against trying every combination.

use gridloom_cluster::{Dependency, NodeType, Partition, Site};
use gridloom_experiment::batch::Results;
use gridloom_experiment::capacity::Sla;
use gridloom_experiment::site::{Factory, Question, Scenario, Workload};

use crate::{HOUR, busy_site, job};

const PRICES: [(&str, f64); 3] = [("big", 7.0), ("cpu", 3.0), ("gpu", 5.0)];

fn offering() -> Question {
    PRICES.into_iter().fold(
        Question::new().with_replications(2),
        |question, (name, price)| question.with_price(name, price),
    )
}

/// The price and the plain replay of every addition that costs at most `most`.
fn every_combination(scenario: &Scenario, most: f64) -> Vec<(f64, Results)> {
    let mut sites = vec![(0.0, scenario.clone().with_fidelity(false))];
    for (name, price) in PRICES {
        let more = |(spent, site): &(f64, Scenario)| {
            let mut larger = site.clone();
            larger.site.add_nodes(name, 1).unwrap();
            (spent + price <= most).then_some((spent + price, larger))
        };
        sites = sites
            .into_iter()
            .flat_map(|start| std::iter::successors(Some(start), more))
            .collect();
    }
    sites
        .into_iter()
        .map(|(price, site)| (price, site.run().unwrap().pool))
        .collect()
}

fn mean(run: &Results) -> f64 {
    run.summary.mean_wait_s.unwrap()
}

#[test]
fn the_cheapest_purchase_is_that_of_trying_every_combination() {
    for seed in 0..4 {
        let scenario = busy_site(seed);
        let plan = offering()
            .with_sla(Sla::mean(60.0))
            .answer(&scenario)
            .unwrap();
        let purchase = plan.purchase.unwrap();
        let best = purchase.best.unwrap();
        let keeping = every_combination(&scenario, best.price)
            .into_iter()
            .filter(|(_, run)| mean(run) <= 60.0);
        assert_eq!(
            keeping.map(|(price, _)| price).reduce(f64::min),
            Some(best.price),
            "seed {seed}"
        );
        assert!(purchase.exhaustive && best.price > 0.0 && plan.present.meets_sla == Some(false));
        assert!(
            purchase
                .runners_up
                .iter()
                .all(|other| other.price >= best.price && other.after.wait_s <= 60.0)
        );
    }
}

#[test]
fn the_best_use_of_a_budget_is_that_of_trying_every_combination() {
    for seed in 0..3 {
        let scenario = busy_site(seed);
        let best = offering()
            .with_budget(17.0)
            .answer(&scenario)
            .unwrap()
            .purchase
            .unwrap()
            .best
            .unwrap();
        let shortest = every_combination(&scenario, 17.0)
            .iter()
            .map(|(_, run)| mean(run))
            .reduce(f64::min);
        assert!(best.price <= 17.0);
        assert_eq!(Some(best.after.mean_wait_s), shortest, "seed {seed}");
    }
}

#[test]
fn a_search_among_too_many_combinations_finds_the_known_answer_and_admits_its_limit() {
    // Each partition gets a burst that starts at once only if it has a node for every job.
    let bursts = [("big", 41), ("cpu", 150), ("gpu", 23)];
    let site = bursts.iter().fold(Site::new("apart"), |site, &(name, _)| {
        site.with_node_type(NodeType::new(name, 1, 1))
            .with_partition(Partition::new(name, [name]))
    });
    let jobs = bursts.iter().flat_map(|&(name, count)| {
        (0..count).map(move |id| job(id, 0.0, HOUR, 1).with_partition(name))
    });
    let scenario =
        Scenario::new(Workload::new(jobs), site).with_policy("fill-in".parse::<Factory>().unwrap());
    let plan = offering()
        .with_sla(Sla::mean(0.0))
        .answer(&scenario)
        .unwrap();
    assert!(
        plan.describe_certainty()
            .concat()
            .contains("too many combinations")
    );
    let purchase = plan.purchase.unwrap();
    assert!(purchase.best.unwrap().add.into_values().eq([40, 149, 22]));
    assert!(purchase.replays <= 200, "{}", purchase.replays);
}

#[test]
fn a_level_for_each_class_is_stricter_than_one_overall() {
    let mut scenario = busy_site(1);
    let by_partition = scenario.jobs.jobs().iter().cloned().map(|mut job| {
        job.base.class = job.partitions.first().cloned();
        job
    });
    scenario.jobs = Workload::new(by_partition);
    let best = |sla: &str| {
        offering()
            .with_sla(sla.parse().unwrap())
            .answer(&scenario)
            .unwrap()
            .purchase
            .unwrap()
            .best
            .unwrap()
    };
    let (each, overall) = (best("p90:5m"), best("p90:5m:overall"));
    assert!(
        each.price >= overall.price
            && each.after.limiting_class.is_some()
            && overall.after.limiting_class.is_none()
    );
    each.add
        .iter()
        .for_each(|(name, &count)| scenario.site.add_nodes(name, count).unwrap());
    assert!(
        scenario
            .run()
            .unwrap()
            .pool
            .classes
            .iter()
            .all(|class| class.wait_s.unwrap().p90 <= 300.0)
    );
}

#[test]
fn where_no_purchase_helps_the_answer_says_why() {
    let site = Site::new("one").with_node_type(NodeType::new("cpu", 1, 4));
    let chain =
        (1..9).map(|id| job(id, 0.0, HOUR, 1).with_dependency(Dependency::Ended((id - 1).into())));
    let mut limited = Scenario::new(
        Workload::new((0..9).map(|id| job(3 * id, 0.0, HOUR, 1).with_qos("normal"))),
        site.clone(),
    );
    limited
        .site
        .qos
        .push(gridloom_cluster::site::Qos::new("normal"));
    limited.site.set("qos.normal.per_user.jobs", "1").unwrap();
    let mut elsewhere = busy_site(1);
    elsewhere.policy = None;
    for (scenario, reason) in [
        (Scenario::new(Workload::new(chain), site), "dependencies"),
        (limited, "limits"),
        (elsewhere, "not on offer"),
    ] {
        let plan = Question::new()
            .with_replications(2)
            .with_sla(Sla::mean(10.0))
            .with_price("cpu", 1.0)
            .answer(&scenario)
            .unwrap();
        assert!(
            plan.describe().starts_with("No purchase") && plan.describe().contains(reason),
            "{}",
            plan.describe()
        );
        assert_eq!(plan.purchase.unwrap().best, None);
    }
}

#[test]
fn a_site_that_keeps_the_level_needs_nothing_and_a_bad_question_is_refused() {
    let (scenario, lax) = (busy_site(1), Sla::mean(100.0 * HOUR));
    let purchase = offering()
        .with_sla(lax)
        .answer(&scenario)
        .unwrap()
        .purchase
        .unwrap();
    assert_eq!((purchase.best.unwrap().price, purchase.replays), (0.0, 1));
    for (question, fault) in [
        (offering(), "service level or a budget"),
        (offering().with_sla(lax).with_price("gpus", 1.0), "gpus"),
        (offering().with_sla(lax).with_price("gpu", 0.0), "above 0"),
        (offering().with_budget(f64::NAN), "above 0"),
        (
            offering().with_budget(1e30),
            "more nodes than a site can have",
        ),
        (Question::new().with_growth(0.1), "service level"),
    ] {
        let error = question.answer(&scenario).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn the_limit_on_offers_holds_for_those_of_the_site_too() {
    let mut scenario = busy_site(1);
    let more = (0..Question::MAX_TYPES).map(|number| NodeType::new(format!("t{number}"), 0, 4));
    scenario.site.node_types.extend(more);
    let error = Question::new().with_sla(Sla::mean(1.0)).answer(&scenario);
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("19 node types are on offer")
    );
}
