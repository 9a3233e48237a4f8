use gridloom_core::units::{DAY, HOUR};
use gridloom_core::{Job, Label, Law};
use gridloom_workload::classes::{Class, ClassTable, DailyWindow, Rounding, Workload};
use proptest::prelude::*;
use statrs::distribution::{ContinuousCDF, Exp};

use crate::{assert_near, config, lu_classes};

fn of_class(workload: &Workload, name: &str, count: usize) -> Vec<Job> {
    let name = Some(Label::from(name));
    workload
        .jobs(3)
        .filter(|job| job.class == name)
        .take(count)
        .collect()
}

fn single(class: Class) -> Workload {
    Workload::new(ClassTable::new([class]).unwrap())
}

#[test]
fn offered_load_matches_the_sums_worked_out_separately() {
    let load = |rounding| {
        Workload::new(lu_classes())
            .with_rounding(rounding)
            .offered_load()
    };
    assert_near(lu_classes().offered_load(), 65.836, 5e-4);
    assert_near(load(Rounding::Stochastic), 65.836, 5e-4);
    assert_near(load(Rounding::Nearest), 65.088, 5e-4);
    assert_near(load(Rounding::Up), 71.210, 5e-4);
    assert_near(
        lu_classes().scaled(2.0).unwrap().offered_load(),
        131.672,
        2e-3,
    );
    assert_near(
        lu_classes().class_scaled("E", 2.0).unwrap().offered_load(),
        65.836 + 20.526,
        2e-3,
    );
}

#[test]
fn gaps_and_run_times_pass_a_kolmogorov_smirnov_test() {
    let jobs = of_class(
        &Workload::new(lu_classes().scaled(1.5).unwrap()),
        "C",
        10_001,
    );
    let gaps = jobs.windows(2).map(|pair| pair[1].submit - pair[0].submit);
    let run_times = jobs[1..].iter().map(|job| job.run_time.unwrap());
    for (mut values, per_hour) in [
        (gaps.collect::<Vec<_>>(), 8.01 * 1.5),
        (run_times.collect(), 4.83),
    ] {
        values.sort_by(f64::total_cmp);
        let law = Exp::new(per_hour / HOUR).unwrap();
        let gap = |(rank, &value): (usize, &f64)| (law.cdf(value) - rank as f64 / 1e4).abs();
        // The critical value at 0.1%.
        assert!(values.iter().enumerate().map(gap).fold(0.0, f64::max) < 0.0195);
    }
}

#[test]
fn a_law_gives_the_shape_and_the_rate_gives_the_mean() {
    let class = Class::new("x", 6.0, 2.0, 1.0)
        .with_intensity(2.0)
        .with_gap_law(Law::Constant { value: 7.0 })
        .with_service_law("empirical(1, 3)".parse().unwrap());
    for (index, job) in single(class).jobs(1).take(50).enumerate() {
        assert_near(job.submit, 300.0 * (index + 1) as f64, 1e-6);
        assert!([900.0, 2700.0].contains(&job.run_time.unwrap()));
    }
    let class = Class::from_laws(
        "x",
        "10".parse().unwrap(),
        "uniform(20, 40)".parse().unwrap(),
        2.0,
    );
    assert_eq!(class.offered_load(), 6.0);
}

#[test]
fn stochastic_rounding_keeps_the_mean_width() {
    let workload = single(Class::new("x", 1.0, 1.0, 6.23)).with_rounding(Rounding::Stochastic);
    let widths: Vec<_> = workload
        .jobs(1)
        .take(40_000)
        .map(|job| job.processors.unwrap())
        .collect();
    assert!(widths.iter().all(|width| [6, 7].contains(width)));
    let error = (0.23_f64 * 0.77 / 4e4).sqrt();
    assert_near(
        f64::from(widths.iter().sum::<u32>()) / 4e4,
        6.23,
        4.0 * error,
    );
    assert_eq!(workload.max_width(), 7);
}

#[test]
fn no_job_is_narrower_than_one() {
    for rounding in [Rounding::Nearest, Rounding::Stochastic, Rounding::Up] {
        let workload = single(Class::new("x", 1.0, 1.0, 0.2)).with_rounding(rounding);
        assert!(
            workload
                .jobs(1)
                .take(50)
                .all(|job| job.processors == Some(1))
        );
        assert_eq!(workload.offered_load(), 1.0);
    }
}

#[test]
fn a_class_keeps_its_random_numbers_when_the_rest_changes() {
    let times = |workload: Workload| -> Vec<_> {
        of_class(&workload, "B", 200)
            .iter()
            .map(|job| (job.submit, job.run_time))
            .collect()
    };
    let expected = times(Workload::new(lu_classes()));
    assert_eq!(times(single(lu_classes().classes()[1].clone())), expected);
    assert_eq!(
        times(Workload::new(lu_classes().class_scaled("A", 3.0).unwrap())),
        expected
    );
    assert_eq!(
        times(Workload::new(lu_classes()).with_rounding(Rounding::Stochastic)),
        expected
    );
    let doubled = times(Workload::new(lu_classes().scaled(2.0).unwrap()));
    assert!(
        doubled
            .iter()
            .zip(&expected)
            .all(|(fast, slow)| (fast.0 * 2.0, fast.1) == *slow)
    );
}

#[test]
fn a_daily_window_keeps_the_rate_while_it_is_open() {
    let workload = Workload::new(lu_classes()).with_daily_window("22-8".parse().unwrap());
    let count = workload
        .jobs(1)
        .take_while(|job| job.submit < 100.5 * DAY)
        .count() as f64;
    assert_near(count, 38_890.7, 4.0 * count.sqrt());
    assert_near(workload.offered_load(), 65.088 * 10.0 / 24.0, 1e-3);
}

#[test]
fn a_table_without_arrivals_gives_no_jobs() {
    let idle = Workload::new(lu_classes().scaled(0.0).unwrap());
    assert_eq!((idle.jobs(1).next(), idle.max_width()), (None, 0));
}

#[test]
fn windows_read_as_people_write_them() {
    for (text, printed) in [
        ("8-18", "08:00-18:00"),
        (" 8h - 17h30m", "08:00-17:30"),
        ("all", "00:00-24:00"),
        ("20-0", "20:00-24:00"),
    ] {
        assert_eq!(text.parse::<DailyWindow>().unwrap().to_string(), printed);
    }
    for text in [
        "",
        "8",
        "8-8",
        "8-25",
        "24-3",
        "8:70-9",
        "1:2:3:4-5",
        "nan-3",
    ] {
        assert!(text.parse::<DailyWindow>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn jobs_come_in_order_and_within_the_window(
        seed: u64,
        rates in prop::collection::vec(0.01..500.0, 1..8),
        start in 0.0..DAY,
        length in 1.0..DAY,
    ) {
        let class = |(index, &rate)| Class::new(index as u64, rate, 1.0, 1.0);
        let table = ClassTable::new(rates.iter().enumerate().map(class)).unwrap();
        let window = DailyWindow::new(start, length).unwrap();
        let jobs: Vec<_> = Workload::new(table).with_daily_window(window).jobs(seed).take(300).collect();
        prop_assert!(jobs.is_sorted_by_key(|job| job.submit));
        prop_assert!(jobs.iter().all(|job| (job.submit - start).rem_euclid(DAY) <= length + 1e-3));
    }
}
