use gridloom_core::units::{DAY, HOUR};
use gridloom_core::{Job, Label, PoolUnit};
use gridloom_stats::kmeans::Start;
use gridloom_workload::classes::{
    Class, ClassTable, DailyWindow, Finder, Log, RateMethod, Scaling, Workload,
};
use proptest::prelude::*;

use crate::{assert_near, config};

fn log_of(jobs: &[(f64, f64, f64)]) -> Log {
    let mut log = Log::new(PoolUnit::Processors);
    for &(hour, run_time, width) in jobs {
        log.push(hour * HOUR, Some(run_time), Some(width)).unwrap();
    }
    log
}

fn planted(days: f64) -> Vec<Job> {
    let class = |name, rate, services, width| {
        Class::new(name, rate, services, width)
            .with_service_law("log-normal(1, 0.3)".parse().unwrap())
    };
    let classes = [
        class("A", 12.0, 60.0, 1.0),
        class("B", 6.0, 4.0, 64.0),
        class("C", 4.0, 0.2, 4.0),
    ];
    let workload = Workload::new(ClassTable::new(classes).unwrap())
        .with_daily_window(DailyWindow::OFFICE_HOURS);
    workload
        .jobs(5)
        .take_while(|job| job.submit < days * DAY)
        .collect()
}

#[test]
fn planted_classes_are_found_from_either_start() {
    let jobs = planted(8.0);
    let log = Log::from_jobs(jobs.clone()).unwrap();
    for start in [Start::default(), Start::ScrambledMidpoints] {
        let found = Finder::new()
            .with_start(start)
            .with_max_classes(7)
            .with_restarts(4)
            .find(&log)
            .unwrap();
        assert_eq!(found.knee, 3);
        assert_eq!(found.features, ["processors", "elapsed"]);
        for (job, &label) in jobs.iter().zip(&found.labels) {
            assert_eq!(job.class.as_ref(), Some(&found.classes[label].name));
        }
        for (class, (rate, services)) in
            found
                .classes
                .iter()
                .zip([(12.0, 60.0), (6.0, 4.0), (4.0, 0.2)])
        {
            let error = (class.jobs as f64).sqrt().recip();
            assert_near(class.arrivals_per_hour / rate, 1.0, 4.0 * error);
            assert_near(class.services_per_hour / services, 1.0, 4.0 * 0.31 * error);
        }
        assert_eq!(found.warnings, [""; 0]);
        assert_eq!(found.fit_curve[0].unexplained_pct, 100.0);
    }
}

#[test]
fn only_gaps_within_one_days_peak_are_averaged() {
    // Gaps of 1 h and 2 h on the first day and 3 h on the second; 07:00 and 19:00 are off-peak.
    let log = log_of(&[
        (7.0, 9999.0, 50.0),
        (9.0, 600.0, 1.0),
        (10.0, 1200.0, 2.0),
        (12.0, 1800.0, 3.0),
        (19.0, 9999.0, 50.0),
        (24.0 + 8.0, 2400.0, 4.0),
        (24.0 + 11.0, 3000.0, 5.0),
    ]);
    let finder = Finder::new().with_classes(1);
    let found = finder.find(&log).unwrap();
    assert_eq!(found.table.classes(), [Class::new("A", 0.5, 2.0, 3.0)]);
    assert_eq!(
        (
            found.peak_hours,
            found.classes[0].jobs,
            found.classes[0].peak_jobs
        ),
        (13.0, 7, 5)
    );
    assert_near(found.measured_load_nodes, 33_000.0 / (13.0 * HOUR), 1e-12);

    let kept = finder
        .with_rate_method(RateMethod::Count)
        .with_weighted_widths(true)
        .find(&log)
        .unwrap();
    assert_near(kept.classes[0].arrivals_per_hour, 5.0 / 13.0, 1e-6);
    assert_near(kept.offered_load_nodes, kept.measured_load_nodes, 1e-5);
}

#[test]
fn bursts_mislead_the_gap_method_and_it_says_so() {
    let bursts: Vec<_> = (0..50)
        .map(|job| {
            (
                f64::from(job / 5) * 24.0 + 9.0 + f64::from(job % 5) / 60.0,
                60.0,
                1.0,
            )
        })
        .collect();
    let found = Finder::new().find(&log_of(&bursts)).unwrap();
    assert_eq!(found.classes[0].arrivals_per_hour, 60.0);
    assert!(
        found.warnings[0].contains("prefer counted rates"),
        "{:?}",
        found.warnings
    );
}

#[test]
fn a_stray_early_job_is_flagged_for_diluting_the_rates() {
    let jobs: Vec<_> = [0, 80, 81, 82, 90]
        .map(|hour| (f64::from(hour), 60.0, 1.0))
        .into();
    let found = Finder::new().find(&log_of(&jobs)).unwrap();
    assert!(found.warnings[0].starts_with("75% of the peak hours fall in days without a job"));
}

#[test]
fn weekends_can_be_left_out() {
    // 5 January 1970 was a Monday. One job an hour, for two weeks.
    let jobs: Vec<_> = (0..=14 * 24)
        .map(|hour| (4.0 * 24.0 + f64::from(hour), 60.0, 1.0))
        .collect();
    let finder = Finder::new().with_weekdays_only(true);
    let found = finder.find(&log_of(&jobs).with_dates(true)).unwrap();
    assert_eq!((found.peak_hours, found.classes[0].peak_jobs), (100.0, 100));
    assert!(
        finder
            .find(&log_of(&jobs))
            .unwrap_err()
            .to_string()
            .contains("no dates")
    );
}

#[test]
fn a_category_separates_jobs_that_are_otherwise_alike() {
    let mut log = Log::new(PoolUnit::Nodes);
    for index in 0..40 {
        let kind = Label::from(if index % 4 == 0 { "gpu" } else { "cpu" });
        let mut entry = log
            .push(9.0 * HOUR + f64::from(index), Some(5.0), Some(1.0))
            .unwrap();
        entry
            .category("resource_type", Some(kind))
            .quantity("records", (index < 3).then_some(1.0));
    }
    for scaling in [Scaling::Log, Scaling::Standard, Scaling::Range] {
        let found = Finder::new().with_scaling(scaling).find(&log).unwrap();
        let mut sizes: Vec<_> = found.classes.iter().map(|class| class.jobs).collect();
        sizes.sort();
        assert_eq!(
            (sizes, found.features),
            (vec![10, 30], vec!["resource_type".to_owned()])
        );
        assert_eq!(
            found.warnings[0],
            "37 of 40 jobs lack `records`, so it was not used"
        );
    }
}

#[test]
fn one_rare_name_does_not_outweigh_a_real_split() {
    let mut log = Log::new(PoolUnit::Nodes);
    for index in 0..200 {
        let run_time = f64::from(index % 2 * 500 + 100 + index);
        let mut entry = log
            .push(9.0 * HOUR + f64::from(index), Some(run_time), Some(1.0))
            .unwrap();
        entry.category("resource_type", Some(Label::from(u64::from(index == 7))));
    }
    let found = Finder::new().with_classes(2).find(&log).unwrap();
    assert_eq!((found.classes[0].jobs, found.classes[1].jobs), (100, 100));
}

#[test]
fn widths_become_whole_nodes_job_by_job() {
    let log = log_of(&[(9.0, 5.0, 1.0), (10.0, 5.0, 9.0)])
        .in_nodes_of(8)
        .unwrap();
    let found = Finder::new().with_classes(1).find(&log).unwrap();
    assert_eq!(
        (found.table.unit(), found.classes[0].width),
        (PoolUnit::Nodes, 1.5)
    );
    assert!(log.in_nodes_of(8).is_err());
}

#[test]
fn an_empirical_service_law_holds_the_observed_run_times() {
    let log = log_of(&[(9.0, 30.0, 1.0), (10.0, 10.0, 1.0), (11.0, 20.0, 1.0)]);
    let found = Finder::new()
        .with_classes(1)
        .with_empirical_service(true)
        .find(&log)
        .unwrap();
    assert_eq!(
        found.table.classes()[0].service_law,
        "empirical(10, 20, 30)".parse().ok()
    );
}

#[test]
fn what_cannot_be_classified_is_refused_with_its_cause() {
    let two = log_of(&[(9.0, 5.0, 1.0), (10.0, 5.0, 2.0)]);
    for (finder, log, cause) in [
        (Finder::new(), log_of(&[(9.0, 5.0, 0.0)]), "no job has both"),
        (
            Finder::new(),
            log_of(&[(9.0, 5.0, 1.0)]),
            "two different times",
        ),
        (
            Finder::new(),
            log_of(&[(1.0, 5.0, 1.0), (2.0, 5.0, 1.0)]),
            "peak hours 08:00-18:00",
        ),
        (Finder::new().with_classes(3), two.clone(), "only 2"),
        (Finder::new().with_classes(0), two.clone(), "from 1 to 100"),
        (
            Finder::new().with_features(["memory"]),
            two,
            "it has processors, elapsed, work",
        ),
    ] {
        let error = finder.find(&log).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_job_is_in_one_class_whatever_the_order(
        jobs in prop::collection::vec((0.0..100.0, 0..4000, 0..9), 5..40),
    ) {
        let mut jobs: Vec<_> = jobs.iter().map(|&(hour, run, width)| (hour, f64::from(run), f64::from(width))).collect();
        jobs.extend([(0.0, 1.0, 1.0), (100.0, 0.0, 1.0)]);
        let finder = Finder::new().with_peak(DailyWindow::WHOLE_DAY).with_restarts(2).with_max_classes(5);
        let found = finder.find(&log_of(&jobs)).unwrap();
        let classified: u64 = found.classes.iter().map(|class| class.jobs).sum();
        prop_assert_eq!(classified + found.skipped, jobs.len() as u64);
        jobs.reverse();
        prop_assert_eq!(finder.find(&log_of(&jobs)).unwrap().table, found.table);
    }
}
