//! The check values were computed apart from this code, from a million jobs of each kind, and by
//! quadrature for the gaps.

use gridloom_core::Job;
use gridloom_workload::generate::{Lublin, LublinMix};

/// Mean width, mean run time, median run time and mean gap.
const CHECKS: [(LublinMix, [f64; 4]); 3] = [
    (LublinMix::Pooled, [12.12, 4351.0, 107.0, 911.3]),
    (LublinMix::Batch, [13.87, 9504.0, 823.0, 3516.9]),
    (LublinMix::Interactive, [8.04, 239.0, 13.0, 619.3]),
];

fn jobs(settings: Lublin) -> Vec<Job> {
    settings.generate().unwrap().collect()
}

/// Asserts that the mean is within four standard errors of a reference that has the error of a
/// million draws itself.
fn assert_mean(values: &[f64], expected: f64, what: &str) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count;
    let error = (variance * (count.recip() + 1e-6)).sqrt();
    println!("{what}: {mean:.2}");
    assert!(
        (mean - expected).abs() < 4.0 * error,
        "{what}: {mean} is not {expected}"
    );
}

fn meet_the_check_values(count: u64) {
    for (mix, [width, run, median, gap]) in CHECKS {
        let jobs = jobs(Lublin::new(count).with_mix(mix));
        let widths: Vec<_> = jobs
            .iter()
            .flat_map(|job| job.processors)
            .map(f64::from)
            .collect();
        let runs: Vec<_> = jobs.iter().flat_map(|job| job.run_time).collect();
        let gaps: Vec<_> = jobs
            .windows(2)
            .map(|two| two[1].submit - two[0].submit)
            .collect();
        assert_mean(&widths, width, "width");
        assert_mean(&runs, run, "run time");
        assert_mean(&gaps, gap, "gap");
        let share_below = |x| runs.iter().filter(|run| **run < x).count() as f64 / count as f64;
        let slack = 2.0 * ((count as f64).recip() + 1e-6).sqrt();
        assert!(share_below(median) < 0.5 + slack && share_below(median + 1.0) > 0.5 - slack);
    }
}

#[test]
fn a_short_workload_meets_the_check_values() {
    meet_the_check_values(40_000);
}

#[test]
#[ignore = "slow"]
fn a_million_jobs_meet_the_check_values() {
    meet_the_check_values(1_000_000);
}

#[test]
fn arrivals_follow_the_daily_cycle() {
    use statrs::distribution::{ContinuousCDF, Gamma};
    let daily = Gamma::new(8.1737, 1.0 / 3.9631).unwrap();
    let mut seen = [0.0; 8];
    for job in jobs(Lublin::new(100_000)) {
        seen[(job.submit % 86_400.0 / 10_800.0) as usize] += 1e-5;
    }
    let mut expected = [0.0; 8];
    for i in 11..=58 {
        let x = i as f64;
        let mass = daily.cdf(x + 0.5) - daily.cdf(x - 0.5);
        expected[(i - 1) % 48 / 6] += mass / (daily.cdf(58.5) - daily.cdf(10.5));
    }
    let close = seen.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(close, "{seen:?} against {expected:?}");
}

#[test]
fn both_kinds_are_the_two_streams_merged() {
    let both = jobs(Lublin::new(2000).with_mix(LublinMix::Both));
    assert!(both.is_sorted_by_key(|job| job.submit));
    for (mix, class) in [
        (LublinMix::Batch, "batch"),
        (LublinMix::Interactive, "interactive"),
    ] {
        let values = |job: &Job| (job.submit, job.run_time, job.processors);
        let part = both.iter().filter(|job| job.class == Some(class.into()));
        let part: Vec<_> = part.map(values).collect();
        let alone = jobs(Lublin::new(part.len() as u64).with_mix(mix));
        assert!(part.len() > 100 && alone.iter().map(values).eq(part));
    }
}

#[test]
fn widths_fill_any_machine_and_never_exceed_it() {
    for nodes in [1, 2, 3, 100, 128, 4096, u32::MAX] {
        let jobs = jobs(Lublin::new(3000).with_nodes(nodes));
        let widest = jobs.iter().flat_map(|job| job.processors).max().unwrap();
        assert!(
            nodes / 2 <= widest && widest <= nodes,
            "{widest} on {nodes}"
        );
    }
    assert!(Lublin::new(1).with_nodes(0).generate().is_err());
}
