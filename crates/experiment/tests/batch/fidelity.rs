//! Verdicts on replays, from logs whose right verdict is known by construction.

use gridloom_core::{Job, Status};
use gridloom_experiment::batch::{Scenario, Trace};
use gridloom_experiment::capacity::Planner;
use gridloom_experiment::fidelity::{CauseKind, Fidelity, Measure, Verdict};

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;

fn job(submit: f64, wait: f64, width: u32) -> Job {
    let job = Job::new(1, submit)
        .with_run_time(HOUR)
        .with_requested_time(HOUR);
    job.with_processors(width).with_wait(wait)
}

/// Each day, eight one-hour jobs come at once to a machine that runs `at_once(day)` of them at a time.
fn bursts(days: u32, at_once: impl Fn(u32) -> u32) -> Vec<Job> {
    let places = (0..days).flat_map(|day| (0..8).map(move |place| (day, place)));
    places
        .map(|(day, place)| {
            job(
                f64::from(day) * DAY,
                f64::from(place / at_once(day)) * HOUR,
                1,
            )
        })
        .collect()
}

fn on(size: u32, jobs: Vec<Job>) -> Scenario {
    Scenario::new(Trace::new(jobs).with_processors(size))
}

fn kinds(fidelity: &Fidelity) -> Vec<CauseKind> {
    fidelity.causes.iter().map(|cause| cause.kind).collect()
}

#[test]
fn the_verdict_follows_the_size_of_the_error() {
    // The recorded mean wait is 1.5 h on two processors. It is 0.875 h on three, and 0.5 h on four.
    for (size, verdict) in [(2, Verdict::Close), (3, Verdict::Rough), (4, Verdict::Poor)] {
        let fidelity = on(size, bursts(30, |_| 2)).run().unwrap().fidelity.unwrap();
        assert_eq!(
            (fidelity.verdict, fidelity.recorded_mean_wait_s),
            (verdict, Some(1.5 * HOUR))
        );
        assert_eq!(
            (fidelity.period_s, fidelity.periods.len()),
            (Some(7.0 * DAY), 5)
        );
        assert_eq!(fidelity.causes.is_empty(), verdict == Verdict::Close);
    }
}

#[test]
fn a_log_without_waits_is_unchecked() {
    let mut jobs = bursts(3, |_| 2);
    jobs.iter_mut().for_each(|job| job.wait = None);
    let fidelity = on(2, jobs).fidelity().unwrap();
    assert_eq!(
        (fidelity.verdict, fidelity.checks.len()),
        (Verdict::Unchecked, 0)
    );
}

#[test]
fn a_mean_that_agrees_by_accident_is_not_close() {
    // The real machine served each burst last come, first served: the same waits, for other jobs.
    let mut jobs = bursts(30, |_| 1);
    jobs.iter_mut()
        .for_each(|job| job.wait = job.wait.map(|wait| 7.0 * HOUR - wait));
    let fidelity = on(1, jobs).fidelity().unwrap();
    let passed = fidelity
        .checks
        .iter()
        .filter(|check| check.verdict == Verdict::Close);
    let passed: Vec<_> = passed.map(|check| check.measure).collect();
    assert_eq!(
        passed,
        [
            Measure::Mean,
            Measure::Tail,
            Measure::PeriodByPeriod,
            Measure::Rejected
        ]
    );
    assert_eq!(
        (fidelity.verdict, kinds(&fidelity)),
        (Verdict::Poor, vec![CauseKind::Scheduler])
    );
}

#[test]
fn a_what_if_is_judged_by_the_machine_as_it_was() {
    let recorded = on(2, bursts(30, |_| 2));
    let verdict = recorded.fidelity().unwrap();
    for changed in [
        recorded.clone().with_nodes(8),
        recorded.clone().with_intensity(3.0),
    ] {
        assert_eq!(changed.run().unwrap().fidelity.as_ref(), Some(&verdict));
        let answer = Planner::new(&changed)
            .unwrap()
            .search(&"mean:1m".parse().unwrap());
        assert_eq!(answer.unwrap().fidelity.as_ref(), Some(&verdict));
    }
    // Without a stated size, the machine is as large as the most that it ever ran.
    let unsized_log = Scenario::new(Trace::new(bursts(30, |_| 2))).with_nodes(8);
    assert_eq!(unsized_log.run().unwrap().fidelity, Some(verdict));
    assert_eq!(recorded.with_fidelity(false).run().unwrap().fidelity, None);
}

#[test]
fn a_poor_fit_names_what_the_log_shows() {
    let mut outage = bursts(10, |_| 8);
    outage[40..48]
        .iter_mut()
        .for_each(|job| job.wait = Some(20.0 * HOUR));
    let grown = (0..70).flat_map(|day| {
        let at_once = if day < 35 { 1 } else { 20 };
        (0..20).map(move |place| job(f64::from(day) * DAY, f64::from(place / at_once) * HOUR, 1))
    });
    let held = (0..50).map(|day| job(f64::from(day) * DAY, 5.0 * HOUR, 1));
    let wide = (0..50).map(|day| job(f64::from(day) * DAY, 60.0, 16));
    for (size, jobs, cause) in [
        (8, outage, CauseKind::Outages),
        (20, grown.collect(), CauseKind::SizeChanged),
        (8, held.collect(), CauseKind::NotEligible),
        (4, wide.collect(), CauseKind::MachineSize),
    ] {
        let fidelity = on(size, jobs).fidelity().unwrap();
        assert_eq!(
            (fidelity.verdict, kinds(&fidelity)[0]),
            (Verdict::Poor, cause)
        );
    }
}

#[test]
fn a_job_that_failed_in_the_log_is_not_called_completed() {
    let mut jobs = bursts(1, |_| 2);
    let words = |jobs: &[Job]| on(2, jobs.to_vec()).run().unwrap().describe_jobs();
    assert_eq!(
        words(&jobs),
        "8 read: 8 completed, 0 killed, 0 rejected, 0 skipped"
    );
    (jobs[0].status, jobs[1].status, jobs[2].status) =
        (Status::Failed, Status::Failed, Status::Cancelled);
    assert_eq!(
        words(&jobs),
        "8 read: 8 ran to their end, 0 killed, 0 rejected, 0 skipped; of those that ran, 2 had failed in the log and 1 had been cancelled"
    );
}
