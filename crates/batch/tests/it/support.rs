use gridloom_batch::policy::Policy;
use gridloom_batch::{Job, JobOutcome, Simulator, Summary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Jobs from (submit, run, width, limit), numbered from 0. A negative value is unknown.
pub(crate) fn jobs(rows: &[(i32, i32, i32, i32)]) -> Vec<Job> {
    let time = |value: i32| (value >= 0).then_some(f64::from(value));
    let job = |(id, &(submit, run, width, limit)): (u64, &(i32, i32, i32, i32))| {
        let mut job = Job::new(id, submit.into());
        (job.run_time, job.requested_time) = (time(run), time(limit));
        job.processors = width.try_into().ok();
        job.line = Some(id + 1);
        job
    };
    (0..).zip(rows).map(job).collect()
}

/// The summary, and the outcomes in the order of the jobs.
pub(crate) fn run(
    simulator: &Simulator,
    jobs: &[Job],
    policy: impl Policy,
) -> (Summary, Vec<JobOutcome>) {
    let mut outcomes: Vec<JobOutcome> = Vec::new();
    let summary = simulator.run(jobs, policy, &mut outcomes).unwrap();
    outcomes.sort_by(|a, b| a.id.cmp(&b.id));
    (summary, outcomes)
}

pub(crate) fn starts(simulator: &Simulator, jobs: &[Job], policy: impl Policy) -> Vec<f64> {
    let (_, outcomes) = run(simulator, jobs, policy);
    outcomes
        .iter()
        .filter_map(|outcome| Some(outcome.execution.as_ref()?.start))
        .collect()
}

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Jobs that all fit `nodes`, with many ties, zero run times, overruns, missing limits and arrays.
pub(crate) fn workload(
    nodes: i32,
    longest: i32,
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<Job>> {
    let gap = prop_oneof![3 => Just(0), 3 => 0..4, 1 => 0..30];
    let width = prop_oneof![1..=2.min(nodes), 1..=nodes];
    let row = (gap, 0..longest, width, -3..longest * 3 / 2, 0..4u64, 0..4);
    prop::collection::vec(row, count).prop_map(|drawn| {
        let mut rows: Vec<(i32, i32, i32, i32)> = Vec::new();
        for &(gap, run, width, limit, _, repeat) in &drawn {
            let last = rows.last().copied().unwrap_or((-10, 0, 1, 5));
            let (width, limit) = if repeat == 0 {
                (last.2, last.3)
            } else {
                (width, limit)
            };
            rows.push((last.0 + gap, run, width, limit));
        }
        let users = drawn.iter().map(|row| row.4);
        jobs(&rows)
            .into_iter()
            .zip(users)
            .map(|(job, user)| job.with_user(user).with_class(user % 2))
            .collect()
    })
}
