use gridloom_batch::policy::{Easy, Fcfs};
use gridloom_batch::{Job, JobOutcome, Rules, Simulator};
use proptest::prelude::*;

use crate::support::{config, jobs, workload};

/// On one node these wait 0, 10, 30 and 0 s, and the run lasts 100 s.
fn four_jobs() -> Vec<Job> {
    let jobs = jobs(&[
        (0, 10, 1, -1),
        (0, 20, 1, -1),
        (0, 5, 1, -1),
        (60, 40, 1, -1),
    ]);
    jobs.into_iter()
        .zip(["B", "A", "B", "A"])
        .map(|(job, class)| job.with_class(class))
        .collect()
}

#[test]
fn figures_per_class_and_overall() {
    let results = Simulator::new(1)
        .measure(four_jobs(), Fcfs::new(), ())
        .unwrap();
    let (all, a, b) = (&results.overall, &results.classes[0], &results.classes[1]);
    let wait = all.wait_s.unwrap();
    assert_eq!(
        (wait.mean, wait.p50, wait.p95, all.waited_pct),
        (10.0, 0.0, 30.0, Some(50.0))
    );
    let queue = all.queue_length.unwrap();
    assert_eq!(
        (queue.mean, queue.p50, queue.p90, queue.p95, queue.max),
        (0.4, 0, 1, 2, 2)
    );
    assert_eq!(
        (all.utilisation_pct, results.summary.utilisation_pct),
        (Some(75.0), Some(75.0))
    );
    assert_eq!(
        (&a.class, a.response_s.unwrap().mean, a.utilisation_pct),
        (&Some("A".into()), 35.0, Some(60.0))
    );
    assert_eq!(
        (
            b.bounded_slowdown.unwrap().max,
            b.queue_length.unwrap().mean
        ),
        (3.5, 0.3)
    );
    assert_eq!(results.comparison, None);
}

#[test]
fn a_period_leaves_out_the_warm_up() {
    let results = Simulator::new(1)
        .with_period(20.0..70.0)
        .measure(four_jobs(), Fcfs::new(), ())
        .unwrap();
    assert_eq!(
        (
            results.summary.completed,
            results.overall.jobs,
            results.summary.mean_wait_s
        ),
        (4, 1, Some(0.0))
    );
    assert_eq!(
        (
            results.summary.utilisation_pct,
            results.overall.queue_length.unwrap().mean
        ),
        (Some(50.0), 0.2)
    );
}

#[test]
fn simulated_waits_are_compared_with_measured_ones() {
    let with_waits = |waits: [f64; 4]| {
        four_jobs()
            .into_iter()
            .zip(waits)
            .map(|(job, wait)| job.with_wait(wait))
    };
    let compare = |waits| {
        Simulator::new(1)
            .measure(with_waits(waits), Fcfs::new(), ())
            .unwrap()
            .comparison
            .unwrap()
    };
    let same = compare([0.0, 10.0, 30.0, 0.0]);
    assert_eq!(
        (same.mean_absolute_error_s, same.running_error_pct),
        (0.0, Some(0.0))
    );

    // The last wait is unusable. The others are (0, 0), (25, 10) and (20, 30).
    let other = compare([0.0, 25.0, 20.0, -4.0]);
    assert_eq!(
        (other.measured_wait_s.count, other.measured_wait_s.mean),
        (3, 15.0)
    );
    assert_eq!(other.mean_absolute_error_s, 25.0 / 3.0);
    assert!(
        (other.wait_correlation.unwrap() - 250.0 / (350.0f64 * 1400.0 / 3.0).sqrt()).abs() < 1e-12
    );
    assert_eq!(compare([7.0; 4]).wait_correlation, None);
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn the_timeline_averages_the_outcomes(jobs in workload(8, 400, 1..40), steps in 2..40usize) {
        let mut outcomes: Vec<JobOutcome> = Vec::new();
        let rules = Rules::new().with_allocation_delay(1.0).with_release_delay(2.0);
        let simulator = Simulator::new(8).with_rules(rules).with_timeline_steps(steps);
        let timeline = simulator.measure(&jobs, Easy::new(), &mut outcomes).unwrap().timeline;
        prop_assert!((steps / 2..=steps).contains(&timeline.times().len()));
        for (step, from) in timeline.times().enumerate() {
            let share = |start: f64, end: f64| (end.min(from + timeline.step_s) - start.max(from)).max(0.0) / timeline.step_s;
            let mut expected = [0.0, 0.0, 8.0];
            for outcome in &outcomes {
                let run = outcome.execution.as_ref().unwrap();
                expected[0] += share(outcome.submit, run.allocated);
                expected[1] += share(run.start, run.end);
                expected[2] -= share(run.allocated, run.released) * f64::from(outcome.width.unwrap());
            }
            let levels = &timeline.simulated;
            let found = [levels.queued[step], levels.running[step], levels.free_nodes[step]];
            prop_assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} {expected:?}");
        }
    }

    #[test]
    fn queue_lengths_obey_littles_law(jobs in workload(8, 40, 5..60)) {
        let results = Simulator::new(8).measure(&jobs, Easy::new(), ()).unwrap();
        for group in results.classes.iter().chain([&results.overall]) {
            let waited = group.wait_s.unwrap().mean * group.jobs as f64;
            let queued = group.queue_length.unwrap().mean * results.summary.makespan_s.unwrap();
            prop_assert!((waited - queued).abs() < 1e-6);
        }
    }
}

#[test]
fn jobs_queued_before_the_first_class_count_as_classless() {
    let mut jobs = crate::support::jobs(&[(0, 10, 1, -1), (0, 10, 1, -1), (5, 10, 1, -1)]);
    jobs[2].class = Some("late".into());
    let found = Simulator::new(1).measure(&jobs, Fcfs::new(), ()).unwrap();
    let groups = found.classes.iter().chain([&found.overall]);
    let means: Vec<_> = groups
        .map(|group| group.queue_length.unwrap().mean)
        .collect();
    assert_eq!(means, [15.0 / 30.0, 10.0 / 30.0, 25.0 / 30.0]);
}
