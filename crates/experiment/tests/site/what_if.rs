//! Changed copies of a site, their intervals, and growth.

use gridloom_cluster::{NodeType, Outcome, Site};
use gridloom_experiment::capacity::Sla;
use gridloom_experiment::site::{Factory, Question, Scenario, Variant, Workload};

use crate::{HOUR, busy_site, job};

fn changed(scenario: &Scenario, text: &str) -> Scenario {
    text.parse::<Variant>().unwrap().of(scenario).unwrap()
}

#[test]
fn each_change_does_what_it_says() {
    let base = busy_site(1);
    assert_eq!(
        changed(&base, "add:gpu=2+retire:cpu=1").site.cores(),
        24 + 8 - 4
    );
    assert_eq!(
        changed(&base, "merge:batch,gpu").site.partitions[0].node_types,
        ["cpu", "big", "gpu"]
    );
    assert_eq!(
        changed(&base, "set:priority.age=500").site.priority.age,
        500
    );
    assert_eq!(
        changed(&base, "policy:fcfs").run().unwrap().pool.policy,
        "fcfs"
    );
    let tight = changed(&base, "time-limits:1.5");
    assert!(
        tight
            .jobs
            .jobs()
            .iter()
            .all(|job| job.base.requested_time == job.base.run_time.map(|time| 1.5 * time))
    );

    let (mut outcomes, first) = (Vec::<Outcome>::new(), base.jobs.jobs()[0].base.submit);
    changed(&base, "maintenance:1h=7d")
        .run_observed(&mut outcomes)
        .unwrap();
    let mut attempts = outcomes.iter().flat_map(|job| &job.attempts);
    assert!(attempts.all(|run| run.end <= first + HOUR || run.start >= first + 169.0 * HOUR));
    assert_eq!(
        outcomes
            .iter()
            .filter(|job| job.base.execution.is_some())
            .count(),
        80
    );
}

#[test]
fn a_change_that_cannot_be_made_is_refused() {
    for text in [
        "",
        "add:gpu",
        "add:gpu=-1",
        "grow:20",
        "grow:team/a=5%",
        "merge:batch",
        "policy:best",
    ] {
        assert!(text.parse::<Variant>().is_err(), "{text}");
    }
    for text in [
        "add:tpu=1",
        "retire:cpu=3",
        "time-limits:0.5",
        "time-limits:NaN",
        "maintenance:9d=1h",
        "grow:-5%",
        "grow:1e12%",
        "grow:account/c=5%",
        "set:priority.luck=1",
    ] {
        assert!(
            text.parse::<Variant>().unwrap().of(&busy_site(1)).is_err(),
            "{text}"
        );
    }
}

#[test]
fn growth_adds_copies_at_the_same_time_of_the_week() {
    let week = 168.0 * HOUR;
    let jobs = (0..2000).map(|id| {
        job(
            id,
            (id % 10) as f64 * week + (id % 7) as f64 * HOUR,
            60.0,
            1,
        )
        .with_account(["a", "b"][id as usize % 2])
    });
    let base = Scenario::new(Workload::new(jobs), busy_site(1).site);
    let of = |scenario: &Scenario, account: &str| {
        scenario
            .jobs
            .jobs()
            .iter()
            .filter(|job| job.account == Some(account.into()))
            .count()
    };
    let (some, more) = (
        changed(&base, "grow:account/a=30%"),
        changed(&base, "grow:account/a=200%"),
    );
    assert!((1250..1350).contains(&of(&some, "a")));
    assert_eq!((of(&some, "b"), of(&more, "a")), (1000, 3000));
    assert!(
        more.jobs
            .jobs()
            .iter()
            .all(|job| job.base.submit % week < 7.0 * HOUR && job.base.submit < 10.0 * week)
    );
    assert!(
        some.jobs
            .jobs()
            .iter()
            .all(|job| more.jobs.jobs().contains(job))
    );
}

#[test]
fn a_difference_is_told_from_chance() {
    let variants =
        ["add:gpu=2+add:big=2", "add:cpu=0", "retire:big=1"].map(|text| text.parse().unwrap());
    let question = variants.into_iter().fold(
        Question::new().with_sla(Sla::mean(100.0 * HOUR)),
        Question::with_variant,
    );
    let (scenario, plan) = (busy_site(2), question.answer(&busy_site(2)).unwrap());
    assert_eq!(
        Some(plan.present.mean_wait_s),
        scenario.run().unwrap().pool.summary.mean_wait_s
    );
    assert!(plan.present.wait_range_s.0 < plan.present.wait_range_s.1 && plan.purchase.is_none());
    let [larger, same, narrower] = [0, 1, 2].map(|index| &plan.what_ifs[index].standing);
    assert!(
        larger
            .change
            .is_some_and(|change| !change.within_chance && change.interval_s.1 < 0.0)
    );
    // Paired replications of an unchanged site differ by nothing at all.
    assert!(
        same.change
            .is_some_and(|change| change.within_chance && change.interval_s == (0.0, 0.0))
    );
    // Turning the wide jobs away is no way to keep a service level.
    assert!(narrower.rejected > 0 && narrower.wait_s < 100.0 * HOUR);
    assert_eq!(
        (narrower.meets_sla, narrower.kept_in, larger.kept_in),
        (Some(false), Some(0), Some(10))
    );
}

#[test]
fn the_level_is_lost_when_growth_fills_the_machine() {
    // Twenty of forty cores are in use at all times, so waits explode as the jobs double.
    let jobs = (0..3000).map(|id| job(id, 30.0 * id as f64, 600.0, 1));
    let site = Site::new("half full").with_node_type(NodeType::new("cpu", 1, 40));
    let scenario =
        Scenario::new(Workload::new(jobs), site).with_policy("fcfs".parse::<Factory>().unwrap());
    let question = Question::new()
        .with_replications(2)
        .with_sla(Sla::mean(300.0))
        .with_growth(0.25);
    let headroom = question.answer(&scenario).unwrap().headroom.unwrap();
    assert!((80.0..=110.0).contains(&headroom.spare_pct), "{headroom:?}");
    assert!((1.25_f64.powf(headroom.years) - 1.0 - headroom.spare_pct / 100.0).abs() < 1e-9);
}
